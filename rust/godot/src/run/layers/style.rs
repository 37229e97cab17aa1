//! How large a layer's dots are drawn, and in what role.

use dissolve_core::dots::{Role, Style};

use crate::spec::{DotShape, EffectSpec, SurfaceSpec};

/// Dots are drawn no larger than this many times the size that an uncrowded effect's would be.
const MAX_GROWTH: f32 = 1.6;

pub const PIVOT_STYLE: Style = Style { role: Role::Pivot, size: 1.0, spin: true, askew: false };

#[derive(Clone, Copy)]
pub struct DotSizes {
    pub spacing: f32,
    drawn: f32,
}

pub fn role(spec: &EffectSpec, layer: usize) -> Role {
    if spec.surface == SurfaceSpec::Voxels && layer == 0 { Role::Voxel } else { Role::Debris }
}

impl DotSizes {
    /// For a sample of at most `granted` dots.
    pub fn new(spec: &EffectSpec, index: usize, spacing: f32, granted: usize) -> Self {
        let layer = &spec.layers[index];
        let crowding = (layer.max_points as f32 / granted as f32).sqrt();
        let shrink = if layer.dot_size == 0.0 { (MAX_GROWTH / crowding).min(1.0) } else { 1.0 };
        Self { spacing, drawn: spacing * layer.look.scale * shrink }
    }

    /// Voxels must fill their own `spacing`, which is wider where a later section had too few to match.
    pub fn style(self, spec: &EffectSpec, index: usize, spacing: f32) -> Style {
        let (role, look) = (role(spec, index), &spec.layers[index].look);
        Style {
            role,
            size: if role == Role::Voxel { spacing * look.scale } else { self.drawn },
            spin: look.spin,
            askew: role == Role::Debris && !matches!(look.shape, DotShape::Mesh(_)),
        }
    }
}
