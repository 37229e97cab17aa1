//! Bodies and clouds to test on.

use std::sync::Arc;

use dissolve_core::albedo::Albedo;
use dissolve_core::body::{Body, PartPose, Piece, Pose, Rig};
use dissolve_core::dots::{Forces, Lifetime, Motion, Role, Style, Wind};
use dissolve_core::geometry::{Geometry, Topology};
use dissolve_core::posed::Posed;
use dissolve_core::sampling::{self, Request, Sample};
use glam::{Affine3A, Vec3};
use proptest::prelude::*;

pub const VOXELS: Style = Style::solid(Role::Voxel, 1.0, true);
pub const WIND: Wind =
    Wind { field_scale: 0.29, scatter_speed: 3.9, drift: Vec3::new(0.0, 1.7, 0.0), is_curl: false };

pub fn motion() -> Motion<'static> {
    let forces = Forces::default();
    Motion {
        wind: WIND,
        forces,
        lifetime: Lifetime { longest: 1.2, spread: 0.45 },
        ease_in: 0.0,
        return_speed: 8.0,
        gathering: None,
        level: None,
        volumes: &[],
        field: None,
        melt: None,
        quota: None,
    }
}

/// A row of parts.
pub fn copies(geometry: Geometry, count: usize) -> Posed {
    let geometry = Arc::new(geometry);
    let piece = |part| Piece {
        geometry: Arc::clone(&geometry),
        albedo: Albedo::default(),
        part,
        first_joint: part,
        rig: Rig::Rigid,
    };
    let joints = (0..count).map(|part| Affine3A::from_translation(Vec3::X * 2.0 * part as f32)).collect();
    let rest = Pose { frame: Affine3A::IDENTITY, joints, parts: vec![PartPose::default(); count] };
    Posed::new(Arc::new(Body::new((0..count).map(piece).collect(), rest.clone())), rest)
}

pub fn posed(geometry: Geometry) -> Posed {
    copies(geometry, 1)
}

pub fn cuboid(size: Vec3) -> Posed {
    posed(Geometry::shell(-size / 2.0, size / 2.0))
}

pub fn move_to(posed: &mut Posed, position: Vec3) {
    let frame = Affine3A::from_translation(position);
    posed.swap_pose(&mut Pose { frame, joints: vec![frame], ..posed.pose().clone() });
}

pub fn sampled(posed: &Posed, dot_size: f32, max_points: usize) -> Sample {
    sampling::sample(posed.body(), posed.pose(), Request { dot_size, max_points, snapped: true })
}

pub fn vector(range: std::ops::Range<f32>) -> impl Strategy<Value = Vec3> {
    [range.clone(), range.clone(), range].prop_map(Vec3::from)
}

/// Loose triangles of any size and shape.
pub fn soup() -> impl Strategy<Value = Posed> {
    let triangle = (vector(-2.0..2.0), [vector(-1.0..1.0), vector(-1.0..1.0)], -2.0_f32..0.5);
    prop::collection::vec(triangle, 1..30).prop_map(|triangles| {
        let corners = |(at, [b, c], scale): (Vec3, [Vec3; 2], f32)| {
            [at, at + b * 10_f32.powf(scale), at + c * 10_f32.powf(scale)]
        };
        posed(Geometry::new(triangles.into_iter().flat_map(corners).collect(), &[], Topology::Triangles))
    })
}
