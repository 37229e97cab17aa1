//! The space that one world's shards fall in.
//!
//! It is not the game's own, so no ray, area or body of the game can meet a shard, whatever its mask.

use std::cell::Cell;
use std::rc::Rc;

use godot::prelude::*;

use super::server::{Owned, Server};
use crate::engine::optional::PhysicsMethods;

/// The layer of all shards. Each of the others holds one effect's copy of the level.
pub(super) const SHARD_LAYER: u32 = 1 << MAX_EFFECTS;
/// The most effects in a world that have bodies at once.
pub(super) const MAX_EFFECTS: u32 = 31;

pub(super) struct Space {
    pub world: InstanceId,
    pub owned: Owned,
    layers: Cell<u32>,
    is_active: Cell<bool>,
}

/// One of a space's layers. It is free again on drop.
pub(super) struct Layer {
    pub space: Rc<Space>,
    pub bit: u32,
}

impl Space {
    pub fn new(server: &Server, world: InstanceId) -> Rc<Self> {
        let owned = Owned::new(server, server.space_create());
        Rc::new(Self { world, owned, layers: Cell::new(0), is_active: Cell::new(false) })
    }

    /// `None` if all are taken.
    pub fn take_layer(self: &Rc<Self>) -> Option<Layer> {
        let bit = Some(1 << self.layers.get().trailing_ones()).filter(|&bit| bit != SHARD_LAYER)?;
        self.layers.update(|layers| layers | bit);
        Some(Layer { space: Rc::clone(self), bit })
    }

    pub fn is_active(&self) -> bool {
        self.is_active.get()
    }

    /// Has it stepped only while it is used. The server walks its list of spaces as it calls the game's scripts, so
    /// this is for the start of a tick.
    pub fn update_activity(&self, delta: f32) {
        // Godot Physics divides by the step, so a time scale of 0 would ruin every body that touches another.
        let is_used = self.layers.get() != 0 && delta > 0.0;
        if self.is_active.replace(is_used) != is_used {
            self.owned.server.space_set_active(self.owned.rid, is_used);
        }
    }
}

impl Layer {
    pub fn add(&self, body: &Owned) {
        body.server.body_set_space(body.rid, self.space.owned.rid);
    }
}

impl Drop for Layer {
    fn drop(&mut self) {
        self.space.layers.update(|layers| layers & !self.bit);
    }
}
