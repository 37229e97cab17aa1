//! Voxel grids over simple shapes, and snapping to them.

use glam::{Affine3A, IVec3, Vec3, Vec3A, ivec3};
use rustc_hash::FxHashSet;

/// How much a voxel grows each time that the points do not fit.
pub(super) const COARSENING: f32 = 1.5;

pub(super) fn cell_of(position: Vec3, size: f32) -> IVec3 {
    // Vec3A's floor is inlined, where Vec3's calls the C library three times.
    (Vec3A::from(position) / size).floor().as_ivec3()
}

pub(super) fn cell_centre(cell: IVec3, size: f32) -> Vec3 {
    (cell.as_vec3() + 0.5) * size
}

/// The middle of the voxel that holds `position`.
pub fn voxel_centre(position: Vec3, size: f32) -> Vec3 {
    cell_centre(cell_of(position, size), size)
}

/// The index of the first position in each voxel, with that voxel's centre.
pub fn snap(positions: impl Iterator<Item = Vec3>, size: f32) -> Vec<(usize, Vec3)> {
    let mut seen = FxHashSet::default();
    (positions.enumerate())
        .filter(|(_, position)| position.is_finite())
        .map(|(index, position)| (index, cell_of(position, size)))
        .filter(|&(_, cell)| seen.insert(cell))
        .map(|(index, cell)| (index, cell_centre(cell, size)))
        .collect()
}

/// A solid that fills its box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// The box itself.
    Box,
    /// An ellipsoid.
    Sphere,
    /// An elliptical cylinder along y, with caps.
    Cylinder,
}

/// The cells of `shape` that touch the outside, with the step grown until they fit.
pub fn surface_points(
    transform: Affine3A,
    size: Vec3,
    shape: Shape,
    step: f32,
    max_points: usize,
) -> Vec<Vec3> {
    coarsened(transform, size, step, max_points, |counts| shell(counts, shape, max_points))
}

/// Every cell of a box, with the step grown until they fit.
pub fn grid_points(transform: Affine3A, size: Vec3, step: f32, max_points: usize) -> Vec<Vec3> {
    coarsened(transform, size, step, max_points, |counts| {
        let fits = counts.as_dvec3().element_product() <= max_points as f64;
        let cell = |index| ivec3(index % counts.x, index / counts.x / counts.z, index / counts.x % counts.z);
        fits.then(|| (0..counts.element_product()).map(cell).collect())
    })
}

fn coarsened(
    transform: Affine3A,
    size: Vec3,
    mut step: f32,
    max_points: usize,
    cells_if_they_fit: impl Fn(IVec3) -> Option<Vec<IVec3>>,
) -> Vec<Vec3> {
    if max_points == 0 {
        return Vec::new();
    }
    loop {
        let counts = (size.abs() / step).round().as_ivec3().max(IVec3::ONE);
        if let Some(cells) = cells_if_they_fit(counts) {
            let place = |cell: IVec3| (cell.as_vec3() + 0.5 - counts.as_vec3() / 2.0) * step;
            return cells.into_iter().map(|cell| transform.transform_point3(place(cell))).collect();
        }
        step = (step * COARSENING).min(f32::MAX);
    }
}

/// Walks rows along x, so that the work follows the shell's area and not its volume.
fn shell(counts: IVec3, shape: Shape, max_points: usize) -> Option<Vec<IVec3>> {
    // Each shape shades over half of its box, seen along any axis.
    let sides = counts.as_dvec3();
    if (sides.x * sides.y).max(sides.y * sides.z).max(sides.z * sides.x) > 2.0 * max_points as f64 {
        return None;
    }
    // How many cells at each end of a row lie outside the shape.
    let margin = |y: i32, z: i32| {
        let at = (ivec3(0, y, z).as_vec3() + 0.5) / counts.as_vec3() * 2.0 - 1.0;
        let width_squared = match shape {
            Shape::Box => 1.0,
            Shape::Sphere => 1.0 - at.y * at.y - at.z * at.z,
            Shape::Cylinder => 1.0 - at.z * at.z,
        };
        if at.y.abs() > 1.0 || at.z.abs() > 1.0 || width_squared < 0.0 {
            return counts.x;
        }
        ((1.0 - width_squared.sqrt()) * counts.x as f32 / 2.0 - 0.5).ceil() as i32
    };
    let mut cells = Vec::new();
    for (y, z) in (0..counts.y).flat_map(|y| (0..counts.z).map(move |z| (y, z))) {
        let outer = margin(y, z);
        let neighbours = [margin(y - 1, z), margin(y + 1, z), margin(y, z - 1), margin(y, z + 1)];
        let inner = neighbours.into_iter().fold(outer + 1, i32::max).min(counts.x - outer);
        let row = (outer..inner).chain(inner.max(counts.x - inner)..counts.x - outer);
        cells.extend(row.map(|x| ivec3(x, y, z)));
        if cells.len() > max_points {
            return None;
        }
    }
    Some(cells)
}
