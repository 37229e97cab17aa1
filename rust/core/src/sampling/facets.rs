//! A body's triangles in one pose, as a flat list.

use glam::{Vec2, Vec3, Vec3A};

use crate::body::{Body, Pose};

/// Above this, the densest pieces are thinned: their triangles are far smaller than any dot.
const MAX_FACETS: usize = 2_000_000;

/// A triangle in the target's frame.
pub(super) struct Facet {
    pub corners: [Vec3A; 3],
    pub piece: u32,
    pub triangle: u32,
    /// Includes that of the thinned triangles which it stands for.
    pub area: f32,
}

impl Facet {
    pub fn at(&self, along: Vec2) -> Vec3A {
        let [a, b, c] = self.corners;
        a + (b - a) * along.x + (c - a) * along.y
    }

    /// Twice the area in length, and pointing into a closed mesh.
    pub fn inward(&self) -> Vec3A {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a)
    }
}

/// What to `keep` of each triangle of the parts that are not hidden.
pub(super) fn facets<T>(body: &Body, pose: &Pose, mut keep: impl FnMut(Facet) -> T) -> Vec<T> {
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
        let position = piece.posed(&pose);
        vertices.clear();
        if stride == 1 {
            vertices.extend((0..piece.geometry.positions.len()).map(&position));
        }
        let vertex = |at: u32| vertices.get(at as usize).copied().unwrap_or_else(|| position(at as usize));
        for (triangle, corners) in piece.geometry.triangles.iter().enumerate().step_by(stride) {
            let facet = Facet {
                corners: corners.map(vertex),
                piece: index as u32,
                triangle: triangle as u32,
                area: 0.0,
            };
            let area = facet.inward().length() * 0.5 * stride as f32;
            if area.is_finite() {
                facets.push(keep(Facet { area, ..facet }));
            }
        }
    }
    facets
}

/// The box around some triangles.
pub(super) struct Extent {
    min: Vec3A,
    max: Vec3A,
}

impl Extent {
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    pub fn include(&mut self, facet: &Facet) {
        let [a, b, c] = facet.corners;
        (self.min, self.max) = (self.min.min(a.min(b).min(c)), self.max.max(a.max(b).max(c)));
    }

    /// The lowest and the highest; zero if it is empty.
    pub fn corners(&self) -> (Vec3, Vec3) {
        if self.min.is_finite() { (self.min.into(), self.max.into()) } else { Default::default() }
    }
}
