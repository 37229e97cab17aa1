use std::collections::HashSet;

use dissolve_core::dots::{Batch, Flight, FlightEnd, Role, Style, Tick};
use dissolve_core::morph::{Schedule, morph_alpha, pair_clouds, pair_points};
use glam::Vec3;
use proptest::prelude::*;

use crate::fixtures::{VOXELS, WIND, cuboid, move_to, sampled, vector};

fn cloud() -> impl Strategy<Value = Vec<Vec3>> {
    prop::collection::vec(vector(-5.0..5.0), 1..120)
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn pairing_uses_as_many_destinations_as_it_can(source in cloud(), destination in cloud()) {
        let pairs = pair_points(&source, &destination);
        prop_assert_eq!(pairs.len(), source.len());
        prop_assert_eq!(pairs.iter().collect::<HashSet<_>>().len(), source.len().min(destination.len()));
    }

    #[test]
    fn a_morph_uses_every_point_of_both_ends_bottom_up(source in cloud(), destination in cloud()) {
        let pairs = pair_clouds(&source, &destination);
        let used = |end: usize| pairs.iter().map(|pair| pair[end]).collect::<HashSet<_>>().len();
        prop_assert_eq!([pairs.len(), used(0), used(1)], [source.len().max(destination.len()), source.len(), destination.len()]);
        let heights: Vec<_> = pairs.iter().map(|&[from, to]| (source[from as usize].y, destination[to as usize].y)).collect();
        prop_assert!(heights.iter().all(|a| heights.iter().all(|b| a.0 >= b.0 || a.1 <= b.1)));
    }

    #[test]
    fn flights_start_at_0_land_at_1_and_low_keys_lead(key in 0.0_f32..=1.0, stagger in 0.0_f32..=1.0, progress in 0.0_f32..1.0) {
        prop_assert_eq!([0.0, 1.0].map(|end| morph_alpha(end, key, stagger)), [0.0, 1.0]);
        prop_assert!(morph_alpha(progress, key / 2.0, stagger) >= morph_alpha(progress, key, stagger) - 1e-5);
    }

    #[test]
    fn all_dots_land_on_a_moving_destination_and_follow_morph_alpha(
        sizes in [vector(0.2..2.0), vector(0.2..2.0)], stagger in 0.0_f32..1.0, progress in 0.0_f32..1.0, seed: u64,
    ) {
        let [source, mut destination] = sizes.map(cuboid);
        let samples = [sampled(&source, 0.0, 300), sampled(&destination, 0.0, 200)];
        let mut random = fastrand::Rng::with_seed(seed);
        let ranks = samples.each_ref().map(|sample| sample.sites.iter().map(|_| random.f32()).collect::<Vec<_>>());
        let pairs = pair_clouds(&samples[0].positions(&source).collect::<Vec<_>>(), &samples[1].positions(&destination).collect::<Vec<_>>());
        let ends = [0, 1].map(|end| FlightEnd { sample: &samples[end], ranks: &ranks[end] });
        // Pivots keep the order of the pairs, and report their alpha as their life.
        let style = Style { role: Role::Pivot, ..VOXELS };
        let mut flight = Flight::batches(ends, &pairs, Schedule::staggered(stagger), (style, WIND), seed).remove(0);

        let tick = Tick { from: 0.0, to: progress, scale: 1.0, forced: true, ..Tick::default() };
        flight.step(tick, [Some(&source), Some(&destination)]);
        for (dot, pair) in flight.instances().iter().zip(&pairs) {
            prop_assert!((dot.life - morph_alpha(progress, ranks[0][pair[0] as usize], stagger)).abs() < 1e-4);
        }
        move_to(&mut destination, Vec3::new(9.0, 2.0, 0.0));
        flight.step(Tick { from: progress, to: 1.0, forced: false, ..tick }, [Some(&source), Some(&destination)]);
        let homes: Vec<Vec3> = samples[1].positions(&destination).collect();
        prop_assert!(flight.instances().iter().zip(&pairs).all(|(dot, pair)| homes[pair[1] as usize].distance(dot.position.into()) < 1e-5));
    }
}
