//! Joins surfaces wherever their vertices coincide, into connected shells.

use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;

/// A vertex within this share of a cell's side looks in the next cell too, as a seam may lie across the grid's lines.
const OVERLAP: f32 = 0.05;

/// Surfaces with one vertex for each place.
pub(crate) struct Shells {
    pub positions: Vec<Vec3>,
    /// For each surface, indices into `positions`.
    pub triangles: Vec<Vec<[u32; 3]>>,
    /// For each position, the first of its shell, which names that shell.
    pub roots: Vec<u32>,
}

impl Shells {
    /// Each surface is its positions and its triangles.
    pub fn new(surfaces: &[(&[Vec3], &[[u32; 3]])]) -> Self {
        let all = || surfaces.iter().flat_map(|(positions, _)| *positions).filter(|at| at.is_finite());
        let (min, max) = all()
            .fold((Vec3::MAX, Vec3::MIN), |(min, max), &position| (min.min(position), max.max(position)));
        // A seam's two sides may differ in their last bits.
        let grid = 20_000.0 / (max - min).max_element().max(1e-20);
        let (mut known, mut positions) = (FxHashMap::default(), Vec::new());
        let mut weld = |(own, triangles): &(&[Vec3], &[[u32; 3]])| -> Vec<[u32; 3]> {
            let mut index_of = |position: &Vec3| {
                let cell = |shift: f32| ((*position - min) * grid + shift).round().as_ivec3();
                let index =
                    cells_between(cell(-OVERLAP), cell(OVERLAP)).find_map(|cell| known.get(&cell).copied());
                index.unwrap_or_else(|| {
                    known.insert(cell(0.0), positions.len() as u32);
                    positions.push(*position);
                    positions.len() as u32 - 1
                })
            };
            let vertices: Vec<u32> = own.iter().map(&mut index_of).collect();
            triangles.iter().map(|corners| corners.map(|corner| vertices[corner as usize])).collect()
        };
        let triangles: Vec<_> = surfaces.iter().map(&mut weld).collect();

        let mut roots: Vec<u32> = (0..positions.len() as u32).collect();
        for &[a, b, c] in triangles.iter().flatten() {
            for other in [b, c] {
                let [first, second] = [a, other].map(|vertex| root(&mut roots, vertex));
                roots[first.max(second) as usize] = first.min(second);
            }
        }
        (0..roots.len()).for_each(|vertex| roots[vertex] = roots[roots[vertex] as usize]);
        Self { positions, triangles, roots }
    }

    /// The root of a triangle's shell.
    pub fn of(&self, triangle: &[u32; 3]) -> usize {
        self.roots[triangle[0] as usize] as usize
    }

    pub fn corners(&self, triangle: &[u32; 3]) -> [Vec3; 3] {
        triangle.map(|corner| self.positions[corner as usize])
    }
}

fn cells_between(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
    let row = move |x| (low.y..=high.y).flat_map(move |y| (low.z..=high.z).map(move |z| IVec3::new(x, y, z)));
    (low.x..=high.x).flat_map(row)
}

fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
    while parents[vertex as usize] != vertex {
        parents[vertex as usize] = parents[parents[vertex as usize] as usize];
        vertex = parents[vertex as usize];
    }
    vertex
}
