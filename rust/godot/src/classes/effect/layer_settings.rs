//! The Dots and Forces settings, which an effect and a layer both have.

use godot::classes::{Curve, Gradient, Material, Mesh, Texture2D};
use godot::prelude::*;

/// Calls `$then!` with these settings, in braces, between two runs of tokens.
macro_rules! layer_settings {
    ($then:ident! { $($before:tt)* } { $($after:tt)* }) => {
        $then! { $($before)* {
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
            /// How much loose dots differ in size. At 0 all are as large as the largest.
            #[export(range = (0.0, 0.95, 0.01))]
            dot_size_spread: [f64] = 0.65, within 0.0, 0.95, if |e| e.dots_enabled;
            /// The most dots to use. A crowded [DissolveSim] grants fewer, and draws them larger.
            #[export(range = (0.0, 50_000.0, 1.0, or_greater))]
            max_points: [i64] = 5000, within 0.0, MAX_POINTS as f64, if |e| e.dots_enabled;
            /// How long after the cut dots leave, as a share of progress; or how long before it, if negative. Volumes and
            /// voxels have no delay.
            #[export(range = (-0.5, 0.5, 0.01))]
            dot_delay: [f64] = 0.0, within -1.0, 1.0, if |e| e.dots_enabled;
            /// The swirling field that carries loose dots. Noise scatters them, and curl noise folds them into wisps and sheets.
            #[export(enum = (Noise, Curl))]
            flow: [i64] = 0, within 0.0, 1.0, if Self::has_flying_parts;
            /// The strength of that field.
            #[export(range = (0.0, 12.0, 0.01, or_greater, suffix = "m/s"))]
            scatter_speed: [f64] = 3.9, within 0.0, 1000.0, if Self::has_flying_parts;
            /// Cells of that field in a metre. More make tighter swirls.
            #[export(range = (0.01, 4.0, 0.01, or_greater, suffix = "/m"))]
            field_scale: [f64] = 0.29, within 0.0, 10_000.0, if Self::has_flying_parts;
            /// A steady wind in the world, in metres a second.
            #[export]
            drift: [Vector3] = Vector3::new(0.0, 1.7, 0.0), if Self::has_flying_parts;
            /// The share of [member DissolveSim.wind] that is added to the drift.
            #[export(range = (0.0, 2.0, 0.01, or_greater))]
            wind_influence: [f64] = 1.0, within 0.0, 100.0, if Self::has_flying_parts;
            /// How long a loose dot takes to pick up the field and the drift.
            #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "s"))]
            dot_ease_in: [f64] = 0.0, within 0.0, 3600.0, if Self::has_flying_parts;
            /// Tumbles loose dots. Chunks always tumble.
            #[export]
            spin: [bool] = false, if |e| e.dots_enabled;
            /// The longest that a loose dot takes to fade.
            #[export(range = (0.05, 8.0, 0.01, or_greater, suffix = "s"))]
            dot_lifetime: [f64] = 1.2, within 0.01, 3600.0, if Self::has_flying_parts;
            /// The share of [member dot_lifetime] by which the shortest life falls short of it.
            #[export(range = (0.0, 0.95, 0.01))]
            dot_lifetime_spread: [f64] = 0.45, within 0.0, 0.95, if Self::has_flying_parts;
            /// How fast dots close in on their homes when the surface heals.
            #[export(range = (0.0, 30.0, 0.1, or_greater, suffix = "/s"))]
            return_speed: [f64] = 8.0, within 0.0, 1000.0, if Self::has_flying_parts;
            /// Lit cubes, soft round sprites, tumbling flakes, sparks that stretch along their velocity, or puffs of smoke.
            /// All but cubes are two triangles each.
            #[export(enum = (Cube, Sprite, Flake, Spark, Smoke))]
            dot_shape: [i64] = 0, within 0.0, 4.0, if |e| e.dots_enabled && e.dot_mesh.is_none();
            /// A spark is as long as it travels in this time, up to 32 times its width.
            #[export(range = (0.0, 0.3, 0.001, or_greater, suffix = "s"))]
            dot_stretch: [f64] = 0.05, within 0.0, 10.0, if |e| e.dots_enabled && e.dot_mesh.is_none() && e.dot_shape == DissolveEffect::DOT_SPARK;
            /// Whether dots cast shadows, which draws each several times more. By default only cubes and a [member dot_mesh] do.
            #[export(enum = (Solids, On, Off))]
            dot_shadows: [i64] = 0, within 0.0, 2.0, if |e| e.dots_enabled;
            /// Replaces the shape. Model it one metre across: it is scaled to the dots' size.
            #[export]
            dot_mesh: [Option<Gd<Mesh>>] = None, if |e| e.dots_enabled;
            /// Replaces the dots' material. It gets each dot's colour as `COLOR`, with its fade in the alpha.
            #[export]
            dot_material: [Option<Gd<Material>>] = None, if |e| e.dots_enabled;
            /// Multiplies the dots' colour and glow, and gives them its outline.
            #[export]
            dot_texture: [Option<Gd<Texture2D>>] = None, if |e| e.dots_enabled && e.dot_material.is_none();
            /// The columns of [member dot_texture], if it is a flipbook. That plays once over a dot's life.
            #[export(range = (1.0, 16.0, 1.0, or_greater))]
            dot_h_frames: [i64] = 1, within 1.0, 256.0, if |e| e.dots_enabled && e.dot_material.is_none() && e.dot_texture.is_some();
            /// The rows of that flipbook.
            #[export(range = (1.0, 16.0, 1.0, or_greater))]
            dot_v_frames: [i64] = 1, within 1.0, 256.0, if |e| e.dots_enabled && e.dot_material.is_none() && e.dot_texture.is_some();
            /// Replaces the dots' own colours, as far as its alpha says: sand, ash or snow.
            #[export]
            dot_tint: [Color] = Color::TRANSPARENT_WHITE, if |e| e.dots_enabled && e.dot_material.is_none();
            /// How brightly a dot glows in the edge's colour as it leaves, before it cools to its own.
            #[export(range = (0.0, 16.0, 0.1, or_greater))]
            dot_glow: [f64] = 3.0, within 0.0, 10_000.0, if |e| e.dots_enabled && e.dot_material.is_none();
            /// Multiplies a loose dot's size over its life. Without one, dots shrink away and smoke swells.
            #[export]
            size_over_life: [Option<Gd<Curve>>] = None, if |e| e.dots_enabled;
            /// Replaces a loose dot's colour over its life, as far as the gradient's alpha says.
            #[export]
            color_over_life: [Option<Gd<Gradient>>] = None, if |e| e.dots_enabled;
            /// A loose dot's opacity over its life. Without one, only smoke fades.
            #[export]
            alpha_over_life: [Option<Gd<Curve>>] = None, if |e| e.dots_enabled;
            /// The colour of a loose dot's glow over its life, in place of the edge's. [member dot_glow] multiplies it.
            #[export]
            glow_over_life: [Option<Gd<Gradient>>] = None, if |e| e.dots_enabled && e.dot_material.is_none();

            /// Accelerates loose dots, in metres a second squared.
            #[export_group(name = "Forces")]
            #[export]
            gravity: [Vector3] = Vector3::ZERO, if Self::has_flying_parts;
            /// Slows the speed that dots have from gravity, a burst or the target. They fall no faster than gravity over this.
            #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "/s"))]
            drag: [f64] = 0.0, within 0.0, 1000.0, if Self::has_flying_parts;
            /// Throws dots away from the target's middle as they leave.
            #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m/s"))]
            burst_speed: [f64] = 0.0, within 0.0, 1000.0, if Self::has_flying_parts;
            /// Whether dots land on a floor, and what [member floor_height] is measured from: the target's lowest point
            /// at rest, the world's origin, or the scene's colliders.
            #[export(enum = (None, Target, World, Level))]
            floor_mode: [i64] = 0, within 0.0, 3.0, if Self::has_flying_parts;
            /// The height of the floor.
            #[export(range = (-5.0, 5.0, 0.01, or_less, or_greater, suffix = "m"))]
            floor_height: [f64] = 0.0, within -1e5, 1e5, if |e| e.has_flying_parts() && e.floor_mode != DissolveEffect::FLOOR_NONE;
            /// The share of its speed that a dot keeps in a bounce.
            #[export(range = (0.0, 1.0, 0.01))]
            floor_bounce: [f64] = 0.3, within 0.0, 1.0, if |e| e.has_flying_parts() && e.floor_mode != DissolveEffect::FLOOR_NONE;
            /// The height of the heap that dots form under the target, as a share of the target's.
            #[export(range = (0.0, 1.0, 0.01))]
            floor_pile: [f64] = 0.0, within 0.0, 1.0, if |e| e.has_flying_parts() && e.floor_mode != DissolveEffect::FLOOR_NONE;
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
            /// With [member DissolveEffect.fit_to_target], the node given to [method DissolveController.toward] replaces it.
            #[export]
            attraction_point: [Vector3] = Vector3::ZERO, if |e| e.has_flying_parts() && e.attraction_strength > 0.0;
            /// A [Node3D] that draws the dots, as a path from the target. They reach it before they fade. See also [method DissolveController.toward].
            #[export]
            attraction_node: [NodePath] = NodePath::default(), if |e| e.has_flying_parts() && e.attraction_strength > 0.0;
            /// The share of the target's velocity that dots leave with.
            #[export(range = (0.0, 1.0, 0.01, or_greater))]
            inherit_velocity: [f64] = 0.0, within 0.0, 10.0, if Self::has_flying_parts;
        } $($after)* }
    };
}

macro_rules! declare_values {
    ({$($(#[$($attribute:tt)*])* $name:ident: [$($type:tt)*] = $default:expr $(, within $low:expr, $high:expr)? $(, if $applies:expr)?;)*}) => {
        /// Their values, in an effect or in a layer.
        pub struct LayerSettings {$(pub $name: $($type)*,)*}
    };
}

layer_settings!(declare_values! {} {});

pub(super) use layer_settings;

impl LayerSettings {
    /// Its curves and gradients.
    pub fn curves(self) -> impl Iterator<Item = Gd<Resource>> {
        let curves = [self.size_over_life, self.alpha_over_life].into_iter().flatten().map(Gd::upcast);
        curves.chain([self.color_over_life, self.glow_over_life].into_iter().flatten().map(Gd::upcast))
    }
}
