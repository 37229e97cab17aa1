//! One step of a swarm.

use std::f32::consts::TAU;

use fearless_simd::prelude::*;
use glam::Vec3;

use super::{Block, Inertia, Motion, NEVER, Summary, watches_homes};
use crate::dots::forces::Bodies;
use crate::dots::homes::Homes;
use crate::dots::instance::{Instances, Writer};
use crate::dots::{Drawn, Instance, Role, Style, Tick};
use crate::lanes::{Column, Floats, LANES, Mask, Vectors, decay, reroll, rest_of, saturate};
use crate::posed::Posed;

/// The field is smooth, so blocks take turns to read it, this often in a second.
const WIND_READINGS: f32 = 15.0;
/// The shortest life, as a share of the longest.
const SHORTEST_LIFE: f32 = 0.55;
/// How much faster age unwinds than it grows.
const UNWINDING: f32 = 3.0;
/// The mean speed of a tumble, in radians a second.
const SPIN: f32 = 6.0;
const CATCH_UP_STEPS: u32 = 6;

/// A swarm's storage from its block `first` on.
pub(super) struct Blocks<'a> {
    pub first: usize,
    pub blocks: &'a mut [Block],
    pub summaries: &'a mut [Summary],
    pub inertia: &'a mut [Inertia],
}

/// One block, with all that belongs to it.
struct Dots<'a> {
    index: usize,
    block: &'a mut Block,
    inertia: Option<&'a mut Inertia>,
}

pub(super) struct Kernel<'a> {
    homes: &'a Homes,
    tick: Tick,
    motion: &'a Motion<'a>,
}

impl<'a> Kernel<'a> {
    pub fn new(homes: &'a Homes, tick: Tick, motion: &'a Motion) -> Self {
        Self { homes, tick, motion }
    }

    #[inline(always)]
    pub fn run<S: Simd>(
        &self,
        simd: S,
        style: Style,
        Blocks { first, blocks, summaries, inertia }: Blocks,
        mut posed: Option<&mut Posed>,
        out: &mut [[Instance; LANES]],
    ) -> Drawn {
        let mut writer = Writer::new(simd);
        let pose = posed.as_deref().map(Posed::version);
        let watches_homes = watches_homes(style, self.motion);
        for (index, ((block, summary), out)) in blocks.iter_mut().zip(summaries).zip(out).enumerate() {
            let moved = pose.is_some_and(|pose| pose != summary.pose);
            let [lowest, highest] = summary.rests_between;
            let redraw = self.tick.disturbed || (moved && watches_homes);
            if !redraw && self.tick.to > lowest && self.tick.to <= highest {
                writer.skip(index, summary.visible);
                writer.drawn.away |= summary.away;
                continue;
            }

            let (age, rank, seed) = (block.age.load(simd), block.rank.load(simd), block.seed.load(simd));
            let lifetime = self.lifetime(seed);
            let at_home = age.simd_le(0.0);
            let passed = rank.simd_lt(self.tick.to);
            let needs_homes =
                watches_homes || self.motion.gathering.is_some() || !(passed & !at_home).all_true();
            if let Some(posed) = posed.as_deref_mut().filter(|_| moved && needs_homes) {
                self.locate(simd, first + index, block, summary, posed);
            }
            let loose = passed | self.within_volumes(simd, block);
            let mut dots = Dots { index: first + index, block, inertia: inertia.get_mut(index) };
            if at_home.any_true() {
                self.settle(simd, &mut dots, summary, at_home);
            }

            let new_age = if let Some(pace) = self.motion.gathering {
                self.gather(simd, dots, [age, lifetime, pace_left(rank, self.tick.to, pace)], loose & !passed)
            } else {
                self.fly(simd, dots, [age, rank, lifetime], loose)
            };
            block.age.store(new_age);

            let life = new_age / lifetime;
            let shown = Mask::from_bitmask(simd, summary.shown_dots.into());
            let size =
                shown.select(size(style, new_age, life, seed) * self.tick.presence, Floats::splat(simd, 0.0));
            let (position, color) = (block.position.load(simd), block.color.load(simd));
            let dots = Instances { position, size, color, life, turn: turn(style, new_age, seed), seed };
            let was_visible = std::mem::replace(&mut summary.visible, writer.write(index, &dots, out));

            let moving = ((loose & new_age.simd_lt(lifetime)) | (!loose & new_age.simd_gt(0.0))).any_true();
            summary.away = (loose | new_age.simd_gt(0.0)).any_true();
            summary.rests_between =
                if moving { [NEVER, NEVER] } else { self.resting_range(simd, rank, passed) };
            writer.drawn.moving |= moving;
            writer.drawn.away |= summary.away;
            writer.drawn.changed |=
                (was_visible || summary.visible) && (redraw || moving || new_age.simd_ne(age).any_true());
        }
        writer.finish()
    }

    #[inline(always)]
    pub fn catch_up<S: Simd>(
        &self,
        simd: S,
        Blocks { blocks, summaries, inertia, .. }: Blocks,
        pace: f32,
        posed: &mut Posed,
    ) {
        for (index, (block, summary)) in blocks.iter_mut().zip(summaries).enumerate() {
            let (rank, seed) = (block.rank.load(simd), block.seed.load(simd));
            if rank.simd_lt(self.tick.to).all_false() {
                block.age = Column::default();
                continue;
            }
            self.locate(simd, index, block, summary, posed);
            let mut dots = Dots { index, block, inertia: inertia.get_mut(index) };
            self.settle(simd, &mut dots, summary, Mask::splat(simd, true));
            let lifetime = self.lifetime(seed);
            let age = pace_left(rank, self.tick.to, pace).min(lifetime);
            let delta = age * (CATCH_UP_STEPS as f32).recip();
            for step in 0..CATCH_UP_STEPS {
                self.read_wind(simd, dots.block);
                self.advance(simd, &mut dots, delta, delta * (step as f32 + 0.5), lifetime);
            }
            block.age.store(age);
        }
    }

    #[inline(always)]
    fn lifetime<S: Simd>(&self, seed: Floats<S>) -> Floats<S> {
        seed.mul_add(1.0 - SHORTEST_LIFE, SHORTEST_LIFE) * self.motion.lifetime
    }

    #[inline(always)]
    fn locate<S: Simd>(
        &self,
        simd: S,
        index: usize,
        block: &mut Block,
        summary: &mut Summary,
        posed: &mut Posed,
    ) {
        summary.shown_homes = self.homes.locate(simd, index, posed, &mut block.home);
        summary.pose = posed.version();
    }

    /// Keeps the dots at home there, ready to leave.
    #[inline(always)]
    fn settle<S: Simd>(
        &self,
        simd: S,
        Dots { block, inertia, .. }: &mut Dots,
        summary: &mut Summary,
        at_home: Mask<S>,
    ) {
        block.position.store(Vectors::select(at_home, block.home.load(simd), block.position.load(simd)));
        if let Some(inertia) = inertia {
            let launch = self.motion.forces.launch(simd, block.home.load(simd), block.seed.load(simd));
            inertia.velocity.store(Vectors::select(at_home, launch, inertia.velocity.load(simd)));
            inertia.grip.store(at_home.select(Floats::splat(simd, 1.0), inertia.grip.load(simd)));
        }
        let lanes = at_home.to_bitmask() as u16;
        summary.shown_dots = (summary.shown_dots & !lanes) | (summary.shown_homes & lanes);
    }

    /// `dissolve_volume_depth` is the shader's twin.
    #[inline(always)]
    fn within_volumes<S: Simd>(&self, simd: S, block: &Block) -> Mask<S> {
        let mut within = Mask::splat(simd, false);
        for volume in self.motion.volumes {
            let at = block.home.load(simd).transform(simd, &volume.from_world);
            let distance = if volume.is_plane {
                at.y
            } else {
                let beyond = Vectors { x: at.x.abs(), y: at.y.abs(), z: at.z.abs() }
                    - Vectors::splat(simd, volume.half_size);
                let outside = beyond.max(Vectors::splat(simd, Vec3::ZERO));
                outside.dot(outside).sqrt() + beyond.x.max(beyond.y).max(beyond.z).min(0.0) - volume.radius
            };
            within |= block.grain.load(simd).mul_add(volume.roughness, distance * volume.scale).simd_lt(0.0);
        }
        within
    }

    /// Loose dots age and move; the others unwind and ease home. Gives the new ages.
    #[inline(always)]
    fn fly<S: Simd>(
        &self,
        simd: S,
        mut dots: Dots,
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
            self.advance(simd, &mut dots, flown, flown.mul_add(0.5, age), lifetime);
        }
        let returning = !loose & age.simd_gt(0.0);
        if returning.any_true() {
            // Likewise, each returns only since progress passed it.
            let share = if to < from { ((rank - to) / (from - to)).min(1.0) } else { zero + 1.0 };
            let returned = share * delta;
            new_age = returning.select(returned.mul_add(-UNWINDING, age).max(zero), new_age);
            let distance_kept = decay(returned * self.motion.return_speed);
            // Shrinking the distance with the age lands a dot exactly, however its home moves.
            pull_home(simd, dots.block, returning, new_age / age.max(f32::MIN_POSITIVE) * distance_kept);
        }
        new_age
    }

    /// No dot is older than the time `left` until the surface closes under it. Gives the new ages.
    #[inline(always)]
    fn gather<S: Simd>(
        &self,
        simd: S,
        Dots { index, block, .. }: Dots,
        [age, lifetime, left]: [Floats<S>; 3],
        held: Mask<S>,
    ) -> Floats<S> {
        let older = (age + self.tick.delta).min(lifetime);
        // A dot that was late when gathering began unwinds at the usual rate rather than jumping.
        let least = (age - self.tick.delta.max(1e-3) * (4.0 * UNWINDING)).min(left * 8.0);
        let new_age = held.select(older, older.min(left.max(least)));
        if self.is_turn_to_read_wind(index) {
            self.read_wind(simd, block);
        }
        let swirl = (new_age / lifetime) * (new_age - age).abs().min(self.tick.delta);
        let gusts = block.wind.load(simd) - Vectors::splat(simd, self.motion.wind.drift);
        block.position.store(gusts.mul_add(swirl, block.position.load(simd)));
        let ratio = new_age / age.max(f32::MIN_POSITIVE);
        pull_home(simd, block, new_age.simd_lt(age), ratio * ratio.sqrt());
        new_age
    }

    #[inline(always)]
    fn is_turn_to_read_wind(&self, index: usize) -> bool {
        let reading = |seconds: f32| (seconds * WIND_READINGS + (index % 16) as f32 / 16.0 + 1.0) as u32;
        reading(self.tick.seconds) != reading(self.tick.seconds - self.tick.delta)
    }

    #[inline(always)]
    fn read_wind<S: Simd>(&self, simd: S, block: &mut Block) {
        let (position, seed) = (block.position.load(simd), block.seed.load(simd));
        block.wind.store(self.motion.wind.felt_by(simd, position, seed, self.tick.seconds));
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
        self.motion.forces.advance(simd, &mut dots, wind, [delta, age / lifetime, block.seed.load(simd)]);
        block.position.store(dots.position);
        inertia.velocity.store(dots.velocity);
        inertia.grip.store(dots.grip);
    }

    /// The range of progress in which dots that have all settled or faded stay so.
    #[inline(always)]
    fn resting_range<S: Simd>(&self, simd: S, rank: Floats<S>, passed: Mask<S>) -> [f32; 2] {
        let lead = self.motion.gathering.map_or(0.0, |pace| self.motion.lifetime / pace);
        let last_passed = passed.select(rank + lead, Floats::splat(simd, -NEVER)).reduce_max();
        [last_passed, passed.select(Floats::splat(simd, NEVER), rank).reduce_min()]
    }
}

/// The seconds between `progress` and each rank below it.
#[inline(always)]
fn pace_left<S: Simd>(rank: Floats<S>, progress: f32, pace: f32) -> Floats<S> {
    (-rank + progress).max(0.0) * pace
}

#[inline(always)]
fn pull_home<S: Simd>(simd: S, block: &mut Block, lanes: Mask<S>, distance_kept: Floats<S>) {
    let position = block.position.load(simd);
    block.position.store(Vectors::select(
        lanes,
        block.home.load(simd).lerp(position, distance_kept),
        position,
    ));
}

#[inline(always)]
fn size<S: Simd>(style: Style, age: Floats<S>, life: Floats<S>, seed: Floats<S>) -> Floats<S> {
    match style.role {
        Role::Debris => {
            let variety = reroll(seed, 41.7);
            let emerged = saturate(age * 30.0).sqrt();
            (variety * variety * variety).mul_add(0.65, 0.3) * emerged * rest_of(life).max(0.0) * style.size
        }
        Role::Voxel => rest_of(life * life).max(0.0) * style.size,
        Role::Pivot => life.mul_add(0.0, 1.0),
    }
}

#[inline(always)]
fn turn<S: Simd>(style: Style, age: Floats<S>, seed: Floats<S>) -> Floats<S> {
    let speed = if style.spin { SPIN } else { 0.0 };
    let start = if style.askew { TAU } else { 0.0 };
    let variety = reroll(seed, 173.3);
    (variety + 0.5).mul_add(age * speed, variety * start)
}
