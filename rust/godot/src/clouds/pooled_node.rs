//! A MultiMeshInstance3D that draws one batch of dots.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use godot::classes::geometry_instance_3d::{GiMode, ShadowCastingSetting};
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::classes::{Material, MultiMesh, MultiMeshInstance3D, RenderingServer};
use godot::prelude::*;

use super::dot_look::{DotLook, Layout};
use super::pool::RenderSettings;
use crate::engine::connection::{Connection, defer};
use crate::scene::IGNORE_GROUP;

/// What a MultiMesh cannot change without starting afresh. A new mesh would make it read its buffer back.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Shape {
    pub layout: Layout,
    pub mesh: InstanceId,
    pub capacity: usize,
}

/// It is hidden on the server and not as a node, as a node's visibility has a signal that would run scripts.
pub(super) struct PooledNode {
    pub parent: InstanceId,
    pub shape: Option<Shape>,
    node: Gd<MultiMeshInstance3D>,
    multimesh: Gd<MultiMesh>,
    /// How many instances are drawn.
    count: usize,
    /// The scenario that it is drawn in, where that is not its parent's.
    scenario: Arc<AtomicU64>,
    _on_tree_entered: Connection,
}

impl PooledNode {
    /// It joins `parent` at the next flush of deferred calls, as that runs the game's signal handlers.
    pub fn new(parent: InstanceId) -> Self {
        let (mut node, multimesh) = (MultiMeshInstance3D::new_alloc(), MultiMesh::new_gd());
        node.set_multimesh(&multimesh);
        // Instances are in world space, and packed ones survive no transform but the identity.
        node.set_as_top_level(true);
        node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        node.set_ignore_occlusion_culling(true);
        node.add_to_group(IGNORE_GROUP);
        let id = node.instance_id();
        defer(move || {
            let [node, parent] = [id, parent].map(Gd::<Node>::try_from_instance_id);
            if let (Ok(node), Ok(mut parent)) = (node, parent) {
                parent.add_child_ex(&node).internal(InternalMode::BACK).done();
            }
        });
        let scenario = Arc::new(AtomicU64::new(0));
        let (instance, wanted) = (node.get_instance(), Arc::clone(&scenario));
        let on_tree_entered =
            Connection::new(&node, "tree_entered", move || enter_scenario(instance, &wanted));
        Self { parent, shape: None, node, multimesh, count: 0, scenario, _on_tree_entered: on_tree_entered }
    }

    /// False once it has been freed along with a `dot_parent`.
    pub fn is_valid(&self) -> bool {
        self.node.is_instance_valid()
    }

    pub fn capacity(&self) -> usize {
        self.shape.map_or(0, |shape| shape.capacity)
    }

    pub fn set_look(&mut self, shape: Shape, look: &DotLook) {
        if self.shape.replace(shape) != Some(shape) {
            let is_packed = shape.layout == Layout::Packed;
            self.multimesh.set_instance_count(0);
            self.multimesh.set_transform_format(if is_packed {
                TransformFormat::TRANSFORM_2D
            } else {
                TransformFormat::TRANSFORM_3D
            });
            self.multimesh.set_use_colors(!is_packed);
            self.multimesh.set_mesh(&look.mesh);
            self.multimesh.set_instance_count(shape.capacity as i32);
            self.multimesh.set_visible_instance_count(0);
        }
        self.node.set_material_override(&look.material);
        self.node.set_cast_shadows_setting(if look.casts_shadows {
            ShadowCastingSetting::ON
        } else {
            ShadowCastingSetting::OFF
        });
    }

    /// An invalid scenario leaves it in its parent's world.
    pub fn configure(&mut self, settings: RenderSettings) {
        self.set_visible(false);
        self.node.set_layer_mask(settings.layers);
        self.node.set_gi_mode(if settings.has_dynamic_gi { GiMode::DYNAMIC } else { GiMode::DISABLED });
        self.scenario.store(settings.scenario.to_u64(), Ordering::Relaxed);
        enter_scenario(self.node.get_instance(), &self.scenario);
        self.set_visible(self.count > 0);
    }

    /// Draws the first `count` instances of `floats`.
    pub fn show(&mut self, floats: &PackedFloat32Array, count: usize, bounds: Aabb) {
        self.set_count(count);
        if count > 0 {
            // Without bounds of its own, the server walks every instance, and would misread packed ones.
            self.multimesh.set_custom_aabb(bounds);
            self.multimesh.set_buffer(floats);
        }
    }

    pub fn clear(&mut self) {
        self.set_count(0);
        self.node.set_material_override(Gd::<Material>::null_arg());
    }

    fn set_count(&mut self, count: usize) {
        let before = std::mem::replace(&mut self.count, count);
        if before != count {
            self.multimesh.set_visible_instance_count(count as i32);
        }
        if (before > 0) != (count > 0) {
            self.set_visible(count > 0);
        }
    }

    fn set_visible(&self, is_visible: bool) {
        RenderingServer::singleton()
            .instance_set_visible(self.node.get_instance(), is_visible && self.node.is_visible_in_tree());
    }
}

fn enter_scenario(instance: Rid, scenario: &AtomicU64) {
    let scenario = Rid::new(scenario.load(Ordering::Relaxed));
    if scenario.is_valid() {
        RenderingServer::singleton().instance_set_scenario(instance, scenario);
    }
}

impl Drop for PooledNode {
    fn drop(&mut self) {
        if self.is_valid() {
            self.node.queue_free();
        }
    }
}
