//! Finds the spot of a body that is nearest to a point, in any direction or along a line.

use glam::{Vec2, Vec3, Vec3A};

use super::Site;
use super::facets::{Extent, Facet, facets};
use crate::body::{Body, Pose};

/// Triangles that follow each other in a mesh are mostly neighbours, so this many share a box.
const RUN: usize = 32;

/// A body's triangles in one pose, wherever its frame is.
pub struct Triangles {
    facets: Vec<Facet>,
    boxes: Vec<(Vec3, Vec3)>,
}

impl Triangles {
    /// Those of the parts that are not hidden.
    pub fn new(body: &Body, pose: &Pose) -> Self {
        let facets = facets(body, pose, |facet| facet);
        let around = |run: &[Facet]| {
            let mut extent = Extent::EMPTY;
            run.iter().for_each(|facet| extent.include(facet));
            extent.corners()
        };
        Self { boxes: facets.chunks(RUN).map(around).collect(), facets }
    }

    /// The site that is nearest to `point`, in the target's frame, with its distance.
    /// With a `direction`, only those on the line through the point count.
    pub fn nearest(&self, body: &Body, point: Vec3, direction: Option<Vec3>) -> Option<(Site, f32)> {
        let to_box = |run: usize| point.clamp(self.boxes[run].0, self.boxes[run].1).distance_squared(point);
        let spot_on = |facet| match direction {
            Some(direction) => crossing(facet, point.into(), direction.into()),
            None => Some(nearest_on(facet, point.into())),
        };
        let first = (0..self.boxes.len()).min_by(|&a, &b| to_box(a).total_cmp(&to_box(b)))?;
        let (mut least, mut found) = (f32::INFINITY, None);
        for run in [first].into_iter().chain(0..self.boxes.len()) {
            if to_box(run) >= least {
                continue;
            }
            for facet in self.facets[run * RUN..].iter().take(RUN) {
                let Some(along) = spot_on(facet) else { continue };
                let distance = facet.at(along).distance_squared(point.into());
                if distance < least {
                    (least, found) = (distance, Some((facet, along)));
                }
            }
        }
        found.map(|(facet, along)| (Site::new(body, facet.piece, facet.triangle, along), least.sqrt()))
    }
}

/// Where a line passes through it, as the shares of its second and third corner.
fn crossing(facet: &Facet, point: Vec3A, direction: Vec3A) -> Option<Vec2> {
    // Rounding must not let a line slip between two triangles.
    const MARGIN: f32 = 1e-5;
    let [a, b, c] = facet.corners;
    let along = Vec2::new((point - a).cross(c - a).dot(direction), (b - a).cross(point - a).dot(direction))
        / facet.inward().dot(direction);
    (along.is_finite() && along.min_element() >= -MARGIN && along.element_sum() <= 1.0 + MARGIN)
        .then_some(along)
}

/// As the shares of its second and third corner.
fn nearest_on(facet: &Facet, point: Vec3A) -> Vec2 {
    if let Some(within) = crossing(facet, point, facet.inward()) {
        return within;
    }
    let on_edge = |[from, to]: [Vec2; 2]| {
        let (start, edge) = (facet.at(from), facet.at(to) - facet.at(from));
        from.lerp(
            to,
            ((point - start).dot(edge) / edge.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0),
        )
    };
    let distance = |along: Vec2| facet.at(along).distance_squared(point);
    let edges = [[Vec2::ZERO, Vec2::X], [Vec2::ZERO, Vec2::Y], [Vec2::X, Vec2::Y]].map(on_edge);
    edges.into_iter().min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or_default()
}
