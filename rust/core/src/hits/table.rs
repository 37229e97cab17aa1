//! A spatial hash that names four hits for each cell, so that a pixel's cost does not grow with their number.
//!
//! Hits of very different sizes would crowd each other out, so each level of size has cells of its own.

use glam::{IVec3, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::Hit;
use crate::tile_table::hash;

/// How far a hit's scorch may reach, in radii.
const REACH: f32 = 2.25;
/// How far its hole may.
const HOLE_REACH: f32 = 1.25;
/// The side of a cell, in the usual radius of its level.
const CELL: f32 = 1.5;
const LEVELS: usize = 4;
/// From the smallest radius of one level to that of the next.
const LEVEL_RATIO: f32 = 4.0;
/// A level's cells grow until its hits reach no more than this many between them.
const MAX_CELLS: f64 = 65_536.0;
const MAX_SLOTS: usize = 65_536;

/// What `hits.gdshaderinc` reads.
#[derive(Debug)]
pub struct HitTable {
    /// Each has the numbers of up to four hits, from 1. There is a power of two of them.
    pub slots: Vec<Vec4>,
    /// The cells in a metre, for each level that has hits; and then 0.
    pub scales: Vec4,
}

/// The hits that are nearest to a cell's middle: each one's distance from the cell in radii, and its number.
type Nearest = [(f32, u16); 4];

fn cell_of(point: Vec3, scale: f32) -> IVec3 {
    (point * scale).floor().as_ivec3()
}

fn slot_of(cell: IVec3, level: usize, slots: usize) -> usize {
    (hash(cell) + level * 7919) % slots
}

impl HitTable {
    pub(super) fn new(hits: &[Hit]) -> Self {
        let mut by_size: Vec<(&Hit, u16)> = hits.iter().zip(1..).collect();
        by_size.sort_by(|a, b| a.0.radius.total_cmp(&b.0.radius));
        let (mut scales, mut cells, mut left) = (Vec4::ZERO, Vec::new(), &by_size[..]);
        for level in 0..LEVELS {
            let Some((smallest, _)) = left.first() else { break };
            let count = left.partition_point(|(hit, _)| {
                level + 1 == LEVELS || hit.radius < smallest.radius * LEVEL_RATIO
            });
            let own;
            (own, left) = left.split_at(count);
            scales[level] = scale_for(own);
            cells.extend(nearest_by_cell(own, scales[level]).into_iter().map(|cell| (level, cell)));
        }

        // Cells that share a slot take turns, and every hole comes before any scorch.
        let mut slots = vec![Vec4::ZERO; (4 * cells.len()).next_power_of_two().clamp(256, MAX_SLOTS)];
        for (is_hole, turn) in [true, false].into_iter().flat_map(|kind| (0..4).map(move |turn| (kind, turn)))
        {
            for (level, (cell, nearest)) in &cells {
                let (distance, number) = nearest[turn];
                if distance < REACH && (distance < HOLE_REACH) == is_hole {
                    let index = slot_of(*cell, *level, slots.len());
                    let places = slots[index].as_mut().iter_mut();
                    let mut free = places.filter(|place| **place == 0.0 || **place == f32::from(number));
                    free.next().into_iter().for_each(|place| *place = number.into());
                }
            }
        }
        Self { slots, scales }
    }

    /// The indices of the hits that count at `point`. `dissolve_nearest_hit` is the shader's twin.
    pub(super) fn near(&self, point: Vec3) -> impl Iterator<Item = usize> {
        let levels = self.scales.to_array().into_iter().take_while(|&scale| scale > 0.0).enumerate();
        let slots = levels.map(move |(level, scale)| slot_of(cell_of(point, scale), level, self.slots.len()));
        slots
            .flat_map(|slot| self.slots[slot].to_array())
            .filter_map(|number| (number as usize).checked_sub(1))
    }
}

/// `hits` are in order of size.
fn scale_for(hits: &[(&Hit, u16)]) -> f32 {
    let cells = |scale: f32| -> f64 {
        hits.iter().map(|(hit, _)| f64::from(2.0 * REACH * hit.radius * scale + 1.0).powi(3)).sum()
    };
    let mut scale = (CELL * hits[hits.len() / 2].0.radius).recip();
    while cells(scale) > MAX_CELLS {
        scale *= 0.9;
    }
    scale
}

fn nearest_by_cell(hits: &[(&Hit, u16)], scale: f32) -> FxHashMap<IVec3, Nearest> {
    let mut cells = FxHashMap::<IVec3, [(f32, f32, u16); 4]>::default();
    for &(hit, number) in hits {
        let [first, last] = [-REACH, REACH].map(|side| cell_of(hit.centre + side * hit.radius, scale));
        let rows = (first.y..=last.y).flat_map(|y| (first.z..=last.z).map(move |z| (y, z)));
        for cell in rows.flat_map(|(y, z)| (first.x..=last.x).map(move |x| IVec3::new(x, y, z))) {
            let offset = (cell.as_vec3() + 0.5 - hit.centre * scale).abs();
            let [from_middle, from_cell] =
                [offset, (offset - 0.5).max(Vec3::ZERO)].map(|offset| offset.length() / (hit.radius * scale));
            if from_cell < REACH {
                let nearest = cells.entry(cell).or_insert([(f32::INFINITY, REACH, 0); 4]);
                if let Some(place) = nearest.iter().position(|known| from_middle < known.0) {
                    nearest[place..].rotate_right(1);
                    nearest[place] = (from_middle, from_cell, number);
                }
            }
        }
    }
    cells.into_iter().map(|(cell, nearest)| (cell, nearest.map(|(_, away, number)| (away, number)))).collect()
}
