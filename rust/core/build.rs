//! Bakes the tileable noise volumes, so that no game pays for them at start-up.

use std::{array, env, fs, path::PathBuf};

use half::f16;
use noise::core::perlin::perlin_3d;
use noise::permutationtable::{NoiseHasher, PermutationTable};

include!("src/noise_layout.rs");

/// Wraps the lattice, which makes Perlin noise tile.
struct Tiling {
    table: PermutationTable,
    period: isize,
}

impl NoiseHasher for Tiling {
    fn hash(&self, corner: &[isize]) -> usize {
        self.table.hash(&array::from_fn::<_, 3, _>(|axis| corner[axis].rem_euclid(self.period)))
    }
}

fn perlin(seed: u32, period: usize) -> impl Fn([f64; 3]) -> f64 {
    let tiling = Tiling { table: PermutationTable::new(seed), period: period as isize };
    // The shift keeps the octaves' lattice points, where Perlin noise is zero, apart.
    let shift = f64::from(seed) * 0.37;
    move |at| perlin_3d(at.map(|axis| axis * period as f64 + shift).into(), &tiling)
}

/// 0 on the borders between scattered cells, rising to 1 at their centres.
fn cells() -> impl Fn([f64; 3]) -> f64 {
    let mut random = fastrand::Rng::with_seed(3);
    let centres: Vec<[f64; 3]> =
        (0..CELLS.pow(3)).map(|_| array::from_fn(|_| 0.1 + 0.8 * random.f64())).collect();
    move |at| {
        let at = at.map(|axis| axis * CELLS as f64);
        let mut distances: [f64; 27] = array::from_fn(|neighbour| {
            let step = [neighbour % 3, neighbour / 3 % 3, neighbour / 9];
            let cell: [isize; 3] = array::from_fn(|axis| at[axis] as isize + step[axis] as isize - 1);
            let [x, y, z] = cell.map(|axis| axis.rem_euclid(CELLS as isize) as usize);
            let centre = centres[x + CELLS * (y + CELLS * z)];
            (0..3).map(|axis| (cell[axis] as f64 + centre[axis] - at[axis]).powi(2)).sum()
        });
        distances.select_nth_unstable_by(1, f64::total_cmp);
        let (nearest, second) = (distances[0].sqrt(), distances[1].sqrt());
        ((second - nearest) / (second + nearest)).sqrt()
    }
}

/// The value at the centre of each texel, x first.
fn texels(value_at: impl Fn([f64; 3]) -> f64) -> impl Iterator<Item = f64> {
    (0..SIDE.pow(3))
        .map(|index| [index % SIDE, index / SIDE % SIDE, index / SIDE / SIDE])
        .map(move |texel| value_at(texel.map(|axis| (axis as f64 + 0.5) / SIDE as f64)))
}

fn halves(values: impl Iterator<Item = f64>) -> Vec<u8> {
    values.flat_map(|value| f16::from_f64(value).to_le_bytes()).collect()
}

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=src/noise_layout.rs");
    let (coarse, fine) = (perlin(1, CELLS), perlin(2, 2 * CELLS));
    let clouds: Vec<u8> =
        texels(|at| 128.0 + 115.0 * coarse(at) + 36.0 * fine(at)).map(|level| level.round() as u8).collect();
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(
        folder.join("clouds.u8"),
        clouds.chunks(SIDE).flat_map(|row| [row, &row[..1]].concat()).collect::<Vec<u8>>(),
    )?;
    // The GPU gets the same values as floats, which some drivers filter more finely than bytes.
    fs::write(folder.join("clouds.f16"), halves(clouds.iter().map(|&level| f64::from(level) / 256.0)))?;
    fs::write(folder.join("cells.f16"), halves(texels(cells())))
}
