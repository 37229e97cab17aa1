//! Shapes that cut whatever they overlap.

use glam::{Affine3A, Vec3};

/// How many volumes can cut one target; the length of the shader's arrays.
pub const MAX_VOLUMES: usize = 8;

/// A box with rounded edges, which covers spheres and capsules too, or the space below a plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Volume {
    /// From the world to the volume's own space.
    pub from_world: Affine3A,
    /// Half the size of the box before rounding.
    pub half_size: Vec3,
    /// How far the volume reaches beyond that box.
    pub radius: f32,
    /// Everything below y = 0, whatever the size and radius.
    pub is_plane: bool,
    /// Metres in a unit of the volume's own space; negative to cut the outside.
    pub scale: f32,
    /// How far noise moves the boundary, in metres.
    pub roughness: f32,
}

impl Volume {
    /// Whether it might cut anything in the ball around `centre`.
    pub fn may_reach(&self, centre: Vec3, radius: f32) -> bool {
        let at = self.from_world.transform_point3(centre);
        let reach = self.half_size.length() + self.radius;
        let distance = if self.is_plane { at.y } else { at.length() - reach };
        (self.scale < 0.0 && !self.is_plane) || distance * self.scale < radius + self.roughness
    }
}
