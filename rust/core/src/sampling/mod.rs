//! From a body to spots on it: probes that measure area, and one dot for each voxel.

mod facets;
mod lattice;
mod nearest;
mod probes;
mod voxels;

use glam::{Mat3, Vec2, Vec3};

pub use self::lattice::{Shape, grid_points, snap, surface_points, voxel_centre};
pub use self::nearest::Triangles;
pub use self::probes::Probes;
pub use self::voxels::{Request, sample, sample_until, sample_within};
use crate::albedo::Albedo;
use crate::body::{Body, Rig, Spot};
use crate::posed::Posed;
use crate::shader::SpotAnswer;
use crate::thinning::retained;

/// What the field needs to know of a spot.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Site {
    /// Where it is on the body.
    pub spot: Spot,
    /// Where it is at rest, in the target's frame.
    pub rest: Vec3,
    triangle: u32,
    along: Vec2,
}

/// The shares of a triangle's three corners, from those of the last two.
fn weights(along: Vec2) -> Vec3 {
    Vec3::new(1.0 - along.x - along.y, along.x, along.y)
}

impl Site {
    /// The site with the shares `along` of a triangle's second and third corner.
    pub fn new(body: &Body, piece: u32, triangle: u32, along: Vec2) -> Self {
        let (spot, on) = (body.spot(piece, triangle, weights(along)), &body.pieces[piece as usize]);
        let rest = match on.rig {
            Rig::Rigid => body.rest.joints[on.first_joint].transform_point3(spot.weights),
            _ => {
                Mat3::from_cols_array_2d(
                    &body.corners(&spot).map(|vertex| on.vertex(vertex as usize, &body.rest).into()),
                ) * spot.weights
            }
        };
        Self { spot, rest, triangle, along }
    }

    /// The vertices of its triangle, each with its share.
    pub fn corners(&self, body: &Body) -> [(usize, f32); 3] {
        let corners = body.pieces[self.spot.piece as usize].geometry.triangles[self.triangle as usize];
        [0, 1, 2].map(|corner| (corners[corner] as usize, weights(self.along)[corner]))
    }

    /// The site on one of the three [`Self::corners`].
    pub fn at_corner(&self, body: &Body, corner: usize) -> Self {
        Self::new(body, self.spot.piece, self.triangle, [Vec2::ZERO, Vec2::X, Vec2::Y][corner])
    }

    /// The direction that its triangle faces in the world; zero if it has none.
    pub(crate) fn normal(&self, posed: &Posed) -> Vec3 {
        let Some(piece) = posed.body().pieces.get(self.spot.piece as usize) else { return Vec3::ZERO };
        let [a, b, c] = self.corners(posed.body()).map(|(vertex, _)| piece.vertex(vertex, posed.pose()));
        let mirroring = posed.pose().joints[piece.first_joint].matrix3.determinant().signum();
        ((c - a).cross(b - a).normalize_or_zero() * mirroring).into()
    }

    /// Its first UV.
    pub(crate) fn uv(&self, body: &Body) -> Vec2 {
        let geometry = body.pieces.get(self.spot.piece as usize).map(|piece| &piece.geometry);
        geometry
            .and_then(|geometry| geometry.blend(&geometry.uvs, self.triangle, weights(self.along)))
            .unwrap_or_default()
    }

    /// Its sRGB colour under `albedo`.
    pub fn color(&self, body: &Body, albedo: &Albedo) -> [u8; 3] {
        albedo.color(&body.pieces[self.spot.piece as usize].geometry, self.triangle, weights(self.along))
    }
}

/// Coloured spots, at most one in each voxel.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sample {
    /// The side of a voxel.
    pub dot_size: f32,
    /// The spots.
    pub sites: Vec<Site>,
    /// sRGB, for each site.
    pub colors: Vec<[u8; 3]>,
    /// From each site to its dot's home, in the target's frame: the centre of its voxel, or where its material draws
    /// it. Empty if there is none.
    pub nudges: Vec<Vec3>,
}

impl Sample {
    /// One dot with no size or colour of its own, for an end of a morph that has nothing to sample.
    pub fn origin() -> Self {
        Self { sites: vec![Site { spot: Spot::ORIGIN, ..Site::default() }], ..Self::default() }
    }

    /// The same with only the sites whose indices pass `keeps`.
    pub fn filtered(&self, keeps: impl Fn(usize) -> bool) -> Self {
        let kept: Vec<u32> = (0..self.sites.len() as u32).filter(|&site| keeps(site as usize)).collect();
        Self {
            dot_size: self.dot_size,
            sites: retained(&self.sites, &kept),
            colors: retained(&self.colors, &kept[..kept.len().min(self.colors.len())]),
            nudges: retained(&self.nudges, &kept[..kept.len().min(self.nudges.len())]),
        }
    }

    /// The same, in the colours and places that materials give it. `answers` has an entry for each site, with offsets
    /// in the target's frame.
    pub fn as_drawn(&self, answers: &[Option<SpotAnswer>]) -> Self {
        let mut drawn = self.clone();
        for (site, answer) in answers.iter().enumerate() {
            let Some(SpotAnswer { offset, look }) = *answer else { continue };
            drawn.colors[site] = look.map_or([0; 3], |look| look.color);
            if offset != Vec3::ZERO {
                drawn.nudges.resize(self.sites.len(), Vec3::ZERO);
                drawn.nudges[site] += offset;
            }
        }
        drawn
    }

    /// Where each dot's home is in the world.
    pub fn positions<'a>(&'a self, posed: &'a Posed) -> impl Iterator<Item = Vec3> + 'a {
        self.sites.iter().enumerate().map(|(index, site)| {
            let nudge = self.nudges.get(index).map(|&nudge| posed.pose().frame.transform_vector3(nudge));
            posed.locate(&site.spot) + nudge.unwrap_or_default()
        })
    }
}
