//! When a sim steps and watches its stage.
//!
//! A step is deferred twice, which puts it after every node's processing and after the skeletons' own deferred
//! updates. Watching happens just before drawing, when tweens too have had their say.

use godot::classes::RenderingServer;
use godot::prelude::*;

use super::{DissolveSim, directory};
use crate::connection::{Connection, any_thread};
use crate::report;
use crate::run::Stage;
use crate::surface::Originals;

#[derive(Default)]
pub struct Pacing {
    /// The time that the coming step covers; `None` if none is coming.
    due: Option<f64>,
    relay: Option<Callable>,
    before_drawing: Option<Connection>,
}

fn with_sim(id: InstanceId, action: impl FnOnce(&mut DissolveSim)) {
    if let Ok(mut sim) = Gd::<DissolveSim>::try_from_instance_id(id) {
        action(&mut sim.bind_mut());
    }
}

fn on_exit(sim: InstanceId, id: InstanceId, node: &Gd<Node3D>) -> Connection {
    Connection::new(node, "tree_exiting", move || {
        let note = move || with_sim(sim, |sim| sim.change_stage(|stage| stage.note_departure(id)));
        any_thread(note).call_deferred(&[]);
    })
}

impl DissolveSim {
    /// Changes the stage, and sees that the change is shown in this frame, paused or not.
    pub fn with_stage<T>(this: &Gd<Self>, change: impl FnOnce(&mut Stage) -> T) -> T {
        this.clone().bind_mut().change_stage(change)
    }

    fn change_stage<T>(&mut self, change: impl FnOnce(&mut Stage) -> T) -> T {
        let id = self.base().instance_id();
        let is_new = self.stage.is_none();
        self.stage.get_or_insert_with(|| Stage::new(id, on_exit));
        if is_new {
            directory::register(id);
            self.apply_properties();
        }
        let result = change(self.stage.as_mut().expect("the stage was just made"));
        self.schedule_step(0.0);
        self.keep_pace();
        result
    }

    /// As [`Self::with_stage`], but an effect that is being stepped anyway costs no extra step.
    pub fn set_progress(&mut self, run: InstanceId, progress: f64) {
        let Some(stage) = &mut self.stage else { return };
        if stage.set_progress(run, progress) || !self.base().is_inside_tree() || !self.base().can_process() {
            self.change_stage(|_| ());
        }
    }

    pub(super) fn schedule_step(&mut self, delta: f64) {
        let id = self.base().instance_id();
        if self.pacing.due.is_none() {
            let relay = self.pacing.relay.get_or_insert_with(|| {
                let step = Callable::from_fn("Dissolve", move |_| with_sim(id, Self::step));
                Callable::from_fn("Dissolve", move |_| step.call_deferred(&[]))
            });
            relay.call_deferred(&[]);
        }
        self.pacing.due =
            Some(self.pacing.due.unwrap_or(0.0) + if delta.is_finite() { delta.max(0.0) } else { 0.0 });
    }

    fn step(&mut self) {
        let (delta, host) = (self.pacing.due.take().unwrap_or(0.0), self.to_gd().upcast::<Node>());
        let Some(stage) = &mut self.stage else { return };
        if host.is_inside_tree() {
            stage.step(delta);
            Originals::ask(&stage.services.library, &host);
        } else {
            if stage.has_unstarted_runs() {
                report::error(format!(
                    "the sim {} is not in the scene tree, so its effects end.",
                    report::node_name(&host)
                ));
            }
            stage.stop_all();
        }
        self.keep_pace();
    }

    fn watch(&mut self) {
        let host = self.to_gd().upcast::<Node>();
        if let Some(stage) = self.stage.as_mut().filter(|_| host.is_inside_tree()) {
            stage.watch();
            Originals::ask(&stage.services.library, &host);
            self.keep_pace();
        }
    }

    /// Processes and watches only while there is a reason to.
    pub(super) fn keep_pace(&mut self) {
        let (has_work, needs_watching) =
            self.stage().map_or((false, false), |stage| (stage.has_work(), stage.needs_watching()));
        self.base_mut().set_process(has_work);
        let id = self.base().instance_id();
        if !needs_watching {
            self.pacing.before_drawing = None;
        } else if self.pacing.before_drawing.is_none() {
            let watch = move || with_sim(id, Self::watch);
            self.pacing.before_drawing =
                Some(Connection::new(&RenderingServer::singleton(), "frame_pre_draw", watch));
        }
    }
}
