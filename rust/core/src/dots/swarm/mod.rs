//! Dots that leave one body and may come back to it.

mod draw;
mod kernel;

use std::sync::atomic::AtomicUsize;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::Vec3;

use self::kernel::Kernel;
use super::homes::Homes;
use super::{Activity, BATCH, Forces, Instance, Role, Style, Tick, Wind, lane_bits, moved_bits, rank_order};
use crate::field::{Field, Ranking};
use crate::lanes::{Column, Columns, Floats, LANES, Vectors, prefetch};
use crate::level::Heightmap;
use crate::posed::Posed;
use crate::sampling::Sample;
use crate::thinning::{Thinning, retain_lanes, retained};
use crate::volume::Volume;
use crate::warp::PlacedWarp;

/// Longer steps are split, so that a slow machine gets the same picture.
const LONGEST_STEP: f32 = 1.0 / 19.0;
const MOST_SUBSTEPS: f32 = 12.0;
/// A rank that no progress reaches.
const NEVER: f32 = 1e6;

/// The range of some dots' lives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lifetime {
    /// Above 0.
    pub longest: f32,
    /// The share of that by which the shortest falls short; below 1.
    pub spread: f32,
}

impl Lifetime {
    #[inline(always)]
    fn of<S: Simd>(self, seed: Floats<S>) -> Floats<S> {
        seed.mul_add(self.spread, 1.0 - self.spread) * self.longest
    }
}

/// How a swarm moves during one step.
#[derive(Clone, Copy, Debug)]
pub struct Motion<'a> {
    /// Carries loose dots.
    pub wind: Wind,
    /// Act on loose dots.
    pub forces: Forces,
    /// How long a dot is loose before it has faded.
    pub lifetime: Lifetime,
    /// How long a dot takes to pick up the wind.
    pub ease_in: f32,
    /// How fast a home-bound dot closes in, in 1 / seconds.
    pub return_speed: f32,
    /// Set while progress falls on a timer, to the seconds in a unit of it. Dots then land on the closing edge.
    pub gathering: Option<f32>,
    /// Stops the dots whose floor is the level.
    pub level: Option<&'a Heightmap>,
    /// Loosen the dots whose homes they hold.
    pub volumes: &'a [Volume],
    /// Set if its noise is fixed to the world, so that dots are ranked anew as their homes move.
    pub field: Option<&'a Field>,
    /// Set if the surface melts, so that dots leave from and return to where it has sunk.
    pub melt: Option<PlacedWarp>,
    /// How many more dots may appear, if that is limited. Those beyond it move unseen until they are home again.
    pub quota: Option<&'a AtomicUsize>,
}

impl Motion<'_> {
    /// The velocity that a dot would leave `home` with, in the wind. `seed` is random, from 0 to 1.
    pub fn leaving_velocity(&self, home: Vec3, seed: f32) -> Vec3 {
        let mut velocities = Columns::default();
        dispatch!(Level::new(), simd => {
            let (home, seed) = (Vectors::splat(simd, home), Floats::splat(simd, seed));
            velocities.store(self.forces.launch(simd, home, seed) + self.wind.velocities(simd, home, seed, 0.0));
        });
        velocities.get(0)
    }
}

/// A count of dots in the air.
#[derive(Clone, Copy, Debug, Default)]
pub struct Airborne {
    /// With those that are not drawn.
    pub all: usize,
    /// Those that are drawn.
    pub shown: usize,
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
struct Block {
    position: Columns,
    wind: Columns,
    age: Column,
    rank: Column,
    color: Column,
    seed: Column,
}

/// Where a block belongs. It is kept apart, as a block in flight does not read it.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
struct HomeBlock {
    home: Columns,
    grain: Column,
}

/// What a block needs only under forces.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Inertia {
    velocity: Columns,
    grip: Column,
}

/// What holds for all blocks while nothing moves.
#[derive(Clone, Copy, Debug)]
struct AtRest {
    /// As in [`Summary`].
    between: [f32; 2],
    pose: Option<u32>,
    away: bool,
}

/// What is known of a block without touching it.
#[derive(Clone, Copy, Debug, Default)]
struct Summary {
    /// Nothing happens to it while progress is above the first and not above the second.
    rests_between: [f32; 2],
    /// The version of the pose that its homes are from.
    pose: u32,
    /// A bit for each lane whose home is shown.
    shown_homes: u16,
    /// A bit for each lane whose home another effect has removed.
    removed_homes: u16,
    /// A bit for each lane that a hit has knocked loose.
    hit_homes: u16,
    /// A bit for each lane that is drawn: whose home was shown when the dot was last there.
    shown_dots: u16,
    away: bool,
}

/// One batch of a target's dots.
#[derive(Debug)]
pub struct Swarm {
    style: Style,
    blocks: Vec<Block>,
    home_blocks: Vec<HomeBlock>,
    summaries: Vec<Summary>,
    /// Empty until some force has acted.
    inertia: Vec<Inertia>,
    /// By block, how fast each dot last moved. Empty unless they stretch.
    velocities: Vec<Columns>,
    /// By block, as in [`Ranking::orders`].
    orders: Vec<Column>,
    at_rest: Option<AtRest>,
    homes: Homes,
    /// The sample's index for each dot.
    sites: Vec<u32>,
    thinning: Option<Thinning>,
    /// As of the last step.
    lifetime: Lifetime,
    scale: f32,
}

impl Swarm {
    /// Puts a dot at home on each site of `sample`.
    ///
    /// Sorting by rank keeps the dots that progress moves together; volumes are better served without.
    pub fn batches(sample: &Sample, ranking: &Ranking, sorted: bool, seed: u64, style: Style) -> Vec<Self> {
        let order =
            if sorted { rank_order(&ranking.ranks) } else { (0..sample.sites.len() as u32).collect() };
        let mut random = fastrand::Rng::with_seed(seed);
        order.chunks(BATCH).map(|sites| Self::new(sample, ranking, sites, &mut random, style)).collect()
    }

    fn new(
        sample: &Sample,
        ranking: &Ranking,
        sites: &[u32],
        random: &mut fastrand::Rng,
        style: Style,
    ) -> Self {
        let block = |sites: &[u32]| Block {
            rank: Column::of(sites, NEVER, |site| ranking.ranks[site]),
            color: Column::of(sites, 0.0, |site| Instance::pack_color(sample.colors[site])),
            seed: Column::of(sites, 0.0, |_| random.f32()),
            ..Block::default()
        };
        let home_block = |sites: &[u32]| HomeBlock {
            grain: Column::of(sites, 0.0, |site| ranking.grains[site]),
            ..HomeBlock::default()
        };
        let ordered = if ranking.orders.is_empty() { &[] } else { sites };
        Self {
            style,
            blocks: sites.chunks(LANES).map(block).collect(),
            home_blocks: sites.chunks(LANES).map(home_block).collect(),
            summaries: vec![Summary::default(); sites.len().div_ceil(LANES)],
            inertia: Vec::new(),
            velocities: vec![
                Columns::default();
                if style.stretch > 0.0 { sites.len().div_ceil(LANES) } else { 0 }
            ],
            orders: ordered
                .chunks(LANES)
                .map(|sites| Column::of(sites, 0.0, |site| ranking.orders[site]))
                .collect(),
            at_rest: None,
            homes: Homes::new(sample, sites.iter().copied()),
            sites: sites.to_vec(),
            thinning: None,
            lifetime: Lifetime { longest: 1.0, spread: 0.0 },
            scale: 0.0,
        }
    }

    /// Gives the dots at home the colours that `color_of` has for their sites, if any. Those in the air keep theirs.
    /// The next tick must be a forced one.
    pub fn recolor(&mut self, color_of: impl Fn(usize) -> Option<[u8; 3]>) {
        for (block, indices) in self.blocks.iter_mut().zip(self.sites.chunks(LANES)) {
            for (lane, &index) in indices.iter().enumerate().filter(|(lane, _)| block.age.0[*lane] == 0.0) {
                block.color.0[lane] =
                    color_of(index as usize).map_or(block.color.0[lane], Instance::pack_color);
            }
        }
    }

    /// Moves each site's home by its entry in `shifts`, in the target's frame. The next tick must be a forced one.
    pub fn shift_homes(&mut self, shifts: &[Vec3]) {
        self.homes.shift(&self.sites, shifts);
        self.summaries.iter_mut().for_each(|summary| summary.pose = 0);
    }

    /// Gives the dots inertia once there is any force.
    fn add_inertia(&mut self, motion: &Motion) {
        if self.inertia.is_empty() && motion.forces != Forces::default() {
            self.inertia =
                vec![Inertia { velocity: Columns::default(), grip: Column([1.0; LANES]) }; self.blocks.len()];
        }
    }

    /// Hides the dots at home whose sites pass `is_removed`, until this is called again.
    /// The next tick must be a forced one.
    pub fn remove_homes(&mut self, is_removed: impl Fn(usize) -> bool) {
        for (summary, sites) in self.summaries.iter_mut().zip(self.sites.chunks(LANES)) {
            summary.removed_homes = lane_bits(sites, &is_removed);
        }
    }

    /// Loosens the dots whose sites pass `is_hit`, until this is called again. The next tick must be a forced one.
    pub fn loosen(&mut self, is_hit: impl Fn(usize) -> bool) {
        for (summary, sites) in self.summaries.iter_mut().zip(self.sites.chunks(LANES)) {
            summary.hit_homes = lane_bits(sites, &is_hit);
        }
    }

    /// Keeps only the dots in `slots`.
    fn retain(&mut self, slots: &[u32]) {
        let old = std::mem::take(&mut self.summaries);
        let summary = |slots: &[u32]| Summary {
            shown_homes: moved_bits(slots, |block| old[block].shown_homes),
            removed_homes: moved_bits(slots, |block| old[block].removed_homes),
            hit_homes: moved_bits(slots, |block| old[block].hit_homes),
            shown_dots: moved_bits(slots, |block| old[block].shown_dots),
            ..Summary::default()
        };
        self.summaries = slots.chunks(LANES).map(summary).collect();
        retain_lanes(&mut self.blocks, slots);
        retain_lanes(&mut self.home_blocks, slots);
        retain_lanes(&mut self.inertia, slots);
        retain_lanes(&mut self.velocities, slots);
        retain_lanes(&mut self.orders, slots);
        self.homes.retain(slots);
        (self.sites, self.at_rest) = (retained(&self.sites, slots), None);
        for slot in slots.len()..self.blocks.len() * LANES {
            let (block, lane) = (&mut self.blocks[slot / LANES], slot % LANES);
            (block.rank.0[lane], block.age.0[lane]) = (NEVER, 0.0);
        }
    }

    /// The dots that have left home and not yet faded.
    pub fn airborne(&self) -> Airborne {
        dispatch!(Level::new(), simd => {
            let mut count = Airborne::default();
            for (block, summary) in self.blocks.iter().zip(&self.summaries) {
                let lanes = airborne_lanes(block.age.load(simd), self.lifetime.of(block.seed.load(simd)));
                count.all += lanes.count_ones() as usize;
                count.shown += (lanes & summary.shown_dots).count_ones() as usize;
            }
            count
        })
    }

    /// Detaches it from the body: dots in the air finish fading, and those at home are gone.
    /// The next tick must be a forced one.
    pub fn detach(&mut self) {
        for (block, summary) in self.blocks.iter_mut().zip(&mut self.summaries) {
            block.rank.0 = block.age.0.map(|age| if age > 0.0 { -NEVER } else { NEVER });
            (summary.shown_homes, summary.hit_homes) = (0, 0);
        }
    }

    /// Puts the dots where they would be had progress risen to `tick.to`, at `pace` seconds for a unit of it.
    pub fn catch_up(&mut self, tick: Tick, pace: f32, motion: &Motion, posed: &Posed) {
        self.add_inertia(motion);
        dispatch!(Level::new(), simd => Kernel { tick, motion }.catch_up(simd, self, pace, posed));
    }

    /// Moves the dots through `tick`. With no pose, their homes stay where they were.
    pub fn step(&mut self, tick: Tick, motion: &Motion, posed: Option<&Posed>) -> Activity {
        (self.lifetime, self.scale) = (motion.lifetime, tick.scale);
        let pose = posed.map(Posed::version).filter(|_| self.watches_homes(motion));
        let lasts = |at_rest: &AtRest| {
            !tick.forced
                && at_rest.pose == pose
                && tick.to > at_rest.between[0]
                && tick.to <= at_rest.between[1]
        };
        if let Some(at_rest) = self.at_rest.filter(lasts) {
            return Activity { away: at_rest.away, ..Activity::default() };
        }
        self.add_inertia(motion);
        prefetch(&self.blocks);
        let steps = (tick.delta / LONGEST_STEP).ceil().clamp(1.0, MOST_SUBSTEPS);
        let mut substep = |index: f32| {
            let before_end = |steps_left: f32| tick.to + (tick.from - tick.to) * steps_left / steps;
            let delta = tick.delta / steps;
            let left = steps - 1.0 - index;
            let tick = Tick {
                delta,
                seconds: tick.seconds - left * delta,
                from: before_end(left + 1.0),
                to: before_end(left),
                ..tick
            };
            dispatch!(Level::new(), simd => Kernel { tick, motion }.run(simd, self, posed))
        };
        let activity = (0..steps as u32).fold(Activity::default(), |earlier, index| {
            let activity = substep(index as f32);
            Activity { changed: earlier.changed || activity.changed, ..activity }
        });
        self.at_rest = (!activity.moving).then(|| {
            let ranges = self.summaries.iter().map(|summary| summary.rests_between);
            let between = ranges.fold([-NEVER, NEVER], |a, b| [a[0].max(b[0]), a[1].min(b[1])]);
            AtRest { between, pose, away: activity.away }
        });
        activity
    }

    /// Whether resting dots change when their homes move.
    fn watches_homes(&self, motion: &Motion) -> bool {
        self.style.role != Role::Debris || !motion.volumes.is_empty() || motion.field.is_some()
    }
}

/// A bit for each dot that has left home and not yet faded.
#[inline(always)]
fn airborne_lanes<S: Simd>(age: Floats<S>, lifetime: Floats<S>) -> u16 {
    (age.simd_gt(0.0) & age.simd_lt(lifetime)).to_bitmask() as u16
}
