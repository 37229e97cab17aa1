//! Tells the level's colliders from those of what is dissolving.

use dissolve_core::dots::Bounds;
use godot::prelude::*;

use super::server::{STATE_TRANSFORM, Server};
use crate::engine::ancestors;
use crate::engine::convert::ToCore;
use crate::engine::optional::PhysicsMethods;

/// A body with more nodes under it than this is a level.
const MAX_NODES_SEARCHED: usize = 256;

/// What a body is to one effect.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// It belongs to the target, or to something that has dissolved.
    Gone,
    Level,
    /// A level that holds the target, and perhaps the target's own shape.
    Parent,
    /// A character or a rigid body. Shards meet it, and a snapshot leaves it out.
    Moving,
}

#[derive(Clone, Copy)]
pub struct Filter {
    pub mask: u32,
    pub target: InstanceId,
    pub is_dissolved: fn(InstanceId) -> bool,
}

impl Filter {
    /// `collider` is what a query gives: a node, any other object, or nil.
    pub(super) fn role_of(&self, collider: &Variant) -> Role {
        let Ok(node) = collider.try_to::<Gd<Node>>() else { return Role::Level };
        let target = Gd::<Node>::try_from_instance_id(self.target).ok();
        let holds_target = target.is_some_and(|target| node.is_ancestor_of(&target));
        let is_moving = node.is_class("PhysicsBody3D") && !node.is_class("StaticBody3D");
        let is_gone =
            ancestors(node.clone()).any(|node| self.is_gone(&node)) || self.draws_only_what_is_gone(&node);
        match (holds_target, is_moving) {
            // A soft body has no shapes to copy.
            _ if is_gone || node.is_class("SoftBody3D") => Role::Gone,
            (true, true) => Role::Gone,
            (true, false) => Role::Parent,
            (false, true) => Role::Moving,
            (false, false) => Role::Level,
        }
    }

    /// The nearest body or area above the target, if it draws nothing else.
    pub fn emptied_body(&self) -> Option<Gd<Node>> {
        let mut above = ancestors(Gd::try_from_instance_id(self.target).ok()?);
        above
            .find(|node| node.is_class("CollisionObject3D"))
            .filter(|body| self.draws_only_what_is_gone(body))
    }

    fn is_gone(&self, node: &Gd<Node>) -> bool {
        node.instance_id() == self.target || (self.is_dissolved)(node.instance_id())
    }

    fn draws_only_what_is_gone(&self, body: &Gd<Node>) -> bool {
        let (mut left, mut has_gone) = (vec![body.clone()], false);
        for _ in 0..MAX_NODES_SEARCHED {
            let Some(node) = left.pop() else { return has_gone };
            let draws = node.is_class("GeometryInstance3D") || node.is_class("GridMap");
            if self.is_gone(&node) {
                has_gone = true;
            } else if draws || node.get_child_count() as usize > MAX_NODES_SEARCHED {
                break;
            } else {
                left.extend(node.get_children().iter_shared());
            }
        }
        false
    }
}

/// Whether one shape of a [`Role::Parent`] is the target's own: its origin lies well inside the target's `bounds`.
pub(super) fn is_own_shape(server: &Server, body: Rid, shape: i32, bounds: Bounds) -> bool {
    let transform = server.body_get_state(body, STATE_TRANSFORM).to::<Transform3D>();
    let origin = (transform * server.body_get_shape_transform(body, shape).origin).to_core();
    (origin - bounds.min.midpoint(bounds.max)).abs().cmple(bounds.size() * 0.3).all()
}
