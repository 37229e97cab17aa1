//! Something in the scene that is drawn as one instance, and how to tell when the game has changed it.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use glam::{Affine3A, Vec3};
use godot::classes::{
    CsgShape3D, GeometryInstance3D, GridMap, Material, Mesh, MeshInstance3D, MultiMeshInstance3D,
    VisualInstance3D,
};
use godot::prelude::*;
use rustc_hash::FxHasher;

use super::grid::{self, CellGroup};
use super::{flats, look};
use crate::engine::convert::ToCore;
use crate::engine::optional::{CsgMethods, GridMapMethods};

const ACCESSORY_CLASSES: [&str; 6] =
    ["GPUParticles3D", "CPUParticles3D", "Light3D", "Decal", "FogVolume", "OccluderInstance3D"];

/// Names a part for as long as it exists.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub enum PartId {
    Node(InstanceId),
    Baked(Rid),
    /// A map and a hash of the cells, so that edited cells are a new part.
    Cells(InstanceId, u64),
}

/// The class is found once, as a cast costs more than the checks that it leads to.
pub enum Kind {
    Mesh(Gd<MeshInstance3D>),
    MultiMesh(Gd<MultiMeshInstance3D>),
    Csg(Gd<CsgShape3D>),
    /// A sprite or a label.
    Flat,
    /// A mesh of a GridMap that the user has baked.
    Baked {
        map: Gd<GridMap>,
        mesh: Gd<Mesh>,
        index: usize,
    },
    /// Tiles of a GridMap. The engine's instance of them cannot be reached.
    Cells(CellGroup),
    /// A light, decal, emitter, fog volume or occluder, which fades and is not cut.
    Accessory,
}

/// Its nodes may be freed at any time: see [`Self::is_alive`].
pub struct Source {
    pub id: PartId,
    pub node: Gd<Node3D>,
    /// The same node, if it has materials of its own.
    pub geometry: Option<Gd<GeometryInstance3D>>,
    /// Invalid for [`Kind::Cells`].
    pub instance: Rid,
    pub kind: Kind,
}

impl Source {
    /// `None` if effects leave such a node alone.
    pub fn of_node(node: Gd<VisualInstance3D>) -> Option<Rc<Self>> {
        let kind = match_class! { node.clone(),
            mesh @ MeshInstance3D => Kind::Mesh(mesh),
            many @ MultiMeshInstance3D => Kind::MultiMesh(many),
            shape @ CsgShape3D => Kind::Csg(shape),
            other => if flats::is_flat(&other) { Kind::Flat } else { is_accessory(&other).then_some(Kind::Accessory)? },
        };
        let geometry = (!matches!(kind, Kind::Accessory)).then(|| node.clone().cast());
        let (id, instance) = (PartId::Node(node.instance_id()), node.get_instance());
        Some(Rc::new(Self { id, node: node.upcast(), geometry, instance, kind }))
    }

    /// Whether its node and its instance still exist.
    pub fn is_alive(&self) -> bool {
        self.node.is_instance_valid()
            && match &self.kind {
                // Setting a cell makes a map drop its bake.
                Kind::Baked { map, index, .. } => {
                    *index < grid::baked_meshes(map).len()
                        && map.get_bake_mesh_instance(*index as i32) == self.instance
                }
                _ => true,
            }
    }

    /// Whether it is drawn through a MultiMesh.
    pub fn is_multimesh(&self) -> bool {
        matches!(self.kind, Kind::MultiMesh(_) | Kind::Cells(_))
    }

    pub fn is_in_tree(&self) -> bool {
        self.node.is_instance_valid() && self.node.is_inside_tree()
    }

    pub fn is_visible(&self) -> bool {
        self.is_in_tree() && self.node.is_visible_in_tree()
    }

    /// Where its node is drawn; `None` out of the tree, or if that is not finite.
    pub fn transform(&self) -> Option<Affine3A> {
        let mut node = self.node.is_instance_valid().then(|| self.node.clone())?;
        let node: &mut Node3D = &mut node;
        let transform = node.is_inside_tree().then(|| node.get_global_transform_interpolated())?;
        transform.is_finite().then(|| transform.to_core())
    }

    /// A point in its node's space that moves along with what it draws.
    pub fn anchor(&self) -> Vec3 {
        if let Kind::Cells(group) = &self.kind { group.transforms[0].translation.into() } else { Vec3::ZERO }
    }

    /// Its render layers. It must be alive.
    pub fn layers(&self) -> u32 {
        match (&self.geometry, &self.kind) {
            (Some(node), _) => node.get_layer_mask(),
            (None, Kind::Accessory) => self.node.clone().cast::<VisualInstance3D>().get_layer_mask(),
            (None, _) => 1,
        }
    }

    /// The resource that it draws, if any. It must be alive.
    pub fn mesh(&self) -> Option<Gd<Mesh>> {
        match &self.kind {
            Kind::Mesh(node) => node.get_mesh(),
            Kind::MultiMesh(node) => node.get_multimesh()?.get_mesh(),
            Kind::Csg(shape) => shape.get_meshes().get(1).filter(|_| shape.is_root_shape())?.try_to().ok(),
            Kind::Baked { mesh, .. } => Some(mesh.clone()),
            Kind::Cells(group) => Some(group.tile.mesh.clone()),
            Kind::Flat | Kind::Accessory => None,
        }
    }

    /// The material that draws one surface of its `mesh`.
    pub fn material(&self, mesh: &Mesh, surface: i32) -> Option<Gd<Material>> {
        match &self.kind {
            Kind::Mesh(node) if surface < node.get_surface_override_material_count() => {
                node.get_active_material(surface)
            }
            _ => self.material_override().or_else(|| mesh.surface_get_material(surface)),
        }
    }

    pub fn material_override(&self) -> Option<Gd<Material>> {
        self.geometry.as_ref()?.get_material_override()
    }

    pub fn material_overlay(&self) -> Option<Gd<Material>> {
        self.geometry.as_ref()?.get_material_overlay()
    }

    /// Changes when it is given another mesh, material or layer. It asks the rendering server nothing, as that
    /// would stall a render thread. It must be alive.
    pub fn signature(&self) -> u64 {
        let hasher = &mut FxHasher::default();
        let hash_passes = |first: Option<Gd<Material>>, hasher: &mut FxHasher| {
            look::passes(first).for_each(|pass| pass.instance_id_unchecked().hash(hasher));
            hasher.write_u8(0);
        };
        // The common case dereferences once, as each check that a node is alive costs more than a getter.
        if let Kind::Mesh(node) = &self.kind {
            let node: &MeshInstance3D = node;
            (node.get_layer_mask(), node.get_base()).hash(hasher);
            hash_passes(node.get_material_overlay(), hasher);
            (0..node.get_surface_override_material_count())
                .for_each(|surface| hash_passes(node.get_active_material(surface), hasher));
            return hasher.finish();
        }
        self.layers().hash(hasher);
        hash_passes(self.material_overlay(), hasher);
        if let Some(mesh) = self.mesh() {
            mesh.instance_id_unchecked().hash(hasher);
            (0..mesh.get_surface_count())
                .for_each(|surface| hash_passes(self.material(&mesh, surface), hasher));
        }
        match (&self.kind, &self.geometry) {
            (Kind::MultiMesh(node), _) => node
                .get_multimesh()
                .map(|all| (all.instance_id(), all.get_instance_count(), all.get_visible_instance_count()))
                .hash(hasher),
            (Kind::Flat, Some(node)) => {
                hash_passes(node.get_material_override(), hasher);
                flats::hash(node, hasher);
            }
            _ => {}
        }
        hasher.finish()
    }
}

fn is_accessory(node: &VisualInstance3D) -> bool {
    // The server hides an editor-only light, though its node is visible.
    ACCESSORY_CLASSES.iter().any(|class| node.is_class(*class)) && !node.get("editor_only").booleanize()
}
