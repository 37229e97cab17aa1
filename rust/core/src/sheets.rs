//! Tells open sheets, such as capes and leaves, from shapes that have an inside.

use std::f32::consts::PI;

use rustc_hash::FxHashSet;

use crate::geometry::Geometry;
use crate::shells::Shells;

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
    let arrays = surfaces.iter().map(|surface| (&surface.positions[..], &surface.triangles[..]));
    let (shells, mut border) = (Shells::new(&arrays.collect::<Vec<_>>()), FxHashSet::default());
    for &[a, b, c] in shells.triangles.iter().flatten() {
        for edge in [(a, b), (b, c), (c, a)].map(|(from, to)| (from.min(to) as usize, from.max(to) as usize))
        {
            if !border.remove(&edge) {
                border.insert(edge);
            }
        }
    }
    let area = |triangle: &[u32; 3]| {
        let [a, b, c] = shells.corners(triangle);
        (b - a).cross(c - a).length() / 2.0
    };
    let (mut areas, mut lengths) = (vec![0.0; shells.roots.len()], vec![0.0; shells.roots.len()]);
    shells.triangles.iter().flatten().for_each(|triangle| areas[shells.of(triangle)] += area(triangle));
    for &(from, to) in &border {
        lengths[shells.roots[from] as usize] += shells.positions[from].distance(shells.positions[to]);
    }

    let is_sheet = |triangles: &Vec<[u32; 3]>| {
        let in_sheet = |triangle: &&[u32; 3]| {
            let shell = shells.of(triangle);
            lengths[shell] * lengths[shell] > SHEET_BORDER * areas[shell]
        };
        triangles.iter().filter(in_sheet).map(area).sum::<f32>()
            > SHEET_SHARE * triangles.iter().map(area).sum::<f32>()
    };
    shells.triangles.iter().map(is_sheet).collect()
}
