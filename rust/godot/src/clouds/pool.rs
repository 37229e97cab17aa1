//! Lends out MultiMeshInstance3Ds, and keeps some of those that come back.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::geometry_instance_3d::{GiMode, ShadowCastingSetting};
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::classes::{Material, MultiMesh, MultiMeshInstance3D, RenderingServer};
use godot::prelude::*;

use super::dot_look::{DotLook, Layout};
use crate::scene::IGNORE_GROUP;

/// Where dots are seen.
#[derive(Clone, Copy)]
pub struct Venue {
    /// The target's viewport, whose world they are drawn in.
    pub viewport: InstanceId,
    pub layers: u32,
}

impl Venue {
    pub fn scenario(&self) -> Rid {
        let viewport = Gd::<godot::classes::Viewport>::try_from_instance_id(self.viewport).ok();
        viewport
            .and_then(|viewport| viewport.find_world_3d())
            .map_or(Rid::Invalid, |world| world.get_scenario())
    }
}

struct Drawer {
    node: Gd<MultiMeshInstance3D>,
    multimesh: Gd<MultiMesh>,
    shape: (Layout, usize),
}

impl Drop for Drawer {
    fn drop(&mut self) {
        if self.node.is_instance_valid() {
            self.node.queue_free();
        }
    }
}

pub struct Pool {
    sim: InstanceId,
    /// Takes the nodes in place of the sim, and gives them its world.
    pub parent: Cell<Option<InstanceId>>,
    /// The most dots that idle nodes may have room for.
    keep: Cell<usize>,
    idle: RefCell<Vec<Drawer>>,
}

/// Goes back to its pool on drop.
pub struct Lease {
    drawer: Option<Drawer>,
    pool: Rc<Pool>,
}

impl Pool {
    pub fn new(sim: InstanceId) -> Self {
        Self { sim, parent: Cell::new(None), keep: Cell::new(0), idle: RefCell::default() }
    }

    pub fn idle_capacity(&self) -> usize {
        self.idle.borrow().iter().map(|drawer| drawer.shape.1).sum()
    }

    pub fn set_keep(&self, keep: usize) {
        self.keep.set(keep);
        self.trim();
    }

    fn trim(&self) {
        let mut room = self.keep.get();
        self.idle
            .borrow_mut()
            .retain(|drawer| room.checked_sub(drawer.shape.1).inspect(|&left| room = left).is_some());
    }

    /// A hidden node with room for exactly `capacity` dots. Only for deferred code, when no parent is busy.
    pub fn lease(self: &Rc<Self>, capacity: usize, look: &DotLook, venue: Venue) -> Option<Lease> {
        let chosen = self.parent.get().and_then(|parent| Gd::<Node>::try_from_instance_id(parent).ok());
        let chosen = chosen.filter(|parent| parent.is_inside_tree());
        let parent = chosen.clone().or_else(|| Gd::try_from_instance_id(self.sim).ok())?;
        let shape = (look.layout, capacity);
        let reused = {
            let mut idle = self.idle.borrow_mut();
            idle.retain(|drawer| {
                drawer.node.is_instance_valid() && drawer.node.get_parent().as_ref() == Some(&parent)
            });
            let best = idle.iter().position(|drawer| drawer.shape == shape).or(idle.len().checked_sub(1));
            best.map(|index| idle.swap_remove(index))
        };
        let mut drawer = reused.unwrap_or_else(|| Drawer::new(parent));
        if drawer.shape != shape {
            drawer.reshape(shape);
        }
        drawer.multimesh.set_mesh(&look.mesh);
        drawer.node.set_material_override(&look.material);
        drawer.node.set_layer_mask(venue.layers);
        drawer.node.set_cast_shadows_setting(if look.casts_shadows {
            ShadowCastingSetting::ON
        } else {
            ShadowCastingSetting::OFF
        });
        if chosen.is_none() {
            RenderingServer::singleton().instance_set_scenario(drawer.node.get_instance(), venue.scenario());
        }
        Some(Lease { drawer: Some(drawer), pool: Rc::clone(self) })
    }
}

impl Drawer {
    fn new(mut parent: Gd<Node>) -> Self {
        let (mut node, multimesh) = (MultiMeshInstance3D::new_alloc(), MultiMesh::new_gd());
        node.set_multimesh(&multimesh);
        node.hide();
        // Instances are in world space, and packed ones survive no transform but the identity.
        node.set_as_top_level(true);
        node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        node.set_gi_mode(GiMode::DISABLED);
        node.set_ignore_occlusion_culling(true);
        node.add_to_group(IGNORE_GROUP);
        parent.add_child_ex(&node).internal(InternalMode::BACK).done();
        Self { node, multimesh, shape: (Layout::Packed, 0) }
    }

    fn reshape(&mut self, (layout, capacity): (Layout, usize)) {
        let is_packed = layout == Layout::Packed;
        self.multimesh.set_visible_instance_count(-1);
        self.multimesh.set_instance_count(0);
        self.multimesh.set_transform_format(if is_packed {
            TransformFormat::TRANSFORM_2D
        } else {
            TransformFormat::TRANSFORM_3D
        });
        self.multimesh.set_use_colors(!is_packed);
        self.multimesh.set_instance_count(capacity as i32);
        self.shape = (layout, capacity);
    }
}

impl Lease {
    /// `None` once the node has been freed along with a `dot_parent`.
    pub fn parts(&mut self) -> Option<(&mut Gd<MultiMeshInstance3D>, &mut Gd<MultiMesh>)> {
        let drawer = self.drawer.as_mut().filter(|drawer| drawer.node.is_instance_valid())?;
        Some((&mut drawer.node, &mut drawer.multimesh))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some((node, _)) = self.parts() {
            node.hide();
            node.set_material_override(Gd::<Material>::null_arg());
            self.pool.idle.borrow_mut().extend(self.drawer.take());
            self.pool.trim();
        }
    }
}
