//! What a layer's dots are sampled for, how large they are drawn, and in what role.

use dissolve_core::dots::{Role, Style};
use dissolve_core::sampling::Request;
use dissolve_core::thinning::growth;

use super::allowance::Grant;
use crate::spec::{EffectSpec, SurfaceSpec};

pub const PIVOT_STYLE: Style = Style::solid(Role::Pivot, 1.0, true);

pub fn role(spec: &EffectSpec, layer: usize) -> Role {
    if spec.surface == SurfaceSpec::Voxels && layer == 0 { Role::Voxel } else { Role::Debris }
}

/// What a layer takes its dots from, with at most `most` of them. All loose layers ask for the sample of the finest, so
/// that it is made once.
pub fn sample_request(spec: &EffectSpec, layer: usize, most: usize) -> Request {
    let snapped = role(spec, layer) == Role::Voxel;
    let sharing =
        || spec.layers.iter().enumerate().filter(|&(index, _)| (role(spec, index) == Role::Voxel) == snapped);
    Request {
        dot_size: sharing().map(|(_, layer)| layer.dot_size).fold(f32::INFINITY, f32::min),
        max_points: sharing().map(|(_, layer)| layer.max_points).max().unwrap_or(0).min(most),
        snapped,
    }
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
        askew: role == Role::Debris && look.mesh.is_none(),
        size_spread: look.size_spread,
        shrinks: !look.over_life.as_ref().is_some_and(|over_life| over_life.gives_size),
        stretch: look.stretch,
    }
}
