//! A flow that folds a cloud into wisps and sheets.
//!
//! It is the curl of a noise made of plane waves, so each wave blows across its own direction.

use std::sync::LazyLock;

use fearless_simd::prelude::*;
use glam::Vec3;

use crate::lanes::{Floats, Vectors};

/// The share of each wave that blows along it. A pure curl keeps a cloud's density even, and this gathers it in strands.
const GATHERING: f32 = 0.55;

struct Wave {
    /// In cycles to a cell.
    direction: Vec3,
    velocity: Vec3,
    phase: f32,
    cycles_a_second: f32,
}

/// From large and strong to fine and weak, over three octaves.
static WAVES: LazyLock<[Wave; 12]> = LazyLock::new(|| {
    let (mut random, mut frequency, mut strength) = (fastrand::Rng::with_seed(11), 0.35, 0.62);
    std::array::from_fn(|index| {
        // Each three waves lean toward the three axes, or the flow would favour some direction.
        let mut near = |axis: usize| {
            (Vec3::AXES[axis % 3] + Vec3::new(random.f32(), random.f32(), random.f32()) * 1.2 - 0.6)
                .normalize()
        };
        let (direction, across) = (near(index), near(index + 1 + index / 3 % 2));
        (frequency, strength) = (frequency * 1.19, strength * 0.91);
        Wave {
            direction: direction * frequency,
            velocity: (direction.cross(across).normalize() + direction * GATHERING) * strength,
            phase: random.f32(),
            cycles_a_second: (random.f32() - 0.5) * 0.5,
        }
    })
});

/// About as strong as the Perlin field.
#[inline(always)]
pub(super) fn flow<S: Simd>(simd: S, cell: Vectors<S>, seconds: f32) -> Vectors<S> {
    let mut sum = Vectors::splat(simd, Vec3::ZERO);
    for wave in &*WAVES {
        let cycles =
            cell.dot(Vectors::splat(simd, wave.direction)) + (wave.phase + wave.cycles_a_second * seconds);
        let within: Floats<S> = cycles - cycles.round_ties_even();
        // Two parabolas in place of a sine.
        let height = within * within.abs().mul_add(-16.0, 8.0);
        sum = Vectors::splat(simd, wave.velocity).mul_add(height, sum);
    }
    sum
}
