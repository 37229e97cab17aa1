//! Lends out MultiMeshInstance3Ds, and keeps some of those that come back.

use std::cell::{Cell, RefCell, RefMut};
use std::rc::Rc;

use godot::classes::geometry_instance_3d::{GiMode, ShadowCastingSetting};
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::classes::{Material, Mesh, MultiMesh, MultiMeshInstance3D, RenderingServer};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::dot_look::{DotLook, Layout};
use crate::scene::IGNORE_GROUP;

/// Where dots are seen.
#[derive(Clone, Copy)]
pub struct Venue {
    /// The target's viewport, whose world they are drawn in.
    pub viewport: InstanceId,
    pub layers: u32,
    /// Only such instances are lit by a lightmap's probes.
    pub has_dynamic_gi: bool,
}

impl Venue {
    pub fn scenario(&self) -> Rid {
        let viewport = Gd::<godot::classes::Viewport>::try_from_instance_id(self.viewport).ok();
        viewport
            .and_then(|viewport| viewport.find_world_3d())
            .map_or(Rid::Invalid, |world| world.get_scenario())
    }
}

/// What a MultiMesh cannot change without starting afresh. A new mesh would make it read its buffer back.
#[derive(Clone, Copy, PartialEq)]
struct Shape {
    layout: Layout,
    mesh: Option<InstanceId>,
    capacity: usize,
}

struct Drawer {
    node: Gd<MultiMeshInstance3D>,
    multimesh: Gd<MultiMesh>,
    shape: Shape,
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
    /// By length. The server copies what it is given, so one of each serves all batches.
    buffers: RefCell<FxHashMap<usize, PackedFloat32Array>>,
}

/// Goes back to its pool on drop.
pub struct Lease {
    drawer: Option<Drawer>,
    /// How many instances are drawn. At 0 the node is hidden.
    shown: usize,
    pool: Rc<Pool>,
}

impl Pool {
    pub fn new(sim: InstanceId) -> Self {
        Self {
            sim,
            parent: Cell::new(None),
            keep: Cell::new(0),
            idle: RefCell::default(),
            buffers: RefCell::default(),
        }
    }

    /// An array of `length` floats to fill and upload.
    pub fn buffer(&self, length: usize) -> RefMut<'_, PackedFloat32Array> {
        RefMut::map(self.buffers.borrow_mut(), |buffers| {
            buffers.entry(length).or_insert_with(|| {
                let mut buffer = PackedFloat32Array::new();
                buffer.resize(length);
                buffer
            })
        })
    }

    pub fn drop_buffers(&self) {
        self.buffers.borrow_mut().clear();
    }

    pub fn idle_capacity(&self) -> usize {
        self.idle.borrow().iter().map(|drawer| drawer.shape.capacity).sum()
    }

    pub fn set_keep(&self, keep: usize) {
        self.keep.set(keep);
        self.trim();
    }

    fn trim(&self) {
        let mut room = self.keep.get();
        self.idle
            .borrow_mut()
            .retain(|drawer| room.checked_sub(drawer.shape.capacity).inspect(|&left| room = left).is_some());
    }

    /// A hidden node with room for exactly `capacity` dots. Only for deferred code, when no parent is busy.
    pub fn lease(self: &Rc<Self>, capacity: usize, look: &DotLook, venue: Venue) -> Option<Lease> {
        let chosen = self.parent.get().and_then(|parent| Gd::<Node>::try_from_instance_id(parent).ok());
        let chosen = chosen.filter(|parent| parent.is_inside_tree());
        let parent = chosen.clone().or_else(|| Gd::try_from_instance_id(self.sim).ok())?;
        let shape = Shape { layout: look.layout, mesh: Some(look.mesh.instance_id()), capacity };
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
            drawer.reshape(shape, &look.mesh);
        }
        drawer.node.set_material_override(&look.material);
        drawer.node.set_layer_mask(venue.layers);
        drawer.node.set_gi_mode(if venue.has_dynamic_gi { GiMode::DYNAMIC } else { GiMode::DISABLED });
        drawer.node.set_cast_shadows_setting(if look.casts_shadows {
            ShadowCastingSetting::ON
        } else {
            ShadowCastingSetting::OFF
        });
        if chosen.is_none() {
            RenderingServer::singleton().instance_set_scenario(drawer.node.get_instance(), venue.scenario());
        }
        Some(Lease { drawer: Some(drawer), shown: 0, pool: Rc::clone(self) })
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
        node.set_ignore_occlusion_culling(true);
        node.add_to_group(IGNORE_GROUP);
        parent.add_child_ex(&node).internal(InternalMode::BACK).done();
        Self { node, multimesh, shape: Shape { layout: Layout::Packed, mesh: None, capacity: 0 } }
    }

    fn reshape(&mut self, shape: Shape, mesh: &Gd<Mesh>) {
        let is_packed = shape.layout == Layout::Packed;
        self.multimesh.set_visible_instance_count(-1);
        self.multimesh.set_instance_count(0);
        self.multimesh.set_transform_format(if is_packed {
            TransformFormat::TRANSFORM_2D
        } else {
            TransformFormat::TRANSFORM_3D
        });
        self.multimesh.set_use_colors(!is_packed);
        self.multimesh.set_mesh(mesh);
        self.multimesh.set_instance_count(shape.capacity as i32);
        self.shape = shape;
    }
}

impl Lease {
    /// False once the node has been freed along with a `dot_parent`.
    pub fn is_valid(&self) -> bool {
        self.drawer.as_ref().is_some_and(|drawer| drawer.node.is_instance_valid())
    }

    /// Draws the first `count` instances of `buffer`. The lease must be valid.
    pub fn show(&mut self, buffer: &PackedFloat32Array, count: usize, bounds: Aabb) {
        let Some(Drawer { node, multimesh, .. }) = &mut self.drawer else { return };
        let before = std::mem::replace(&mut self.shown, count);
        if (before > 0) != (count > 0) {
            node.set_visible(count > 0);
        }
        if count > 0 {
            // Without bounds of its own, the server walks every instance, and would misread packed ones.
            multimesh.set_custom_aabb(bounds);
            if count != before {
                multimesh.set_visible_instance_count(count as i32);
            }
            multimesh.set_buffer(buffer);
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(mut drawer) = self.drawer.take().filter(|drawer| drawer.node.is_instance_valid()) {
            drawer.node.hide();
            drawer.node.set_material_override(Gd::<Material>::null_arg());
            self.pool.idle.borrow_mut().push(drawer);
            self.pool.trim();
        }
    }
}
