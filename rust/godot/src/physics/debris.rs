//! One effect's shards, as the engine's rigid bodies.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use dissolve_core::budget::Share;
use dissolve_core::dots::Bounds;
use glam::{Affine3A, Quat, Vec3};
use godot::prelude::*;

use super::Level;
use super::level_copy::LevelCopy;
use super::queries::Parameters;
use super::server::*;
use super::space::{Layer, SHARD_LAYER};
use crate::engine::convert::{ToCore, ToEngine};
use crate::engine::optional::PhysicsMethods;

/// The most of the level's shapes that one shard meets at a time.
const MAX_LEVEL_SHAPES: i32 = 32;
/// A shard at rest looks for colliders once in this many ticks.
const TICKS_AT_REST: u32 = 8;
/// Colliders are copied as far as a shard goes in this many ticks.
const TICKS_AHEAD: f32 = 3.0;
const FRICTION: f32 = 0.7;
/// A round shard would otherwise roll for ever.
const ANGULAR_DAMP: f32 = 1.0;

/// How a shard sets out.
pub struct Launch {
    pub hull: Rc<Hull>,
    pub radius: f32,
    pub position: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
    /// Its axis times radians a second.
    pub spin: Vec3,
    pub gravity: Vec3,
    pub drag: f32,
    pub bounce: f32,
}

struct Shard {
    /// It is made in the next tick, once there is a level for it to meet.
    body: Option<Owned>,
    launch: Launch,
    /// In the last two ticks.
    places: [(Quat, Vec3); 2],
    _share: Share,
}

pub struct Debris {
    shards: RefCell<BTreeMap<usize, Shard>>,
    copy: RefCell<LevelCopy>,
    level: Rc<Level>,
    ticks: Cell<u32>,
    /// After the bodies, as it keeps their space alive.
    layer: Layer,
}

impl Debris {
    pub(super) fn new(level: &Rc<Level>, layer: Layer) -> Self {
        Self {
            shards: RefCell::default(),
            copy: RefCell::default(),
            level: Rc::clone(level),
            ticks: Cell::new(0),
            layer,
        }
    }

    pub(super) fn add(&self, index: usize, launch: Launch, share: Share) {
        let places = [(launch.rotation, launch.position); 2];
        self.shards.borrow_mut().insert(index, Shard { body: None, launch, places, _share: share });
    }

    pub fn remove(&self, index: usize) {
        self.shards.borrow_mut().remove(&index);
    }

    pub fn is_empty(&self) -> bool {
        self.shards.borrow().is_empty()
    }

    /// Where a shard's body is, a `fraction` of the way through the last tick.
    pub fn transform(&self, index: usize, fraction: f32) -> Option<Affine3A> {
        let [from, to] = self.shards.borrow().get(&index)?.places;
        Some(Affine3A::from_rotation_translation(from.0.lerp(to.0, fraction), from.1.lerp(to.1, fraction)))
    }

    /// Reads the bodies, and makes ready for a step of `delta`.
    pub(super) fn tick(&self, parameters: &mut Parameters, delta: f32) {
        let (server, mut shards) = (&self.layer.space.owned.server, self.shards.borrow_mut());
        self.ticks.update(|ticks| ticks.wrapping_add(1));
        let (mut queries, mut hits) = (self.level.queries(parameters), Vec::new());
        // Each asks for itself, as a box meets only those triangles that face its middle.
        for (&index, shard) in shards.iter_mut() {
            let travel = shard.read(delta);
            let is_due = travel > 0.0
                || shard.body.is_none()
                || self.ticks.get().wrapping_add(index as u32).is_multiple_of(TICKS_AT_REST);
            if let Some(queries) = queries.as_mut().filter(|_| is_due) {
                let reach = Bounds::around([shard.places[1].1])
                    .grown(1.5 * shard.launch.radius + TICKS_AHEAD * travel);
                hits.extend(queries.shapes_in(reach, MAX_LEVEL_SHAPES));
            }
        }
        let mut copy = self.copy.borrow_mut();
        let has_changed = copy.follow(server, &self.layer, &hits, TICKS_AT_REST);
        copy.set_floor(server, &self.layer, self.level.bare_area());
        for shard in shards.values_mut() {
            match &shard.body {
                Some(body) if has_changed => body.set_state(STATE_SLEEPING, false),
                Some(_) => {}
                None => shard.body = Some(shard.launch.body(server, &self.layer)),
            }
        }
    }
}

impl Shard {
    /// Gives the distance that it has gone in the last tick, or will go in its first.
    fn read(&mut self, delta: f32) -> f32 {
        let Some(body) = &self.body else { return self.launch.velocity.length() * delta };
        let transform = body.server.body_get_state(body.rid, STATE_TRANSFORM).to::<Transform3D>().to_core();
        let place = (Quat::from_mat3a(&transform.matrix3).normalize(), transform.translation.into());
        self.places = [self.places[1], if transform.is_finite() { place } else { self.places[1] }];
        self.places[0].1.distance(self.places[1].1)
    }
}

impl Launch {
    fn body(&self, server: &Server, layer: &Layer) -> Owned {
        let shape = (self.hull.shape(server), Transform3D::IDENTITY);
        let body = Owned::body(server, MODE_RIGID, shape, [SHARD_LAYER, SHARD_LAYER | layer.bit]);
        for (parameter, value) in [
            (PARAM_BOUNCE, self.bounce),
            (PARAM_FRICTION, FRICTION),
            (PARAM_GRAVITY_SCALE, 0.0),
            (PARAM_LINEAR_DAMP, self.drag),
            (PARAM_ANGULAR_DAMP, ANGULAR_DAMP),
        ] {
            server.body_set_param(body.rid, parameter, value);
        }
        // Its mass is 1, and effects that share the space each have their own gravity.
        server.body_set_constant_force(body.rid, self.gravity.to_engine());
        server.body_set_enable_continuous_collision_detection(body.rid, true);
        body.place(Affine3A::from_rotation_translation(self.rotation, self.position));
        layer.add(&body);
        body.set_state(STATE_LINEAR_VELOCITY, self.velocity.to_engine());
        body.set_state(STATE_ANGULAR_VELOCITY, self.spin.to_engine());
        body
    }
}
