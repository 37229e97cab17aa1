//! The dots of a morph. Their places follow from progress alone, so a morph can be scrubbed and reversed.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::Vec3;

use super::homes::Homes;
use super::instance::{Instances, Writer, pack_colors, pack_stretch, unpack_color};
use super::{
    Activity, BATCH, Batch, Drawn, Instance, InstanceBuffer, Role, Style, Tick, Wind, lane_bits, moved_bits,
    rank_order,
};
use crate::lanes::{Column, Columns, Floats, LANES, Mask, rehash, rest_of, saturate, sine_arch};
use crate::morph::Schedule;
use crate::posed::Posed;
use crate::sampling::Sample;
use crate::thinning::{Thinning, retain_lanes, retained};

/// One end of a morph.
#[derive(Clone, Copy)]
pub struct FlightEnd<'a> {
    /// Its dots.
    pub sample: &'a Sample,
    /// The rank of each.
    pub ranks: &'a [f32],
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
struct Block {
    homes: [Columns; 2],
    colors: [Column; 2],
    /// The field a third and two thirds of the way, between which the detour is blended.
    detours: [Columns; 2],
    launch: Column,
    /// 1 over the length of the flight.
    inverse_length: Column,
    seed: Column,
}

#[derive(Clone, Copy, Debug, Default)]
struct Summary {
    first_launch: f32,
    last_landing: f32,
    /// The versions of the poses that the homes are from.
    poses: [u32; 2],
    /// A bit for each lane whose source was shown when the block last waited there.
    shown: u16,
    /// For each end, a bit for each lane whose home another effect has removed.
    removed: [u16; 2],
    has_detours: bool,
}

/// One batch of dots on their way from one body to another.
#[derive(Debug)]
pub struct Flight {
    style: Style,
    /// The sample's index for each dot, at each end.
    sites: [Vec<u32>; 2],
    /// The last step.
    tick: Tick,
    blocks: Vec<Block>,
    summaries: Vec<Summary>,
    homes: [Homes; 2],
    /// The detour's field; its speed is the detour's size in metres.
    turbulence: Wind,
    /// The size of a landed dot, as a multiple of its size at the start.
    growth: f32,
    /// The end with more sites. It has one for each dot, so thinning goes by those.
    fuller_end: usize,
    thinning: Option<Thinning>,
}

impl Flight {
    /// One dot for each pair of indices into the two ends. Pivots keep the order of `pairs`.
    pub fn batches(
        ends: [FlightEnd; 2],
        pairs: &[[u32; 2]],
        schedule: Schedule,
        (style, turbulence): (Style, Wind),
        seed: u64,
    ) -> Vec<Self> {
        let mut pairs = pairs.to_vec();
        if style.role != Role::Pivot {
            let launches: Vec<f32> = pairs.iter().map(|pair| ends[0].ranks[pair[0] as usize]).collect();
            pairs = rank_order(&launches).into_iter().map(|index| pairs[index as usize]).collect();
        }
        let mut random = fastrand::Rng::with_seed(seed);
        pairs
            .chunks(BATCH)
            .map(|pairs| Self::new(ends, pairs, schedule, (style, turbulence), &mut random))
            .collect()
    }

    fn new(
        ends: [FlightEnd; 2],
        pairs: &[[u32; 2]],
        schedule: Schedule,
        (style, turbulence): (Style, Wind),
        random: &mut fastrand::Rng,
    ) -> Self {
        let mut blocks = vec![Block::default(); pairs.len().div_ceil(LANES)];
        let mut summaries = vec![Summary { first_launch: 1.0, ..Summary::default() }; blocks.len()];
        for ((block, summary), pairs) in blocks.iter_mut().zip(&mut summaries).zip(pairs.chunks(LANES)) {
            for (lane, pair) in pairs.iter().enumerate() {
                let [source_rank, destination_rank] = [0, 1].map(|end| ends[end].ranks[pair[end] as usize]);
                let (launch, landing) = schedule.window(source_rank, destination_rank);
                block.launch.0[lane] = launch;
                // A little over, so that rounding leaves no dot short at progress 1.
                block.inverse_length.0[lane] = 1.00001 / (landing - launch);
                block.seed.0[lane] = random.f32();
                let color = |end: usize| ends[end].sample.colors.get(pair[end] as usize).copied();
                for (end, colors) in block.colors.iter_mut().enumerate() {
                    colors.0[lane] = Instance::pack_color(color(end).or(color(1 - end)).unwrap_or_default());
                }
                summary.first_launch = summary.first_launch.min(launch);
                summary.last_landing = summary.last_landing.max(landing);
            }
        }
        let homes = [0, 1].map(|end| Homes::new(ends[end].sample, pairs.iter().map(move |pair| pair[end])));
        let [from, to] = ends.map(|end| end.sample.dot_size);
        let growth = if from > 0.0 && to > 0.0 { to / from } else { 1.0 };
        let turbulence = Wind { drift: Vec3::ZERO, ..turbulence };
        Self {
            style,
            sites: [0, 1].map(|end| pairs.iter().map(|pair| pair[end]).collect()),
            tick: Tick::default(),
            blocks,
            summaries,
            homes,
            turbulence,
            growth,
            fuller_end: usize::from(ends[1].sample.sites.len() > ends[0].sample.sites.len()),
            thinning: None,
        }
    }

    /// Hides the dots whose sites at one `end` pass `is_removed`, apart from those that have left the source.
    /// The next tick must be a forced one.
    pub fn remove_homes(&mut self, end: usize, is_removed: impl Fn(usize) -> bool) {
        for (summary, sites) in self.summaries.iter_mut().zip(self.sites[end].chunks(LANES)) {
            if end == 1 || self.tick.to <= summary.first_launch {
                summary.removed[end] = lane_bits(sites, &is_removed);
            }
        }
    }

    /// Gives the dots the colours that `color_of` has for their sites at one `end`, if any. Those that have left the
    /// source keep its colour. The next tick must be a forced one.
    pub fn recolor(&mut self, end: usize, color_of: impl Fn(usize) -> Option<[u8; 3]>) {
        for (block, sites) in self.blocks.iter_mut().zip(self.sites[end].chunks(LANES)) {
            for (lane, &site) in
                sites.iter().enumerate().filter(|(lane, _)| end == 1 || self.tick.to <= block.launch.0[*lane])
            {
                let color = &mut block.colors[end].0[lane];
                *color = color_of(site as usize).map_or(*color, Instance::pack_color);
            }
        }
    }

    /// Moves each site's home at one `end` by its entry in `shifts`, in the target's frame.
    pub fn shift_homes(&mut self, end: usize, shifts: &[Vec3]) {
        self.homes[end].shift(&self.sites[end], shifts);
        // Any version but the present one, and not 0, which marks a block that has never been placed.
        self.summaries
            .iter_mut()
            .filter(|summary| summary.poses[end] != 0)
            .for_each(|summary| summary.poses[end] = u32::MAX);
    }

    /// Keeps only the dots in `slots`.
    fn retain(&mut self, slots: &[u32]) {
        let old = std::mem::take(&mut self.summaries);
        let summary = |slots: &[u32]| {
            let sources = || slots.iter().map(|&slot| old[slot as usize / LANES]);
            Summary {
                first_launch: sources().fold(1.0, |first, source| source.first_launch.min(first)),
                last_landing: sources().fold(0.0, |last, source| source.last_landing.max(last)),
                removed: [0, 1].map(|end| moved_bits(slots, |block| old[block].removed[end])),
                has_detours: sources().all(|source| source.has_detours),
                ..Summary::default()
            }
        };
        self.summaries = slots.chunks(LANES).map(summary).collect();
        retain_lanes(&mut self.blocks, slots);
        self.homes.iter_mut().for_each(|homes| homes.retain(slots));
        self.sites = self.sites.each_ref().map(|sites| retained(sites, slots));
    }

    /// Moves the dots through `tick`. An end with no pose stays where it was.
    pub fn step(&mut self, tick: Tick, ends: [Option<&Posed>; 2]) -> Activity {
        self.tick = tick;
        Activity {
            changed: dispatch!(Level::new(), simd => self.follow_ends(simd, ends)),
            ..Activity::default()
        }
    }

    /// Says whether any of the dots has changed.
    #[inline(always)]
    fn follow_ends<S: Simd>(&mut self, simd: S, ends: [Option<&Posed>; 2]) -> bool {
        let Tick { from, to, forced, .. } = self.tick;
        let mut changed = forced;
        for (index, (block, summary)) in self.blocks.iter_mut().zip(&mut self.summaries).enumerate() {
            let (waiting, landed) =
                (from.max(to) <= summary.first_launch, from.min(to) >= summary.last_landing);
            changed |= from != to && !waiting && !landed;
            for (end, posed) in ends.into_iter().enumerate() {
                let matters =
                    (self.style.role != Role::Debris || !(waiting || landed)) && ![landed, waiting][end];
                let Some(posed) = posed.filter(|posed| posed.version() != summary.poses[end]) else {
                    continue;
                };
                if matters || summary.poses[end] == 0 {
                    let shown = self.homes[end].locate(simd, index, posed, &mut block.homes[end]);
                    // Dots in the air do not vanish with the part that they have left.
                    let has_left = summary.poses[0] != 0 && from.min(to) > summary.first_launch;
                    if end == 0 && (!has_left || summary.shown == 0) {
                        summary.shown = shown;
                    }
                    summary.poses[end] = posed.version();
                    changed = true;
                }
            }
            if !std::mem::replace(&mut summary.has_detours, true) {
                let (source, destination) = (block.homes[0].load(simd), block.homes[1].load(simd));
                for (detours, share) in block.detours.iter_mut().zip([1.0 / 3.0, 2.0 / 3.0]) {
                    let at = source.lerp(destination, Floats::splat(simd, share));
                    detours.store(self.turbulence.velocities(simd, at, block.seed.load(simd), 3.0 * share));
                }
            }
        }
        changed
    }

    #[inline(always)]
    fn write<S: Simd>(&self, simd: S, buffer: InstanceBuffer) -> Drawn {
        let (mut writer, Self { tick, style, .. }) = (Writer::new(simd, buffer), self);
        let blocks = self.blocks.iter().zip(&self.summaries);
        for (index, (block, summary)) in blocks.take(writer.room()).enumerate() {
            let (source, destination) = (block.homes[0].load(simd), block.homes[1].load(simd));
            let seed = block.seed.load(simd);
            let alpha = saturate((-block.launch.load(simd) + tick.to) * block.inverse_length.load(simd));
            let eased = alpha * alpha * alpha.mul_add(-2.0, 3.0);
            let envelope = sine_arch(alpha);
            let detour = block.detours[0].load(simd).lerp(block.detours[1].load(simd), alpha);
            // Weighted from both ends, which a lerp is not, so that a dot lands to the last bit.
            let position = detour.mul_add(envelope, source.mul_add(rest_of(eased), destination * eased));
            let color = unpack_color(block.colors[0].load(simd))
                .lerp(unpack_color(block.colors[1].load(simd)), eased);

            let full_size = eased.mul_add(self.growth - 1.0, 1.0) * (style.size * tick.scale);
            let (size, life) = match style.role {
                Role::Debris => {
                    // Narrower than a swarm's, as these must cover the shape that they make.
                    let variety = (rehash(seed, 41.7) - 0.5).mul_add(style.size_spread * 0.7, 0.575);
                    (full_size * variety * (envelope * 5.0).min(1.0), envelope * 0.6)
                }
                Role::Voxel => (full_size, envelope * 0.6),
                Role::Pivot => (Floats::splat(simd, tick.scale), alpha),
            };
            let shown = summary.shown & !summary.removed[0] & !summary.removed[1];
            let mut size = Mask::from_bitmask(simd, shown.into()).select(size, Floats::splat(simd, 0.0));
            if let Some(thinning) = &self.thinning {
                size *= thinning.scales(&self.sites[self.fuller_end], index).load(simd);
            }
            let mut turn =
                eased.mul_add(if style.spin { TAU } else { 0.0 }, seed * if style.askew { TAU } else { 0.0 });
            if style.stretch > 0.0 {
                // As if the flight took a second.
                turn =
                    pack_stretch(simd, (destination - source) * (envelope * style.stretch / size.max(1e-9)));
            }
            writer.write(index, &Instances { position, size, color: pack_colors(color), life, turn, seed });
        }
        writer.finish()
    }
}

impl Batch for Flight {
    fn count(&self) -> usize {
        self.sites[0].len()
    }

    fn draw(&self, buffer: InstanceBuffer) -> Drawn {
        dispatch!(Level::new(), simd => self.write(simd, buffer))
    }

    fn thin(&mut self, thinning: Thinning) {
        self.thinning = (thinning.progress < 1.0).then_some(thinning);
        if self.thinning.is_none() {
            self.retain(&thinning.slots(&self.sites[self.fuller_end]));
            self.style.size *= thinning.growth;
        }
    }
}
