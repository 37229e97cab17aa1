//! The game's own sim.

use std::sync::{Mutex, PoisonError};

use godot::classes::node::InternalMode;
use godot::prelude::*;

use super::DissolveSim;
use crate::engine::connection::any_thread;
use crate::engine::scene_tree;

/// May be called on any thread.
pub fn shared() -> Gd<DissolveSim> {
    static SHARED: Mutex<Option<InstanceId>> = Mutex::new(None);
    let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
    let known = shared.and_then(|id| Gd::<DissolveSim>::try_from_instance_id(id).ok());
    known.filter(|sim| !sim.is_queued_for_deletion()).unwrap_or_else(|| {
        let sim = DissolveSim::new_alloc();
        let id = *shared.insert(sim.instance_id());
        // The root refuses children during `_ready`.
        any_thread(move || add_to_root(id)).call_deferred(&[]);
        sim
    })
}

fn add_to_root(sim: InstanceId) {
    let Some(mut sim) = Gd::<Node>::try_from_instance_id(sim).ok().filter(|sim| sim.get_parent().is_none())
    else {
        return;
    };
    sim.set_name("DissolveSim");
    match scene_tree().and_then(|tree| tree.get_root()) {
        // Being internal, the sim is not mistaken for the current scene.
        Some(mut root) => root.add_child_ex(&sim).internal(InternalMode::BACK).done(),
        None => sim.free(),
    }
}
