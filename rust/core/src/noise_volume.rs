//! The baked, tileable noise that both the CPU and the shader read.

use std::sync::LazyLock;

use glam::{Vec3, Vec3A, Vec3Swizzles};
use half::f16;

include!("noise_layout.rs");

/// Two octaves of Perlin noise around 0.5, as little-endian half floats, x first.
pub static CLOUDS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/clouds.f16"));
/// Cellular noise, 0 on borders and 1 at centres, laid out like [`CLOUDS`].
pub static CELL_MASK: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/cells.f16"));

static CLOUD_VALUES: LazyLock<Box<[f32; SIDE * SIDE * SIDE]>> = LazyLock::new(|| {
    let values = CLOUDS.as_chunks().0.iter().map(|&bytes| f16::from_le_bytes(bytes).to_f32());
    values.collect::<Box<[f32]>>().try_into().expect("the baked volume is a cube")
});

/// The field's noise, around 0, at a point measured in tiles. `dissolve_grain` is the shader's twin.
pub fn grain(at: Vec3) -> f32 {
    (clouds(at.into()) - 0.5) + 0.14 * (clouds((at.zxy() * 3.71).into()) - 0.5)
}

/// A trilinear, repeating read, as a GPU makes it.
fn clouds(at: Vec3A) -> f32 {
    let values = &**CLOUD_VALUES;
    let texel = at * SIDE as f32 - 0.5;
    let corner = texel.floor();
    let blend = texel - corner;
    let wrap = |axis: f32, stride: usize| {
        let low = axis as i32 as usize;
        [(low % SIDE) * stride, (low.wrapping_add(1) % SIDE) * stride]
    };
    let (x, y, z) = (wrap(corner.x, 1), wrap(corner.y, SIDE), wrap(corner.z, SIDE * SIDE));
    let layer = |z: usize| {
        glam::vec4(
            values[x[0] + y[0] + z],
            values[x[1] + y[0] + z],
            values[x[0] + y[1] + z],
            values[x[1] + y[1] + z],
        )
    };
    let square = layer(z[0]).lerp(layer(z[1]), blend.z);
    let line = glam::vec2(square.x, square.y).lerp(glam::vec2(square.z, square.w), blend.y);
    line.x + (line.y - line.x) * blend.x
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_volume_has_no_seam() {
        let steepest = |x: f32| {
            let step = Vec3A::X * 0.5 / SIDE as f32;
            (0..SIDE * SIDE)
                .map(|index| Vec3A::new(x, (index % SIDE) as f32 / 64.0, (index / SIDE) as f32 / 64.0))
                .map(|at| (clouds(at + step) - clouds(at - step)).abs())
                .fold(0.0, f32::max)
        };
        assert!(steepest(0.0) < 1.5 * steepest(0.5));
    }
}
