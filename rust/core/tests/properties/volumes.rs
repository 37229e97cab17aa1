use dissolve_core::volume::{Shape, Volume};
use glam::{Affine3A, Quat, Vec3};
use proptest::prelude::*;

use crate::fixtures::vector;

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn the_planes_of_its_reach_hold_the_shape_and_little_else(
        (scale, turn, place) in (vector(0.2..3.0), vector(-3.0..3.0), vector(-50.0..50.0)),
        (half_size, inside) in (vector(0.1..2.0), vector(-1.0..1.0)),
        is_plane: bool,
    ) {
        let placement = Affine3A::from_scale_rotation_translation(scale, Quat::from_scaled_axis(turn), place);
        let shape = Shape { half_size, is_plane, ..Shape::default() };
        let holds = |shape: Shape, local| {
            let point = placement.transform_point3(local);
            Volume::new(shape, placement).unwrap().reach_planes(0.01).all(|plane| plane.truncate().dot(point) <= plane.w)
        };
        let (cut, above) = ((inside * half_size).with_y(-inside.y.abs() * half_size.y), half_size.with_y(half_size.y + 0.1));
        prop_assert!(holds(shape, cut) && !holds(shape, above));
        let inverted = Shape { is_inverted: true, ..shape };
        prop_assert!(holds(inverted, above));
    }

    #[test]
    fn a_sight_line_reaches_all_the_way_to_its_camera(feet in vector(-50.0..50.0), eye in vector(-20.0..20.0), along in 0.0_f32..1.0) {
        let shape = Shape { half_size: Vec3::Y * 0.5, radius: 1.0, ..Shape::default() };
        let reach = Volume::sight_line(shape, feet, 1.0).unwrap().seen_from(feet + eye, None).unwrap();
        for height in [0.0, 2.0] {
            prop_assert!(reach.may_reach((feet + Vec3::Y * height).lerp(feet + eye, along), 0.01));
        }
        prop_assert!(!reach.may_reach(feet - eye.normalize() * 5.0, 0.01));
    }
}
