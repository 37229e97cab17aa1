use dissolve_core::volume::{Shape, Volume};
use glam::{Affine3A, Quat};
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
        let shape = Shape { half_size, radius: 0.0, is_plane, is_inverted: false, roughness: 0.0 };
        let holds = |shape: Shape, local| {
            let point = placement.transform_point3(local);
            Volume::new(shape, placement).unwrap().reach_planes(0.01).all(|plane| plane.truncate().dot(point) <= plane.w)
        };
        let (cut, above) = ((inside * half_size).with_y(-inside.y.abs() * half_size.y), half_size.with_y(half_size.y + 0.1));
        prop_assert!(holds(shape, cut) && !holds(shape, above));
        let inverted = Shape { is_inverted: true, ..shape };
        prop_assert!(holds(inverted, above));
    }
}
