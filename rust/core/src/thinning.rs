//! Takes fewer dots from a sample, as an even cover, with no new sampling.
//!
//! Neighbours follow each other in a sample, and each index has a key from the golden-ratio sequence. The sites below
//! any threshold are therefore spread evenly, and include those below every lower one.

use bytemuck::{Pod, cast_slice_mut};

use crate::lanes::{Column, LANES};

/// Thinned dots grow to cover as much as all did, up to this many times their size.
const MAX_GROWTH: f32 = 3.0;

/// Which sites of a sample stay.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Selection(u32);

fn key(site: usize) -> u32 {
    (site as u32).wrapping_mul(0x9E37_79B9)
}

impl Selection {
    /// Exactly `kept` of `total` sites, or all of them if that is no fewer.
    pub fn new(kept: usize, total: usize) -> Self {
        let mut keys: Vec<u32> = (0..total).map(key).collect();
        Self(if kept < total { *keys.select_nth_unstable(kept).1 } else { u32::MAX })
    }

    /// Whether the site with this index stays.
    pub fn keeps(self, site: usize) -> bool {
        key(site) < self.0
    }
}

/// How much larger each dot is drawn when `kept` stand for `total`.
pub fn growth(kept: usize, total: usize) -> f32 {
    (total as f32 / kept.max(1) as f32).sqrt().clamp(1.0, MAX_GROWTH)
}

/// A cloud on its way to fewer dots. Those that stay grow as the others shrink, so it keeps its weight.
#[derive(Clone, Copy, Debug)]
pub struct Thinning {
    /// The dots that stay.
    pub selection: Selection,
    /// Their size at the end, as a multiple of that at the start.
    pub growth: f32,
    /// From 0 to 1.
    pub progress: f32,
}

impl Thinning {
    /// The factor on the size of each dot of one `block`, in a batch with these `sites`.
    pub(crate) fn scales(&self, sites: &[u32], block: usize) -> Column {
        let sites = &sites[block * LANES..sites.len().min((block + 1) * LANES)];
        let kept = (1.0 + (self.growth * self.growth - 1.0) * self.progress).sqrt();
        Column::of(
            sites,
            0.0,
            |site| if self.selection.keeps(site) { kept } else { (1.0 - self.progress).sqrt() },
        )
    }

    /// The places in a batch of the dots that stay.
    pub(crate) fn slots(&self, sites: &[u32]) -> Vec<u32> {
        (0..sites.len() as u32).filter(|&slot| self.selection.keeps(sites[slot as usize] as usize)).collect()
    }
}

/// Moves the dots in `slots` to the front of `blocks`, which consist of columns, and drops the blocks left over.
pub(crate) fn retain_lanes<B: Pod>(blocks: &mut Vec<B>, slots: &[u32]) {
    let stride = size_of::<B>() / size_of::<Column>();
    let columns: &mut [Column] = cast_slice_mut(blocks);
    for (to, from) in slots.iter().map(|&from| from as usize).enumerate().take(columns.len() * LANES) {
        for column in 0..stride {
            columns[to / LANES * stride + column].0[to % LANES] =
                columns[from / LANES * stride + column].0[from % LANES];
        }
    }
    blocks.truncate(slots.len().div_ceil(LANES));
    blocks.shrink_to_fit();
}

/// The entries of `values` in `slots`.
pub(crate) fn retained<T: Copy>(values: &[T], slots: &[u32]) -> Vec<T> {
    slots.iter().map(|&slot| values[slot as usize]).collect()
}
