use dissolve_core::hits::{Hit, Hits, MAX_HITS};
use dissolve_core::marks::Marks;
use dissolve_core::sampling::{Probes, Triangles};
use glam::Vec3;
use proptest::prelude::*;

use crate::fixtures::{soup, vector};

fn hits_of(balls: impl IntoIterator<Item = (Vec3, f32)>) -> Hits {
    let mut hits = Hits::default();
    balls.into_iter().for_each(|(centre, radius)| hits.add(Hit { centre, radius, age: 1.0, part: 0 }));
    hits
}

#[test]
fn the_table_is_bounded_whatever_the_sizes() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut ball = |_| {
        (Vec3::new(random.f32(), random.f32(), random.f32()) * 1e6, 10_f32.powf(10.0 * random.f32() - 4.0))
    };
    let hits = hits_of((0..2 * MAX_HITS).map(&mut ball));
    assert_eq!(hits.list().len(), MAX_HITS);
    assert!(hits.table().slots.len() <= 1 << 16);
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn four_hits_for_each_cell_lose_almost_no_hole(
        balls in prop::collection::vec((vector(-1.0..1.0), -1.7_f32..-0.7), 1..400),
        offsets in prop::collection::vec(vector(-1.0..1.0), 8),
    ) {
        let balls: Vec<_> = balls.iter().map(|&(at, size)| (at.normalize_or(Vec3::X), 10_f32.powf(size))).collect();
        let hits = hits_of(balls.iter().copied());
        let around = |share: f32| {
            let offsets = &offsets;
            balls.iter().flat_map(move |&(centre, radius)| {
                offsets.iter().map(move |offset| centre + offset.normalize_or(Vec3::X) * radius * share)
            })
        };
        let lost = around(0.7).filter(|&point| hits.age_at(point).is_none()).count();
        prop_assert!(lost * 100 <= around(0.7).count(), "{lost} points");
        for point in around(1.5).filter(|&point| hits.age_at(point).is_some()) {
            prop_assert!(balls.iter().any(|&(centre, radius)| centre.distance(point) < 1.25 * radius));
        }
    }

    #[test]
    fn no_spot_is_nearer_than_the_nearest(posed in soup(), point in vector(-3.0..3.0)) {
        let (site, distance) = Triangles::new(posed.body(), posed.pose()).nearest(posed.body(), point, None).unwrap();
        prop_assert!((posed.locate(&site.spot).distance(point) - distance).abs() < 1e-4);
        prop_assert!(Probes::new(posed.body()).sites.iter().all(|probe| probe.rest.distance(point) > distance - 1e-4));
    }

    #[test]
    fn a_shot_lands_on_its_line(posed in soup(), point in vector(4.0..6.0)) {
        let triangles = Triangles::new(posed.body(), posed.pose());
        for aim in Probes::new(posed.body()).sites.iter().take(20).map(|probe| probe.rest - point) {
            // One that only grazes a triangle may miss it.
            if let Some((site, distance)) = triangles.nearest(posed.body(), point, Some(aim)) {
                prop_assert!((site.rest - point).reject_from(aim).length() < 0.01);
                prop_assert!((site.rest.distance(point) - distance).abs() < 1e-3);
            }
        }
    }

    #[test]
    fn a_mark_is_called_once_for_each_crossing(at in 0.0..1.0_f64, path in prop::collection::vec(0.0..1.0_f64, 2..30)) {
        let mut marks = Marks::default();
        marks.add(at, path[0], ());
        for pair in path.windows(2) {
            prop_assert_eq!(marks.cross(pair[1]).len(), usize::from((pair[0] < at) != (pair[1] < at)));
        }
    }
}
