//! A run's side of its controller.

use std::cell::Cell;
use std::rc::Rc;

use godot::prelude::*;

use super::RunId;
use crate::classes::DissolveController;

/// What a controller can tell without asking the sim, even after the effect has gone.
#[derive(Default)]
pub struct Status {
    pub progress: Cell<f64>,
    pub is_finished: Cell<bool>,
    pub is_hibernating: Cell<bool>,
}

/// Finishes its controller exactly once: with `false` on drop, unless it has completed.
pub struct Handle {
    pub controller: Gd<DissolveController>,
    pub status: Rc<Status>,
}

impl Handle {
    pub fn new(sim: InstanceId) -> Self {
        let status = Rc::<Status>::default();
        Self { controller: DissolveController::create(sim, Rc::clone(&status)), status }
    }

    pub fn id(&self) -> RunId {
        self.controller.instance_id()
    }

    /// The signal is deferred, so that it can still be awaited and its handlers can call anything.
    pub fn finish(&self, completed: bool) {
        self.status.is_hibernating.set(false);
        if !self.status.is_finished.replace(true) {
            self.controller.callable("_emit_finished").call_deferred(vslice![self.controller, completed]);
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.finish(false);
    }
}
