//! Stops a GridMap drawing some of its tiles, with no change to the map.
//!
//! A map's instances cannot be reached, but its tiles' meshes can. On the server, each such mesh gets materials that
//! look like its own and skip the tiles in a table.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use dissolve_core::tile_table::{Layout, TileTable};
use glam::{Affine3A, Vec3, Vec3A};
use godot::classes::{ImageTexture, Mesh, RenderingServer};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::originals::Originals;
use super::programs::Splice;
use super::spliced_material::{Refresh, SplicedMaterial};
use super::uniforms::Uniform;
use crate::engine::convert::ToCore;
use crate::engine::resource_cache::{ChangeFlag, ResourceCache};
use crate::scene::grid::CellGroup;
use crate::scene::{Kind, Look, PartId, Source, textures};

/// A mask with no cells stays on for this many frames, as putting it on makes the server update every instance of
/// the mesh, and a moving volume soon needs it again.
const LINGERING_FRAMES: u32 = 30;

#[derive(Default)]
pub(super) struct TileMasks {
    by_mesh: RefCell<FxHashMap<InstanceId, Rc<Mask>>>,
    meshes: ResourceCache<()>,
}

struct Mask {
    mesh: Gd<Mesh>,
    groups: RefCell<FxHashMap<PartId, Rc<Source>>>,
    are_groups_new: Cell<bool>,
    is_on: Cell<bool>,
    state: RefCell<State>,
}

#[derive(Default)]
struct State {
    /// For each surface, its own passes and the masked ones.
    surfaces: Vec<(Vec<Look>, Vec<SplicedMaterial>)>,
    mesh_changed: Option<ChangeFlag>,
    table: Option<TileTable>,
    /// One group for each of the table's layouts.
    layouts: Vec<Rc<Source>>,
    texture: Option<Gd<ImageTexture>>,
    unused_frames: u32,
}

/// Keeps a group of cells masked until it is dropped.
pub(super) struct MaskedCells {
    mask: Weak<Mask>,
    id: PartId,
}

fn group_of(source: &Source) -> Option<&CellGroup> {
    if let Kind::Cells(group) = &source.kind { Some(group) } else { None }
}

/// The passes of each surface.
fn looks_of(mesh: &Mesh) -> Vec<Vec<Look>> {
    let passes = |surface: i32| match mesh.surface_get_material(surface) {
        None => vec![Look::default()],
        material => Look::chain(material).collect(),
    };
    (0..mesh.get_surface_count()).map(passes).collect()
}

impl TileMasks {
    /// `None` unless `source` is a group of cells.
    pub fn mask(&self, source: &Rc<Source>, originals: &Originals) -> Option<MaskedCells> {
        let (group, mut by_mesh) = (group_of(source)?, self.by_mesh.borrow_mut());
        let mask = by_mesh.entry(group.tile.mesh.instance_id()).or_insert_with(|| {
            // A cell may be given any of the library's tiles just before a frame is drawn.
            for look in group.library.meshes().flat_map(|mesh| looks_of(mesh)).flatten() {
                look.material.iter().for_each(|material| originals.prefetch(material));
            }
            let (groups, are_groups_new, is_on, state) = Default::default();
            let mask = Mask { mesh: group.tile.mesh.clone(), groups, are_groups_new, is_on, state };
            mask.follow_mesh(&mut mask.state.borrow_mut(), &self.meshes, originals);
            Rc::new(mask)
        });
        mask.groups.borrow_mut().insert(source.id, Rc::clone(source));
        mask.are_groups_new.set(true);
        Some(MaskedCells { mask: Rc::downgrade(mask), id: source.id })
    }

    pub fn is_empty(&self) -> bool {
        self.by_mesh.borrow().is_empty()
    }

    /// Runs before each frame is drawn.
    pub fn refresh(&self, originals: &Originals) {
        self.by_mesh.borrow_mut().retain(|_, mask| {
            let state = &mut *mask.state.borrow_mut();
            mask.follow_mesh(state, &self.meshes, originals);
            mask.refresh(state, originals);
            state.unused_frames = if mask.groups.borrow().is_empty() { state.unused_frames + 1 } else { 0 };
            state.unused_frames < LINGERING_FRAMES
        });
    }

    pub fn sweep(&self) {
        self.meshes.sweep();
    }
}

impl Mask {
    /// Makes materials for the mesh's own, if those are new.
    fn follow_mesh(&self, state: &mut State, meshes: &ResourceCache<()>, originals: &Originals) {
        // A changed mesh may have put its own materials back on the server.
        if state.mesh_changed.as_ref().is_none_or(ChangeFlag::is_set) {
            meshes.get(&self.mesh, || Some(()));
            state.mesh_changed = meshes.change_flag(self.mesh.instance_id());
            self.is_on.set(false);
        }
        let looks = looks_of(&self.mesh);
        if !looks.iter().eq(state.surfaces.iter().map(|(known, _)| known)) {
            self.take_off();
            let masked = |look: &Look| SplicedMaterial::new(look, Splice::TileMask, originals);
            state.surfaces =
                looks.into_iter().map(|looks| (looks.clone(), looks.iter().map(masked).collect())).collect();
        }
    }

    fn refresh(&self, state: &mut State, originals: &Originals) {
        let is_texture_new = self.update_table(state);
        let [layouts, slots] = state.table.as_ref().map_or([0; 2], |table| table.sizes);
        let mut is_ready = true;
        for pass in state.surfaces.iter_mut().flat_map(|(_, passes)| passes) {
            let refresh = pass.refresh(originals);
            is_ready &= refresh != Refresh::Waiting;
            if is_texture_new || refresh == Refresh::NewShader {
                pass.set(0, Uniform::Tiles, &state.texture.to_variant());
                pass.set(0, Uniform::TileCounts, &Vector2i::new(layouts as i32, slots as i32).to_variant());
            }
        }
        if is_ready && !self.is_on.replace(true) {
            for ((_, passes), surface) in state.surfaces.iter().zip(0..) {
                passes.windows(2).for_each(|pair| pair[0].material.clone().set_next_pass(&pair[1].material));
                RenderingServer::singleton().mesh_surface_set_material(
                    self.mesh.get_rid(),
                    surface,
                    passes[0].material.get_rid(),
                );
            }
        }
    }

    /// Says whether the texture or the table's sizes are new.
    fn update_table(&self, state: &mut State) -> bool {
        let sizes = state.table.as_ref().map(|table| table.sizes);
        let mut has_changed = self.are_groups_new.take();
        if has_changed {
            let (mut indices, mut cells) = (FxHashMap::default(), Vec::new());
            state.layouts.clear();
            for source in self.groups.borrow().values() {
                let Some(group) = group_of(source) else { continue };
                let index = *indices.entry(group.layout_id).or_insert_with(|| {
                    state.layouts.push(Rc::clone(source));
                    state.layouts.len() - 1
                });
                cells.extend(group.cells.iter().map(|&cell| (index, cell)));
            }
            state.table = Some(TileTable::new(state.layouts.len(), &cells));
        }
        let Some(table) = &mut state.table else { return false };
        for (index, source) in state.layouts.iter().enumerate() {
            has_changed |= table.set_layout(index, present_layout(source));
        }
        let Some(image) =
            has_changed.then(|| textures::float_image(table.texels.clone(), textures::LONGEST_ROW)).flatten()
        else {
            return false;
        };
        match state.texture.as_mut().filter(|_| sizes == Some(table.sizes)) {
            Some(texture) => texture.update(&image),
            None => state.texture = ImageTexture::create_from_image(&image),
        }
        sizes != Some(table.sizes)
    }

    fn take_off(&self) {
        self.is_on.set(false);
        for surface in 0..self.mesh.get_surface_count() {
            let own =
                self.mesh.surface_get_material(surface).map_or(Rid::Invalid, |material| material.get_rid());
            RenderingServer::singleton().mesh_surface_set_material(self.mesh.get_rid(), surface, own);
        }
    }
}

/// A map that is not drawn masks nothing, as another map may have the same tiles in the same place.
fn present_layout(source: &Source) -> Layout {
    let nowhere = Affine3A { translation: Vec3A::splat(0.5), ..Affine3A::ZERO };
    let map = source.is_visible().then(|| source.node.get_global_transform().to_core());
    let layout = group_of(source)
        .zip(map)
        .map(|(group, map)| Layout { to_cell: group.layout.to_cell * map.inverse(), ..group.layout });
    layout
        .filter(|layout| layout.to_cell.is_finite())
        .unwrap_or(Layout { to_cell: nowhere, pivot: Vec3::ZERO })
}

impl Drop for Mask {
    fn drop(&mut self) {
        self.take_off();
    }
}

impl MaskedCells {
    /// Whether the map has stopped drawing them.
    pub fn is_on(&self) -> bool {
        self.mask.upgrade().is_some_and(|mask| mask.is_on.get())
    }
}

impl Drop for MaskedCells {
    fn drop(&mut self) {
        if let Some(mask) = self.mask.upgrade() {
            mask.groups.borrow_mut().remove(&self.id);
            mask.are_groups_new.set(true);
        }
    }
}
