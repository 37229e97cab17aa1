//! From a body to spots on it: probes that measure area, and one dot for each voxel.

mod facets;
mod lattice;
mod probes;
mod voxels;

use glam::{Mat3, Vec2, Vec3};

pub use self::lattice::{Shape, grid_points, snap, surface_points, voxel_centre};
pub use self::probes::Probes;
pub use self::voxels::{Request, sample, sample_until, sample_within};
use crate::albedo::Albedo;
use crate::body::{Body, Rig, Spot};
use crate::posed::Posed;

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
    /// From each site to the centre of its voxel, in the target's frame. Empty unless snapped.
    pub nudges: Vec<Vec3>,
}

impl Sample {
    /// One dot with no size or colour of its own, for an end of a morph that has nothing to sample.
    pub fn origin() -> Self {
        Self { sites: vec![Site { spot: Spot::ORIGIN, ..Site::default() }], ..Self::default() }
    }

    /// Where each dot's home is in the world.
    pub fn positions<'a>(&'a self, posed: &'a Posed) -> impl Iterator<Item = Vec3> + 'a {
        self.sites.iter().enumerate().map(|(index, site)| {
            let nudge = self.nudges.get(index).map(|&nudge| posed.pose().frame.transform_vector3(nudge));
            posed.locate(&site.spot) + nudge.unwrap_or_default()
        })
    }
}
