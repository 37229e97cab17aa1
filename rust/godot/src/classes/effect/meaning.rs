//! What settings mean to the core.

use dissolve_core::dots::Wind;
use dissolve_core::field::{Pattern, Recipe};
use godot::prelude::*;

use super::{DissolveEffect, Settings};
use crate::scene::Assets;

impl Settings {
    /// The field for `target`, which seeds it unless the effect does.
    pub fn recipe(&self, target: &Gd<Node3D>, assets: &Assets) -> Recipe {
        let pattern = match self.pattern {
            DissolveEffect::PATTERN_AXIS => Pattern::Axis(self.pattern_axis),
            DissolveEffect::PATTERN_POINT => Pattern::Point(self.pattern_point),
            DissolveEffect::PATTERN_TEXTURE => self
                .pattern_texture
                .as_ref()
                .and_then(|texture| assets.texels(texture))
                .map_or(Pattern::Noise, Pattern::Texture),
            _ if self.trail() > 0.0 => Pattern::Axis(self.pattern_axis),
            _ => Pattern::Noise,
        };
        // The engine's string hash is the same on every platform.
        let seed = if self.seed == 0 {
            GString::from(&target.get_path()).hash_u32().into()
        } else {
            self.seed as u64
        };
        Recipe {
            pattern,
            roughness: self.pattern_roughness,
            noise_scale: self.noise_scale,
            noise_offset: self.noise_offset,
            world_space: !self.use_object_space,
            invert: self.invert,
            seed,
        }
    }

    /// The share of the surface that streams as filaments; 0 without them.
    pub fn trail(&self) -> f32 {
        if self.surface_enabled && self.filaments_enabled { self.filament_trail } else { 0.0 }
    }

    /// Whether voxels are meant to stand in for the target.
    pub fn wants_voxels(&self) -> bool {
        !self.surface_enabled && self.dots_enabled
    }

    /// Whether only chunks are left to stand in for the target.
    pub fn leaves_it_to_chunks(&self) -> bool {
        !self.surface_enabled && !self.dots_enabled
    }

    pub fn wind(&self) -> Wind {
        Wind { field_scale: self.field_scale, scatter_speed: self.scatter_speed, drift: self.drift }
    }

    /// The material that the cut exposes.
    pub fn revealed(&self) -> Option<&Gd<godot::classes::Material>> {
        self.reveal_material.as_ref().filter(|_| self.surface_enabled)
    }

    /// Whether dots and chunks made for `other` can carry on under these settings.
    pub fn has_same_clouds(&self, other: &Self) -> bool {
        let shaping = |s: &Self| {
            (s.surface_enabled, s.dots_enabled, s.chunks_enabled, s.dot_size, s.max_points, s.dot_shape)
        };
        let look = |s: &Self| (s.dot_scale, s.dot_glow, s.dot_tint, s.edge_color, s.dot_lifetime, s.spin);
        shaping(self) == shaping(other)
            && look(self) == look(other)
            && (&self.dot_mesh, &self.dot_material, &self.edge_gradient)
                == (&other.dot_mesh, &other.dot_material, &other.edge_gradient)
    }
}
