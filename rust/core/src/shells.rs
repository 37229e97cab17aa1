//! Joins surfaces wherever their vertices coincide, into connected shells.

use glam::Vec3;
use rustc_hash::FxHashMap;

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
        // A seam's two sides may differ in their last bits. The odd factor keeps round numbers off the grid's lines.
        let grid = 20_011.7 / (max - min).max_element().max(1e-20);
        let (mut known, mut positions) = (FxHashMap::default(), Vec::new());
        let mut weld = |(own, triangles): &(&[Vec3], &[[u32; 3]])| -> Vec<[u32; 3]> {
            let mut index_of = |position: &Vec3| {
                *known.entry(((*position - min) * grid).round().as_ivec3()).or_insert_with(|| {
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

fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
    while parents[vertex as usize] != vertex {
        parents[vertex as usize] = parents[parents[vertex as usize] as usize];
        vertex = parents[vertex as usize];
    }
    vertex
}
