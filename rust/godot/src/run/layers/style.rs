//! How large a layer's dots are drawn, and in what role.

use dissolve_core::dots::{Role, Style};
use dissolve_core::thinning::growth;

use super::allowance::Grant;
use crate::spec::{DotShape, EffectSpec, SurfaceSpec};

pub const PIVOT_STYLE: Style = Style { role: Role::Pivot, size: 1.0, spin: true, askew: false };

pub fn role(spec: &EffectSpec, layer: usize) -> Role {
    if spec.surface == SurfaceSpec::Voxels && layer == 0 { Role::Voxel } else { Role::Debris }
}

/// Voxels fill their own `spacing`. Loose dots are as large as those of the `first_spacing`, which is narrower where a
/// later section had too few to match, and grow where the budget has thinned them.
pub fn style(spec: &EffectSpec, index: usize, [first_spacing, spacing]: [f32; 2], grant: Grant) -> Style {
    let (role, look) = (role(spec, index), &spec.layers[index].look);
    let size =
        if role == Role::Voxel { spacing } else { first_spacing * growth(grant.granted, grant.wanted) };
    Style {
        role,
        size: size * look.scale,
        spin: look.spin,
        askew: role == Role::Debris && !matches!(look.shape, DotShape::Mesh(_)),
    }
}
