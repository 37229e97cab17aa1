//! `DissolveEffect`: every setting, declared once.
//!
//! Saved effects omit default values, so a default that changes here changes users' files.

mod compile;
mod declare;
mod methods;
mod presets;

use dissolve_core::budget::MAX_POINTS;
use godot::classes::{Curve, Gradient, Material, Mesh, Texture2D, Texture3D};
use godot::prelude::*;

use self::declare::declare_effect;
pub use self::declare::{Setting, assign};

declare_effect! {
    /// The look and timing of a dissolve.
    ///
    /// Tune one in the inspector and save it as a `.tres` file, or start from a preset. Playing an effect never
    /// changes it, so any number of objects can share one. Edits reach the next play, and a [DissolvePlayer] at
    /// once. Units are metres and seconds.
    ///
    /// ```gdscript
    /// var effect := DissolveEffect.preset("enemy_burn_death")
    /// effect.edge_color = Color.GREEN
    /// DissolveSim.shared().play($Enemy, effect)
    /// ```
    pub struct DissolveEffect {
        /// Takes lengths, speeds and noise to be those for a target of 2 m, and scales them to the real one, so that a
        /// coin and a tower look alike. It is on in the presets. Volumes, attractors and a floor in the world stay in
        /// the world's metres.
        #[export]
        fit_to_target: [bool] = false;

        /// How long progress takes from one end to the other. Dots last up to [member dot_lifetime] longer.
        #[export_group(name = "Timing")]
        #[export(range = (0.05, 10.0, 0.01, or_greater, suffix = "s"))]
        duration: [f64] = 1.2, within 0.001, 86_400.0;
        /// Maps time, from 0 to 1, to progress. Without one, progress is linear.
        #[export]
        progress_curve: [Option<Gd<Curve>>] = None;
        /// Picks the pattern. At 0 it comes from the target's node path, so two enemies differ and all
        /// multiplayer peers agree.
        #[export]
        seed: [i64] = 0;
        /// How long an `erode` waits, whole and still, before it gives back its dots. `INF` is never.
        #[export(range = (0.0, 10.0, 0.1, or_greater, suffix = "s"))]
        hibernate_seconds: [f64] = 2.0, within 0.0, f64::INFINITY;

        /// The order in which the surface goes. Filaments need a front, so with them noise acts as an axis.
        #[export_group(name = "Pattern")]
        #[export(enum = (Noise, Axis, Point, Texture))]
        pattern: [i64] = 0, within 0.0, 3.0;
        /// The direction that the front travels in, in the target's space.
        #[export]
        pattern_axis: [Vector3] = Vector3::UP, if |e| e.pattern == Self::PATTERN_AXIS || (e.pattern == 0 && e.filaments_enabled);
        /// Where the front starts, in metres from the target's origin along its axes.
        #[export]
        pattern_point: [Vector3] = Vector3::ZERO, if |e| e.pattern == Self::PATTERN_POINT;
        /// Is laid over the first UV set. The surface goes from the least red to the most.
        #[export]
        pattern_texture: [Option<Gd<Texture2D>>] = None, if |e| e.pattern == Self::PATTERN_TEXTURE;
        /// How much noise roughens the front of a pattern, or one that is aimed by [method DissolveController.from_point] or [method DissolveController.along].
        #[export(range = (0.0, 2.0, 0.01, or_greater))]
        pattern_roughness: [f64] = 0.35, within 0.0, 100.0;
        /// Noise cells in a metre. More make smaller holes.
        #[export(range = (0.5, 12.0, 0.01, or_less, or_greater, suffix = "/m"))]
        noise_scale: [f64] = 3.0, within 0.0001, 10_000.0;
        /// Shifts the noise, in metres.
        #[export]
        noise_offset: [Vector3] = Vector3::ZERO;
        /// Fixes the noise to the target. Otherwise it is fixed to the world, and the target moves through it.
        #[export]
        use_object_space: [bool] = true;
        /// Reverses the order in which the surface goes.
        #[export]
        invert: [bool] = false;

        /// Cuts the target's own surface. Otherwise voxels, or chunks if dots are off too, stand in for it.
        #[export_group(name = "Surface")]
        #[export]
        surface_enabled: [bool] = true;
        /// The share of the surface that the glowing edge covers. Around a [DissolveVolume3D], its width in metres.
        #[export(range = (0.001, 0.3, 0.001, or_greater))]
        edge_width: [f64] = 0.06, within 0.001, 100.0, if |e| e.surface_enabled || e.chunks_enabled;
        /// The colour of the edge and of the dots' glow.
        #[export(color_no_alpha)]
        edge_color: [Color] = Color::from_rgb(1.0, 0.55, 0.1), if |e| e.edge_gradient.is_none();
        /// How brightly the edge glows.
        #[export(range = (0.0, 16.0, 0.1, or_greater))]
        edge_emission: [f64] = 6.0, within 0.0, 10_000.0, if |e| e.surface_enabled || e.chunks_enabled;
        /// Paints the edge in place of [member edge_color], from its outer rim on the left to the cut on the right.
        /// Dots cool through it from right to left.
        #[export]
        edge_gradient: [Option<Gd<Gradient>>] = None;
        /// Fills the back faces seen through holes, so that a closed mesh looks solid.
        #[export]
        interior_enabled: [bool] = false, if |e| e.surface_enabled;
        /// The unlit colour of the interior.
        #[export(color_no_alpha)]
        interior_color: [Color] = Color::from_rgb(0.25, 0.05, 0.02), if |e| e.surface_enabled && e.interior_enabled;
        /// Is drawn where the surface has gone, so that the target turns into it and has no holes.
        #[export]
        reveal_material: [Option<Gd<Material>>] = None, if |e| e.surface_enabled;

        /// Sheds dots where the surface goes.
        #[export_group(name = "Dots")]
        #[export]
        dots_enabled: [bool] = true;
        /// The spacing of dots. At 0 it is the finest that [member max_points] allows; any other grows until it fits.
        #[export(range = (0.0, 0.5, 0.001, or_greater, suffix = "m"))]
        dot_size: [f64] = 0.0, within 0.0, 1000.0, if |e| e.dots_enabled;
        /// The size that dots are drawn at, as a multiple of their spacing.
        #[export(range = (0.05, 4.0, 0.01, or_less, or_greater))]
        dot_scale: [f64] = 1.0, within 0.01, 16.0, if |e| e.dots_enabled;
        /// The most dots to use. A crowded [DissolveSim] grants fewer, and draws them larger.
        #[export(range = (0.0, 50_000.0, 1.0, or_greater))]
        max_points: [i64] = 5000, within 0.0, MAX_POINTS as f64, if |e| e.dots_enabled;
        /// The strength of the swirling field that carries loose dots.
        #[export(range = (0.0, 12.0, 0.01, or_greater, suffix = "m/s"))]
        scatter_speed: [f64] = 3.9, within 0.0, 1000.0, if Self::has_flying_parts;
        /// Cells of that field in a metre. More make tighter swirls.
        #[export(range = (0.01, 4.0, 0.01, or_greater, suffix = "/m"))]
        field_scale: [f64] = 0.29, within 0.0, 10_000.0, if Self::has_flying_parts;
        /// A steady wind in the world, in metres a second.
        #[export]
        drift: [Vector3] = Vector3::new(0.0, 1.7, 0.0), if Self::has_flying_parts;
        /// How long a loose dot takes to pick up the field and the drift.
        #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "s"))]
        dot_ease_in: [f64] = 0.0, within 0.0, 3600.0, if Self::has_flying_parts;
        /// Tumbles loose dots. Chunks always tumble.
        #[export]
        spin: [bool] = false, if |e| e.dots_enabled;
        /// The longest that a loose dot takes to fade. Each lasts between 55% and 100% of it.
        #[export(range = (0.05, 8.0, 0.01, or_greater, suffix = "s"))]
        dot_lifetime: [f64] = 1.2, within 0.01, 3600.0, if Self::has_flying_parts;
        /// How fast dots close in on their homes when the surface heals.
        #[export(range = (0.0, 30.0, 0.1, or_greater, suffix = "/s"))]
        return_speed: [f64] = 8.0, within 0.0, 1000.0, if Self::has_flying_parts;
        /// Lit cubes that cast shadows, or soft round sprites.
        #[export(enum = (Cube, Sprite))]
        dot_shape: [i64] = 0, within 0.0, 1.0, if |e| e.dots_enabled && e.dot_mesh.is_none();
        /// Replaces the shape. Model it one metre across: it is scaled to the dots' size.
        #[export]
        dot_mesh: [Option<Gd<Mesh>>] = None, if |e| e.dots_enabled;
        /// Replaces the dots' material. It gets each dot's colour as `COLOR`, with its fade in the alpha.
        #[export]
        dot_material: [Option<Gd<Material>>] = None, if |e| e.dots_enabled;
        /// Replaces the dots' own colours, as far as its alpha says: sand, ash or snow.
        #[export]
        dot_tint: [Color] = Color::TRANSPARENT_WHITE, if |e| e.dots_enabled && e.dot_material.is_none();
        /// How brightly a dot glows in the edge's colour as it leaves, before it cools to its own.
        #[export(range = (0.0, 16.0, 0.1, or_greater))]
        dot_glow: [f64] = 3.0, within 0.0, 10_000.0, if |e| e.dots_enabled && e.dot_material.is_none();

        /// Accelerates loose dots, in metres a second squared.
        #[export_group(name = "Forces")]
        #[export]
        gravity: [Vector3] = Vector3::ZERO, if Self::has_flying_parts;
        /// Throws dots away from the target's middle as they leave.
        #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m/s"))]
        burst_speed: [f64] = 0.0, within 0.0, 1000.0, if Self::has_flying_parts;
        /// Whether dots land on a floor, and what [member floor_height] is measured from: the target's lowest point
        /// at rest, or the world's origin.
        #[export(enum = (None, Target, World))]
        floor_mode: [i64] = 0, within 0.0, 2.0, if Self::has_flying_parts;
        /// The height of the floor.
        #[export(range = (-5.0, 5.0, 0.01, or_less, or_greater, suffix = "m"))]
        floor_height: [f64] = 0.0, within -1e5, 1e5, if Self::has_floor;
        /// The share of its speed that a dot keeps in a bounce.
        #[export(range = (0.0, 1.0, 0.01))]
        floor_bounce: [f64] = 0.3, within 0.0, 1.0, if Self::has_floor;
        /// The height of the heap that dots form under the target, as a share of the target's.
        #[export(range = (0.0, 1.0, 0.01))]
        floor_pile: [f64] = 0.0, within 0.0, 1.0, if Self::has_floor;
        /// Whirls loose dots around the target's middle.
        #[export(range = (-20.0, 20.0, 0.1, or_less, or_greater, suffix = "rad/s"))]
        vortex_speed: [f64] = 0.0, within -100.0, 100.0, if Self::has_flying_parts;
        /// The axis of the whirl, in the world.
        #[export]
        vortex_axis: [Vector3] = Vector3::UP, if |e| e.has_flying_parts() && e.vortex_speed != 0.0;
        /// Draws loose dots into a point, harder as they age.
        #[export(range = (0.0, 40.0, 0.1, or_greater, suffix = "/s"))]
        attraction_strength: [f64] = 0.0, within 0.0, 1000.0, if Self::has_flying_parts;
        /// That point, in the world's axes, from the top of the target or else from [member attraction_node].
        /// With [member fit_to_target], the node given to [method DissolveController.toward] replaces it.
        #[export]
        attraction_point: [Vector3] = Vector3::ZERO, if Self::has_attraction;
        /// A [Node3D] that draws the dots, as a path from the target. They reach it before they fade. See also [method DissolveController.toward].
        #[export]
        attraction_node: [NodePath] = NodePath::default(), if Self::has_attraction;
        /// The share of the target's velocity that dots leave with.
        #[export(range = (0.0, 1.0, 0.01, or_greater))]
        inherit_velocity: [f64] = 0.0, within 0.0, 10.0, if Self::has_flying_parts;

        /// How far the dots of a morph stray from a straight line.
        #[export_group(name = "Morph")]
        #[export(range = (0.0, 5.0, 0.01, or_greater, suffix = "m"))]
        turbulence: [f64] = 1.1, within 0.0, 1000.0, if Self::has_flying_parts;
        /// The share of a morph over which dots leave. At 0 they all leave together.
        #[export(range = (0.0, 0.95, 0.01))]
        stagger: [f64] = 0.35, within 0.0, 0.95;
        /// Shows the destination at the end of a morph. Otherwise it stays hidden until it is restored.
        #[export]
        reveal: [bool] = true;

        /// Each part also flies off as a full-detail copy. A one-piece skinned character breaks up by bone.
        #[export_group(name = "Chunks")]
        #[export]
        chunks_enabled: [bool] = false;

        /// Streams the surface off in glowing flecks behind the front.
        #[export_group(name = "Filaments")]
        #[export]
        filaments_enabled: [bool] = false, if |e| e.surface_enabled;
        /// The share of the surface that is streaming at any time.
        #[export(range = (0.05, 1.0, 0.01))]
        filament_trail: [f64] = 0.45, within 0.05, 1.0, if Self::has_filaments;
        /// Where the stream starts out for, in the world.
        #[export]
        filament_direction: [Vector3] = Vector3::UP, if Self::has_filaments;
        /// How far the stream goes, as a multiple of the target's size.
        #[export(range = (0.0, 3.0, 0.01, or_greater))]
        filament_distance: [f64] = 0.7, within 0.0, 10.0, if Self::has_filaments;
        /// Where the stream bends toward, in the world.
        #[export]
        filament_bend_direction: [Vector3] = Vector3::new(1.0, 0.5, 0.0), if Self::has_filaments;
        /// How quickly the stream bends. At 0 it is straight.
        #[export(range = (0.0, 8.0, 0.01, or_greater))]
        filament_bend: [f64] = 1.2, within 0.0, 50.0, if Self::has_filaments;
        /// How far the mesh swells along its normals ahead of the front, as a multiple of the target's size.
        #[export(range = (0.0, 0.1, 0.001, or_greater))]
        filament_swell: [f64] = 0.008, within 0.0, 0.5, if Self::has_filaments;
        /// The width of the glowing cracks ahead of the front, which reach as far as [member edge_width].
        #[export(range = (0.0, 1.0, 0.01))]
        filament_crack_width: [f64] = 0.25, within 0.0, 1.0, if Self::has_filaments;
        /// The direction that the stream ripples in, in the world.
        #[export]
        filament_ripple_axis: [Vector3] = Vector3::RIGHT, if Self::has_filaments;
        /// The height of the ripple, as a multiple of the target's size.
        #[export(range = (0.0, 0.5, 0.001, or_greater))]
        filament_ripple_height: [f64] = 0.04, within 0.0, 2.0, if Self::has_filaments;
        /// The number of waves along the stream.
        #[export(range = (0.0, 8.0, 0.01, or_greater))]
        filament_ripple_waves: [f64] = 1.2, within 0.0, 50.0, if Self::has_filaments;
        /// The axis that the stream collapses along, in the world.
        #[export]
        filament_crunch_axis: [Vector3] = Vector3::RIGHT, if Self::has_filaments;
        /// How far the stream collapses. At 1 it ends flat.
        #[export(range = (0.0, 1.0, 0.01))]
        filament_crunch: [f64] = 0.5, within 0.0, 1.0, if Self::has_filaments;
        /// The number of flecks along the target's size.
        #[export(range = (4.0, 100.0, 0.1, or_less, or_greater))]
        fleck_count: [f64] = 20.0, within 1.0, 1000.0, if Self::has_filaments;
        /// How far the two readings of each mask scroll over the effect, in flecks.
        #[export(range = (0.0, 20.0, 0.1, or_greater))]
        fleck_scroll: [f64] = 2.0, within 0.0, 1000.0, if Self::has_filaments;
        /// The width of the glowing ring around each fleck.
        #[export(range = (0.01, 1.0, 0.01))]
        fleck_ring_width: [f64] = 0.18, within 0.01, 1.0, if Self::has_filaments;
        /// How dark the centre of a fleck turns.
        #[export(range = (0.0, 1.0, 0.01))]
        fleck_darkness: [f64] = 0.85, within 0.0, 1.0, if Self::has_filaments;
        /// Distant flecks are spaced at least this far apart on screen, so that anti-aliasing keeps them.
        #[export(range = (0.0, 24.0, 0.1, or_greater, suffix = "px"))]
        fleck_min_pixels: [f64] = 7.0, within 0.0, 100.0, if Self::has_filaments;
        /// Replaces the cells that flecks are cut from: tiling, with red high at their centres.
        #[export]
        fleck_mask: [Option<Gd<Texture3D>>] = None, if Self::has_filaments;
        /// Replaces the tiling noise that varies the flecks' sizes.
        #[export]
        wisp_mask: [Option<Gd<Texture3D>>] = None, if Self::has_filaments;
    }
}

impl DissolveEffect {
    /// What is played where no effect is given.
    pub fn fitting() -> Gd<Self> {
        let mut effect = Self::new_gd();
        effect.bind_mut().fit_to_target = true;
        effect
    }

    pub fn gradient(&self) -> Option<Gd<Gradient>> {
        self.edge_gradient.clone()
    }

    fn has_flying_parts(&self) -> bool {
        self.dots_enabled || self.chunks_enabled
    }

    fn has_floor(&self) -> bool {
        self.has_flying_parts() && self.floor_mode != Self::FLOOR_NONE
    }

    fn has_attraction(&self) -> bool {
        self.has_flying_parts() && self.attraction_strength > 0.0
    }

    fn has_filaments(&self) -> bool {
        self.surface_enabled && self.filaments_enabled
    }
}
