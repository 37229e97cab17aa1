//! The eight floats that draw a dot.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use glam::{Mat3, Quat, Vec3};

use super::Bounds;
use crate::lanes::{Floats, LANES, Vectors};

/// One dot, in the place of a MultiMesh's 2D transform: the smallest instance that every renderer passes on
/// at full precision. `dot.gdshaderinc` unpacks it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    /// In the world.
    pub position: [f32; 3],
    /// The length of a side; 0 for a dot that is not drawn.
    pub size: f32,
    /// sRGB as the integer 0xRRGGBB, which a float holds exactly.
    pub color: f32,
    /// 0 at home, then rising to 1 as the dot cools and fades.
    pub life: f32,
    /// How far it has tumbled, in radians.
    pub turn: f32,
    /// Random, from 0 to 1.
    pub seed: f32,
}

impl Instance {
    /// The floats in an instance.
    pub const FLOATS: usize = 8;

    pub(super) fn pack_color([red, green, blue]: [u8; 3]) -> f32 {
        u32::from_be_bytes([0, red, green, blue]) as f32
    }

    /// The colour in sRGB, from 0 to 1.
    pub fn srgb(&self) -> Vec3 {
        let [_, red, green, blue] = (self.color as u32).to_be_bytes();
        Vec3::from([red, green, blue].map(f32::from)) / 255.0
    }

    /// Its tumble, about an axis of its own.
    pub fn rotation(&self) -> Quat {
        if self.turn == 0.0 {
            return Quat::IDENTITY;
        }
        let axis = (Vec3::new(17.3, 131.7, 997.1) * self.seed).fract() - 0.5;
        Quat::from_axis_angle(axis.normalize_or(Vec3::Y), self.turn % TAU)
    }

    /// The rows of an ordinary 3D transform, for materials that cannot unpack a dot.
    pub fn transform_rows(&self, orientation: Quat) -> [[f32; 4]; 3] {
        let basis = Mat3::from_quat(self.rotation() * orientation) * self.size;
        [0, 1, 2].map(|row| basis.row(row).extend(self.position[row]).into())
    }
}

/// What a step did to a run of instances.
#[derive(Clone, Copy, Debug)]
pub struct Drawn {
    /// Some instance differs from before.
    pub changed: bool,
    /// Some dot would change with time alone.
    pub moving: bool,
    /// Some dot is not at home.
    pub away: bool,
    /// No instance from this one on is visible.
    pub count: usize,
    /// Holds the centres of the dots that were stepped.
    pub bounds: Bounds,
    /// Some visible dot was not stepped, and so lies within earlier bounds.
    pub keeps_bounds: bool,
}

/// A block of instances, as a structure of arrays.
pub(super) struct Instances<S: Simd> {
    pub position: Vectors<S>,
    pub size: Floats<S>,
    pub color: Floats<S>,
    pub life: Floats<S>,
    pub turn: Floats<S>,
    pub seed: Floats<S>,
}

/// Writes blocks of instances and keeps the account of them.
pub(super) struct Writer<S: Simd> {
    pub drawn: Drawn,
    min: Vectors<S>,
    max: Vectors<S>,
}

impl<S: Simd> Writer<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let bounds = Bounds::EMPTY;
        let drawn =
            Drawn { changed: false, moving: false, away: false, count: 0, bounds, keeps_bounds: false };
        Self { drawn, min: Vectors::splat(simd, bounds.min), max: Vectors::splat(simd, bounds.max) }
    }

    /// Accounts for a block that stays as it was written before.
    #[inline(always)]
    pub fn skip(&mut self, block: usize, visible: bool) {
        if visible {
            self.drawn.count = (block + 1) * LANES;
            self.drawn.keeps_bounds = true;
        }
    }

    /// Says whether any dot of the block is visible.
    #[inline(always)]
    pub fn write(&mut self, block: usize, dots: &Instances<S>, out: &mut [Instance; LANES]) -> bool {
        let Instances { position: Vectors { x, y, z }, size, color, life, turn, seed } = *dots;
        let rows = shuffle(shuffle(shuffle([x, y, z, size, color, life, turn, seed])));
        let out: &mut [[f32; LANES]; Instance::FLOATS] = bytemuck::cast_mut(out);
        for index in 0..Instance::FLOATS {
            rows[index].store_array(&mut out[index]);
        }
        let visible = size.simd_gt(0.0).any_true();
        if visible {
            self.drawn.count = (block + 1) * LANES;
            self.min = self.min.min(dots.position);
            self.max = self.max.max(dots.position);
        }
        visible
    }

    #[inline(always)]
    pub fn finish(self) -> Drawn {
        let min = Vec3::new(self.min.x.reduce_min(), self.min.y.reduce_min(), self.min.z.reduce_min());
        let max = Vec3::new(self.max.x.reduce_max(), self.max.y.reduce_max(), self.max.z.reduce_max());
        Drawn { bounds: Bounds { min, max }, ..self.drawn }
    }
}

/// A perfect shuffle. Three of them turn eight columns into rows of eight.
#[inline(always)]
fn shuffle<S: Simd>(deck: [Floats<S>; 8]) -> [Floats<S>; 8] {
    let (a, b) = deck[0].interleave(deck[4]);
    let (c, d) = deck[1].interleave(deck[5]);
    let (e, f) = deck[2].interleave(deck[6]);
    let (g, h) = deck[3].interleave(deck[7]);
    [a, b, c, d, e, f, g, h]
}
