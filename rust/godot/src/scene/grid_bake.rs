//! A GridMap keeps its instances to itself. Only baked ones can be reached, so it is baked while it dissolves.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::classes::mesh::PrimitiveType;
use godot::classes::{ArrayMesh, GridMap, Mesh, RenderingServer, SurfaceTool};
use godot::prelude::*;
use rustc_hash::FxHashMap;

thread_local! {
    static BAKES: RefCell<Vec<Weak<GridBake>>> = RefCell::default();
}

/// Undoes the bake on drop, unless the user made it.
pub struct GridBake {
    map: Gd<GridMap>,
    is_ours: bool,
}

impl GridBake {
    /// Overlapping effects share one bake.
    pub fn of(mut map: Gd<GridMap>) -> Rc<Self> {
        BAKES.with_borrow_mut(|bakes| {
            bakes.retain(|bake| bake.strong_count() > 0);
            let is_baked = !meshes_of(&map).is_empty();
            if !is_baked {
                bake(&mut map);
            }
            let same_map = |bake: &Rc<Self>| bake.map.instance_id_unchecked() == map.instance_id();
            bakes.iter().filter_map(Weak::upgrade).find(same_map).unwrap_or_else(|| {
                let bake = Rc::new(Self { map, is_ours: !is_baked });
                bakes.push(Rc::downgrade(&bake));
                bake
            })
        })
    }

    /// Each baked mesh, with the instance that draws it.
    pub fn instances(&self) -> Vec<(Gd<Mesh>, Rid)> {
        meshes_of(&self.map)
            .into_iter()
            .zip(0..)
            .map(|(mesh, index)| (mesh, self.map.get_bake_mesh_instance(index)))
            .collect()
    }
}

/// The map's own `make_baked_meshes` leaves out each item's transform and shadow setting.
fn bake(map: &mut Gd<GridMap>) {
    let Some(library) = map.get_mesh_library() else { return };
    let mut groups = FxHashMap::<_, Gd<SurfaceTool>>::default();
    let items = library.get_item_list();
    for cell in map.get_used_cells().iter_shared() {
        let item = map.get_cell_item(cell);
        let Some(mesh) = items.contains(item).then(|| library.get_item_mesh(item)).flatten() else {
            continue;
        };
        let basis = map.get_cell_item_basis(cell).scaled(Vector3::splat(map.get_cell_scale()));
        let transform =
            Transform3D::new(basis, map.map_to_local(cell)) * library.get_item_mesh_transform(item);
        let octant = [cell.x, cell.y, cell.z].map(|place| place.div_euclid(map.get_octant_size()));
        let is_solid = |&surface: &i32| {
            let arrays = mesh.clone().try_cast::<ArrayMesh>().ok();
            arrays.is_none_or(|mesh| mesh.surface_get_primitive_type(surface) == PrimitiveType::TRIANGLES)
        };
        for surface in (0..mesh.get_surface_count()).filter(is_solid) {
            let material = mesh.surface_get_material(surface);
            let group =
                (octant, library.get_item_mesh_cast_shadow(item), material.as_ref().map(Gd::instance_id));
            let tool = groups.entry(group).or_insert_with(|| {
                let mut tool = SurfaceTool::new_gd();
                tool.begin(PrimitiveType::TRIANGLES);
                tool.set_material(material.as_ref());
                tool
            });
            tool.append_from(&mesh, surface, transform);
        }
    }
    let commit =
        |((_, shadow, _), mut tool): (_, Gd<SurfaceTool>)| Some((shadow, tool.commit()?.to_variant()));
    let (shadows, meshes): (Vec<_>, VarArray) = groups.into_iter().filter_map(commit).unzip();
    map.set("baked_meshes", &meshes.to_variant());
    for (shadow, index) in shadows.into_iter().zip(0..) {
        let instance = map.get_bake_mesh_instance(index);
        RenderingServer::singleton().instance_geometry_set_cast_shadows_setting(instance, shadow);
    }
}

/// `get_bake_meshes` would bake and unwrap a map that has none.
fn meshes_of(map: &Gd<GridMap>) -> Vec<Gd<Mesh>> {
    let meshes = map.get("baked_meshes").try_to::<VarArray>().unwrap_or_default();
    meshes.iter_shared().filter_map(|mesh| mesh.try_to().ok()).collect()
}

impl Drop for GridBake {
    fn drop(&mut self) {
        if self.is_ours && self.map.is_instance_valid() {
            self.map.clear_baked_meshes();
        }
    }
}
