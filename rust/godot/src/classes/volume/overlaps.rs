//! Finds what a volume should cut.

use dissolve_core::volume::Volume;
use godot::classes::{Engine, GeometryInstance3D, RenderingServer};
use godot::prelude::*;

use super::DissolveVolume3D;
use crate::classes::sim::holder_of;
use crate::convert::{ToCore, ToEngine};
use crate::scene::IGNORE_GROUP;

/// How far a plane or an inverted shape looks for things to cut.
const HORIZON: f32 = 1e5;
/// Things are taken on this far before the shape reaches them, so that their materials are ready.
const LEAD: f32 = 0.5;

impl DissolveVolume3D {
    /// `None` for each path that leads to no Node3D.
    pub(super) fn listed_targets(&self) -> impl Iterator<Item = Option<Gd<Node3D>>> {
        self.targets.iter_shared().map(|path| self.base().get_node_or_null(&path)?.try_cast().ok())
    }

    /// The outermost drawn nodes near `volume` that it may cut.
    pub(super) fn overlapped(&self, volume: &Volume) -> Vec<Gd<Node3D>> {
        let Some(world) = self.base().get_world_3d() else { return Vec::new() };
        let half = (volume.half_size + volume.radius).to_engine();
        let own_box = self.base().get_global_transform() * Aabb::new(-half, half * 2.0);
        let search =
            own_box.grow(if volume.is_plane || self.invert { HORIZON } else { volume.roughness + LEAD });
        let found =
            RenderingServer::singleton().instances_cull_aabb_ex(search).scenario(world.get_scenario()).done();

        let body = self
            .base()
            .get_parent()
            .filter(|parent| self.exclude_parent && parent.is_class("CollisionObject3D"));
        let is_spared = |node: &Gd<Node>| node.is_in_group(IGNORE_GROUP) || Some(node) == body.as_ref();
        // The editor's own gizmos and grid share the scene's world.
        let scene =
            self.base().get_tree().get_edited_scene_root().filter(|_| Engine::singleton().is_editor_hint());
        let may_cut = |node: &Gd<Node3D>| {
            let is_near = match node.clone().try_cast::<GeometryInstance3D>() {
                Ok(drawn) => {
                    let bounds = drawn.get_global_transform() * drawn.get_aabb();
                    let is_particles = drawn.is_class("GPUParticles3D") || drawn.is_class("CPUParticles3D");
                    let reached =
                        volume.may_reach(bounds.center().to_core(), bounds.size.length() / 2.0 + LEAD);
                    i64::from(drawn.get_layer_mask()) & self.cull_mask != 0 && !is_particles && reached
                }
                Err(other) => other.is_class("GridMap") && self.cull_mask & 1 != 0,
            };
            is_near
                && !lineage(node).any(|node| is_spared(&node))
                && scene.as_ref().is_none_or(|scene| lineage(node).any(|node| node == *scene))
        };

        let mut ids = found.to_vec();
        ids.sort_unstable();
        ids.dedup();
        let nodes = ids
            .into_iter()
            .filter_map(|id| Gd::<Node3D>::try_from_instance_id(InstanceId::try_from_i64(id)?).ok());
        let nodes: Vec<Gd<Node3D>> = nodes.filter(|node| node.is_inside_tree()).filter(may_cut).collect();
        let known: rustc_hash::FxHashSet<InstanceId> = nodes.iter().map(Gd::instance_id).collect();
        nodes
            .into_iter()
            .filter(|node| !lineage(node).skip(1).any(|above| known.contains(&above.instance_id())))
            .collect()
    }
}

/// The nearest node with a user's effect that takes in `node`, as a second effect would undo that one's cut; or
/// else `node`.
pub(super) fn outer_target(node: Gd<Node3D>) -> Gd<Node3D> {
    let is_part = |node: &Gd<Node>| !node.is_in_group(IGNORE_GROUP) && !node.is_class("Viewport");
    let has_effect = |node: &Gd<Node>| {
        let id = node.instance_id();
        holder_of(id).is_some_and(|sim| sim.bind().stage().is_some_and(|stage| !stage.serves_volumes_on(id)))
    };
    let outer = lineage(&node).take_while(is_part).find(has_effect);
    outer.and_then(|outer| outer.try_cast().ok()).unwrap_or(node)
}

/// `node` and its ancestors.
fn lineage(node: &Gd<Node3D>) -> impl Iterator<Item = Gd<Node>> + use<> {
    std::iter::successors(Some(node.clone().upcast::<Node>()), |node| node.get_parent())
}
