//! Lends out MultiMeshInstance3Ds, and keeps some of those that come back.

use std::cell::{Cell, RefCell, RefMut};
use std::rc::Rc;

use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::DotLook;
use super::pooled_node::{PooledNode, Shape};

/// Where dots are seen.
#[derive(Clone, Copy, PartialEq)]
pub struct RenderSettings {
    pub scenario: Rid,
    pub layers: u32,
    /// Only such instances are lit by a lightmap's probes.
    pub has_dynamic_gi: bool,
}

pub struct Pool {
    sim: InstanceId,
    /// Takes the nodes in place of the sim, and gives them its world.
    pub dot_parent: Cell<Option<InstanceId>>,
    /// The most dots that idle nodes may have room for.
    keep: Cell<usize>,
    idle: RefCell<Vec<PooledNode>>,
    /// By length. The server copies what it is given, so one of each serves all batches.
    buffers: RefCell<FxHashMap<usize, PackedFloat32Array>>,
}

/// Goes back to its pool on drop.
pub(super) struct Lease {
    node: Option<PooledNode>,
    pool: Rc<Pool>,
}

impl Pool {
    pub fn new(sim: InstanceId) -> Self {
        let (dot_parent, keep, idle, buffers) = Default::default();
        Self { sim, dot_parent, keep, idle, buffers }
    }

    /// An array of `length` floats to fill and upload.
    pub(super) fn buffer(&self, length: usize) -> RefMut<'_, PackedFloat32Array> {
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
        self.idle.borrow().iter().map(PooledNode::capacity).sum()
    }

    pub fn set_keep(&self, keep: usize) {
        self.keep.set(keep);
        self.trim();
    }

    fn trim(&self) {
        let mut room = self.keep.get();
        self.idle
            .borrow_mut()
            .retain(|node| room.checked_sub(node.capacity()).inspect(|&left| room = left).is_some());
    }

    /// A node with room for exactly `capacity` dots, which draws none yet.
    pub(super) fn lease(self: &Rc<Self>, capacity: usize, look: &DotLook, settings: RenderSettings) -> Lease {
        let is_in_tree = |&parent: &InstanceId| {
            Gd::<Node>::try_from_instance_id(parent).is_ok_and(|parent| parent.is_inside_tree())
        };
        let parent = self.dot_parent.get().filter(is_in_tree).unwrap_or(self.sim);
        let shape = Shape { layout: look.layout, mesh: look.mesh.instance_id(), capacity };
        let mut idle = self.idle.borrow_mut();
        idle.retain(|node| node.is_valid() && node.parent == parent);
        let best = idle.iter().position(|node| node.shape == Some(shape)).or(idle.len().checked_sub(1));
        let mut node = best.map_or_else(|| PooledNode::new(parent), |index| idle.swap_remove(index));
        node.set_look(shape, look);
        let mut lease = Lease { node: Some(node), pool: Rc::clone(self) };
        lease.configure(settings);
        lease
    }
}

impl Lease {
    /// False once the node has been freed along with a `dot_parent`.
    pub fn is_valid(&self) -> bool {
        self.node.as_ref().is_some_and(PooledNode::is_valid)
    }

    pub fn configure(&mut self, settings: RenderSettings) {
        if let Some(node) = self.node.as_mut().filter(|node| node.is_valid()) {
            let scenario = if node.parent == self.pool.sim { settings.scenario } else { Rid::Invalid };
            node.configure(RenderSettings { scenario, ..settings });
        }
    }

    /// Draws the first `count` instances of `floats`. The lease must be valid.
    pub fn show(&mut self, floats: &PackedFloat32Array, count: usize, bounds: Aabb) {
        self.node.iter_mut().for_each(|node| node.show(floats, count, bounds));
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(mut node) = self.node.take().filter(PooledNode::is_valid) {
            node.clear();
            self.pool.idle.borrow_mut().push(node);
            self.pool.trim();
        }
    }
}
