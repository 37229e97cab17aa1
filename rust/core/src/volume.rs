//! Shapes that cut whatever they overlap.

use glam::{Affine3A, Mat4, Vec3, Vec4};

/// How many volumes can cut one target; the length of the shader's arrays.
pub const MAX_VOLUMES: usize = 8;

/// How far a plane or an inverted shape reaches, in metres.
const HORIZON: f32 = 1e5;

/// A box with rounded edges, which covers spheres and capsules too, or the space below a plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    /// Half the size of the box before rounding.
    pub half_size: Vec3,
    /// How far the shape reaches beyond that box.
    pub radius: f32,
    /// Everything below y = 0, whatever the size and radius.
    pub is_plane: bool,
    /// It cuts the outside.
    pub is_inverted: bool,
    /// How far noise moves the boundary, in metres.
    pub roughness: f32,
}

/// A [`Shape`] placed in the world.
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
    /// The shape of a node at `placement`; `None` if it has been scaled to nothing.
    pub fn new(shape: Shape, placement: Affine3A) -> Option<Self> {
        let Shape { half_size, radius, is_plane, is_inverted, roughness } = shape;
        let (from_world, scale) = (placement.inverse(), placement.to_scale_rotation_translation().0.abs());
        // Roughness shrinks with the shape, or a shape of no size would still cut noisy holes.
        let thickness =
            if is_plane { f32::INFINITY } else { (half_size.min_element() + radius) * scale.min_element() };
        let scale =
            if is_plane { scale.y } else { scale.min_element() } * if is_inverted { -1.0 } else { 1.0 };
        let roughness = roughness.min(2.0 * thickness);
        from_world.is_finite().then_some(Self { from_world, half_size, radius, is_plane, scale, roughness })
    }

    /// The corners, in its own space, of a box around all that it cuts and `margin` metres more.
    pub fn reach(&self, margin: f32) -> [Vec3; 2] {
        let rows = self.from_world.matrix3.transpose();
        let units_in_a_metre = Vec3::new(rows.x_axis.length(), rows.y_axis.length(), rows.z_axis.length());
        let (far, near) = (units_in_a_metre * HORIZON, (margin + self.roughness) / self.scale.abs());
        match (self.is_plane, self.scale < 0.0) {
            (false, false) => [-1.0, 1.0].map(|side| (self.half_size + self.radius + near) * side),
            (false, true) => [-far, far],
            (true, false) => [-far, far.with_y(near)],
            (true, true) => [(-far).with_y(-near), far],
        }
    }

    /// The faces of [`Self::reach`] in the world, each as its outward normal and its distance from the origin.
    pub fn reach_planes(&self, margin: f32) -> impl Iterator<Item = Vec4> {
        let (to_local, [min, max]) = (Mat4::from(self.from_world), self.reach(margin));
        (0..3).flat_map(move |axis| {
            let (normal, offset) = (to_local.row(axis).truncate(), to_local.row(axis).w);
            [normal.extend(max[axis] - offset), -normal.extend(min[axis] - offset)]
                .map(|plane| plane / normal.length())
        })
    }

    /// About the area of its surface; infinite for a plane.
    pub fn area(&self) -> f32 {
        let sides = (self.half_size + self.radius) * 2.0 * self.scale.abs();
        if self.is_plane { f32::INFINITY } else { sides.length_squared() }
    }

    /// Whether it might cut anything in the ball around `centre`.
    pub fn may_reach(&self, centre: Vec3, radius: f32) -> bool {
        let at = self.from_world.transform_point3(centre);
        let reach = self.half_size.length() + self.radius;
        let distance = if self.is_plane { at.y } else { at.length() - reach };
        (self.scale < 0.0 && !self.is_plane) || distance * self.scale < radius + self.roughness
    }
}
