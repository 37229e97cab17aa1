//! Where a cloud's dots belong on a moving body.

use glam::{Vec3, Vec3A};

use super::lanes::{Columns, LANES};
use crate::body::{Posed, Spot};
use crate::sampling::Sample;

/// A sample's spots, in the order of a cloud's dots.
#[derive(Debug)]
pub(super) struct Homes {
    spots: Vec<Spot>,
    nudges: Vec<Vec3>,
}

impl Homes {
    pub fn new(sample: &Sample, order: impl Iterator<Item = u32> + Clone) -> Self {
        Self {
            spots: order.clone().map(|index| sample.sites[index as usize].spot).collect(),
            nudges: order.filter_map(|index| sample.nudges.get(index as usize).copied()).collect(),
        }
    }

    /// Places one block, and gives a bit for each of its lanes that is a dot on a shown part.
    pub fn locate(&self, block: usize, posed: &mut Posed, homes: &mut Columns) -> u16 {
        let first = block * LANES;
        let spots = &self.spots[first..self.spots.len().min(first + LANES)];
        let frame = posed.pose().frame;
        let (mut shown, mut home) = (0, Vec3A::ZERO);
        for (lane, spot) in spots.iter().enumerate() {
            home = posed.locate(spot);
            if let Some(&nudge) = self.nudges.get(first + lane) {
                home += frame.transform_vector3a(nudge.into());
            }
            homes.set(lane, home.into());
            shown |= u16::from(!posed.hides(spot)) << lane;
        }
        // Spare lanes follow the last dot, so that they do not stretch the bounds.
        (spots.len()..LANES).for_each(|lane| homes.set(lane, home.into()));
        shown
    }
}
