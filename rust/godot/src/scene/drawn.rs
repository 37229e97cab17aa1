//! A node that draws, and the telling of when the game has changed what it draws.

use std::hash::{Hash, Hasher};

use godot::classes::{
    CsgShape3D, GeometryInstance3D, Material, MeshInstance3D, MultiMesh, MultiMeshInstance3D,
};
use godot::prelude::*;
use rustc_hash::FxHasher;

use super::{Look, flats};

/// Its class is found once, as a cast costs more than the checks that it leads to.
pub enum Class {
    Mesh(Gd<MeshInstance3D>),
    MultiMesh(Gd<MultiMeshInstance3D>),
    Csg(Gd<CsgShape3D>),
    Flat,
}

pub struct Drawn {
    pub node: Gd<GeometryInstance3D>,
    pub class: Class,
    seen: u64,
}

impl Drawn {
    /// Gives `node` back if it is of no class that can be cut.
    pub fn new(node: Gd<Node3D>) -> Result<Self, Gd<Node3D>> {
        let (node, class) = match_class! { node,
            mesh @ MeshInstance3D => (mesh.clone().upcast(), Class::Mesh(mesh)),
            many @ MultiMeshInstance3D => (many.clone().upcast(), Class::MultiMesh(many)),
            shape @ CsgShape3D => (shape.clone().upcast(), Class::Csg(shape)),
            other => if flats::is_flat(&other) { (other.cast(), Class::Flat) } else { return Err(other) },
        };
        Ok(Self { node, class, seen: 0 })
    }

    pub fn mark_seen(&mut self) {
        self.seen = self.signature();
    }

    /// Whether it has been given another mesh, material or layer, which overwrites what is on the server.
    pub fn has_changed(&self) -> bool {
        self.signature() != self.seen
    }

    fn signature(&self) -> u64 {
        let mut hasher = FxHasher::default();
        (self.node.get_base(), self.node.get_layer_mask()).hash(&mut hasher);
        let mut materials = |first: Option<Gd<Material>>| {
            Look::chain(first)
                .for_each(|look| look.material.map(|pass| pass.instance_id_unchecked()).hash(&mut hasher));
            hasher.write_u8(0);
        };
        materials(self.node.get_material_override());
        materials(self.node.get_material_overlay());
        match &self.class {
            Class::Mesh(mesh) => (0..mesh.get_surface_override_material_count())
                .for_each(|surface| materials(mesh.get_active_material(surface))),
            Class::MultiMesh(many) => {
                let state = |all: Gd<MultiMesh>| {
                    (
                        all.get_mesh().map(|mesh| mesh.instance_id()),
                        all.get_instance_count(),
                        all.get_visible_instance_count(),
                    )
                };
                many.get_multimesh().map(state).hash(&mut hasher);
            }
            Class::Flat => flats::signature(&self.node).for_each(|word| word.hash(&mut hasher)),
            Class::Csg(_) => {}
        }
        hasher.finish()
    }
}
