//! What the classes ask of the runtime.

use dissolve_core::phase::Drive;
use godot::classes::Tween;
use godot::prelude::*;

use super::{Runtime, VolumeSpec};
use crate::engine::report;
use crate::run::{Aim, Handle, Resources, Run, RunId, SavedHit, Shot, SimLink};
use crate::spec::EffectSpec;

pub enum Command {
    Start(Box<Start>),
    Prewarm {
        sim: SimLink,
        target: Variant,
        spec: Box<EffectSpec>,
    },
    Run(RunId, RunCommand),
    Restore(InstanceId),
    StopAll(InstanceId),
    ConfigureSim(SimLink),
    /// Time has passed for a sim.
    Tick(InstanceId, f64),
    RemoveSim(InstanceId),
    /// A volume has entered the tree, or has new settings.
    SetVolume(InstanceId, VolumeSpec),
    RemoveVolume(InstanceId),
    /// Has every volume look for what it overlaps.
    ScanVolumes,
}

// SAFETY: a command holds plain data, atomics, and references to engine objects, whose counts are atomic. It holds no
// `Rc`, and the thread that made it keeps nothing of it that is not safe to share.
unsafe impl Send for Command {}

/// If it is dropped unstarted, its handle finishes the controller with `false`.
pub struct Start {
    pub sim: SimLink,
    pub handle: Handle,
    pub spec: EffectSpec,
    /// Nodes are checked on the main thread, so they are still the caller's arguments.
    pub target: Variant,
    pub kind: StartKind,
}

pub enum StartKind {
    /// At this progress, unless it takes over.
    Erosion(Drive, f64),
    /// As an erosion, driven by a tween that is paused until the effect has started.
    Tween(Gd<Tween>, f64),
    /// To this destination.
    Morph(Variant),
}

pub enum RunCommand {
    Stop,
    SetProgress(f64),
    Aim(Aim),
    Attract(InstanceId),
    Hit { target: InstanceId, shot: Shot },
    SetHits(Vec<SavedHit>),
    AddMark(f64, Callable),
    Retune(Box<EffectSpec>),
    FinishTween { frees_target: bool },
}

impl Runtime {
    pub(super) fn execute(&mut self, command: Command) {
        let mut needs_step = true;
        match command {
            Command::Start(start) => self
                .start(*start)
                .unwrap_or_else(|cause| report::error(format!("{cause}, so the effect does not start."))),
            Command::Prewarm { sim, target, spec } => self
                .prewarm(&sim, &target, *spec)
                .unwrap_or_else(|cause| report::error(format!("{cause}, so nothing is prewarmed."))),
            Command::Run(id, RunCommand::Stop) => self.stop(id),
            Command::Run(id, RunCommand::SetProgress(progress)) => {
                needs_step = self.set_progress(id, progress)
            }
            Command::Run(id, RunCommand::FinishTween { frees_target }) => self.finish_tween(id, frees_target),
            Command::Run(id, RunCommand::Aim(aim)) => {
                self.change_run(id, |run, resources| run.aim(aim, resources))
            }
            Command::Run(id, RunCommand::Attract(node)) => self.change_run(id, |run, _| run.attract(node)),
            Command::Run(id, RunCommand::Retune(spec)) => {
                self.change_run(id, |run, resources| run.retune(*spec, resources))
            }
            Command::Run(id, RunCommand::Hit { target, shot }) => {
                self.change_run(id, |run, resources| run.hit(target, shot, resources))
            }
            Command::Run(id, RunCommand::SetHits(hits)) => self.change_run(id, |run, resources| {
                run.load_hits(&hits, resources)
                    .unwrap_or_else(|cause| report::error(format!("{cause}, so the hits stay as they are.")))
            }),
            Command::Run(id, RunCommand::AddMark(at, callable)) => {
                let run = self.runs.get(id).filter(|run| run.phase.outcome().is_none());
                if let Some(Run { handle: Some(handle), clock, .. }) = run {
                    handle.add_mark(at, clock.progress, callable);
                }
            }
            Command::Restore(target) => self.restore(target),
            Command::StopAll(sim) => self.stop_all(sim),
            Command::ConfigureSim(link) => _ = self.sim(&link),
            Command::Tick(sim, delta) => {
                self.sims.get(&sim).into_iter().for_each(|sim| sim.delta.update(|due| due + delta))
            }
            Command::RemoveSim(sim) => self.remove_sim(sim),
            Command::SetVolume(id, spec) => self.set_volume(id, spec),
            Command::RemoveVolume(id) => self.remove_volume(id),
            Command::ScanVolumes => self.volumes.request_scan(),
        }
        self.schedule.wants_step |= needs_step;
    }

    /// Acts on a run that has not finished and whose targets are present, and has it stepped.
    fn change_run(&mut self, id: RunId, change: impl FnOnce(&mut Run, &Resources)) {
        if let Some(run) = self.runs.wake(id).filter(|run| run.is_present() && run.phase.outcome().is_none())
        {
            change(run, &self.resources);
            run.mark_changed(&self.resources);
        }
    }

    /// Says whether that takes a step. A run that is being stepped anyway shows it with no further one.
    fn set_progress(&mut self, id: RunId, progress: f64) -> bool {
        let is_changed = |run: &&Run| {
            run.phase.outcome().is_none() && (run.clock.progress != progress || run.phase.needs_steps())
        };
        let Some(run) = self.runs.get(id).filter(is_changed) else { return false };
        let is_stepped = run.phase.needs_steps()
            && run.sim.node().is_some_and(|sim| sim.is_inside_tree() && sim.can_process());
        let Some(run) = self.runs.wake(id) else { return false };
        if run.is_present() {
            run.set_progress(progress, &self.resources);
        }
        run.needs_step |= !is_stepped;
        !is_stepped || self.resources.owners.needs_preparing()
    }
}
