//! Finds the GridMap cells near volumes. The renderer's index does not say whose its tiles are.

use std::rc::Rc;

use dissolve_core::volume::Volume;
use glam::{Affine3A, IVec3, Vec3, ivec3};
use godot::classes::GridMap;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::LEAD;
use super::filter::Filter;
use crate::engine::convert::{ToCore, ToEngine};
use crate::engine::scenario_of;
use crate::scene::grid::Grid;
use crate::scene::{Assets, Kind, Source, tree_watch};

/// Volumes that reach more cells or tiles of a map than this cut it by octant, as each tile would be a draw call.
const MAX_CELLS: i64 = 8192;
const MAX_TILES: usize = 256;

#[derive(Default)]
pub(super) struct GridSearch {
    /// For the maps that are cut by octant: the signature, and all that each draws.
    octants: FxHashMap<InstanceId, (u64, Vec<Rc<Source>>)>,
}

/// A volume with its index.
type Active = (usize, Volume, Rc<Filter>);

impl GridSearch {
    /// Adds each group of tiles that one of the `volumes` is near, with that one's index.
    pub fn find(&mut self, volumes: &[Active], assets: &Assets, found: &mut Vec<(usize, Rc<Source>)>) {
        let mut earlier = std::mem::take(&mut self.octants);
        for map in tree_watch::maps().into_iter().filter(|map| map.is_visible_in_tree()) {
            let (node, scenario) = (map.clone().upcast::<Node3D>(), scenario_of(&map));
            let cuts =
                |(_, _, filter): &&Active| filter.scenarios.contains(&scenario) && filter.accepts(&node, 1);
            let volumes: Vec<&Active> = volumes.iter().filter(cuts).collect();
            let Some(grid) = (!volumes.is_empty()).then(|| Grid::read(&map, assets)).flatten() else {
                continue;
            };
            let placement = map.get_global_transform().to_core();
            let tiles = (!grid.is_baked()).then(|| single_tiles(&grid, placement, &volumes)).flatten();
            // All volumes cut a map in the same groups, or each would draw whole what the other has cut.
            found.extend(tiles.unwrap_or_else(|| self.by_octant(&map, &grid, &mut earlier, &volumes)));
        }
    }

    fn by_octant(
        &mut self,
        map: &Gd<GridMap>,
        grid: &Grid,
        earlier: &mut FxHashMap<InstanceId, (u64, Vec<Rc<Source>>)>,
        volumes: &[&Active],
    ) -> Vec<(usize, Rc<Source>)> {
        let (signature, placement) = (grid.signature(), map.get_global_transform().to_core());
        let known = earlier.remove(&map.instance_id()).filter(|(known, _)| *known == signature);
        let (_, sources) = self
            .octants
            .entry(map.instance_id())
            .or_insert(known.unwrap_or_else(|| (signature, grid.sources())));
        let near = |&&(index, volume, _): &&Active| {
            sources
                .iter()
                .filter(move |source| is_near(&volume, source, placement))
                .map(move |source| (index, Rc::clone(source)))
        };
        volumes.iter().flat_map(near).collect()
    }
}

/// `None` if there are too many.
fn single_tiles(grid: &Grid, placement: Affine3A, volumes: &[&Active]) -> Option<Vec<(usize, Rc<Source>)>> {
    let mut tiles = Vec::new();
    for (index, volume, _) in volumes {
        let ([min, max], to_map) = (volume.reach(LEAD), (volume.from_world * placement).inverse());
        let bounds = to_map.to_engine() * Aabb::from_position_end(min.to_engine(), max.to_engine());
        let [first, last] = bounds.is_finite().then(|| grid.cells_near(bounds))?;
        ((last - first + 1).max(IVec3::ZERO).as_i64vec3().element_product() <= MAX_CELLS).then_some(())?;
        let rows = (first.y..=last.y).flat_map(|y| (first.z..=last.z).map(move |z| (y, z)));
        let cells = rows.flat_map(|(y, z)| (first.x..=last.x).map(move |x| ivec3(x, y, z)));
        let (near, known) = (
            cells.filter_map(|cell| grid.cell(cell)).filter(|source| is_near(volume, source, placement)),
            tiles.len(),
        );
        tiles.extend(near.take(MAX_TILES + 1).map(|source| (*index, source)));
        (tiles.len() - known <= MAX_TILES).then_some(())?;
    }
    Some(tiles)
}

fn is_near(volume: &Volume, source: &Source, placement: Affine3A) -> bool {
    let (centre, radius): (Vec3, f32) = match &source.kind {
        Kind::Cells(group) => group.bounds,
        Kind::Baked { mesh, .. } => (mesh.get_aabb().center().to_core(), mesh.get_aabb().size.length() / 2.0),
        _ => return false,
    };
    let scale = [placement.x_axis, placement.y_axis, placement.z_axis]
        .map(|axis| axis.length())
        .into_iter()
        .fold(0.0, f32::max);
    volume.may_reach(placement.transform_point3(centre), radius * scale + LEAD)
}
