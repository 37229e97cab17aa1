use std::collections::HashSet;

use dissolve_core::sampling::{Request, Shape, grid_points, sample_within, snap, surface_points};
use glam::{Affine3A, IVec3, Vec3};
use proptest::prelude::*;

use crate::fixtures::{cuboid, sampled, soup, vector};

fn cells(points: impl Iterator<Item = Vec3>, size: f32) -> HashSet<IVec3> {
    points.map(|point| (point / size).floor().as_ivec3()).collect()
}

#[test]
fn a_box_of_four_has_a_shell_of_56() {
    assert_eq!(surface_points(Affine3A::IDENTITY, Vec3::splat(4.0), Shape::Box, 1.0, 56).len(), 56);
    assert_eq!(sampled(&cuboid(Vec3::splat(4.0)), 1.0, 56).sites.len(), 56);
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn sampling_within_a_bound_gives_up_or_changes_nothing(body in soup(), cap in 500_usize..3000, work in 0_usize..100_000) {
        let request = Request { dot_size: 0.0, max_points: cap, snapped: true };
        let within = |work| sample_within(body.body(), body.pose(), request, work);
        prop_assert!(within(7 * cap).is_none());
        prop_assert!(within(work).is_none_or(|sample| sample == sampled(&body, 0.0, cap)));
    }

    #[test]
    fn there_is_one_dot_in_a_cell_and_no_more_than_the_cap(body in soup(), size in 0.0_f32..0.3, cap in 1_usize..3000) {
        let sample = sampled(&body, size, cap);
        prop_assert!((1..=cap).contains(&sample.sites.len()) && sample.dot_size >= size);
        prop_assert_eq!(cells(sample.positions(&body), sample.dot_size).len(), sample.sites.len());
        prop_assert!(sample.nudges.iter().all(|nudge| nudge.abs().max_element() <= 0.52 * sample.dot_size));
        prop_assert_eq!(sampled(&body, size, cap), sample);
    }

    #[test]
    fn an_automatic_size_uses_four_fifths_of_the_points(body in soup(), cap in 200_usize..5000) {
        let sample = sampled(&body, 0.0, cap);
        prop_assert!(sample.sites.len() * 5 >= cap * 4 || sample.dot_size <= 1e-4, "{} of {cap}", sample.sites.len());
    }

    #[test]
    fn a_sampled_box_has_no_gap(halves in [2_u32..7, 2..7, 2..7], step in 0.05_f32..2.0, short_by in 0.0_f32..1.8) {
        let size = glam::UVec3::from(halves).as_vec3() * 2.0 * step;
        let body = cuboid(size - short_by * step);
        let shell = surface_points(Affine3A::IDENTITY, size, Shape::Box, step, 9999);
        prop_assert_eq!(cells(sampled(&body, step, 9999).positions(&body), step), cells(shell.into_iter(), step));
    }

    #[test]
    fn a_shell_is_the_cells_that_touch_the_outside(counts in [1_i32..13, 1..13, 1..13], shape in prop::sample::select(vec![Shape::Box, Shape::Sphere, Shape::Cylinder])) {
        let size = IVec3::from(counts).as_vec3();
        let is_inside = |point: Vec3| {
            let at = point / size * 2.0;
            at.abs().max_element() <= 1.0 && match shape {
                Shape::Box => true,
                Shape::Sphere => at.length_squared() <= 1.0,
                Shape::Cylinder => at.with_y(0.0).length_squared() <= 1.0,
            }
        };
        let touches = |point: Vec3| Vec3::AXES.iter().any(|&axis| !is_inside(point + axis) || !is_inside(point - axis));
        let mut expected = grid_points(Affine3A::IDENTITY, size, 1.0, 9999);
        expected.retain(|&point| is_inside(point) && touches(point));
        prop_assert_eq!(surface_points(Affine3A::IDENTITY, size, shape, 1.0, 9999), expected);
    }

    #[test]
    fn lattices_stay_within_the_cap(size in vector(0.0..1e6), step in 1e-4_f32..10.0, cap in 1_usize..2000) {
        prop_assert!((1..=cap).contains(&grid_points(Affine3A::IDENTITY, size, step, cap).len()));
        prop_assert!((1..=cap).contains(&surface_points(Affine3A::IDENTITY, size, Shape::Sphere, step, cap).len()));
    }

    #[test]
    fn snapping_keeps_the_first_point_of_each_cell(points in prop::collection::vec(vector(-1.0..1.0), 0..200)) {
        let snapped = snap(points.iter().copied(), 0.5);
        prop_assert_eq!(cells(snapped.iter().map(|voxel| voxel.1), 0.5), cells(points.iter().copied(), 0.5));
        for (index, centre) in snapped {
            prop_assert_eq!(points.iter().position(|point| (*point - centre).abs().max_element() <= 0.25), Some(index));
        }
    }

}
