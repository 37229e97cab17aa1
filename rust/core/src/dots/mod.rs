//! Moving dots, sixteen at a time, into instance buffers.
//!
//! Each kernel is written once, generic over the instruction set, and dispatched at run time. Stepping and drawing
//! are apart, so that a cloud stores no instances and one small buffer, which stays in the cache, serves all. A dot keeps
//! its slot until its cloud is thinned: temporal anti-aliasing pairs equal slots of successive frames.

mod curl;
mod flight;
mod forces;
mod homes;
mod instance;
mod swarm;
mod wind;

use glam::Vec3;

pub use self::flight::{Flight, FlightEnd};
pub use self::forces::{Attraction, Burst, Floor, Forces, Vortex};
pub use self::instance::{Drawn, Instance, InstanceBuffer, MAX_STRETCH, Placement};
pub use self::swarm::{Airborne, Lifetime, Motion, Swarm};
pub use self::wind::Wind;
pub use crate::lanes::LANES;
use crate::thinning::Thinning;

/// The most dots in a [`Batch`]. A MultiMesh is uploaded whole, so this is the least that one moving dot costs.
pub const BATCH: usize = 4096;

/// Some of a cloud's dots, which are stepped on one thread and uploaded together.
pub trait Batch: Send + Sync {
    /// How many it has.
    fn count(&self) -> usize;

    /// Fills `buffer` with the dots as of their last step, until either runs out.
    fn draw(&self, buffer: InstanceBuffer) -> Drawn;

    /// Draws it as `thinning` has it, and at its end drops the dots that go. The next tick must be a forced one.
    fn thin(&mut self, thinning: Thinning);

    /// Every dot, drawn or not, padded to a multiple of [`LANES`].
    fn instances(&self) -> Vec<Instance> {
        let mut all = vec![Instance::default(); self.count().next_multiple_of(LANES)];
        self.draw(InstanceBuffer::Packed(&mut all));
        all
    }
}

/// What a step did to some dots.
#[derive(Clone, Copy, Debug, Default)]
pub struct Activity {
    /// They must be drawn again.
    pub changed: bool,
    /// Some would change with time alone.
    pub moving: bool,
    /// Some are not at home.
    pub away: bool,
}

impl Activity {
    /// That of both together.
    #[inline]
    pub fn or(self, other: Self) -> Self {
        Self {
            changed: self.changed | other.changed,
            moving: self.moving | other.moving,
            away: self.away | other.away,
        }
    }
}

/// One step in time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tick {
    /// How long the step is.
    pub delta: f32,
    /// The effect's age at its end.
    pub seconds: f32,
    /// Progress at its start.
    pub from: f32,
    /// Progress at its end.
    pub to: f32,
    /// Scales every dot, to ease a whole cloud in or out.
    pub scale: f32,
    /// Steps resting dots too, because something other than progress or the pose has changed.
    pub forced: bool,
}

impl Tick {
    /// The same for dots that leave a share `delay` of progress after the cut, or before it if that is negative.
    /// The gap closes near the ends, so that none is loose at 0 and all are at 1.
    pub fn delayed(self, delay: f32) -> Self {
        let shift = |progress: f32| match delay > 0.0 {
            true => (progress - delay).max(2.0 * progress.min(1.0) - 1.0).max(0.0),
            false => (progress - delay).min(2.0 * progress),
        };
        Self { from: shift(self.from), to: shift(self.to), ..self }
    }
}

/// What the dots are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// Specks of a surface, drawn only away from it.
    Debris,
    /// Stand-ins for the whole target, drawn at home too.
    Voxel,
    /// The pivots of chunks, always of size 1.
    Pivot,
}

/// How dots are drawn.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    /// What they are.
    pub role: Role,
    /// The side of a dot at its largest.
    pub size: f32,
    /// Whether they tumble.
    pub spin: bool,
    /// Whether each starts turned its own way.
    pub askew: bool,
    /// How much smaller than the largest most loose dots are, from 0 to 0.95.
    pub size_spread: f32,
    /// Whether they shrink away as they age. Otherwise what draws them gives their size over life.
    pub shrinks: bool,
    /// For sparks, the seconds of travel that one is long; else 0.
    pub stretch: f32,
}

impl Style {
    /// Voxels or pivots that shrink and do not stretch.
    pub const fn solid(role: Role, size: f32, spin: bool) -> Self {
        Self { role, size, spin, askew: false, size_spread: 0.0, shrinks: true, stretch: 0.0 }
    }
}

/// The box around some dots.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Bounds {
    /// Holds nothing.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The least that holds `points`.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.with(Self { min: point, max: point }))
    }

    /// The least that holds both.
    pub fn with(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The same, `margin` wider on each side.
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Its sides.
    pub fn size(self) -> Vec3 {
        self.max - self.min
    }
}

/// Indices in rising order of `ranks`, which lie between 0 and 1. Dots that move together then share blocks.
fn rank_order(ranks: &[f32]) -> Vec<u32> {
    let buckets = (ranks.len() / 4).clamp(1, 4096);
    let bucket = |rank: f32| ((rank * buckets as f32) as usize).min(buckets - 1);
    let mut starts = vec![0_u32; buckets + 1];
    ranks.iter().for_each(|&rank| starts[bucket(rank) + 1] += 1);
    (0..buckets).for_each(|index| starts[index + 1] += starts[index]);
    let mut order = vec![0; ranks.len()];
    for (&rank, index) in ranks.iter().zip(0..) {
        let start = &mut starts[bucket(rank)];
        order[*start as usize] = index;
        *start += 1;
    }
    order
}

/// A bit for each of one block's `sites` that passes `test`.
fn lane_bits(sites: &[u32], test: impl Fn(usize) -> bool) -> u16 {
    sites.iter().enumerate().fold(0, |bits, (lane, &site)| bits | u16::from(test(site as usize)) << lane)
}

/// The bits of one new block, whose dots were in `slots` of the blocks that have `bits`.
fn moved_bits(slots: &[u32], bits: impl Fn(usize) -> u16) -> u16 {
    lane_bits(slots, |slot| bits(slot / LANES) >> (slot % LANES) & 1 == 1)
}
