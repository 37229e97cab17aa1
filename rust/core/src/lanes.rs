//! Vector arithmetic on sixteen dots or sites at once.
//!
//! Everything that takes a `Simd` is inlined by force and uses no closure, or it would be compiled for the
//! baseline instruction set instead of the dispatched one.

use std::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};
use glam::{Affine3A, Vec3, Vec4};

/// Dots in a block.
pub const LANES: usize = 16;

pub(crate) type Floats<S> = f32x16<S>;
pub(crate) type Mask<S> = mask32x16<S>;

/// One number for each dot of a block, filling a cache line.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Column(pub [f32; LANES]);

impl Column {
    /// The value of each of up to a block of `indices`, and `padding` after them.
    #[inline]
    pub fn of(indices: &[u32], padding: f32, mut value: impl FnMut(usize) -> f32) -> Self {
        let mut column = [padding; LANES];
        column.iter_mut().zip(indices).for_each(|(lane, &index)| *lane = value(index as usize));
        Self(column)
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Floats<S> {
        Floats::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, values: Floats<S>) {
        values.store_array(&mut self.0);
    }
}

/// One vector for each dot of a block.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Columns(pub [Column; 3]);

impl Columns {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vectors<S> {
        Vectors { x: self.0[0].load(simd), y: self.0[1].load(simd), z: self.0[2].load(simd) }
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, values: Vectors<S>) {
        self.0[0].store(values.x);
        self.0[1].store(values.y);
        self.0[2].store(values.z);
    }

    #[inline]
    pub fn set(&mut self, lane: usize, value: Vec3) {
        (self.0[0].0[lane], self.0[1].0[lane], self.0[2].0[lane]) = value.into();
    }

    pub fn get(&self, lane: usize) -> Vec3 {
        self.0.map(|column| column.0[lane]).into()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Vectors<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
    pub z: Floats<S>,
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: Vec3) -> Self {
        Self {
            x: Floats::splat(simd, value.x),
            y: Floats::splat(simd, value.y),
            z: Floats::splat(simd, value.z),
        }
    }

    #[inline(always)]
    pub fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        Self { x: mask.select(yes.x, no.x), y: mask.select(yes.y, no.y), z: mask.select(yes.z, no.z) }
    }

    /// `self * factor + offset`.
    #[inline(always)]
    pub fn mul_add(self, factor: Floats<S>, offset: Self) -> Self {
        Self {
            x: self.x.mul_add(factor, offset.x),
            y: self.y.mul_add(factor, offset.y),
            z: self.z.mul_add(factor, offset.z),
        }
    }

    #[inline(always)]
    pub fn lerp(self, other: Self, share: Floats<S>) -> Self {
        (other - self).mul_add(share, self)
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self { x: self.x.min(other.x), y: self.y.min(other.y), z: self.z.min(other.z) }
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self { x: self.x.max(other.x), y: self.y.max(other.y), z: self.z.max(other.z) }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Floats<S> {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    #[inline(always)]
    pub fn transform(self, simd: S, by: &Affine3A) -> Self {
        let moved =
            Self::splat(simd, by.z_axis.into()).mul_add(self.z, Self::splat(simd, by.translation.into()));
        let moved = Self::splat(simd, by.y_axis.into()).mul_add(self.y, moved);
        Self::splat(simd, by.x_axis.into()).mul_add(self.x, moved)
    }
}

impl<S: Simd> Add for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> Sub for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd> Mul<Floats<S>> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Floats<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

/// The x, y, z and w of a block of vectors.
#[inline(always)]
pub(crate) fn columns_of<S: Simd>(simd: S, vectors: &[Vec4; LANES]) -> [Floats<S>; 4] {
    let rows: &[[f32; LANES]; 4] = bytemuck::cast_ref(vectors);
    let (first_xz, first_yw) =
        Floats::load_array(simd, rows[0]).deinterleave(Floats::load_array(simd, rows[1]));
    let (last_xz, last_yw) =
        Floats::load_array(simd, rows[2]).deinterleave(Floats::load_array(simd, rows[3]));
    let ((x, z), (y, w)) = (first_xz.deinterleave(last_xz), first_yw.deinterleave(last_yw));
    [x, y, z, w]
}

#[inline(always)]
pub(crate) fn saturate<S: Simd>(value: Floats<S>) -> Floats<S> {
    value.max(0.0).min(1.0)
}

/// `1 - value`.
#[inline(always)]
pub(crate) fn rest_of<S: Simd>(value: Floats<S>) -> Floats<S> {
    -value + 1.0
}

/// Another random number from 0 to 1 for each `seed`; `stream` should be large and not round.
#[inline(always)]
pub(crate) fn rehash<S: Simd>(seed: Floats<S>, stream: f32) -> Floats<S> {
    let scaled = seed * stream;
    scaled - scaled.floor()
}

/// About `exp(-amount)`, for amounts of 0 and up: within 0.1% up to 0.5, and never negative.
#[inline(always)]
pub(crate) fn decay<S: Simd>(amount: Floats<S>) -> Floats<S> {
    amount.mul_add(0.185, 0.5).mul_add(amount, 1.0).mul_add(amount, 1.0).recip()
}

/// sin(π alpha) by Bhaskara's formula, which is exactly 0 at both ends.
#[inline(always)]
pub(crate) fn sine_arch<S: Simd>(alpha: Floats<S>) -> Floats<S> {
    let parabola = alpha * rest_of(alpha);
    parabola * 16.0 / parabola.mul_add(-4.0, 5.0)
}

/// Touches each cache line of `values`, so that they arrive together. A long kernel waits for them one by one.
#[inline]
pub(crate) fn prefetch<T: Pod>(values: &[T]) {
    let lines = bytemuck::cast_slice::<T, u8>(values).as_chunks::<64>().0;
    std::hint::black_box(lines.iter().fold(0, |sum, line| sum ^ line[0]));
}
