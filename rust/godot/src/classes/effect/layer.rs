//! `DissolveLayer`: one more kind of dot for an effect.

use dissolve_core::budget::MAX_POINTS;
use godot::classes::{Curve, Gradient, IResource, Material, Mesh, Texture2D};
use godot::prelude::*;

use super::DissolveEffect;
use super::declare::{self, declare_resource};
use super::layer_settings::{LayerSettings, layer_settings};

layer_settings! { declare_resource! {
    /// One more kind of dot for a [DissolveEffect]: embers, ash or smoke.
    ///
    /// It has the effect's own Dots and Forces settings, under the same names, and takes their constants from
    /// [DissolveEffect]. Put it in [member DissolveEffect.extra_layers].
    ///
    /// ```gdscript
    /// var smoke := DissolveLayer.new()
    /// smoke.dot_shape = DissolveEffect.DOT_SMOKE
    /// smoke.max_points = 200
    /// var effect := DissolveEffect.new()
    /// effect.extra_layers = [smoke]
    /// DissolveSim.shared().play($Enemy, effect)
    /// ```
    pub struct DissolveLayer {}
} {{}} }

impl DissolveLayer {
    fn has_flying_parts(&self) -> bool {
        self.dots_enabled
    }
}
