//! Splits what one cell holds where it falls apart, as two legs do.

use glam::Vec3;

use crate::dots::Bounds;

/// Beyond this many in a cell, the smaller go along with the nearest.
pub(super) const MAX_ISLANDS: usize = 4;
/// So does one with less than this share of the cell's area.
const LEAST_SHARE: f32 = 0.15;
/// Polygons that are no further apart than this share of the cell's contents hold together.
const GAP: f32 = 0.07;

/// The islands that some polygons form.
pub(super) struct Islands {
    /// The boxes of those that become shards.
    pub kept: Vec<Bounds>,
    /// The box of each, with the kept one that it goes along with.
    all: Vec<(Bounds, usize)>,
}

impl Islands {
    /// The index of the kept one that a point of a polygon belongs to.
    pub fn at(&self, point: Vec3) -> usize {
        self.all[nearest(self.all.iter().map(|&(bounds, _)| bounds), point)].1
    }
}

/// Each polygon is its box and its area.
pub(super) fn find(polygons: &[(Bounds, f32)]) -> Islands {
    let all = polygons.iter().fold(Bounds::EMPTY, |all, &(bounds, _)| all.with(bounds));
    let gap = Vec3::splat(GAP * all.size().max_element());
    let mut islands: Vec<(Bounds, f32)> = Vec::new();
    for &(mut bounds, mut area) in polygons {
        let touches = |a: Bounds, b: Bounds| (a.min - b.max).max(b.min - a.max).cmple(gap).all();
        while let Some(index) = islands.iter().rposition(|&(island, _)| touches(island, bounds)) {
            let (island, own) = islands.swap_remove(index);
            (bounds, area) = (bounds.with(island), area + own);
        }
        islands.push((bounds, area));
    }
    islands.sort_by(|a, b| b.1.total_cmp(&a.1));
    let least = LEAST_SHARE * islands.iter().map(|(_, area)| area).sum::<f32>();
    let kept = islands
        .iter()
        .take(MAX_ISLANDS)
        .enumerate()
        .filter(|&(place, &(_, area))| place == 0 || area >= least);
    let kept: Vec<Bounds> = kept.map(|(_, &(bounds, _))| bounds).collect();
    // A small one goes along whole, or the shards that shared it would be open.
    let owner = |bounds: Bounds| nearest(kept.iter().copied(), bounds.min.midpoint(bounds.max));
    Islands { all: islands.iter().map(|&(bounds, _)| (bounds, owner(bounds))).collect(), kept }
}

/// The index of the box that is nearest to `point`; 0 if there is none.
pub(super) fn nearest(boxes: impl Iterator<Item = Bounds>, point: Vec3) -> usize {
    let distances = boxes.map(|bounds| point.max(bounds.min).min(bounds.max).distance_squared(point));
    distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
}
