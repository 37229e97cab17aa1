//! Shapes that cut whatever they overlap.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};

use crate::lanes::{Floats, Mask, Vectors};

/// How many volumes can cut one target; the length of the shader's arrays.
pub const MAX_VOLUMES: usize = 8;

/// How far a plane or an inverted shape reaches, in metres.
const HORIZON: f32 = 1e5;
/// The share of its radius by which a sight line's capsule is raised, so that it is still wide at the feet.
const SIGHT_LIFT: f32 = 0.3;
/// The rim of a sight line that has no softness of its own, as a share of its radius.
const SIGHT_SOFTNESS: f32 = 0.4;

/// How a volume's cut is seen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewing {
    /// The width in metres of a dithered rim, in place of the glowing edge; or 0.
    pub softness: f32,
    /// What it cuts still casts shadows.
    pub keeps_shadows: bool,
    /// It cuts what hides its shape from a camera, and not what is inside that.
    pub is_sight_line: bool,
}

/// A box with rounded edges, which covers spheres and capsules too, or the space below a plane.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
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
    /// How its cut is seen.
    pub viewing: Viewing,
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
    /// How its cut is seen.
    pub viewing: Viewing,
}

impl Volume {
    /// The shape of a node at `placement`; `None` if it has been scaled to nothing.
    pub fn new(shape: Shape, placement: Affine3A) -> Option<Self> {
        let Shape { half_size, radius, is_plane, is_inverted, roughness, viewing } = shape;
        let (from_world, scale) = (placement.inverse(), placement.to_scale_rotation_translation().0.abs());
        // Roughness shrinks with the shape, or a shape of no size would still cut noisy holes.
        let thickness =
            if is_plane { f32::INFINITY } else { (half_size.min_element() + radius) * scale.min_element() };
        let scale =
            if is_plane { scale.y } else { scale.min_element() } * if is_inverted { -1.0 } else { 1.0 };
        let roughness = roughness.min(2.0 * thickness);
        from_world.is_finite().then_some(Self {
            from_world,
            half_size,
            radius,
            is_plane,
            scale,
            roughness,
            viewing,
        })
    }

    /// A sight line onto an upright capsule that stands at `feet`. `dissolve_sight_opening` draws it.
    pub fn sight_line(shape: Shape, feet: Vec3, scale: f32) -> Option<Self> {
        let (radius, own) = (shape.radius * scale, shape.viewing.softness);
        let softness = if own > 0.0 { own } else { SIGHT_SOFTNESS * radius };
        let viewing = Viewing { softness, keeps_shadows: true, is_sight_line: true };
        let shape = Shape { half_size: shape.half_size * scale, radius, viewing, ..Shape::default() };
        let middle = feet + Vec3::Y * (SIGHT_LIFT * radius + shape.half_size.y);
        Self::new(shape, Affine3A::from_translation(middle)).filter(|_| radius > 0.0)
    }

    /// A box around all that a sight line cuts for a camera at `eye`. One that is orthogonal looks along `parallel`.
    pub fn seen_from(&self, eye: Vec3, parallel: Option<Vec3>) -> Option<Self> {
        let middle = -Vec3::from(self.from_world.translation);
        let to_eye = parallel.map_or(eye - middle, |direction| (eye - middle).project_onto(direction));
        let (direction, side) = (to_eye.try_normalize()?, self.radius + self.viewing.softness);
        let turn = Quat::from_rotation_y(direction.x.atan2(direction.z))
            * Quat::from_rotation_x(-direction.y.clamp(-1.0, 1.0).asin());
        let half_size = Vec3::new(side, side + self.half_size.y, to_eye.length() / 2.0 + side);
        let placement = Affine3A::from_rotation_translation(turn, middle + to_eye / 2.0);
        Self::new(Shape { half_size, ..Shape::default() }, placement)
    }

    /// Which of some points it cuts, given the noise at each. `dissolve_volume_distance` is the shader's twin.
    #[inline(always)]
    pub(crate) fn holds_each<S: Simd>(&self, simd: S, points: Vectors<S>, grains: Floats<S>) -> Mask<S> {
        if self.viewing.is_sight_line {
            return Mask::splat(simd, false);
        }
        let at = points.transform(simd, &self.from_world);
        let distance = if self.is_plane {
            at.y
        } else {
            let beyond = Vectors { x: at.x.abs(), y: at.y.abs(), z: at.z.abs() }
                - Vectors::splat(simd, self.half_size);
            let outside = beyond.max(Vectors::splat(simd, Vec3::ZERO));
            outside.dot(outside).sqrt() + beyond.x.max(beyond.y).max(beyond.z).min(0.0) - self.radius
        };
        grains.mul_add(self.roughness, distance * self.scale).simd_lt(0.0)
    }

    /// Whether it cuts a point where the noise is `grain`, for every camera.
    pub fn holds(&self, point: Vec3, grain: f32) -> bool {
        dispatch!(Level::new(), simd => {
            self.holds_each(simd, Vectors::splat(simd, point), Floats::splat(simd, grain)).any_true()
        })
    }

    /// The corners, in its own space, of a box around all that it cuts and `margin` metres more.
    pub fn reach(&self, margin: f32) -> [Vec3; 2] {
        let rows = self.from_world.matrix3.transpose();
        let units_in_a_metre = Vec3::new(rows.x_axis.length(), rows.y_axis.length(), rows.z_axis.length());
        let (far, near) = (
            units_in_a_metre * HORIZON,
            (margin + self.roughness + self.viewing.softness) / self.scale.abs(),
        );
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
        let to_box = (at.abs() - self.half_size).max(Vec3::ZERO).length();
        let distance = if self.is_plane { at.y } else { to_box - self.radius };
        (self.scale < 0.0 && !self.is_plane)
            || distance * self.scale < radius + self.roughness + self.viewing.softness
    }
}
