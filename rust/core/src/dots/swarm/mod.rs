//! Dots that leave one body and may come back to it.

mod kernel;

use fearless_simd::{Level, dispatch};

use self::kernel::Kernel;
use super::homes::Homes;
use super::lanes::{Column, Columns, LANES};
use super::{Drawn, Forces, Instance, Style, Tick, Wind, rank_order};
use crate::body::Posed;
use crate::sampling::Sample;
use crate::volume::Volume;

/// Longer steps are split, so that a slow machine gets the same picture.
const LONGEST_STEP: f32 = 1.0 / 19.0;
const MOST_SUBSTEPS: f32 = 12.0;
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

#[derive(Clone, Debug, Default)]
struct Block {
    position: Columns,
    wind: Columns,
    age: Column,
    rank: Column,
    color: Column,
    seed: Column,
    home: Columns,
    velocity: Columns,
    grip: Column,
    grain: Column,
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
    visible: bool,
    away: bool,
}

/// The dots of one target.
#[derive(Debug)]
pub struct Swarm {
    blocks: Vec<Block>,
    summaries: Vec<Summary>,
    homes: Homes,
    /// The sample's index for each dot.
    order: Vec<u32>,
}

impl Swarm {
    /// Puts a dot at home on each site of `sample`. `key_of` gives a site's rank and its noise.
    ///
    /// Sorting by rank keeps the dots that progress moves together; volumes are better served without.
    pub fn new(sample: &Sample, sorted: bool, seed: u64, key_of: impl FnMut(usize) -> (f32, f32)) -> Self {
        let (ranks, grains): (Vec<f32>, Vec<f32>) = (0..sample.sites.len()).map(key_of).unzip();
        let order = if sorted { rank_order(&ranks) } else { (0..ranks.len() as u32).collect() };
        let mut random = fastrand::Rng::with_seed(seed);
        let mut blocks = vec![Block::default(); order.len().div_ceil(LANES)];
        for (block, indices) in blocks.iter_mut().zip(order.chunks(LANES)) {
            block.rank.0.fill(NEVER);
            for (lane, index) in indices.iter().map(|&index| index as usize).enumerate() {
                block.rank.0[lane] = ranks[index];
                block.grain.0[lane] = grains[index];
                block.color.0[lane] = Instance::pack_color(sample.colors[index]);
                block.seed.0[lane] = random.f32();
            }
        }
        let homes = Homes::new(sample, order.iter().copied());
        Self { summaries: vec![Summary::default(); blocks.len()], blocks, homes, order }
    }

    /// Gives each dot a new rank and noise, as [`Self::new`] does. The next tick must be a disturbed one.
    pub fn rekey(&mut self, mut key_of: impl FnMut(usize) -> (f32, f32)) {
        for (block, indices) in self.blocks.iter_mut().zip(self.order.chunks(LANES)) {
            for (lane, &index) in indices.iter().enumerate() {
                (block.rank.0[lane], block.grain.0[lane]) = key_of(index as usize);
            }
        }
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
        let kernel = Kernel::new(&self.homes, tick, motion);
        dispatch!(Level::new(), simd => kernel.catch_up(simd, &mut self.blocks, &mut self.summaries, pace, posed));
    }

    /// Steps the dots from `first` on, as many as `out` holds, and writes those that changed.
    ///
    /// `first` and the length of `out` are multiples of [`LANES`]; `out` holds what the last step wrote.
    pub fn step(
        &mut self,
        tick: Tick,
        (motion, style): (&Motion, Style),
        mut posed: Option<&mut Posed>,
        first: usize,
        out: &mut [Instance],
    ) -> Drawn {
        let (first, out) = (first / LANES, out.as_chunks_mut().0);
        let (blocks, summaries) = (&mut self.blocks[first..], &mut self.summaries[first..]);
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
            let (kernel, posed) = (Kernel::new(&self.homes, tick, motion), posed.as_deref_mut());
            dispatch!(Level::new(), simd => kernel.run(simd, style, first, (blocks, summaries), posed, out))
        };
        (1..steps as u32).fold(substep(0.0), |earlier, index| {
            let drawn = substep(index as f32);
            Drawn {
                changed: earlier.changed || drawn.changed,
                bounds: earlier.bounds.merge(drawn.bounds),
                ..drawn
            }
        })
    }
}
