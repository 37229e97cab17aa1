//! The physics server, and its objects as values that free themselves.

use std::cell::OnceCell;

use glam::{Affine3A, Vec3};
use godot::classes::Engine;
use godot::prelude::*;

use crate::engine::convert::ToEngine;
use crate::engine::optional::PhysicsMethods;

// The server's own numbers, as its class is not bound.
pub(super) const MODE_STATIC: i32 = 0;
pub(super) const MODE_KINEMATIC: i32 = 1;
pub(super) const MODE_RIGID: i32 = 2;
pub(super) const PARAM_BOUNCE: i32 = 0;
pub(super) const PARAM_FRICTION: i32 = 1;
pub(super) const PARAM_GRAVITY_SCALE: i32 = 5;
pub(super) const PARAM_LINEAR_DAMP: i32 = 8;
pub(super) const PARAM_ANGULAR_DAMP: i32 = 9;
pub(super) const STATE_TRANSFORM: i32 = 0;
pub(super) const STATE_LINEAR_VELOCITY: i32 = 1;
pub(super) const STATE_ANGULAR_VELOCITY: i32 = 2;
pub(super) const STATE_SLEEPING: i32 = 3;

pub(super) type Server = Gd<Object>;

/// `None` in an export template without 3D physics.
pub(super) fn find_server() -> Option<Server> {
    const NAME: &str = "PhysicsServer3D";
    Engine::singleton().has_singleton(NAME).then(|| Engine::singleton().get_singleton(NAME))?
}

/// A space, a shape or a body of our own.
pub(super) struct Owned {
    pub rid: Rid,
    pub server: Server,
}

impl Owned {
    pub fn new(server: &Server, rid: Rid) -> Self {
        Self { rid, server: server.clone() }
    }

    /// A body with one shape. It is in no space yet.
    pub fn body(server: &Server, mode: i32, shape: (Rid, Transform3D), [layer, mask]: [u32; 2]) -> Self {
        let body = Self::new(server, server.body_create());
        server.body_set_mode(body.rid, mode);
        server.body_add_shape(body.rid, shape.0, shape.1);
        server.body_set_collision_layer(body.rid, layer);
        server.body_set_collision_mask(body.rid, mask);
        body
    }

    pub fn set_state(&self, state: i32, value: impl ToGodot) {
        self.server.body_set_state(self.rid, state, value.to_variant());
    }

    pub fn place(&self, transform: Affine3A) {
        self.set_state(STATE_TRANSFORM, transform.to_engine());
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        if self.server.is_instance_valid() && self.rid.is_valid() {
            self.server.free_rid(self.rid);
        }
    }
}

/// A convex shape, which is made when a body first needs it.
pub struct Hull {
    points: Vec<Vec3>,
    shape: OnceCell<Owned>,
}

impl Hull {
    pub fn new(points: Vec<Vec3>) -> Self {
        Self { points, shape: OnceCell::new() }
    }

    pub(super) fn shape(&self, server: &Server) -> Rid {
        let make = || {
            let shape = Owned::new(server, server.convex_polygon_shape_create());
            let points: PackedVector3Array = self.points.iter().map(|point| point.to_engine()).collect();
            server.shape_set_data(shape.rid, points.to_variant());
            shape
        };
        self.shape.get_or_init(make).rid
    }
}
