//! A body's triangles in one pose, as a flat list.

use glam::{Vec2, Vec3};

use crate::body::{Body, Pose};

/// Above this, the densest pieces are thinned: their triangles are far smaller than any dot.
const MAX_FACETS: usize = 2_000_000;

/// A triangle in the target's frame.
pub(super) struct Facet {
    pub corners: [Vec3; 3],
    pub piece: u32,
    pub triangle: u32,
    /// Includes that of the thinned triangles which it stands for.
    pub area: f32,
}

impl Facet {
    pub fn at(&self, along: Vec2) -> Vec3 {
        let [a, b, c] = self.corners;
        a + (b - a) * along.x + (c - a) * along.y
    }

    /// Twice the area in length, and pointing into a closed mesh.
    pub fn inward(&self) -> Vec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a)
    }
}

/// The triangles of all parts that are not hidden.
pub(super) fn facets(body: &Body, pose: &Pose) -> Vec<Facet> {
    let to_frame = pose.frame.inverse();
    let pose = Pose { joints: pose.joints.iter().map(|&joint| to_frame * joint).collect(), ..pose.clone() };
    let shown = || body.pieces.iter().enumerate().filter(|(_, piece)| !pose.parts[piece.part].hidden);
    let total_with = |limit: usize| shown().map(|(_, piece)| piece.geometry.triangles.len().min(limit)).sum();
    let mut limit = MAX_FACETS;
    while total_with(limit) > MAX_FACETS && limit > 1 {
        limit /= 2;
    }

    let mut facets = Vec::with_capacity(total_with(limit));
    let mut vertices = Vec::new();
    for (index, piece) in shown() {
        let stride = piece.geometry.triangles.len().div_ceil(limit).max(1);
        vertices.clear();
        if stride == 1 {
            vertices.extend(piece.vertices(&pose));
        }
        let vertex = |at: u32| {
            vertices.get(at as usize).copied().unwrap_or_else(|| piece.vertex(at as usize, &pose).into())
        };
        for (triangle, corners) in piece.geometry.triangles.iter().enumerate().step_by(stride) {
            let facet = Facet {
                corners: corners.map(vertex),
                piece: index as u32,
                triangle: triangle as u32,
                area: 0.0,
            };
            let area = facet.inward().length() * 0.5 * stride as f32;
            if area.is_finite() {
                facets.push(Facet { area, ..facet });
            }
        }
    }
    facets
}

/// The lowest and highest corner of the box around `points`; zero if there are none.
pub(super) fn bounds(points: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    points.map(|point| (point, point)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
}
