//! Where a cloud's dots belong on a moving body.

use fearless_simd::prelude::*;
use glam::{Affine3A, Vec3};

use crate::body::Spot;
use crate::lanes::{Columns, LANES, Vectors};
use crate::posed::Posed;
use crate::sampling::Sample;
use crate::thinning::{retain_lanes, retained};

/// A sample's spots, in the order of a cloud's dots.
#[derive(Debug)]
pub(super) struct Homes {
    spots: Vec<Spot>,
    /// By block. Empty if the sample has none.
    nudges: Vec<Columns>,
}

impl Homes {
    pub fn new(sample: &Sample, order: impl ExactSizeIterator<Item = u32> + Clone) -> Self {
        let mut nudges =
            vec![Columns::default(); if sample.nudges.is_empty() { 0 } else { order.len().div_ceil(LANES) }];
        for (dot, index) in order.clone().enumerate().take(nudges.len() * LANES) {
            nudges[dot / LANES].set(dot % LANES, sample.nudges[index as usize]);
        }
        Self { spots: order.map(|index| sample.sites[index as usize].spot).collect(), nudges }
    }

    /// Moves the home of each of `sites` by its entry in `shifts`, in the target's frame.
    pub fn shift(&mut self, sites: &[u32], shifts: &[Vec3]) {
        self.nudges.resize(sites.len().div_ceil(LANES), Columns::default());
        for (dot, &site) in sites.iter().enumerate() {
            let (nudges, lane) = (&mut self.nudges[dot / LANES], dot % LANES);
            nudges.set(lane, nudges.get(lane) + shifts[site as usize]);
        }
    }

    pub fn retain(&mut self, slots: &[u32]) {
        self.spots = retained(&self.spots, slots);
        retain_lanes(&mut self.nudges, slots);
    }

    /// Places one block, and gives a bit for each of its lanes that is a dot on a shown part.
    #[inline(always)]
    pub fn locate<S: Simd>(&self, simd: S, block: usize, posed: &Posed, homes: &mut Columns) -> u16 {
        let spots = &self.spots[block * LANES..self.spots.len().min((block + 1) * LANES)];
        let (offsets, shown) = posed.locate_block(simd, spots.iter());
        let frame: &Affine3A = &posed.pose().frame;
        let origin = match self.nudges.get(block) {
            Some(nudges) => nudges.load(simd).transform(simd, frame),
            None => Vectors::splat(simd, frame.translation.into()),
        };
        homes.store(offsets + origin);
        shown.to_bitmask() as u16
    }
}
