//! Tells when a material takes another shader, as it may for a hit flash or an outline.

use std::cell::Cell;
use std::hash::{Hash, Hasher};

use godot::classes::base_material_3d::{Feature, Flags, TextureParam};
use godot::classes::{BaseMaterial3D, Shader};
use godot::prelude::*;
use rustc_hash::FxHasher;

use crate::engine::resource_cache::ResourceCache;

/// These have no getter in the oldest API that is supported.
const NEWER_SETTINGS: [&str; 9] = [
    "depth_test",
    "stencil_mode",
    "stencil_flags",
    "stencil_compare",
    "stencil_reference",
    "use_z_clip_scale",
    "use_fov_override",
    "bent_normal_enabled",
    "disable_specular_occlusion",
];

pub struct Fingerprints {
    newer_settings: [StringName; NEWER_SETTINGS.len()],
    /// Each shader gets a new number when its code changes.
    shaders: ResourceCache<u64>,
    last_number: Cell<u64>,
}

impl Default for Fingerprints {
    fn default() -> Self {
        let (shaders, last_number) = Default::default();
        Self { newer_settings: NEWER_SETTINGS.map(StringName::from), shaders, last_number }
    }
}

impl Fingerprints {
    /// Never 0.
    pub fn of_shader(&self, shader: &Gd<Shader>) -> u64 {
        let next = || {
            self.last_number.update(|number| number + 1);
            Some(self.last_number.get())
        };
        self.shaders.get(shader, next).unwrap_or_default()
    }

    pub fn of_standard(&self, material: &BaseMaterial3D) -> u64 {
        let hasher = &mut FxHasher::default();
        (0..Feature::MAX.ord())
            .for_each(|feature| material.get_feature(Feature::from_ord(feature)).hash(hasher));
        (0..Flags::MAX.ord()).for_each(|flag| material.get_flag(Flags::from_ord(flag)).hash(hasher));
        (material.get_transparency(), material.get_shading_mode(), material.get_blend_mode()).hash(hasher);
        (material.get_cull_mode(), material.get_billboard_mode(), material.get_depth_draw_mode())
            .hash(hasher);
        (material.get_texture_filter(), material.get_emission_operator(), material.is_grow_enabled())
            .hash(hasher);
        (material.get_diffuse_mode(), material.get_specular_mode(), material.get_distance_fade())
            .hash(hasher);
        (material.is_proximity_fade_enabled(), material.get_texture(TextureParam::ALBEDO).is_some())
            .hash(hasher);
        (material.get_alpha_antialiasing(), material.get_roughness_texture_channel()).hash(hasher);
        (material.get_detail_blend_mode(), material.get_detail_uv()).hash(hasher);
        material.is_heightmap_deep_parallax_enabled().hash(hasher);
        self.newer_settings.iter().for_each(|name| material.get(name).hash_u32().hash(hasher));
        hasher.finish()
    }

    pub fn sweep(&self) {
        self.shaders.sweep();
    }
}
