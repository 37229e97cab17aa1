//! What scripts and the inspector ask of an effect, besides its settings.

use godot::classes::IResource;
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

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
    /// Dots fall for ever.
    #[constant]
    pub const FLOOR_NONE: i64 = 0;
    /// The floor is [member floor_height] above the target's lowest point.
    #[constant]
    pub const FLOOR_TARGET: i64 = 1;
    /// The floor is at [member floor_height] in the world.
    #[constant]
    pub const FLOOR_WORLD: i64 = 2;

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

    /// Applies one setter, then tells listeners and the inspector. `change` gets the effect's name for errors.
    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Self, &dyn Fn() -> String)) {
        let (idle, this) = (self.idle_settings(), self.to_gd().upcast::<Resource>());
        change(self, &|| report::resource_name(&this));
        // Rebuilding the inspector would end a drag, so it is done only when its rows change.
        if idle != self.idle_settings() {
            self.base_mut().notify_property_list_changed();
        }
        self.base_mut().emit_changed();
    }
}

#[godot_api]
impl IResource for DissolveEffect {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if self.idle_settings().iter().any(|&name| property.property_name == name) {
            property.usage = PropertyUsageFlags::STORAGE;
        }
    }
}
