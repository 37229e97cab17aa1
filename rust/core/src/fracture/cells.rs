//! Voronoi cells within a box.

use glam::{DVec3, Vec2};

use super::polygon::{Corner, Plane};

#[derive(Debug)]
pub(super) struct Face {
    pub plane: Plane,
    /// The cell on its other side; `None` on the box.
    pub neighbour: Option<usize>,
    /// Anticlockwise, as seen from outside.
    pub corners: Vec<Corner>,
}

#[derive(Debug)]
pub(super) struct Cell {
    seed: DVec3,
    pub faces: Vec<Face>,
}

#[derive(Debug)]
pub(super) struct Cells(pub Vec<Cell>);

impl Cells {
    /// The `seeds` must differ, and lie inside the box.
    pub fn new(seeds: &[DVec3], [min, max]: [DVec3; 2]) -> Self {
        let (width, mut spare) = (min.distance(max), Vec::new());
        let cell = |(own, &seed): (usize, &DVec3)| {
            let mut cell = Cell { seed, faces: Vec::new() };
            for (axis, normal) in DVec3::AXES.into_iter().enumerate() {
                cell.add_face(Plane { normal, offset: max[axis] }, None, width, &mut spare);
                cell.add_face(Plane { normal: -normal, offset: -min[axis] }, None, width, &mut spare);
            }
            let mut others: Vec<_> = seeds.iter().map(|other| other.distance(seed)).zip(0..).collect();
            others.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let mut radius = width;
            for (distance, other) in others.into_iter().filter(|&(_, other)| other != own) {
                if distance > 2.0 * radius {
                    break;
                }
                let normal = (seeds[other] - seed) / distance;
                let plane = Plane { normal, offset: normal.dot(seed.midpoint(seeds[other])) };
                if cell.corners().any(|corner| plane.height(corner) > 0.0) {
                    cell.add_face(plane, Some(other), width, &mut spare);
                    radius =
                        cell.corners().map(|corner| corner.distance_squared(seed)).fold(0.0, f64::max).sqrt();
                }
            }
            cell
        };
        Self(seeds.iter().enumerate().map(cell).collect())
    }

    /// The cell that holds a `point` of the box. The search is quick from a `start` that is near.
    pub fn find(&self, point: DVec3, start: usize) -> usize {
        let distance = |cell: usize| self.0[cell].seed.distance_squared(point);
        let (mut cell, mut least) = (start, distance(start));
        while let Some(nearer) = self.0[cell].neighbours().find(|&other| distance(other) < least) {
            (cell, least) = (nearer, distance(nearer));
        }
        cell
    }
}

impl Cell {
    pub fn neighbours(&self) -> impl Iterator<Item = usize> {
        self.faces.iter().filter_map(|face| face.neighbour)
    }

    /// Leaves in `polygon` the part of `triangle` that is in this cell.
    pub fn clip(&self, triangle: [DVec3; 3], polygon: &mut Vec<Corner>, spare: &mut Vec<Corner>) {
        polygon.clear();
        polygon.extend(
            triangle
                .into_iter()
                .zip([Vec2::ZERO, Vec2::X, Vec2::Y])
                .map(|(at, along)| Corner::new(at, along)),
        );
        for (face, index) in self.faces.iter().zip(0..).filter(|(face, _)| face.neighbour.is_some()) {
            face.plane.clip(polygon, index, spare);
        }
    }

    fn corners(&self) -> impl Iterator<Item = DVec3> {
        self.faces.iter().flat_map(|face| &face.corners).map(|corner| corner.position)
    }

    /// No cell is as wide as `width`.
    fn add_face(&mut self, plane: Plane, neighbour: Option<usize>, width: f64, spare: &mut Vec<Corner>) {
        let (middle, [u, v]) = (self.seed - plane.normal * plane.height(self.seed), plane.axes());
        let mut corners =
            [u, v, -u, -v].map(|side| Corner::new(middle + side * 2.0 * width, Vec2::ZERO)).to_vec();
        for face in &mut self.faces {
            face.plane.clip(&mut corners, 0, spare);
            plane.clip(&mut face.corners, 0, spare);
        }
        self.faces.push(Face { plane, neighbour, corners });
        self.faces.retain(|face| face.corners.len() >= 3);
    }
}
