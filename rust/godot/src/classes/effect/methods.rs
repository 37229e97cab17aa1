//! What scripts ask of an effect, besides its settings.

use godot::prelude::*;

use super::{DissolveEffect, presets};
use crate::engine::report;

#[godot_api(secondary)]
impl DissolveEffect {
    /// Holes open all over, in patches of noise.
    #[constant]
    pub const PATTERN_NOISE: i64 = 0;
    /// A front sweeps along [member pattern_axis].
    #[constant]
    pub const PATTERN_AXIS: i64 = 1;
    /// A front spreads from [member pattern_point].
    #[constant]
    pub const PATTERN_POINT: i64 = 2;
    /// [member pattern_texture] gives the order.
    #[constant]
    pub const PATTERN_TEXTURE: i64 = 3;
    /// Lit cubes.
    #[constant]
    pub const DOT_CUBE: i64 = 0;
    /// Soft, round sprites.
    #[constant]
    pub const DOT_SPRITE: i64 = 1;
    /// Lit scraps with two sides, for ash, paper and leaves.
    #[constant]
    pub const DOT_FLAKE: i64 = 2;
    /// Streaks along their velocity.
    #[constant]
    pub const DOT_SPARK: i64 = 3;
    /// Soft puffs that swell and fade, and blend into what they touch.
    #[constant]
    pub const DOT_SMOKE: i64 = 4;
    /// Perlin noise, which scatters dots.
    #[constant]
    pub const FLOW_NOISE: i64 = 0;
    /// Curl noise, which folds dots into wisps and sheets.
    #[constant]
    pub const FLOW_CURL: i64 = 1;
    /// Cubes and a [member dot_mesh] cast shadows, and other shapes do not.
    #[constant]
    pub const SHADOWS_SOLIDS: i64 = 0;
    /// Dots cast shadows.
    #[constant]
    pub const SHADOWS_ON: i64 = 1;
    /// Dots cast no shadows.
    #[constant]
    pub const SHADOWS_OFF: i64 = 2;
    /// Dots fall for ever.
    #[constant]
    pub const FLOOR_NONE: i64 = 0;
    /// The floor is [member floor_height] above the target's lowest point.
    #[constant]
    pub const FLOOR_TARGET: i64 = 1;
    /// The floor is at [member floor_height] in the world.
    #[constant]
    pub const FLOOR_WORLD: i64 = 2;
    /// Dots land on the colliders in [member collision_mask], and shards are rigid bodies among them. The target's own
    /// colliders do not count. Where there is none below it, its lowest point serves.
    #[constant]
    pub const FLOOR_LEVEL: i64 = 3;

    /// A fresh copy of a preset, free to edit. Letter case, hyphens and spaces do not matter. An unknown name is
    /// an error that lists the known ones, and gives the default effect.
    ///
    /// ```gdscript
    /// DissolveSim.shared().play($Enemy, DissolveEffect.preset("Thanos Snap"))
    /// ```
    #[func]
    pub fn preset(name: GString) -> Gd<Self> {
        presets::load(&name.to_string()).unwrap_or_else(|| {
            let known = presets::names().join(", ");
            report::error(format!(
                "there is no preset \"{name}\", so the default effect is used. The presets are: {known}."
            ));
            Self::fitting()
        })
    }

    /// The names that [method preset] knows, in alphabetical order.
    ///
    /// ```gdscript
    /// for preset_name in DissolveEffect.get_preset_names():
    ///     print(preset_name)
    /// ```
    #[func]
    pub fn get_preset_names() -> PackedStringArray {
        presets::names().iter().map(GString::from).collect()
    }
}
