//! Takes nodes' bodies out of play on the server alone.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use dissolve_core::dots::Bounds;
use glam::Vec3;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::queries::Parameters;
use super::server::{MODE_RIGID, STATE_SLEEPING, Server};
use crate::engine::convert::ToCore;
use crate::engine::optional::PhysicsMethods;
use crate::engine::report;

/// These keep their bodies to themselves, so a query must find them.
const PRIVATE_CLASSES: [&str; 2] = ["CSGShape3D", "GridMap"];

/// One target's bodies, which are back in play once it is dropped.
pub struct NoCollision {
    root: InstanceId,
    nodes: Vec<Rc<DisabledNode>>,
    /// Around the target, from its origin.
    bounds: Bounds,
}

/// Nested targets share it.
struct DisabledNode(InstanceId);

#[derive(Default)]
pub(super) struct Disabled {
    nodes: RefCell<FxHashMap<InstanceId, Weak<DisabledNode>>>,
    unsearched: RefCell<Vec<Weak<NoCollision>>>,
}

fn origin_of(root: &Node3D) -> Vec3 {
    if root.is_inside_tree() { root.get_global_position().to_core() } else { Vec3::ZERO }
}

impl NoCollision {
    /// The centre and radius of the ball that its target is in now.
    pub fn ball_around(&self, root: &Node3D) -> (Vec3, f32) {
        (origin_of(root) + self.bounds.min.midpoint(self.bounds.max), self.bounds.size().x / 2.0)
    }

    /// Finds the bodies of CSG shapes and GridMaps, and wakes what rests on the target, as Jolt does not.
    fn search(&self, server: &Server, parameters: &mut Parameters) -> Option<()> {
        let root = Gd::<Node3D>::try_from_instance_id(self.root).ok().filter(|root| root.is_inside_tree())?;
        let ((centre, radius), mut bodies) = (self.ball_around(&root), Vec::new());
        let space = root.get_world_3d()?.call("get_direct_space_state", &[]).try_to().ok()?;
        // A box misses the triangles that face away from its middle, so the target is seen from opposite corners.
        for corner in [centre - radius, centre + radius] {
            bodies.extend(parameters.bodies_in(&space, Bounds::around([corner]).grown(2.0 * radius)));
        }
        for (body, node) in bodies.into_iter().map(|(body, node)| (body, report::id_in(&node))) {
            if self.nodes.iter().any(|own| Some(own.0) == node) {
                server.body_set_collision_layer(body, 0);
            } else if server.body_get_mode(body) >= MODE_RIGID {
                server.body_set_state(body, STATE_SLEEPING, false.to_variant());
            }
        }
        Some(())
    }
}

impl Disabled {
    /// `bounds` hold `root`. Those of `nodes` that have no body are passed over.
    pub fn add(
        &self,
        server: Option<&Server>,
        root: &Gd<Node3D>,
        nodes: Vec<Gd<Node>>,
        bounds: Bounds,
    ) -> Rc<NoCollision> {
        let mut known = self.nodes.borrow_mut();
        known.retain(|_, node| node.strong_count() > 0);
        let disable = |mut node: Gd<Node>| {
            let server = server?;
            if node.is_class("Area3D") {
                let area = node.call("get_rid", &[]).to();
                server.area_set_collision_layer(area, 0);
                server.area_set_collision_mask(area, 0);
            } else if node.is_class("CollisionObject3D") {
                // It keeps its mask, so that it does not fall through the floor meanwhile.
                server.body_set_collision_layer(node.call("get_rid", &[]).to(), 0);
            } else if !PRIVATE_CLASSES.iter().any(|&class| node.is_class(class)) {
                return None;
            }
            let shared = known.entry(node.instance_id()).or_default();
            let disabled = shared.upgrade().unwrap_or_else(|| Rc::new(DisabledNode(node.instance_id())));
            *shared = Rc::downgrade(&disabled);
            Some(disabled)
        };
        let (nodes, origin) = (nodes.into_iter().filter_map(disable).collect::<Vec<_>>(), origin_of(root));
        let bounds = Bounds { min: bounds.min - origin, max: bounds.max - origin };
        let has_bodies = !nodes.is_empty() && bounds.size().is_finite();
        let own = Rc::new(NoCollision { root: root.instance_id(), nodes, bounds });
        self.unsearched.borrow_mut().extend(has_bodies.then(|| Rc::downgrade(&own)));
        own
    }

    pub fn needs_a_tick(&self) -> bool {
        !self.unsearched.borrow().is_empty()
    }

    pub fn tick(&self, server: &Server, parameters: &mut Parameters) {
        self.unsearched
            .take()
            .iter()
            .filter_map(Weak::upgrade)
            .for_each(|own| _ = own.search(server, parameters));
    }
}

impl Drop for DisabledNode {
    /// A setter writes to the server even if the value is the same, and knows which bodies its node has now.
    fn drop(&mut self) {
        let Ok(mut node) = Gd::<Node>::try_from_instance_id(self.0) else { return };
        for (getter, setter) in
            [("get_collision_layer", "set_collision_layer"), ("get_collision_mask", "set_collision_mask")]
        {
            let value = node.call(getter, &[]);
            node.call(setter, &[value]);
        }
    }
}
