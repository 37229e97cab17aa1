//! The ways in which effects end.

use godot::prelude::*;

use super::run::{Act, Run};
use super::{Dissolved, Stage};
use crate::run::subject::{Legacy, Subject};
use crate::run::{RunId, beacons};

/// What a sim's effect on a target leaves to the next one.
#[derive(Default)]
pub struct Inheritance(pub(super) Option<Legacy>);

impl Stage {
    pub(super) fn remove(&mut self, key: u64) -> Option<Run> {
        let run = self.awake.remove(&key).or_else(|| self.asleep.remove(&key))?;
        run.subjects().map(Subject::id).chain([run.handle.id()]).for_each(|id| _ = self.keys.remove(&id));
        if !run.serves_volumes() {
            run.subjects().map(Subject::id).for_each(beacons::note_vacancy);
        }
        self.needs_sweep = true;
        Some(run)
    }

    /// Drops a run, but lets its loose dots finish fading.
    pub(super) fn retire(&mut self, run: Option<Run>) {
        self.leftovers.extend(run.into_iter().flat_map(|mut run| run.release_clouds()));
    }

    pub(super) fn interrupt(&mut self, key: u64) {
        let run = self.remove(key);
        self.retire(run);
    }

    pub fn inheritance(&self, target: InstanceId) -> Inheritance {
        let dissolved = || self.dissolved.get(&target).map(|dissolved| dissolved.remains.legacy.clone());
        Inheritance(self.run(target).and_then(|run| run.legacy(target)).or_else(dissolved))
    }

    /// Lets go of `target` for another effect.
    pub fn surrender(&mut self, target: InstanceId) {
        self.keys.get(&target).copied().into_iter().for_each(|key| self.interrupt(key));
        self.dissolved.remove(&target);
    }

    /// Ends a run and its dots at once, and shows all that it hid, even if it has finished.
    pub fn stop(&mut self, id: RunId) {
        match self.keys.get(&id).copied() {
            Some(key) => drop(self.remove(key)),
            None => {
                let shown = self.dissolved.extract_if(|_, dissolved| dissolved.by == id);
                shown.for_each(|(target, _)| beacons::note_vacancy(target));
            }
        }
    }

    pub fn restore(&mut self, target: InstanceId) {
        self.keys.get(&target).copied().into_iter().for_each(|key| drop(self.remove(key)));
        self.dissolved.remove(&target).into_iter().for_each(|_| beacons::note_vacancy(target));
    }

    /// Targets that had already dissolved, or turned into another material, stay so.
    pub fn stop_all(&mut self) {
        let running =
            self.awake.iter().chain(&self.asleep).filter(|(_, run)| !run.handle.status.is_finished.get());
        let mut keys: Vec<u64> = running.map(|(&key, _)| key).collect();
        keys.sort_unstable();
        keys.into_iter().for_each(|key| drop(self.remove(key)));
        self.leftovers.clear();
        self.rehearsals.clear();
    }

    /// Gives a run that the caller drives its natural end. Says whether it was still running.
    pub fn complete(&mut self, id: RunId) -> bool {
        let key = self.keys.get(&id).copied().filter(|_| self.run(id).is_some_and(Run::is_present));
        key.inspect(|&key| self.complete_run(key)).is_some()
    }

    pub(super) fn complete_run(&mut self, key: u64) {
        // A target that has turned into another material needs its run to go on drawing that.
        if let Some(run) = self.awake.get_mut(&key)
            && let Act::Erosion(erosion) = &mut run.act
            && erosion.subject.settings.revealed().is_some()
            && run.clock.progress >= 1.0
        {
            self.leftovers.extend(erosion.release_clouds());
            return run.handle.finish(true);
        }
        let Some(run) = self.remove(key) else { return };
        run.handle.finish(true);
        let hidden = match run.act {
            Act::Erosion(erosion) => Vec::from_iter((run.clock.progress >= 1.0).then_some(erosion.subject)),
            Act::Morph(mut morph) => {
                let shown = morph.reveals.then_some(morph.route()[1]);
                self.leftovers.extend(morph.release_clouds().filter(|_| shown.is_none()));
                morph
                    .ends
                    .into_iter()
                    .enumerate()
                    .filter(|(end, _)| Some(*end) != shown)
                    .map(|(_, subject)| subject)
                    .collect()
            }
        };
        for subject in hidden {
            let (target, root) = (subject.id(), subject.target.root.clone());
            let remains = subject.into_remains();
            let parts = remains.nodes().filter(|node| *node != root);
            let exits =
                parts.chain([root.clone()]).map(|node| (self.on_exit)(self.sim, target, &node)).collect();
            self.dissolved.insert(target, Dissolved { remains, by: run.handle.id(), _exits: exits });
        }
    }

    /// A target that has left the tree for good ends its effect. A dissolved one stays hidden until it is freed.
    pub(super) fn settle_departures(&mut self) {
        for target in std::mem::take(&mut self.departed) {
            if let Some(&key) =
                self.keys.get(&target).filter(|_| self.run(target).is_some_and(|run| !run.is_present()))
            {
                self.interrupt(key);
            }
            if let Some(dissolved) = self.dissolved.get_mut(&target) {
                Gd::try_from_instance_id(target)
                    .into_iter()
                    .for_each(|root| dissolved.remains.keep_to(&root));
                self.shelved.insert(target);
            }
        }
        self.shelved.retain(|&target| {
            let node = Gd::<Node>::try_from_instance_id(target);
            if node.is_err() {
                self.needs_sweep |= self.dissolved.remove(&target).is_some();
            }
            node.is_ok_and(|node| !node.is_inside_tree()) && self.dissolved.contains_key(&target)
        });
    }
}
