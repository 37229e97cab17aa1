//! The floats that draw a dot, in the two layouts that a MultiMesh is given.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use glam::{Affine3A, Mat3, Mat4, Quat, Vec3, Vec4};

use super::Bounds;
use crate::lanes::{Floats, LANES, Vectors, rehash, rest_of, sine_arch};

/// No spark is longer than this many times its width, along any axis.
pub const MAX_STRETCH: f32 = 32.0;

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
    /// How far it has tumbled, in radians. A spark has its length here, as three signed bytes.
    pub turn: f32,
    /// Random, from 0 to 1.
    pub seed: f32,
}

impl Instance {
    pub(super) fn pack_color([red, green, blue]: [u8; 3]) -> f32 {
        u32::from_be_bytes([0, red, green, blue]) as f32
    }

    /// The colour in sRGB, from 0 to 1.
    pub fn srgb(&self) -> Vec3 {
        let [_, red, green, blue] = (self.color as u32).to_be_bytes();
        Vec3::from([red, green, blue].map(f32::from)) / 255.0
    }
}

/// One dot as an ordinary transform and colour, for what cannot unpack an [`Instance`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Placement {
    rows: [[f32; 4]; 3],
    /// Its alpha is the life that is left.
    color: [f32; 4],
}

impl Placement {
    /// Its size, tumble and position.
    pub fn transform(&self) -> Affine3A {
        let [x, y, z] = self.rows.map(Vec4::from);
        Affine3A::from_mat4(Mat4::from_cols(x, y, z, Vec4::W).transpose())
    }

    /// Scales it, lets the alpha of `tint` mix that colour in, and gives it an `alpha` in place of its life.
    pub fn restyle(&mut self, scale: f32, tint: Vec4, alpha: f32) {
        self.rows.iter_mut().flat_map(|row| &mut row[..3]).for_each(|value| *value *= scale);
        self.color = Vec4::from(self.color).lerp(tint, tint.w).with_w(alpha).into();
    }

    /// As [`Instance::life`].
    pub fn life(&self) -> f32 {
        1.0 - self.color[3]
    }
}

/// Where a run of dots is drawn. Its length is a multiple of [`LANES`].
pub enum InstanceBuffer<'a> {
    /// For the built-in shaders.
    Packed(&'a mut [Instance]),
    /// For anything else.
    Plain {
        /// One for each dot.
        dots: &'a mut [Placement],
        /// How a dot is turned before it tumbles.
        orientation: Quat,
        /// Whether colours stay in sRGB, or are given in linear light.
        srgb: bool,
    },
}

impl InstanceBuffer<'_> {
    /// Gives every dot no size.
    pub fn erase(&mut self) {
        match self {
            Self::Packed(dots) => dots.fill(Instance::default()),
            Self::Plain { dots, .. } => dots.fill(Placement::default()),
        }
    }
}

/// What a buffer shows.
#[derive(Clone, Copy, Debug)]
pub struct Drawn {
    /// No dot from this one on is visible.
    pub count: usize,
    /// Holds the centres of the visible dots.
    pub bounds: Bounds,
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

/// Writes blocks to a buffer and keeps the account of them.
pub(super) struct Writer<'a, S: Simd> {
    simd: S,
    buffer: InstanceBuffer<'a>,
    count: usize,
    min: Vectors<S>,
    max: Vectors<S>,
}

impl<'a, S: Simd> Writer<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, buffer: InstanceBuffer<'a>) -> Self {
        let Bounds { min, max } = Bounds::EMPTY;
        Self { simd, buffer, count: 0, min: Vectors::splat(simd, min), max: Vectors::splat(simd, max) }
    }

    /// The blocks that the buffer has room for.
    pub fn room(&self) -> usize {
        match &self.buffer {
            InstanceBuffer::Packed(dots) => dots.len() / LANES,
            InstanceBuffer::Plain { dots, .. } => dots.len() / LANES,
        }
    }

    #[inline(always)]
    pub fn write(&mut self, block: usize, dots: &Instances<S>) {
        let Instances { position, size, color, life, turn, seed } = *dots;
        match &mut self.buffer {
            InstanceBuffer::Packed(out) => {
                let columns = [position.x, position.y, position.z, size, color, life, turn, seed];
                store_rows(columns, bytemuck::cast_slice_mut(&mut out[block * LANES..][..LANES]));
            }
            InstanceBuffer::Plain { dots: out, orientation, srgb } => {
                let [x, y, z] = tumbled_axes(self.simd, dots, Mat3::from_quat(*orientation));
                let color = unpack_color(color) * Floats::splat(self.simd, 1.0 / 255.0);
                let color = if *srgb { color } else { linear(color) };
                #[rustfmt::skip]
                let columns = [
                    x.x, y.x, z.x, position.x,
                    x.y, y.y, z.y, position.y,
                    x.z, y.z, z.z, position.z,
                    color.x, color.y, color.z, rest_of(life),
                ];
                store_rows(columns, bytemuck::cast_slice_mut(&mut out[block * LANES..][..LANES]));
            }
        }
        if size.simd_gt(0.0).any_true() {
            self.count = (block + 1) * LANES;
            self.min = self.min.min(position);
            self.max = self.max.max(position);
        }
    }

    #[inline(always)]
    pub fn finish(self) -> Drawn {
        let min = Vec3::new(self.min.x.reduce_min(), self.min.y.reduce_min(), self.min.z.reduce_min());
        let max = Vec3::new(self.max.x.reduce_max(), self.max.y.reduce_max(), self.max.z.reduce_max());
        Drawn { count: self.count, bounds: Bounds { min, max } }
    }
}

/// Red, green and blue from 0 to 255, out of an [`Instance::color`].
#[inline(always)]
pub(super) fn unpack_color<S: Simd>(packed: Floats<S>) -> Vectors<S> {
    let (red, red_and_green) = ((packed * (1.0 / 65536.0)).floor(), (packed * (1.0 / 256.0)).floor());
    Vectors { x: red, y: red.mul_add(-256.0, red_and_green), z: red_and_green.mul_add(-256.0, packed) }
}

/// The reverse of [`unpack_color`].
#[inline(always)]
pub(super) fn pack_colors<S: Simd>(Vectors { x, y, z }: Vectors<S>) -> Floats<S> {
    x.round_ties_even().mul_add(256.0, y.round_ties_even()).mul_add(256.0, z.round_ties_even())
}

/// A spark's [`Instance::turn`], from its length in widths. `dot_spark.gdshader` unpacks it.
#[inline(always)]
pub(super) fn pack_stretch<S: Simd>(simd: S, widths: Vectors<S>) -> Floats<S> {
    let longest = widths.x.abs().max(widths.y.abs()).max(widths.z.abs()).max(MAX_STRETCH);
    pack_colors(widths.mul_add(longest.recip() * 127.0, Vectors::splat(simd, Vec3::splat(128.0))))
}

/// `dissolve_linear` is the shader's twin.
#[inline(always)]
fn linear<S: Simd>(srgb: Vectors<S>) -> Vectors<S> {
    let mut channels = [srgb.x, srgb.y, srgb.z];
    for channel in &mut channels {
        *channel = channel.mul_add(0.305_306, 0.682_171_1).mul_add(*channel, 0.012_522_878) * *channel;
    }
    Vectors { x: channels[0], y: channels[1], z: channels[2] }
}

/// The axes of `basis` at each dot's size, turned about an axis of its own. `dot_mesh.gdshader` is the twin.
#[inline(always)]
fn tumbled_axes<S: Simd>(simd: S, dots: &Instances<S>, basis: Mat3) -> [Vectors<S>; 3] {
    let Instances { size, turn, seed, .. } = *dots;
    let pole = Vectors { x: rehash(seed, 17.3), y: rehash(seed, 131.7), z: rehash(seed, 997.1) }
        - Vectors::splat(simd, Vec3::splat(0.4999));
    // A quaternion of any length, whose half angle stays within a right angle of 0.
    let turns = turn * TAU.recip();
    let turns = turns - turns.round_ties_even();
    let imaginary = pole * sine_arch(turns.abs()).copysign(turns);
    let real = sine_arch(turns + 0.5) * pole.dot(pole).sqrt();
    let twice = size * 2.0 / real.mul_add(real, imaginary.dot(imaginary));
    let mut axes = [
        Vectors::splat(simd, basis.x_axis),
        Vectors::splat(simd, basis.y_axis),
        Vectors::splat(simd, basis.z_axis),
    ];
    for axis in &mut axes {
        *axis = imaginary.cross(axis.mul_add(real, imaginary.cross(*axis))).mul_add(twice, *axis * size);
    }
    axes
}

/// Turns `N` columns into sixteen rows of `N`, by perfect shuffles.
#[inline(always)]
fn store_rows<S: Simd, const N: usize>(mut columns: [Floats<S>; N], out: &mut [[f32; LANES]]) {
    for _ in 0..const { N.ilog2() } {
        let cut = columns;
        for pair in 0..N / 2 {
            (columns[2 * pair], columns[2 * pair + 1]) = cut[pair].interleave(cut[pair + N / 2]);
        }
    }
    for index in 0..N {
        columns[index].store_array(&mut out[index]);
    }
}
