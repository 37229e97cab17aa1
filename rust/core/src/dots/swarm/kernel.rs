//! One step of a swarm.

use std::sync::atomic::Ordering::Relaxed;

use fearless_simd::prelude::*;

use super::{Block, HomeBlock, Inertia, Motion, NEVER, Summary, Swarm, airborne_lanes};
use crate::dots::forces::Bodies;
use crate::dots::homes::Homes;
use crate::dots::{Activity, Role, Tick};
use crate::lanes::{Column, Columns, Floats, Mask, Vectors, decay};
use crate::posed::Posed;

/// The field is smooth, so blocks take turns to read it, this often in a second.
const WIND_READINGS: f32 = 15.0;
/// How much faster age unwinds than it grows.
const UNWINDING: f32 = 3.0;
const CATCH_UP_STEPS: u32 = 6;

/// One block, with all that belongs to it.
struct Dots<'a> {
    index: usize,
    block: &'a mut Block,
    home_block: &'a mut HomeBlock,
    summary: &'a mut Summary,
    inertia: Option<&'a mut Inertia>,
    velocities: Option<&'a mut Columns>,
    orders: Option<&'a Column>,
    homes: &'a Homes,
}

impl<'a> Dots<'a> {
    #[inline(always)]
    fn of(swarm: &'a mut Swarm, index: usize) -> Self {
        Self {
            index,
            block: &mut swarm.blocks[index],
            home_block: &mut swarm.home_blocks[index],
            summary: &mut swarm.summaries[index],
            inertia: swarm.inertia.get_mut(index),
            velocities: swarm.velocities.get_mut(index),
            orders: swarm.orders.get(index),
            homes: &swarm.homes,
        }
    }
}

pub(super) struct Kernel<'a> {
    pub tick: Tick,
    pub motion: &'a Motion<'a>,
}

impl Kernel<'_> {
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, swarm: &mut Swarm, posed: Option<&Posed>) -> Activity {
        let mut activity = Activity { changed: self.tick.forced, ..Activity::default() };
        let pose = posed.map(Posed::version);
        let (role, watches_homes) = (swarm.style.role, swarm.watches_homes(self.motion));
        for index in 0..swarm.blocks.len() {
            let mut dots = Dots::of(swarm, index);
            let moved = pose.is_some_and(|pose| pose != dots.summary.pose);
            let [lowest, highest] = dots.summary.rests_between;
            let needs_step = self.tick.forced || (moved && watches_homes);
            if !needs_step && self.tick.to > lowest && self.tick.to <= highest {
                activity.away |= dots.summary.away;
                continue;
            }

            let age = dots.block.age.load(simd);
            let lifetime = self.motion.lifetime.of(dots.block.seed.load(simd));
            let at_home = age.simd_le(0.0);
            let has_left = (dots.block.rank.load(simd).simd_lt(self.tick.to) & !at_home).all_true();
            let needs_homes = watches_homes || self.motion.gathering.is_some() || !has_left;
            if let Some(posed) = posed.filter(|_| moved && needs_homes) {
                self.locate(simd, &mut dots, posed);
            }
            let rank = dots.block.rank.load(simd);
            let passed = rank.simd_lt(self.tick.to);
            let loose = passed | self.within_holes(simd, &dots);
            if at_home.any_true() {
                self.settle(simd, &mut dots, at_home);
            }

            let start = dots.block.position.load(simd);
            let new_age = if let Some(pace) = self.motion.gathering {
                self.gather(
                    simd,
                    &mut dots,
                    [age, lifetime, seconds_left(rank, self.tick.to, pace)],
                    loose & !passed,
                )
            } else {
                self.fly(simd, &mut dots, [age, rank, lifetime], loose)
            };
            dots.block.age.store(new_age);
            if self.tick.delta > 0.0 {
                note_velocities(simd, &mut dots, start, Floats::splat(simd, self.tick.delta));
            }
            if let Some(quota) = self.motion.quota {
                let appearing = airborne_lanes(new_age, lifetime) & !airborne_lanes(age, lifetime);
                let count = (appearing & dots.summary.shown_dots).count_ones() as usize;
                if count > 0 && quota.try_update(Relaxed, Relaxed, |left| left.checked_sub(count)).is_err() {
                    dots.summary.shown_dots &= !appearing;
                }
            }

            let moving = ((loose & new_age.simd_lt(lifetime)) | (!loose & new_age.simd_gt(0.0))).any_true();
            dots.summary.away = (loose | new_age.simd_gt(0.0)).any_true();
            dots.summary.rests_between =
                if moving { [NEVER, NEVER] } else { self.resting_range(simd, rank, passed) };
            let changed = moving || (moved && role != Role::Debris) || new_age.simd_ne(age).any_true();
            activity = activity.or(Activity { changed, moving, away: dots.summary.away });
        }
        activity
    }

    #[inline(always)]
    pub fn catch_up<S: Simd>(&self, simd: S, swarm: &mut Swarm, pace: f32, posed: &Posed) {
        for index in 0..swarm.blocks.len() {
            let mut dots = Dots::of(swarm, index);
            if self.motion.field.is_none() && dots.block.rank.load(simd).simd_lt(self.tick.to).all_false() {
                dots.block.age = Column::default();
                continue;
            }
            self.locate(simd, &mut dots, posed);
            self.settle(simd, &mut dots, Mask::splat(simd, true));
            let lifetime = self.motion.lifetime.of(dots.block.seed.load(simd));
            let age = seconds_left(dots.block.rank.load(simd), self.tick.to, pace).min(lifetime);
            let delta = age * (CATCH_UP_STEPS as f32).recip();
            for step in 0..CATCH_UP_STEPS {
                self.read_wind(simd, dots.block);
                let start = dots.block.position.load(simd);
                self.advance(simd, &mut dots, delta, delta * (step as f32 + 0.5), lifetime);
                note_velocities(simd, &mut dots, start, delta.max(1e-6));
            }
            dots.block.age.store(age);
        }
    }

    #[inline(always)]
    fn locate<S: Simd>(&self, simd: S, dots: &mut Dots, posed: &Posed) {
        let Dots { index, block, home_block, summary, orders, homes, .. } = dots;
        summary.shown_homes = homes.locate(simd, *index, posed, &mut home_block.home);
        summary.pose = posed.version();
        if let (Some(field), Some(orders)) = (self.motion.field, orders) {
            let [ranks, grains] = field.rank_block(simd, home_block.home.load(simd), orders.load(simd));
            let is_padding = block.rank.load(simd).simd_eq(NEVER);
            block.rank.store(is_padding.select(block.rank.load(simd), ranks));
            home_block.grain.store(grains);
        }
    }

    /// Where each dot's spot of the surface is drawn.
    #[inline(always)]
    fn on_surface<S: Simd>(&self, simd: S, block: &Block, home_block: &HomeBlock) -> Vectors<S> {
        let home = home_block.home.load(simd);
        let Some(melt) = &self.motion.melt else { return home };
        melt.melted(simd, home, [block.rank.load(simd), home_block.grain.load(simd)], self.tick.to)
    }

    /// Keeps the dots at home there, ready to leave.
    #[inline(always)]
    fn settle<S: Simd>(
        &self,
        simd: S,
        Dots { block, home_block, summary, inertia, .. }: &mut Dots,
        at_home: Mask<S>,
    ) {
        let home = self.on_surface(simd, block, home_block);
        block.position.store(Vectors::select(at_home, home, block.position.load(simd)));
        if let Some(inertia) = inertia {
            let launch = self.motion.forces.launch(simd, home, block.seed.load(simd));
            inertia.velocity.store(Vectors::select(at_home, launch, inertia.velocity.load(simd)));
            inertia.grip.store(at_home.select(Floats::splat(simd, 1.0), inertia.grip.load(simd)));
        }
        let lanes = at_home.to_bitmask() as u16;
        summary.shown_dots =
            (summary.shown_dots & !lanes) | (summary.shown_homes & !summary.removed_homes & lanes);
    }

    /// The dots whose homes are in a hit's hole or in a volume.
    #[inline(always)]
    fn within_holes<S: Simd>(&self, simd: S, Dots { home_block, summary, .. }: &Dots) -> Mask<S> {
        let mut within = Mask::from_bitmask(simd, summary.hit_homes.into());
        for volume in self.motion.volumes {
            within |= volume.holds_each(simd, home_block.home.load(simd), home_block.grain.load(simd));
        }
        within
    }

    /// Loose dots age and move; the others unwind and ease home. Gives the new ages.
    #[inline(always)]
    fn fly<S: Simd>(
        &self,
        simd: S,
        dots: &mut Dots,
        [age, rank, lifetime]: [Floats<S>; 3],
        loose: Mask<S>,
    ) -> Floats<S> {
        let Tick { delta, from, to, .. } = self.tick;
        let zero = Floats::splat(simd, 0.0);
        let mut new_age = age;
        if loose.any_true() {
            let leaving = loose & age.simd_le(0.0);
            let mut flown = Floats::splat(simd, delta);
            if leaving.any_true() && to > from {
                // Each dot flies only since progress passed it, or slow frames would shed dots in waves.
                let share = ((-rank + to) / (to - from)).min(1.0);
                flown = (leaving & share.simd_gt(0.0)).select(flown * share, flown);
            }
            new_age = loose.select((age + flown).min(lifetime), age);
            let flown = (new_age - age).max(0.0);
            if leaving.any_true() || self.is_turn_to_read_wind(dots.index) {
                self.read_wind(simd, dots.block);
            }
            self.advance(simd, dots, flown, flown.mul_add(0.5, age), lifetime);
        }
        let returning = !loose & age.simd_gt(0.0);
        if returning.any_true() {
            // Likewise, each returns only since progress passed it.
            let share = if to < from { ((rank - to) / (from - to)).min(1.0) } else { zero + 1.0 };
            let returned = share * delta;
            new_age = returning.select(returned.mul_add(-UNWINDING, age).max(zero), new_age);
            let distance_kept = decay(returned * self.motion.return_speed);
            // Shrinking the distance with the age lands a dot exactly, however its home moves.
            self.pull_home(simd, dots, returning, new_age / age.max(f32::MIN_POSITIVE) * distance_kept);
        }
        new_age
    }

    /// No dot is older than the time `left` until the surface closes under it. Gives the new ages.
    #[inline(always)]
    fn gather<S: Simd>(
        &self,
        simd: S,
        dots: &mut Dots,
        [age, lifetime, left]: [Floats<S>; 3],
        held: Mask<S>,
    ) -> Floats<S> {
        let older = (age + self.tick.delta).min(lifetime);
        // A dot that was late when gathering began unwinds at the usual rate rather than jumping.
        let least = (age - self.tick.delta.max(1e-3) * (4.0 * UNWINDING)).min(left * 8.0);
        let new_age = held.select(older, older.min(left.max(least)));
        let block = &mut *dots.block;
        if self.is_turn_to_read_wind(dots.index) {
            self.read_wind(simd, block);
        }
        let swirl = (new_age / lifetime) * (new_age - age).abs().min(self.tick.delta);
        let detours = block.wind.load(simd) - Vectors::splat(simd, self.motion.wind.drift);
        block.position.store(detours.mul_add(swirl, block.position.load(simd)));
        let ratio = new_age / age.max(f32::MIN_POSITIVE);
        self.pull_home(simd, dots, new_age.simd_lt(age), ratio * ratio.sqrt());
        new_age
    }

    #[inline(always)]
    fn pull_home<S: Simd>(
        &self,
        simd: S,
        Dots { block, home_block, .. }: &mut Dots,
        lanes: Mask<S>,
        distance_kept: Floats<S>,
    ) {
        let (home, position) = (self.on_surface(simd, block, home_block), block.position.load(simd));
        block.position.store(Vectors::select(lanes, home.lerp(position, distance_kept), position));
    }

    #[inline(always)]
    fn is_turn_to_read_wind(&self, index: usize) -> bool {
        let reading = |seconds: f32| (seconds * WIND_READINGS + (index % 16) as f32 / 16.0 + 1.0) as u32;
        reading(self.tick.seconds) != reading(self.tick.seconds - self.tick.delta)
    }

    #[inline(always)]
    fn read_wind<S: Simd>(&self, simd: S, block: &mut Block) {
        let (position, seed) = (block.position.load(simd), block.seed.load(simd));
        block.wind.store(self.motion.wind.velocities(simd, position, seed, self.tick.seconds));
    }

    /// Moves each dot for its `delta`, half way through which it is `age` old.
    #[inline(always)]
    fn advance<S: Simd>(
        &self,
        simd: S,
        Dots { block, inertia, .. }: &mut Dots,
        delta: Floats<S>,
        age: Floats<S>,
        lifetime: Floats<S>,
    ) {
        let (position, mut wind) = (block.position.load(simd), block.wind.load(simd));
        if self.motion.ease_in > 0.0 {
            wind = wind * (age * self.motion.ease_in.recip()).min(1.0);
        }
        let Some(inertia) = inertia else { return block.position.store(wind.mul_add(delta, position)) };
        let mut dots =
            Bodies { position, velocity: inertia.velocity.load(simd), grip: inertia.grip.load(simd) };
        self.motion.forces.advance(
            simd,
            &mut dots,
            (wind, self.motion.level),
            [delta, age, lifetime, block.seed.load(simd)],
        );
        block.position.store(dots.position);
        inertia.velocity.store(dots.velocity);
        inertia.grip.store(dots.grip);
    }

    /// The range of progress in which dots that have all settled or faded stay so.
    #[inline(always)]
    fn resting_range<S: Simd>(&self, simd: S, rank: Floats<S>, passed: Mask<S>) -> [f32; 2] {
        let lead = self.motion.gathering.map_or(0.0, |pace| self.motion.lifetime.longest / pace);
        let last_passed = passed.select(rank + lead, Floats::splat(simd, -NEVER)).reduce_max();
        [last_passed, passed.select(Floats::splat(simd, NEVER), rank).reduce_min()]
    }
}

/// For dots that stretch, and have come from `start` in `delta`.
#[inline(always)]
fn note_velocities<S: Simd>(simd: S, dots: &mut Dots, start: Vectors<S>, delta: Floats<S>) {
    if let Some(velocities) = &mut dots.velocities {
        velocities.store((dots.block.position.load(simd) - start) * delta.recip());
    }
}

/// The seconds between `progress` and each rank below it.
#[inline(always)]
fn seconds_left<S: Simd>(rank: Floats<S>, progress: f32, pace: f32) -> Floats<S> {
    (-rank + progress).max(0.0) * pace
}
