//! `DissolveEffect`: its settings, each declared once.
//!
//! Saved effects omit default values, so a default that changes here changes users' files.

mod compile;
mod compile_layer;
mod declare;
mod layer;
mod layer_settings;
mod methods;
mod presets;

use dissolve_core::budget::MAX_POINTS;
use godot::classes::{AudioStream, Curve, Gradient, IResource, Material, Mesh, Texture2D, Texture3D};
use godot::prelude::*;

use self::declare::declare_resource;
pub use self::declare::{Setting, assign};
use self::layer::DissolveLayer;
use self::layer_settings::{LayerSettings, layer_settings};

layer_settings! { declare_resource! {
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
        /// How long the hole of a [method DissolveSim.hit] takes to close. At 0 it never does.
        #[export(range = (0.0, 30.0, 0.1, or_greater, suffix = "s"))]
        heal_seconds: [f64] = 0.0, within 0.0, 3600.0;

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
        /// Lengthens the noise's patches along each axis: tall for runs and drips, or wide for slices.
        #[export]
        noise_stretch: [Vector3] = Vector3::ONE;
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
        /// Tears the edge with fine noise, so that it holds up close to the camera.
        #[export(range = (0.0, 2.0, 0.01, or_greater))]
        edge_fray: [f64] = 0.0, within 0.0, 8.0, if |e| (e.surface_enabled || e.chunks_enabled) && !e.has_filaments();
        /// The share of the surface that is scorched ahead of the edge. Around a [DissolveVolume3D], that in metres.
        #[export(range = (0.0, 0.6, 0.001, or_greater))]
        scorch_width: [f64] = 0.0, within 0.0, 100.0, if |e| (e.surface_enabled || e.chunks_enabled) && !e.has_filaments();
        /// Stains the outer part of that band, as far as its alpha says. The surface's own colour is multiplied by it.
        #[export]
        scorch_color: [Color] = Color::from_rgb(0.55, 0.33, 0.16), if Self::has_scorch;
        /// Covers the inner part of that band, as far as its alpha says. It does not glow.
        #[export]
        char_color: [Color] = Color::from_rgb(0.06, 0.05, 0.05), if Self::has_scorch;
        /// 1 is matte, as char is; lower values look wet.
        #[export(range = (0.0, 1.0, 0.01))]
        char_roughness: [f64] = 1.0, within 0.0, 1.0, if Self::has_scorch;
        /// Fills the back faces seen through holes, so that a closed mesh looks solid.
        #[export]
        interior_enabled: [bool] = false, if |e| e.surface_enabled;
        /// The colour of the interior, and of shards' broken faces.
        #[export(color_no_alpha)]
        interior_color: [Color] = Color::from_rgb(0.25, 0.05, 0.02), if |e| (e.surface_enabled && e.interior_enabled) || e.has_shards();
        /// Lights the interior as if the cut had a face. Otherwise it is flat and unlit, as a glowing core is.
        #[export]
        interior_lit: [bool] = false, if |e| e.surface_enabled && e.interior_enabled;
        /// Is drawn where the surface has gone, so that the target turns into it and has no holes.
        #[export]
        reveal_material: [Option<Gd<Material>>] = None, if |e| e.surface_enabled;

    }
} {
    {
        /// The physics layers that are the level, for the dots and shards whose [member floor_mode] is that.
        #[export(flags_3d_physics)]
        collision_mask: [i64] = 1, if |e| e.floor_mode == Self::FLOOR_LEVEL || !e.extra_layers.is_empty();

        /// Further kinds of dot, such as embers, ash and smoke, that leave from the same field. The Dots and Forces
        /// settings above are the first layer. They all share one sample and the budget. There may be up to 8.
        #[export_group(name = "Layers")]
        #[export]
        extra_layers: [Array<Option<Gd<DissolveLayer>>>] = Array::new();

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

        /// The target also flies apart in full-detail pieces, which move by the first layer's Dots and Forces settings.
        #[export_group(name = "Chunks")]
        #[export]
        chunks_enabled: [bool] = false;
        /// Cuts the target into about this many shards, which stand in for its surface. They are smaller near
        /// [member pattern_point] or [method DissolveController.from_point]. At 0 each part flies off whole, and a one-piece
        /// skinned character breaks up by bone. The most is 512.
        ///
        /// ```gdscript
        /// var effect := DissolveEffect.preset("shatter")
        /// effect.chunk_count = 100
        /// DissolveSim.shared().play($Enemy, effect)
        /// ```
        #[export(range = (0.0, 512.0, 1.0))]
        chunk_count: [i64] = 0, within 0.0, 1e9, if |e| e.chunks_enabled;
        /// Lengthens shards along each of the target's axes, by up to 20 times, for splinters or slabs.
        #[export]
        chunk_stretch: [Vector3] = Vector3::ONE, if Self::has_shards;
        /// Draws the faces that the break makes, in place of [member interior_color]. Their UVs are in metres.
        #[export]
        chunk_interior_material: [Option<Gd<Material>>] = None, if Self::has_shards;

        /// Sinks the surface as the front nears it, by up to this share of the target's height. What would go under the
        /// target's lowest point pools there. It moves vertices, so it needs a mesh with some, and [member use_object_space].
        #[export_group(name = "Melt and Curl")]
        #[export(range = (0.0, 1.0, 0.01, or_greater))]
        melt: [f64] = 0.0, within 0.0, 4.0, if Self::can_warp;
        /// How unevenly it sinks. A tall [member noise_stretch] turns the lumps into runs.
        #[export(range = (0.0, 2.0, 0.01))]
        melt_drips: [f64] = 0.6, within 0.0, 2.0, if |e| e.can_warp() && e.melt > 0.0;
        /// The radius that the pool spreads toward, as a share of the target's size.
        #[export(range = (0.0, 1.5, 0.01, or_greater))]
        melt_pool: [f64] = 0.5, within 0.0, 4.0, if |e| e.can_warp() && e.melt > 0.0;
        /// Lifts the surface along its normals as the front nears it, as burning paper does, by this share of the
        /// target's size. It needs what [member melt] does.
        #[export(range = (-0.3, 0.3, 0.001, or_less, or_greater))]
        curl: [f64] = 0.0, within -2.0, 2.0, if Self::can_warp;
        /// The share of the surface ahead of the front that melts or curls.
        #[export(range = (0.01, 1.0, 0.01, or_greater))]
        warp_width: [f64] = 0.3, within 0.01, 4.0, if |e| e.can_warp() && (e.melt > 0.0 || e.curl != 0.0);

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

        /// A light rides the front, or the newest hit, in the edge's colour. Up to 4 effects have one at once.
        #[export_group(name = "Gameplay")]
        #[export]
        light_enabled: [bool] = false;
        /// The light's energy at its brightest.
        #[export(range = (0.0, 16.0, 0.01, or_greater))]
        light_energy: [f64] = 2.0, within 0.0, 10_000.0, if |e| e.light_enabled;
        /// How far the light reaches.
        #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m"))]
        light_range: [f64] = 4.0, within 0.001, 4096.0, if |e| e.light_enabled;
        /// Plays at the target as the effect starts; under `erode`, as it opens and at each hit. It plays out even if the
        /// target is freed, and a loop ends with the effect.
        #[export]
        sound: [Option<Gd<AudioStream>>] = None;
        /// The sound's volume.
        #[export(range = (-80.0, 24.0, 0.1, suffix = "dB"))]
        sound_volume_db: [f64] = 0.0, within -80.0, 80.0, if |e| e.sound.is_some();
        /// The audio bus that the sound plays on.
        #[export]
        sound_bus: [StringName] = StringName::from("Master"), if |e| e.sound.is_some();
        /// Takes the target's bodies and areas out of play while all of it is gone, and puts them back once any of it
        /// returns. So it does with the body that the target is the only mesh of. No property of theirs changes.
        #[export]
        disable_collision: [bool] = false;
    }
}}

impl DissolveEffect {
    /// What is played where no effect is given.
    pub fn fitting() -> Gd<Self> {
        let mut effect = Self::new_gd();
        effect.bind_mut().fit_to_target = true;
        effect
    }

    /// It and all under it whose edits change how it plays.
    pub fn with_its_resources(this: &Gd<Self>) -> Vec<Gd<Resource>> {
        let effect = this.bind();
        let layers: Vec<_> = effect.extra_layers.iter_shared().flatten().collect();
        let settings =
            layers.iter().map(|layer| layer.bind().layer_settings()).chain([effect.layer_settings()]);
        let gradient = effect.edge_gradient.clone().map(Gd::upcast);
        let curves: Vec<_> = settings.flat_map(|settings| settings.curves()).chain(gradient).collect();
        [this.clone().upcast()].into_iter().chain(layers.into_iter().map(Gd::upcast)).chain(curves).collect()
    }

    fn has_flying_parts(&self) -> bool {
        self.dots_enabled || self.chunks_enabled
    }

    fn has_shards(&self) -> bool {
        self.chunks_enabled && self.chunk_count > 0
    }

    fn has_scorch(&self) -> bool {
        (self.surface_enabled || self.chunks_enabled) && self.scorch_width > 0.0 && !self.has_filaments()
    }

    fn can_warp(&self) -> bool {
        self.surface_enabled && self.use_object_space
    }

    fn has_filaments(&self) -> bool {
        self.surface_enabled && self.filaments_enabled
    }
}
