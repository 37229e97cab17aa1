use dissolve_core::dots::{
    Activity, Attraction, Batch, Drawn, Floor, Forces, Instance, InstanceBuffer, Lifetime, Motion, Placement,
    Swarm, Tick, Vortex, Wind,
};
use dissolve_core::field::Ranking;
use dissolve_core::posed::Posed;
use dissolve_core::thinning::{Selection, Thinning};
use glam::{Affine3A, Quat, Vec3};
use proptest::prelude::*;

use crate::fixtures::{VOXELS, WIND, cuboid, motion, move_to, sampled, vector};

/// A swarm on a box, stepped by hand, and drawn only when it says that it has changed.
pub struct Rig {
    pub posed: Posed,
    pub out: Vec<Instance>,
    pub drawn: Option<Drawn>,
    swarm: Swarm,
    tick: Tick,
}

impl Rig {
    pub fn new(seed: u64) -> Self {
        let (posed, mut random) = (cuboid(Vec3::ONE), fastrand::Rng::with_seed(seed));
        let sample = sampled(&posed, 0.0, 400);
        let ranks: Vec<f32> = sample.sites.iter().map(|_| random.f32() * 0.9999).collect();
        let swarm = Swarm::batches(
            &sample,
            &Ranking { grains: ranks.clone(), ranks, orders: Vec::new() },
            true,
            seed,
            VOXELS,
        )
        .remove(0);
        let tick = Tick { scale: 1.0, forced: true, ..Tick::default() };
        Self { posed, out: swarm.instances(), drawn: None, swarm, tick }
    }

    pub fn step(&mut self, delta: f32, progress: f32, motion: &Motion) -> Activity {
        self.tick =
            Tick { delta, seconds: self.tick.seconds + delta, from: self.tick.to, to: progress, ..self.tick };
        let activity = self.swarm.step(self.tick, motion, Some(&self.posed));
        if activity.changed {
            self.drawn = Some(self.swarm.draw(InstanceBuffer::Packed(&mut self.out)));
        }
        self.tick.forced = false;
        activity
    }

    /// Runs for a second at `rate`, with progress given by the time.
    fn run(mut self, rate: u32, motion: &Motion, progress: impl Fn(f32) -> f32) -> Vec<Instance> {
        (1..=rate)
            .for_each(|frame| _ = self.step(1.0 / rate as f32, progress(frame as f32 / rate as f32), motion));
        self.out
    }
}

fn forces() -> impl Strategy<Value = Forces> {
    (vector(-5.0..5.0), 0.0_f32..4.0, 0.0_f32..5.0).prop_map(|(gravity, spin, strength)| Forces {
        gravity,
        drag: strength,
        vortex: Some(Vortex { centre: Vec3::ZERO, spin: Vec3::Y * spin }),
        attraction: Some(Attraction { point: Vec3::Y, strength, must_arrive: false }),
        ..Forces::default()
    })
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn dots_that_must_arrive_do_so_before_they_fade(point in vector(-40.0..40.0), strength in 0.1_f32..12.0) {
        let (vortex, attraction) = (Vortex { centre: Vec3::ZERO, spin: Vec3::Y * 6.0 }, Attraction { point, strength, must_arrive: true });
        let motion = Motion { forces: Forces { vortex: Some(vortex), attraction: Some(attraction), ..Forces::default() }, ..motion() };
        let (mut rig, mut arrived) = (Rig::new(1), std::collections::HashSet::new());
        for _ in 0..80 {
            rig.step(1.0 / 60.0, 1.0, &motion);
            arrived.extend(rig.out.iter().enumerate().filter(|(_, dot)| dot.size > 0.0 && Vec3::from(dot.position).distance(point) < 0.05).map(|(slot, _)| slot));
        }
        prop_assert_eq!(arrived.len(), rig.swarm.count());
    }

    #[test]
    fn thinning_keeps_the_other_dots_as_they_were(kept in 0_usize..300, forces in forces()) {
        let (mut thinned, mut whole, motion) = (Rig::new(3), Rig::new(3), Motion { forces, ..motion() });
        let shown = |rig: &Rig| rig.swarm.instances().iter().filter(|dot| dot.size > 0.0).map(|dot| Vec3::from(dot.position)).collect::<Vec<_>>();
        thinned.step(0.05, 0.5, &motion);
        whole.step(0.05, 0.5, &motion);
        let selection = Selection::new(kept, whole.swarm.count());
        thinned.swarm.thin(Thinning { selection, growth: 2.0, progress: 1.0 });
        thinned.tick.forced = true;
        thinned.step(0.0, 0.5, &motion);
        let (few, all) = (shown(&thinned), shown(&whole));
        prop_assert_eq!((few.len(), thinned.swarm.count()), (kept, kept));
        prop_assert!(few.iter().all(|dot| all.iter().any(|other| other.distance(*dot) < 1e-5)));
    }

    #[test]
    fn a_delay_keeps_the_order_and_both_ends(delay in -1.0_f32..1.0, low in 0.0_f32..1.0, step in 0.0_f32..1.0) {
        let at = |to| Tick { to, ..Tick::default() }.delayed(delay).to;
        prop_assert!(at(0.0) == 0.0 && at(1.0) >= 1.0 && at(low) <= at(low + step));
        prop_assert!(delay.abs() > 0.25 || (at(0.5) - (0.5 - delay)).abs() < 1e-6);
    }

    #[test]
    fn under_drag_dots_fall_at_their_terminal_speed(drag in 6.0_f32..200.0) {
        let still = Wind { scatter_speed: 0.0, drift: Vec3::ZERO, ..WIND };
        let forces = Forces { gravity: Vec3::NEG_Y * 9.0, drag, ..Forces::default() };
        let (mut rig, motion) = (Rig::new(1), Motion { wind: still, forces, lifetime: Lifetime { longest: 9.0, spread: 0.0 }, ..motion() });
        (0..60).for_each(|_| _ = rig.step(1.0 / 60.0, 1.0, &motion));
        let before = rig.out[0].position[1];
        rig.step(0.05, 1.0, &motion);
        prop_assert!(((before - rig.out[0].position[1]) / 0.05 * drag / 9.0 - 1.0).abs() < 0.01);
    }

    #[test]
    fn the_same_seed_gives_the_same_dots(seed: u64) {
        let run = |seed| Rig::new(seed).run(60, &motion(), |time| time);
        prop_assert!(run(seed) == run(seed) && run(seed) != run(seed ^ 1));
    }

    #[test]
    fn thirty_and_240_frames_a_second_agree(seed: u64, forces in prop_oneof![Just(Forces::default()), forces()], heals: bool) {
        let motion = Motion { forces, ..motion() };
        let progress = |time: f32| if heals { time.min(1.6 - time) } else { time };
        let [slow, fast] = [30, 240].map(|rate| Rig::new(seed).run(rate, &motion, progress));
        let mut gaps: Vec<f32> = slow.iter().zip(&fast).map(|(a, b)| Vec3::from(a.position).distance(b.position.into())).collect();
        gaps.sort_by(f32::total_cmp);
        // The dots travel one to four metres.
        let (middle, high) = (gaps[gaps.len() / 2], gaps[gaps.len() * 95 / 100]);
        prop_assert!(middle < 0.08 && high < 0.2, "half of the gaps are under {middle}, and 95% under {high}");
        let tolerance = if heals { 0.25 } else { 0.01 };
        prop_assert!(slow.iter().zip(&fast).all(|(a, b)| (a.size - b.size).abs() < tolerance));
    }

    #[test]
    fn after_any_history_dots_come_home_and_rest(seed: u64, history in prop::collection::vec((0.0_f32..2.0, 0.0_f32..1.0), 0..20), home in vector(-9.0..9.0)) {
        let floor = Floor { centre: Vec3::NEG_Y, bounce: 0.5, pile: 0.3, radius: 1.0, above_level: None };
        let motion = Motion { forces: Forces { gravity: Vec3::NEG_Y * 9.0, floor: Some(floor), ..Forces::default() }, ..motion() };
        let (mut rig, mut untouched) = (Rig::new(seed), Rig::new(seed));
        for (delta, progress) in history {
            rig.step(delta, progress, &motion);
            prop_assert!(rig.out == rig.swarm.instances());
            prop_assert!(rig.out[rig.drawn.unwrap().count..].iter().all(|dot| dot.size == 0.0));
        }
        for rig in [&mut rig, &mut untouched] {
            move_to(&mut rig.posed, home);
            (0..26).for_each(|_| _ = rig.step(1.0 / 60.0, 0.0, &motion));
        }
        let Activity { changed, moving, away } = rig.step(1.0 / 60.0, 0.0, &motion);
        prop_assert!(rig.out == untouched.out && !changed && !moving && !away);
    }

    #[test]
    fn a_plain_sheet_shows_what_a_packed_one_does(seed: u64, axis in vector(-3.0..3.0), seconds in 0.0_f32..1.0) {
        let (mut rig, orientation) = (Rig::new(seed), Quat::from_scaled_axis(axis));
        rig.step(seconds, 0.9, &motion());
        let mut plain = vec![Placement::default(); rig.out.len()];
        rig.swarm.draw(InstanceBuffer::Plain { dots: &mut plain, orientation, srgb: true });
        for (placement, dot) in plain.iter().zip(&rig.out) {
            let pole = (Vec3::new(17.3, 131.7, 997.1) * dot.seed).fract() - 0.4999;
            let rotation = Quat::from_axis_angle(pole.normalize(), dot.turn) * orientation;
            let expected = Affine3A::from_scale_rotation_translation(Vec3::splat(dot.size), rotation, dot.position.into());
            prop_assert!(placement.transform().abs_diff_eq(expected, 0.005) && (placement.life() - dot.life).abs() < 1e-6);
        }
    }

    #[test]
    fn gathering_dots_have_landed_once_the_surface_is_whole(seed: u64, frames in 1_u32..90) {
        let (mut rig, mut untouched) = (Rig::new(seed), Rig::new(seed));
        rig.step(1.0, 1.0, &motion());
        let gathering = Motion { gathering: Some(frames as f32 / 60.0), ..motion() };
        (0..frames).rev().for_each(|left| _ = rig.step(1.0 / 60.0, left as f32 / frames as f32, &gathering));
        untouched.step(0.0, 0.0, &motion());
        prop_assert!(rig.out == untouched.out);
    }
}
