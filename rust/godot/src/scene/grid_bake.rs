//! A GridMap keeps its instances to itself. Only baked ones can be reached, so it is baked while it dissolves.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::classes::{GridMap, Mesh};
use godot::prelude::*;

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
                map.make_baked_meshes();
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
