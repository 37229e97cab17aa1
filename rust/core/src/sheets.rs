//! Tells open sheets, such as capes and leaves, from shapes that have an inside.

use std::f32::consts::PI;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::geometry::Geometry;

/// No flat shape has a shorter border for its area than a disc. A shell that comes near that encloses nothing.
const SHEET_BORDER: f32 = 0.8 * 4.0 * PI;
/// A surface with more of its area in sheets counts as one.
const SHEET_SHARE: f32 = 0.25;

/// A denser mesh would hold up a frame, and is taken to be solid.
const MAX_TRIANGLES: usize = 60_000;

/// Whether each of one mesh's `surfaces` is a sheet. They are joined wherever their vertices coincide.
pub fn are_sheets(surfaces: &[&Geometry]) -> Vec<bool> {
    if surfaces.iter().map(|surface| surface.triangles.len()).sum::<usize>() > MAX_TRIANGLES {
        return vec![false; surfaces.len()];
    }
    // A seam's two sides may differ in their last bits.
    let grid = 1e4 / extent(surfaces);
    let (mut known, mut positions) = (FxHashMap::default(), Vec::new());
    let mut weld = |surface: &&Geometry| -> Vec<[usize; 3]> {
        let mut index_of = |position: &glam::Vec3| {
            *known.entry((*position * grid).round().as_i64vec3()).or_insert_with(|| {
                positions.push(*position);
                positions.len() - 1
            })
        };
        let vertices: Vec<usize> = surface.positions.iter().map(&mut index_of).collect();
        surface.triangles.iter().map(|corners| corners.map(|corner| vertices[corner as usize])).collect()
    };
    let triangles: Vec<_> = surfaces.iter().map(&mut weld).collect();

    let (mut shells, mut border) = (Shells((0..positions.len()).collect()), FxHashSet::default());
    for &[a, b, c] in triangles.iter().flatten() {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            shells.join(from, to);
            let edge = (from.min(to), from.max(to));
            if !border.remove(&edge) {
                border.insert(edge);
            }
        }
    }
    let area = |&[a, b, c]: &[usize; 3]| {
        (positions[b] - positions[a]).cross(positions[c] - positions[a]).length() / 2.0
    };
    let (mut areas, mut lengths) = (vec![0.0; positions.len()], vec![0.0; positions.len()]);
    triangles.iter().flatten().for_each(|triangle| areas[shells.root(triangle[0])] += area(triangle));
    border
        .iter()
        .for_each(|&(from, to)| lengths[shells.root(from)] += positions[from].distance(positions[to]));

    let is_sheet = |triangles: &Vec<[usize; 3]>| {
        let in_sheet = |triangle: &&[usize; 3]| {
            let shell = shells.root(triangle[0]);
            lengths[shell] * lengths[shell] > SHEET_BORDER * areas[shell]
        };
        triangles.iter().filter(in_sheet).map(area).sum::<f32>()
            > SHEET_SHARE * triangles.iter().map(area).sum::<f32>()
    };
    triangles.iter().map(is_sheet).collect()
}

fn extent(surfaces: &[&Geometry]) -> f32 {
    let positions =
        surfaces.iter().flat_map(|surface| &surface.positions).filter(|position| position.is_finite());
    positions.fold(1e-20, |largest, position| position.abs().max_element().max(largest))
}

/// For each vertex, another of the same shell, which leads to that shell's root.
struct Shells(Vec<usize>);

impl Shells {
    fn root(&mut self, mut vertex: usize) -> usize {
        while self.0[vertex] != vertex {
            self.0[vertex] = self.0[self.0[vertex]];
            vertex = self.0[vertex];
        }
        vertex
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b);
    }
}
