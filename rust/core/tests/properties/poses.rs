use std::sync::Arc;

use dissolve_core::albedo::Albedo;
use dissolve_core::body::{Body, PartPose, Piece, Pose, Rig};
use dissolve_core::geometry::{Geometry, Topology};
use dissolve_core::posed::Posed;
use dissolve_core::sampling::Site;
use glam::{Affine3A, Quat, Vec2, Vec3};
use proptest::prelude::*;

use crate::fixtures::vector;

const TRIANGLES: usize = 20;

/// A rigid, a deformed and a skinned piece of the same triangles, on four joints.
fn body(positions: Vec<Vec3>) -> Body {
    let shares = |at: &Vec3| [(0, at.x.abs()), (1, 1.0 - at.x.abs()), (0, 0.0), (0, 0.0)];
    let geometry = Arc::new(Geometry {
        influences: positions.iter().map(shares).collect(),
        blend_shapes: vec![positions.iter().map(|at| at.cross(Vec3::Y)).collect()],
        ..Geometry::new(positions, &[], Topology::Triangles)
    });
    let piece = |(part, rig)| Piece {
        geometry: Arc::clone(&geometry),
        albedo: Albedo::default(),
        part,
        first_joint: part,
        rig,
    };
    let rest = Pose {
        frame: Affine3A::IDENTITY,
        joints: vec![Affine3A::IDENTITY; 4],
        parts: vec![PartPose::default(); 3],
    };
    Body::new([Rig::Rigid, Rig::Deformed, Rig::Skinned(2)].into_iter().enumerate().map(piece).collect(), rest)
}

fn placement() -> impl Strategy<Value = Affine3A> {
    (vector(0.5..2.0), vector(-3.0..3.0), vector(-5.0..5.0)).prop_map(|(scale, axis, position)| {
        Affine3A::from_scale_rotation_translation(scale, Quat::from_scaled_axis(axis), position)
    })
}

proptest! {
    #![proptest_config(crate::config())]

    /// The first few spots are found one by one, and later ones through a table.
    #[test]
    fn a_spot_stays_on_its_triangle_however_many_are_asked_for(
        positions in prop::collection::vec(vector(-1.0..1.0), 3 * TRIANGLES),
        poses in prop::collection::vec((placement(), prop::collection::vec(placement(), 4), 0.0_f32..1.0, 1..200_u32), 4),
    ) {
        let body = Arc::new(body(positions));
        let mut posed = Posed::new(Arc::clone(&body), body.rest.clone());
        for (frame, joints, weight, asked) in poses {
            let blended = PartPose { blend_weights: vec![weight], ..PartPose::default() };
            let pose = Pose { frame, joints, parts: vec![PartPose::default(), blended.clone(), blended] };
            posed.swap_pose(&mut pose.clone());
            for index in 0..asked {
                let (piece, triangle) = (index % 3, index % TRIANGLES as u32);
                let [a, b, c] = [0, 1, 2].map(|corner| body.pieces[piece as usize].vertex(3 * triangle as usize + corner, &pose));
                let spot = Site::new(&body, piece, triangle, Vec2::new(0.2, 0.3)).spot;
                prop_assert!(posed.locate(&spot).abs_diff_eq((a * 0.5 + b * 0.2 + c * 0.3).into(), 1e-4));
            }
        }
    }
}
