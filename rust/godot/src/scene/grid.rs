//! Reads a GridMap's cells, without changing the map.

use std::rc::Rc;

use dissolve_core::tile_table::Layout;
use glam::{Affine3A, IVec3, Vec3};
use godot::classes::rendering_server::ShadowCastingSetting;
use godot::classes::{GridMap, Mesh, MeshLibrary};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::{Assets, Kind, PartId, Source};
use crate::engine::convert::{ToCore, ToEngine};
use crate::engine::hash_of;
use crate::engine::optional::GridMapMethods;

/// An item of a MeshLibrary that has a mesh.
pub struct Tile {
    pub mesh: Gd<Mesh>,
    pub shadows: ShadowCastingSetting,
    transform: Affine3A,
    /// How far it reaches from its cell's origin.
    radius: f32,
    hash: u64,
}

/// All that is read from a MeshLibrary.
pub struct Tiles {
    by_item: FxHashMap<i32, Rc<Tile>>,
    radius: f32,
    hash: u64,
}

/// Some cells of one map that hold the same item.
pub struct CellGroup {
    pub tile: Rc<Tile>,
    pub library: Rc<Tiles>,
    pub cells: Vec<IVec3>,
    /// Each tile's, in the map's space. There is at least one.
    pub transforms: Vec<Affine3A>,
    /// For a map at the world's origin.
    pub layout: Layout,
    /// Equal for the groups of a map that have the same layout and tile.
    pub layout_id: u64,
    /// A ball around the tiles, in the map's space.
    pub bounds: (Vec3, f32),
}

/// A map as it is now.
pub struct Grid {
    map: Gd<GridMap>,
    tiles: Rc<Tiles>,
    /// From cell coordinates to the map's space.
    from_cell: Affine3A,
    tile_scale: f32,
}

fn bits(transform: Affine3A) -> [u32; 12] {
    transform.to_cols_array().map(f32::to_bits)
}

impl Tiles {
    pub fn meshes(&self) -> impl Iterator<Item = &Gd<Mesh>> {
        self.by_item.values().map(|tile| &tile.mesh)
    }

    pub(super) fn read(library: &MeshLibrary) -> Self {
        let tile = |&item: &i32| {
            let (mesh, placement) = (library.get_item_mesh(item)?, library.get_item_mesh_transform(item));
            let (bounds, transform) = (placement * mesh.get_aabb(), placement.to_core());
            let radius = bounds.position.abs().coord_max(bounds.end().abs()).length();
            let shadows = library.get_item_mesh_cast_shadow(item);
            let hash = hash_of((item, mesh.instance_id(), bits(transform), shadows));
            Some((item, Rc::new(Tile { mesh, shadows, transform, radius, hash })))
        };
        let tiles: Vec<(i32, Rc<Tile>)> =
            library.get_item_list().as_slice().iter().filter_map(tile).collect();
        Self {
            radius: tiles.iter().map(|(_, tile)| tile.radius).fold(0.0, f32::max),
            hash: hash_of(tiles.iter().map(|(_, tile)| tile.hash).collect::<Vec<_>>()),
            by_item: tiles.into_iter().collect(),
        }
    }
}

/// `get_bake_meshes` would bake and unwrap a map that has none.
pub fn baked_meshes(map: &GridMap) -> VarArray {
    map.get("baked_meshes").try_to().unwrap_or_default()
}

impl Grid {
    /// `None` if it has no library.
    pub fn read(map: &Gd<GridMap>, assets: &Assets) -> Option<Self> {
        let from_cell = Affine3A::from_translation(map.map_to_local(Vector3i::ZERO).to_core())
            * Affine3A::from_scale(map.get_cell_size().to_core());
        let tiles = assets.tiles(&map.get_mesh_library()?)?;
        Some(Self { map: map.clone(), tiles, from_cell, tile_scale: map.get_cell_scale() })
    }

    pub fn is_baked(&self) -> bool {
        !baked_meshes(&self.map).is_empty()
    }

    /// The map's saved form: three integers for each cell.
    fn cell_data(&self) -> PackedInt32Array {
        let data = self.map.get("data").try_to::<VarDictionary>().unwrap_or_default();
        data.get_or_nil("cells").try_to().unwrap_or_default()
    }

    fn layout_hash(&self) -> u64 {
        hash_of((bits(self.from_cell), self.tile_scale.to_bits()))
    }

    /// Changes whenever [`Self::sources`] would. A map has no signal for its cells.
    pub fn signature(&self) -> u64 {
        hash_of((
            self.cell_data().as_slice(),
            self.layout_hash(),
            self.tiles.hash,
            baked_meshes(&self.map).hash_u32(),
        ))
    }

    /// All that it draws, in the engine's own batches, so that each is lit by the same lights.
    pub fn sources(&self) -> Vec<Rc<Source>> {
        if self.is_baked() {
            return baked_meshes(&self.map)
                .iter_shared()
                .enumerate()
                .filter_map(|entry| self.baked(entry))
                .collect();
        }
        let (mut octants, side) =
            (FxHashMap::<_, Vec<_>>::default(), IVec3::splat(self.map.get_octant_size().max(1)));
        for &[xy, z, contents] in self.cell_data().as_slice().as_chunks().0 {
            let cell = IVec3::from([xy as i16, (xy >> 16) as i16, z as i16].map(i32::from));
            let (item, orientation) = (contents & 0xFFFF, (contents >> 16) & 0x1F);
            octants.entry((cell.div_euclid(side), item)).or_default().push((cell, orientation));
        }
        let group = |((_, item), mut cells): (_, Vec<(IVec3, i32)>)| {
            cells.sort_unstable_by_key(|(cell, _)| cell.to_array());
            self.group(item, &cells)
        };
        octants.into_iter().filter_map(group).collect()
    }

    /// The lowest and the highest cell whose tile may reach into `bounds`, which are in the map's space.
    pub fn cells_near(&self, bounds: Aabb) -> [IVec3; 2] {
        let bounds =
            self.from_cell.inverse().to_engine() * bounds.grow(self.tiles.radius * self.tile_scale.abs());
        let limit = Vec3::splat(i16::MAX.into());
        [bounds.position.ceil(), bounds.end().floor()]
            .map(|corner| corner.to_core().clamp(-limit, limit).as_ivec3())
    }

    /// The tile in one cell, alone. The map must not be baked.
    pub fn cell(&self, cell: IVec3) -> Option<Rc<Source>> {
        let item = Some(self.map.get_cell_item(cell.to_engine())).filter(|&item| item >= 0)?;
        self.group(item, &[(cell, self.map.get_cell_item_orientation(cell.to_engine()))])
    }

    fn baked(&self, (index, mesh): (usize, Variant)) -> Option<Rc<Source>> {
        let kind = Kind::Baked { map: self.map.clone(), mesh: mesh.try_to().ok()?, index };
        let instance = self.map.get_bake_mesh_instance(index as i32);
        Some(self.source(PartId::Baked(instance), instance, kind))
    }

    /// Each of `cells` comes with its orientation.
    fn group(&self, item: i32, cells: &[(IVec3, i32)]) -> Option<Rc<Source>> {
        let tile = Rc::clone(self.tiles.by_item.get(&item)?);
        let origins = || cells.iter().map(|(cell, _)| self.from_cell.transform_point3(cell.as_vec3()));
        let place = |(&(_, orientation), origin): (&(IVec3, i32), Vec3)| {
            let basis = self.map.get_basis_with_orthogonal_index(orientation).to_core() * self.tile_scale;
            Affine3A::from_mat3_translation(basis, origin) * tile.transform
        };
        let (min, max) = (origins().reduce(Vec3::min)?, origins().reduce(Vec3::max)?);
        let layout_id = hash_of((self.map.instance_id(), self.layout_hash(), tile.hash));
        let group = CellGroup {
            cells: cells.iter().map(|(cell, _)| *cell).collect(),
            transforms: cells.iter().zip(origins()).map(place).collect(),
            layout: Layout {
                to_cell: self.from_cell.inverse(),
                pivot: tile.transform.inverse().translation.into(),
            },
            layout_id,
            library: Rc::clone(&self.tiles),
            bounds: (min.midpoint(max), min.distance(max) / 2.0 + tile.radius * self.tile_scale.abs()),
            tile,
        };
        let id = PartId::Cells(self.map.instance_id(), hash_of((layout_id, cells)));
        Some(self.source(id, Rid::Invalid, Kind::Cells(group)))
    }

    fn source(&self, id: PartId, instance: Rid, kind: Kind) -> Rc<Source> {
        Rc::new(Source { id, node: self.map.clone().upcast(), geometry: None, instance, kind })
    }
}
