//! The baked, tileable noise that both the CPU and the shader read.

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u32x16};

use crate::lanes::{Floats, LANES, Vectors, prefetch};

include!("noise_layout.rs");

/// Two octaves of Perlin noise around 0.5, as little-endian half floats, x first.
pub static CLOUDS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/clouds.f16"));
/// Cellular noise, 0 on borders and 1 at centres, laid out like [`CLOUDS`].
pub static CELL_MASK: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/cells.f16"));
/// [`CLOUDS`] in 256ths, small enough for the cache. Each row repeats its first texel, so neighbours are adjacent.
static CLOUD_BYTES: &[u8; ROW * SIDE * SIDE] = include_bytes!(concat!(env!("OUT_DIR"), "/clouds.u8"));
const ROW: usize = SIDE + 1;

/// Brings the noise into the cache, ahead of reading it at `count` scattered points.
pub(crate) fn prepare_for(count: usize) {
    if count >= 1000 {
        prefetch(CLOUD_BYTES);
    }
}

/// The field's noise, around 0, at points measured in tiles. `dissolve_grain` is the shader's twin.
#[inline(always)]
pub(crate) fn grain<S: Simd>(simd: S, at: Vectors<S>) -> Floats<S> {
    let finer = Vectors { x: at.z, y: at.x, z: at.y } * Floats::splat(simd, 3.71);
    clouds(simd, finer).mul_add(0.14, clouds(simd, at)) - 0.57
}

/// A trilinear, repeating read, as a GPU makes it.
#[inline(always)]
fn clouds<S: Simd>(simd: S, at: Vectors<S>) -> Floats<S> {
    let (([x, _], across), (y, up), (z, along)) =
        (between(at.x, 1), between(at.y, ROW), between(at.z, ROW * SIDE));
    let near = lerp(row(simd, x + y[0] + z[0], across), row(simd, x + y[1] + z[0], across), up);
    let far = lerp(row(simd, x + y[0] + z[1], across), row(simd, x + y[1] + z[1], across), up);
    lerp(near, far, along) * (1.0 / 256.0)
}

/// The offsets of the texels on either side of a coordinate, and its share of the way between them.
#[inline(always)]
fn between<S: Simd>(coordinate: Floats<S>, stride: usize) -> ([u32x16<S>; 2], Floats<S>) {
    let texel = coordinate.mul_add(SIDE as f32, -0.5);
    let (low, wrap) = (texel.floor().to_int::<i32x16<S>>().cast_unsigned(), SIDE as u32 - 1);
    ([(low & wrap) * stride as u32, ((low + 1) & wrap) * stride as u32], texel - texel.floor())
}

#[inline(always)]
fn row<S: Simd>(simd: S, offsets: u32x16<S>, share: Floats<S>) -> Floats<S> {
    let mut pairs = offsets.to_array();
    for pair in &mut pairs[..LANES] {
        let at = (*pair as usize).min(CLOUD_BYTES.len() - 2);
        *pair = u16::from_le_bytes([CLOUD_BYTES[at], CLOUD_BYTES[at + 1]]).into();
    }
    let pairs = u32x16::load_array(simd, pairs).cast_signed();
    lerp((pairs & 0xFF).to_float(), (pairs >> 8).to_float(), share)
}

#[inline(always)]
fn lerp<S: Simd>(from: Floats<S>, to: Floats<S>, share: Floats<S>) -> Floats<S> {
    (to - from).mul_add(share, from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_volume_has_no_seam() {
        let steepest =
            |x: usize| CLOUD_BYTES.chunks(ROW).map(|row| row[x].abs_diff(row[x + 1])).max().unwrap();
        assert!(steepest(SIDE - 1) < 2 * steepest(SIDE / 2 - 1));
    }
}
