//! The table of runs.

use std::collections::BTreeMap;

use dissolve_core::phase::Drive;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use crate::run::{Run, RunId};

#[derive(Default)]
pub(super) struct Runs {
    /// In the order in which they began, so that stepping is the same every time.
    pub awake: BTreeMap<RunId, Run>,
    /// No frame touches these.
    asleep: FxHashMap<RunId, Run>,
    /// A target has one effect at a time. Volumes' runs are not in here.
    by_target: FxHashMap<InstanceId, RunId>,
}

impl Runs {
    pub fn insert(&mut self, id: RunId, run: Run) {
        if run.clock.drive != Drive::Volumes {
            self.by_target.extend(run.subjects().iter().map(|subject| (subject.id(), id)));
        }
        self.awake.insert(id, run);
    }

    pub fn remove(&mut self, id: RunId) -> Option<Run> {
        let run = self.awake.remove(&id).or_else(|| self.asleep.remove(&id))?;
        if run.clock.drive != Drive::Volumes {
            run.subjects().iter().for_each(|subject| _ = self.by_target.remove(&subject.id()));
        }
        Some(run)
    }

    pub fn get(&self, id: RunId) -> Option<&Run> {
        self.awake.get(&id).or_else(|| self.asleep.get(&id))
    }

    pub fn on_target(&self, target: InstanceId) -> Option<RunId> {
        self.by_target.get(&target).copied()
    }

    pub fn all(&self) -> impl Iterator<Item = (RunId, &Run)> {
        self.awake.iter().chain(&self.asleep).map(|(&id, run)| (id, run))
    }

    /// It is put back to sleep after its next step, unless that finds a reason not to.
    pub fn wake(&mut self, id: RunId) -> Option<&mut Run> {
        if let Some(mut run) = self.asleep.remove(&id) {
            run.needs_step = true;
            self.awake.insert(id, run);
        }
        self.awake.get_mut(&id)
    }

    pub fn put_to_sleep(&mut self, id: RunId) {
        self.asleep.extend(self.awake.remove_entry(&id));
    }
}
