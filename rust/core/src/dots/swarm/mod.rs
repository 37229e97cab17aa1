//! Dots that leave one body and may come back to it.

mod draw;
mod kernel;

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rustc_hash::FxHashMap;

use self::kernel::{Blocks, Kernel};
use super::homes::Homes;
use super::{Activity, Forces, Instance, Role, Style, Tick, Wind, blocks_of, rank_order};
use crate::field::Ranking;
use crate::lanes::{Column, Columns, Floats, LANES, prefetch};
use crate::posed::Posed;
use crate::sampling::Sample;
use crate::volume::Volume;

/// Longer steps are split, so that a slow machine gets the same picture.
const LONGEST_STEP: f32 = 1.0 / 19.0;
const MOST_SUBSTEPS: f32 = 12.0;
/// The shortest life, as a share of the longest.
const SHORTEST_LIFE: f32 = 0.55;
/// A rank that no progress reaches.
const NEVER: f32 = 1e6;

/// How a swarm moves during one step.
#[derive(Clone, Copy, Debug)]
pub struct Motion<'a> {
    /// Carries loose dots.
    pub wind: Wind,
    /// Act on loose dots.
    pub forces: Forces,
    /// The longest that a dot is loose before it has faded; above 0.
    pub lifetime: f32,
    /// How long a dot takes to pick up the wind.
    pub ease_in: f32,
    /// How fast a home-bound dot closes in, in 1 / seconds.
    pub return_speed: f32,
    /// Set while progress falls on a timer, to the seconds in a unit of it. Dots then land on the closing edge.
    pub gathering: Option<f32>,
    /// Loosen the dots whose homes they hold.
    pub volumes: &'a [Volume],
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
#[derive(Clone, Debug, Default)]
struct Berth {
    home: Columns,
    grain: Column,
}

/// What a block needs only under forces.
#[derive(Clone, Debug)]
struct Inertia {
    velocity: Columns,
    grip: Column,
}

/// A run of blocks in which nothing moved at its last step.
#[derive(Clone, Copy, Debug)]
struct Lull {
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
    /// A bit for each lane that is drawn: whose home was shown when the dot was last there.
    shown_dots: u16,
    away: bool,
}

/// The dots of one target.
#[derive(Debug)]
pub struct Swarm {
    /// How they are drawn.
    pub style: Style,
    blocks: Vec<Block>,
    berths: Vec<Berth>,
    summaries: Vec<Summary>,
    /// Empty until some force has acted.
    inertia: Vec<Inertia>,
    /// By the run's first block.
    lulls: FxHashMap<usize, Lull>,
    homes: Homes,
    /// The sample's index for each dot.
    order: Vec<u32>,
    /// As of the last step.
    lifetime: f32,
    presence: f32,
}

impl Swarm {
    /// Puts a dot at home on each site of `sample`.
    ///
    /// Sorting by rank keeps the dots that progress moves together; volumes are better served without.
    pub fn new(sample: &Sample, ranking: &Ranking, sorted: bool, seed: u64, style: Style) -> Self {
        let order =
            if sorted { rank_order(&ranking.ranks) } else { (0..sample.sites.len() as u32).collect() };
        let mut random = fastrand::Rng::with_seed(seed);
        let block = |indices: &[u32]| {
            let mut block = Block { rank: Column([NEVER; LANES]), ..Block::default() };
            for (lane, &index) in indices.iter().enumerate() {
                block.color.0[lane] = Instance::pack_color(sample.colors[index as usize]);
                block.seed.0[lane] = random.f32();
            }
            block
        };
        let (blocks, homes): (Vec<Block>, _) =
            (order.chunks(LANES).map(block).collect(), Homes::new(sample, order.iter().copied()));
        let mut swarm = Self {
            style,
            berths: vec![Berth::default(); blocks.len()],
            summaries: vec![Summary::default(); blocks.len()],
            blocks,
            inertia: Vec::new(),
            lulls: FxHashMap::default(),
            homes,
            order,
            lifetime: 1.0,
            presence: 0.0,
        };
        swarm.rank(ranking);
        swarm
    }

    /// Ranks the sample's sites anew. The next tick must be a disturbed one.
    pub fn rank(&mut self, ranking: &Ranking) {
        for ((block, berth), indices) in
            self.blocks.iter_mut().zip(&mut self.berths).zip(self.order.chunks(LANES))
        {
            for (lane, &index) in indices.iter().enumerate() {
                block.rank.0[lane] = ranking.ranks[index as usize];
                berth.grain.0[lane] = ranking.grains[index as usize];
            }
        }
    }

    /// Gives the dots at home the colours that `color_of` has for their sites. Those in the air keep theirs.
    /// The next tick must be a disturbed one.
    pub fn recolor(&mut self, color_of: impl Fn(usize) -> [u8; 3]) {
        for (block, indices) in self.blocks.iter_mut().zip(self.order.chunks(LANES)) {
            for (lane, &index) in indices.iter().enumerate().filter(|(lane, _)| block.age.0[*lane] == 0.0) {
                block.color.0[lane] = Instance::pack_color(color_of(index as usize));
            }
        }
    }

    /// A run of blocks, with inertia if `motion` or any before it has forces.
    fn columns(&mut self, run: Range<usize>, motion: &Motion) -> (&Homes, Blocks<'_>) {
        if self.inertia.is_empty() && motion.forces != Forces::default() {
            self.inertia =
                vec![Inertia { velocity: Columns::default(), grip: Column([1.0; LANES]) }; self.blocks.len()];
        }
        let blocks = Blocks {
            first: run.start,
            blocks: &mut self.blocks[run.clone()],
            berths: &mut self.berths[run.clone()],
            summaries: &mut self.summaries[run.clone()],
            inertia: self.inertia.get_mut(run).unwrap_or_default(),
        };
        (&self.homes, blocks)
    }

    /// Cuts the tie to the body: dots in the air finish fading, and those at home are gone.
    /// The next tick must be a disturbed one.
    pub fn abandon(&mut self) {
        for (block, summary) in self.blocks.iter_mut().zip(&mut self.summaries) {
            block.rank.0 = block.age.0.map(|age| if age > 0.0 { -NEVER } else { NEVER });
            summary.shown_homes = 0;
        }
    }

    /// Puts the dots where they would be had progress risen to `tick.to`, at `pace` seconds for a unit of it.
    pub fn catch_up(&mut self, tick: Tick, pace: f32, motion: &Motion, posed: &mut Posed) {
        let (homes, blocks) = self.columns(0..self.blocks.len(), motion);
        dispatch!(Level::new(), simd => Kernel::new(homes, tick, motion).catch_up(simd, blocks, pace, posed));
    }

    /// Steps some of the dots, the first of which is a multiple of [`LANES`].
    pub fn step(
        &mut self,
        tick: Tick,
        motion: &Motion,
        mut posed: Option<&mut Posed>,
        dots: Range<usize>,
    ) -> Activity {
        (self.lifetime, self.presence) = (motion.lifetime, tick.presence);
        let (run, role) = (blocks_of(dots), self.style.role);
        let pose = posed.as_deref().map(Posed::version).filter(|_| watches_homes(role, motion));
        let lasts = |lull: &&Lull| {
            !tick.disturbed && lull.pose == pose && tick.to > lull.between[0] && tick.to <= lull.between[1]
        };
        if let Some(lull) = self.lulls.get(&run.start).filter(lasts) {
            return Activity { away: lull.away, ..Activity::default() };
        }
        prefetch(&self.blocks[run.clone()]);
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
            let ((homes, blocks), posed) = (self.columns(run.clone(), motion), posed.as_deref_mut());
            dispatch!(Level::new(), simd => Kernel::new(homes, tick, motion).run(simd, role, blocks, posed))
        };
        let activity = (0..steps as u32).fold(Activity::default(), |earlier, index| {
            let activity = substep(index as f32);
            Activity { changed: earlier.changed || activity.changed, ..activity }
        });
        let summaries = if activity.moving { &[][..] } else { &self.summaries[run.clone()] };
        let ranges = summaries.iter().map(|summary| summary.rests_between);
        let between = ranges.reduce(|a, b| [a[0].max(b[0]), a[1].min(b[1])]).unwrap_or([NEVER; 2]);
        self.lulls.insert(run.start, Lull { between, pose, away: activity.away });
        activity
    }
}

/// How long each dot lives, at most the `longest`.
#[inline(always)]
fn lifetime<S: Simd>(seed: Floats<S>, longest: f32) -> Floats<S> {
    seed.mul_add(1.0 - SHORTEST_LIFE, SHORTEST_LIFE) * longest
}

/// Whether resting dots change when their homes move.
fn watches_homes(role: Role, motion: &Motion) -> bool {
    role != Role::Debris || !motion.volumes.is_empty()
}
