//! The time-varying field that carries dots.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x16, u32x16};
use glam::Vec3;

use super::curl;
use crate::lanes::{Columns, Floats, Vectors, rehash};

/// How the field slides through space, in cells a second.
const EVOLUTION: Vec3 = Vec3::new(0.31, -0.23, 0.27);
/// Brings the noise to about -1 to 1.
const AMPLITUDE: f32 = 0.7;
/// How far apart, in cells, dots at one spot read the field. At 0 a small object would fly off in one piece.
const SPREAD: f32 = 0.3;
/// Wisps are as thin as this lets them be.
const CURL_SPREAD: f32 = 0.03;

/// The air that loose dots move through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wind {
    /// Cells of the field in a metre.
    pub field_scale: f32,
    /// Multiplies the field.
    pub scatter_speed: f32,
    /// Is added to the field.
    pub drift: Vec3,
    /// The field is curl noise, and not three Perlin noises.
    pub is_curl: bool,
}

impl Wind {
    /// The velocity at one place and time.
    pub fn velocity(&self, position: Vec3, seconds: f32) -> Vec3 {
        let mut result = Columns::default();
        dispatch!(Level::new(), simd => {
            result.store(self.blow(simd, Vectors::splat(simd, position * self.field_scale), seconds));
        });
        result.get(0)
    }

    /// The velocities that a block of dots feels.
    #[inline(always)]
    pub(super) fn velocities<S: Simd>(
        &self,
        simd: S,
        position: Vectors<S>,
        seed: Floats<S>,
        seconds: f32,
    ) -> Vectors<S> {
        let aside = Vectors {
            x: rehash(seed, 97.3) - 0.5,
            y: rehash(seed, 613.7) - 0.5,
            z: rehash(seed, 3571.1) - 0.5,
        };
        let cell = aside.mul_add(
            Floats::splat(simd, if self.is_curl { CURL_SPREAD } else { SPREAD }),
            position * Floats::splat(simd, self.field_scale),
        );
        self.blow(simd, cell, seconds)
    }

    #[inline(always)]
    fn blow<S: Simd>(&self, simd: S, cell: Vectors<S>, seconds: f32) -> Vectors<S> {
        let field = match self.is_curl {
            true => curl::flow(simd, cell, seconds),
            false => perlin(cell + Vectors::splat(simd, EVOLUTION * seconds)),
        };
        field.mul_add(Floats::splat(simd, self.scatter_speed * AMPLITUDE), Vectors::splat(simd, self.drift))
    }
}

/// The two lattice planes around a coordinate.
struct Span<S: Simd> {
    hashes: [u32x16<S>; 2],
    offsets: [Floats<S>; 2],
    blend: Floats<S>,
}

impl<S: Simd> Span<S> {
    #[inline(always)]
    fn new(coordinate: Floats<S>, prime: u32) -> Self {
        let low = coordinate.floor();
        let hash = low.to_int::<i32x16<S>>().cast_unsigned() * prime;
        let offset = coordinate - low;
        let blend = offset * offset * offset.mul_add(-2.0, 3.0);
        Self { hashes: [hash, hash + prime], offsets: [offset, offset - 1.0], blend }
    }
}

/// Three gradient noises that share one lattice, and so one hash for each corner.
#[inline(always)]
fn perlin<S: Simd>(at: Vectors<S>) -> Vectors<S> {
    let spans = [Span::new(at.x, 0x9E37_79B1), Span::new(at.y, 0x85EB_CA77), Span::new(at.z, 0xC2B2_AE3D)];
    let near = edge(&spans, 0, 0).lerp(edge(&spans, 1, 0), spans[1].blend);
    let far = edge(&spans, 0, 1).lerp(edge(&spans, 1, 1), spans[1].blend);
    near.lerp(far, spans[2].blend)
}

#[inline(always)]
fn edge<S: Simd>(spans: &[Span<S>; 3], y: usize, z: usize) -> Vectors<S> {
    corner(spans, [0, y, z]).lerp(corner(spans, [1, y, z]), spans[0].blend)
}

#[inline(always)]
fn corner<S: Simd>(spans: &[Span<S>; 3], [x, y, z]: [usize; 3]) -> Vectors<S> {
    let mixed = spans[0].hashes[x] ^ spans[1].hashes[y] ^ spans[2].hashes[z];
    let hash = (mixed ^ (mixed >> 15)) * 0x2C1B_3C6D;
    let offset = Vectors { x: spans[0].offsets[x], y: spans[1].offsets[y], z: spans[2].offsets[z] };
    Vectors { x: slope(hash, offset), y: slope(hash << 3, offset), z: slope(hash << 6, offset) }
}

/// The offset along one of a cube's eight diagonals, picked by the top three bits of `hash`.
#[inline(always)]
fn slope<S: Simd>(hash: u32x16<S>, offset: Vectors<S>) -> Floats<S> {
    flip(offset.x, hash) + flip(offset.y, hash << 1) + flip(offset.z, hash << 2)
}

#[inline(always)]
fn flip<S: Simd>(value: Floats<S>, top_bit: u32x16<S>) -> Floats<S> {
    Floats::from_bits(value.to_bits() ^ (top_bit & 0x8000_0000))
}
