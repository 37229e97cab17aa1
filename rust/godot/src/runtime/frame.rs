//! What happens in a frame, and when.
//!
//! A step is deferred twice, which puts it after every node's processing and after the skeletons' own deferred
//! updates. Watching happens just before drawing, when tweens too have run.

use std::cell::Cell;

use dissolve_core::phase::Phase;
use godot::classes::RenderingServer;
use godot::prelude::*;

use super::{Runtime, with};
use crate::engine::connection::{Connection, defer};
use crate::engine::{report, scene_tree};

thread_local! {
    static IS_STEP_COMING: Cell<bool> = const { Cell::new(false) };
}

#[derive(Default)]
pub(super) struct Schedule {
    pub wants_step: bool,
    before_drawing: Option<Connection>,
    before_physics: Option<Connection>,
}

/// Has a step run at the next flush of deferred calls, paused or not. For the main thread only.
pub(super) fn request_step() {
    if !IS_STEP_COMING.replace(true) {
        defer(|| {
            defer(|| {
                IS_STEP_COMING.set(false);
                with(Runtime::step);
            })
        });
    }
}

impl Runtime {
    /// Steps and watches only while there is a reason to.
    pub(super) fn keep_schedule(&mut self) {
        if std::mem::take(&mut self.schedule.wants_step) && !(self.sims.is_empty() && self.volumes.is_empty())
        {
            request_step();
        }
        if !self.resources.physics.needs_ticks() {
            self.schedule.before_physics = None;
        } else if self.schedule.before_physics.is_none() {
            let tick = || _ = with(|runtime| runtime.resources.physics.tick());
            self.schedule.before_physics =
                scene_tree().map(|tree| Connection::new(&tree, "physics_frame", tick));
        }
        let is_idle = self.runs.awake.is_empty()
            && self.fading.is_empty()
            && self.prewarms.is_empty()
            && self.hidden_polled.is_empty()
            && !self.resources.owners.needs_refreshing();
        if is_idle || !self.resources.draws() {
            self.schedule.before_drawing = None;
        } else if self.schedule.before_drawing.is_none() {
            let watch = || _ = with(Self::watch);
            self.schedule.before_drawing =
                Some(Connection::new(&RenderingServer::singleton(), "frame_pre_draw", watch));
        }
    }

    /// With no time passed, only runs that have been started or changed are stepped.
    fn step(&mut self) {
        self.stop_sims_outside_the_tree();
        self.follow_tree();
        self.scan_volumes();
        self.share_budgets();
        let has_time_passed = self.sims.values().any(|sim| sim.delta.get() > 0.0);
        let held = if has_time_passed { self.dots_of_crowded_sims() } else { 0 };
        self.step_runs();
        self.fading.retain_mut(|(sim, fading)| fading.step(sim.delta.get() as f32, &self.resources));
        self.sims.values().for_each(|sim| sim.delta.set(0.0));
        // Volumes take over from the effects that have just ended, or those targets would be whole for a frame.
        if self.scan_volumes() {
            self.share_budgets();
            self.step_runs();
        }
        // Runs that rest would not learn that dots have come free.
        self.schedule.wants_step |= self.dots_of_crowded_sims() < held;
        self.resources.owners.prepare(&self.resources.materials);
        self.resources.materials.originals.ask();
        self.update_processing();
        if std::mem::take(&mut self.needs_sweep) || self.resources.assets.models.is_due_for_a_sweep() {
            self.resources.sweep();
            self.sims
                .values()
                .filter(|sim| sim.budgets().iter().all(|budget| budget.dots.in_use() == 0))
                .for_each(|sim| sim.pool.drop_buffers());
        }
    }

    /// A sim that is only being moved is back in the tree by now.
    fn stop_sims_outside_the_tree(&mut self) {
        let outside = self.sims.values().filter_map(|sim| {
            let has_new_runs = sim.has_new_runs.take();
            sim.node().filter(|node| !node.is_inside_tree()).map(|node| (node, has_new_runs))
        });
        for (node, has_new_runs) in outside.collect::<Vec<_>>() {
            if has_new_runs {
                report::error(format!(
                    "the sim {} is not in the scene tree, so its effects end.",
                    report::node_name(&node)
                ));
            }
            self.stop_all(node.instance_id());
        }
    }

    fn step_runs(&mut self) {
        let mut unsettled = Vec::new();
        for (&id, run) in &mut self.runs.awake {
            let delta = run.sim.delta.get();
            if run.needs_step || (delta > 0.0 && run.phase.needs_steps()) {
                run.step(delta, &self.resources);
                unsettled.extend((!run.phase.needs_steps() && run.phase != Phase::Resting).then_some(id));
            }
        }
        unsettled.into_iter().for_each(|id| self.settle(id));
    }

    /// A sim processes only while time changes something of it.
    fn update_processing(&self) {
        let busy_runs = self.runs.awake.values().filter(|run| run.needs_step || run.phase.needs_steps());
        busy_runs
            .map(|run| &run.sim)
            .chain(self.fading.iter().map(|(sim, _)| sim))
            .for_each(|sim| sim.has_work.set(true));
        for sim in self.sims.values() {
            let has_work = sim.has_work.take();
            sim.node().into_iter().for_each(|mut node| node.set_process(has_work));
        }
    }

    /// Runs before each frame is drawn, even while the game is paused.
    fn watch(&mut self) {
        self.resources.materials.originals.begin_frame();
        self.hidden_polled.clone().into_iter().for_each(|target| self.update_hidden(target));
        self.volumes.read_shapes();
        let resources = &self.resources;
        for run in self.runs.awake.values_mut() {
            run.watch(resources);
            self.schedule.wants_step |= run.needs_step;
        }
        resources.owners.refresh(&resources.materials, &resources.assets);
        self.runs.awake.values_mut().for_each(|run| run.refresh(resources));
        self.fading.iter_mut().for_each(|(_, fading)| fading.refresh(resources));
        self.prewarms.retain_mut(|(_, prewarm)| prewarm.refresh(resources));
        resources.materials.originals.ask();
    }
}
