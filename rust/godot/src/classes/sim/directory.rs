//! Knows every sim, so that a target is under one effect at a time whichever sim is asked.

use std::cell::{Cell, RefCell};

use godot::classes::Engine;
use godot::classes::node::InternalMode;
use godot::prelude::*;

use super::DissolveSim;
use crate::connection::defer;
use crate::run::{Inheritance, Stage};

thread_local! {
    static SIMS: RefCell<Vec<InstanceId>> = RefCell::default();
    static SHARED: Cell<Option<InstanceId>> = Cell::default();
}

pub fn register(sim: InstanceId) {
    SIMS.with_borrow_mut(|sims| {
        sims.retain(|sim| sim.lookup_validity());
        sims.push(sim);
    });
}

pub fn scene_tree() -> Option<Gd<SceneTree>> {
    Engine::singleton().get_main_loop()?.try_cast().ok()
}

pub fn shared() -> Gd<DissolveSim> {
    let known = SHARED.get().and_then(|id| Gd::<DissolveSim>::try_from_instance_id(id).ok());
    known.filter(|sim| !sim.is_queued_for_deletion()).unwrap_or_else(|| {
        let mut sim = DissolveSim::new_alloc();
        sim.set_name("DissolveSim");
        let id = sim.instance_id();
        SHARED.set(Some(id));
        // The root refuses children during `_ready`. Being internal, the sim is not mistaken for the current scene.
        defer(move || {
            let Some(sim) =
                Gd::<DissolveSim>::try_from_instance_id(id).ok().filter(|sim| sim.get_parent().is_none())
            else {
                return;
            };
            match scene_tree().and_then(|tree| tree.get_root()) {
                Some(mut root) => root.add_child_ex(&sim).internal(InternalMode::BACK).done(),
                None => sim.free(),
            }
        });
        sim
    })
}

/// The sim that has an effect on `target` or has left it hidden.
pub fn holder_of(target: InstanceId) -> Option<Gd<DissolveSim>> {
    SIMS.with_borrow(|sims| {
        let mut sims = sims.iter().filter_map(|&sim| Gd::<DissolveSim>::try_from_instance_id(sim).ok());
        sims.find(|sim| sim.bind().stage().is_some_and(|stage| stage.holds(target)))
    })
}

/// Has `start` put an effect on `targets` in `sim`. If it does, other sims let go of them.
pub fn take_over<const N: usize>(
    sim: &Gd<DissolveSim>,
    targets: [&Gd<Node3D>; N],
    start: impl FnOnce(&mut Stage, [(&Gd<Node3D>, Inheritance); N]) -> Result<(), String>,
) -> Result<(), String> {
    let holders = targets
        .map(|target| (target.instance_id(), holder_of(target.instance_id()).filter(|holder| holder != sim)));
    let inheritance = |(target, holder): &(_, Option<Gd<DissolveSim>>)| {
        Some(holder.as_ref()?.bind().stage()?.inheritance(*target))
    };
    let ends = std::array::from_fn(|end| (targets[end], inheritance(&holders[end]).unwrap_or_default()));
    DissolveSim::with_stage(sim, |stage| start(stage, ends))?;
    for (target, holder) in holders {
        holder
            .into_iter()
            .for_each(|holder| DissolveSim::with_stage(&holder, |stage| stage.surrender(target)));
    }
    Ok(())
}
