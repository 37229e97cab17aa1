//! The ways in which effects end, and the targets that they leave hidden.

use std::rc::Rc;

use dissolve_core::phase::{Drive, Event, Phase};
use godot::prelude::*;

use super::Runtime;
use crate::run::{Effect, Fading, Hidden, Run, RunId, Sim, Subject};
use crate::scene::tree_watch;

impl Runtime {
    /// Dropping what it gives restores the targets, and removes the dots.
    pub(super) fn remove_run(&mut self, id: RunId) -> Option<Run> {
        let run = self.runs.remove(id)?;
        self.needs_sweep = true;
        match run.clock.drive {
            Drive::Volumes => self.volumes.forget_run(id),
            _ => self.volumes.request_scan(),
        }
        Some(run)
    }

    pub(super) fn remove_hidden(&mut self, target: InstanceId) {
        if self.hidden.remove(&target).is_some() {
            self.hidden_outside.remove(&target);
            self.hidden_polled.remove(&target);
            self.volumes.request_scan();
            self.needs_sweep = true;
        }
    }

    fn remove_where(
        &mut self,
        is_run_ended: impl Fn(&Run) -> bool,
        is_hidden_shown: impl Fn(&Hidden) -> bool,
    ) {
        let mut runs: Vec<RunId> =
            self.runs.all().filter(|(_, run)| is_run_ended(run)).map(|(id, _)| id).collect();
        runs.sort_unstable();
        runs.into_iter().for_each(|id| _ = self.remove_run(id));
        let shown = self.hidden.iter().filter(|(_, hidden)| is_hidden_shown(hidden));
        shown
            .map(|(&target, _)| target)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|target| self.remove_hidden(target));
    }

    /// Ends a run and its dots at once, and shows all that it hid, even if it has finished.
    pub(super) fn stop(&mut self, id: RunId) {
        if self.remove_run(id).is_none() {
            let is_by = |(_, hidden): &(_, &Hidden)| {
                hidden.handle.as_ref().is_some_and(|handle| handle.status.id == id)
            };
            let shown: Vec<InstanceId> =
                self.hidden.iter().filter(is_by).map(|(&target, _)| target).collect();
            shown.into_iter().for_each(|target| self.remove_hidden(target));
        }
    }

    pub(super) fn restore(&mut self, target: InstanceId) {
        self.runs.on_target(target).into_iter().for_each(|id| _ = self.remove_run(id));
        self.remove_hidden(target);
    }

    /// Targets that had already dissolved, or turned into another material, stay so.
    pub(super) fn stop_all(&mut self, sim: InstanceId) {
        self.remove_where(|run| run.sim.id == sim && run.phase != Phase::Revealed, |_| false);
        self.fading.retain(|(own, _)| own.id != sim);
        self.prewarms.retain(|(own, _)| *own != sim);
        self.volumes.request_scan();
    }

    pub(super) fn remove_sim(&mut self, sim: InstanceId) {
        self.stop_all(sim);
        self.remove_where(|run| run.sim.id == sim, |hidden| hidden.sim == sim);
        self.sims.remove(&sim);
    }

    /// An effect that was stopped or taken over frees nothing.
    pub(super) fn finish_tween(&mut self, id: RunId, frees_target: bool) {
        let Some(run) = self.runs.wake(id).filter(|run| run.is_present()) else { return };
        run.handle_event(Event::TweenFinished { is_gone: run.clock.progress >= 1.0 }, &self.resources);
        if frees_target {
            run.subjects()[0].target.root.clone().queue_free();
        }
        self.settle(id);
    }

    /// Drops a run, but lets its loose dots finish fading.
    pub(super) fn interrupt(&mut self, id: RunId) {
        if let Some(mut run) = self.remove_run(id) {
            let fading = run.end_dots();
            self.let_fade(&run.sim, fading);
        }
    }

    pub(super) fn let_fade(&mut self, sim: &Rc<Sim>, fading: Vec<Fading>) {
        self.fading.extend(fading.into_iter().map(|fading| (Rc::clone(sim), fading)));
    }

    /// Does what a run's phase asks for after a step.
    pub(super) fn settle(&mut self, id: RunId) {
        let Some(run) = self.runs.awake.get_mut(&id) else { return };
        match run.phase {
            Phase::Hibernating if run.is_asleep() => self.runs.put_to_sleep(id),
            Phase::Interrupted => self.interrupt(id),
            Phase::Completed if !run.is_present() => self.interrupt(id),
            Phase::Completed => self.remove_run(id).into_iter().for_each(|run| self.complete(run)),
            Phase::Revealed => {
                run.handle.iter().for_each(|handle| handle.finish(true));
                let (sim, fading) = (Rc::clone(&run.sim), run.end_dots());
                self.let_fade(&sim, fading);
            }
            _ => {}
        }
    }

    fn complete(&mut self, Run { effect, clock, sim, handle, .. }: Run) {
        handle.iter().for_each(|handle| handle.finish(true));
        let dissolved: Vec<Subject> = match effect {
            Effect::Erosion(erosion) => {
                (clock.progress >= 1.0).then_some(erosion.subject).into_iter().collect()
            }
            Effect::Morph(mut morph) => {
                let shown = morph.shows_destination.then_some(morph.route()[1]);
                if shown.is_none() {
                    self.let_fade(&sim, morph.end_dots());
                }
                morph
                    .ends
                    .into_iter()
                    .enumerate()
                    .filter(|(end, _)| Some(*end) != shown)
                    .map(|(_, end)| end)
                    .collect()
            }
        };
        for subject in dissolved {
            let target = subject.id();
            self.hidden.insert(target, Hidden::new(subject, sim.id, handle.clone(), &self.resources));
            self.update_hidden(target);
        }
    }

    /// A target that has left the tree for good ends its effect. A dissolved one stays hidden until it is freed.
    pub(super) fn follow_tree(&mut self) {
        for target in tree_watch::take_changed_roots() {
            if let Some(run) = self.runs.on_target(target).and_then(|id| self.runs.wake(id)) {
                run.needs_step = true;
            }
            self.update_hidden(target);
        }
        let freed: Vec<InstanceId> =
            self.hidden_outside.iter().copied().filter(|target| !target.lookup_validity()).collect();
        freed.into_iter().for_each(|target| self.remove_hidden(target));
    }

    pub(super) fn update_hidden(&mut self, target: InstanceId) {
        let Some(hidden) = self.hidden.get_mut(&target) else { return };
        if !hidden.root.is_instance_valid() {
            return self.remove_hidden(target);
        }
        hidden.update(&self.resources);
        let is_in_tree = hidden.root.is_inside_tree();
        for (set, belongs) in [
            (&mut self.hidden_outside, !is_in_tree),
            (&mut self.hidden_polled, is_in_tree && hidden.needs_polling()),
        ] {
            _ = if belongs { set.insert(target) } else { set.remove(&target) };
        }
    }
}
