//! Spots that each stand for an equal share of a body's area.

use glam::{DVec2, Vec2, Vec3};

use super::facets::{Extent, facets};
use super::{Site, weights};
use crate::body::Body;
use crate::posed::Posed;

/// Keeps a share measured on the probes within about two points of the true one.
const COUNT: usize = 2048;
/// The steps of the R2 sequence, which covers a square evenly however early it stops.
const R2: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);

/// An even spread of spots over what a body draws at rest.
#[derive(Debug, Default)]
pub struct Probes {
    /// Empty if the body draws nothing.
    pub sites: Vec<Site>,
    /// The lowest corner of the body at rest.
    pub min: Vec3,
    /// The highest corner of the body at rest.
    pub max: Vec3,
    /// The area of its triangles at rest.
    pub area: f32,
}

impl Probes {
    /// Measures `body`. Where it has no area, each vertex counts the same.
    pub fn new(body: &Body) -> Self {
        let mut extent = Extent::EMPTY;
        let facets = facets(body, &body.rest, |facet| {
            extent.include(&facet);
            (facet.piece, facet.triangle, facet.area)
        });
        let total: f64 = facets.iter().map(|&(.., area)| f64::from(area)).sum();
        let spread = |count: usize, covered_only: bool| {
            let mut sites = Vec::with_capacity(COUNT);
            let (mut reached, mut placed) = (0.0, 0);
            let (for_area, for_each) = if total > 0.0 {
                (count as f64 / total, 0.0)
            } else {
                (0.0, count as f64 / facets.len() as f64)
            };
            for &(index, triangle, area) in &facets {
                reached += f64::from(area) * for_area + for_each;
                while f64::from(placed) + 0.5 < reached {
                    placed += 1;
                    let square = (R2 * f64::from(placed)).fract().as_vec2();
                    let along = if square.element_sum() > 1.0 { Vec2::ONE - square } else { square };
                    let piece = &body.pieces[index as usize];
                    if !covered_only || piece.albedo.covers(&piece.geometry, triangle, weights(along)) {
                        sites.push(Site::new(body, index, triangle, along));
                    }
                }
            }
            sites
        };
        let mut sites = spread(COUNT, true);
        if sites.is_empty() {
            sites = spread(COUNT, false);
        } else if sites.len() < COUNT / 2 {
            sites = spread(COUNT * (COUNT / sites.len()).min(32), true);
        }
        let (min, max) = extent.corners();
        Self { sites, min, max, area: total as f32 }
    }

    /// Where a point in the world is at rest: it is carried along with the probe nearest to it.
    pub fn to_rest(&self, point: Vec3, posed: &Posed) -> Vec3 {
        let to_frame = posed.pose().frame.inverse();
        let offsets = self.sites.iter().map(|site| (site.rest, point - posed.locate(&site.spot)));
        let nearest = offsets.min_by(|a, b| a.1.length_squared().total_cmp(&b.1.length_squared()));
        nearest.map_or(to_frame.transform_point3(point), |(rest, offset)| {
            rest + to_frame.transform_vector3(offset)
        })
    }
}
