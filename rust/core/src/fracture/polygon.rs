//! Convex polygons, and clipping them by a plane.

use glam::{DVec3, Vec2};

/// The points with `normal · point <= offset`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plane {
    /// Of length 1.
    pub normal: DVec3,
    pub offset: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Corner {
    pub position: DVec3,
    /// The shares of the second and third corner of the triangle that it was cut from.
    pub along: Vec2,
    /// The face whose plane made the edge from here to the next corner.
    pub face: Option<u16>,
}

impl Corner {
    pub fn new(position: DVec3, along: Vec2) -> Self {
        Self { position, along, face: None }
    }
}

impl Plane {
    pub fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }

    /// Two directions in it, the second anticlockwise from the first as seen from outside.
    pub fn axes(&self) -> [DVec3; 2] {
        let first = self.normal.any_orthonormal_vector();
        [first, self.normal.cross(first)]
    }

    /// Keeps what is inside of `polygon`, and marks the new edge as made by `face`. `spare` is room to work in.
    pub fn clip(&self, polygon: &mut Vec<Corner>, face: u16, spare: &mut Vec<Corner>) {
        if polygon.iter().all(|corner| self.height(corner.position) <= 0.0) {
            return;
        }
        spare.clear();
        for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            match [from, to].map(|corner| self.height(corner.position) <= 0.0) {
                [true, true] => spare.push(*from),
                [true, false] => spare.extend([*from, self.crossing(from, to, Some(face))]),
                [false, true] => spare.push(self.crossing(to, from, from.face)),
                [false, false] => {}
            }
        }
        std::mem::swap(polygon, spare);
    }

    /// Always from the inside out, so that both polygons on an edge get the same bits.
    fn crossing(&self, inside: &Corner, outside: &Corner, face: Option<u16>) -> Corner {
        let [below, above] = [inside, outside].map(|corner| self.height(corner.position));
        let share = below / (below - above);
        Corner {
            position: inside.position.lerp(outside.position, share),
            along: inside.along.lerp(outside.along, share as f32),
            face,
        }
    }
}
