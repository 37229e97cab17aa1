//! All that one sim is running, and the stepping of it.

mod endings;
mod run;
mod starts;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use dissolve_core::dots::Instance;
use godot::classes::ShaderMaterial;
use godot::prelude::*;
use rustc_hash::FxHashMap;

pub use self::endings::Inheritance;
use self::run::{Act, Run};
use super::leftover::Leftover;
use super::rehearsal::Rehearsal;
use super::subject::{Aim, Remains};
use super::{Need, RunId, beacons};
use crate::connection::Connection;
use crate::services::Services;

/// A target that has dissolved and stays hidden.
struct Dissolved {
    remains: Remains,
    by: RunId,
    /// To its leaving the tree, and each part's.
    _exits: Vec<Connection>,
}

/// Has [`Stage::note_departure`] called on a sim for a target, deferred, whenever the node leaves the tree.
pub type OnExit = fn(sim: InstanceId, target: InstanceId, node: &Gd<Node3D>) -> Connection;

pub struct Stage {
    /// Keyed by the order in which they began, so that stepping is the same on every run.
    awake: BTreeMap<u64, Run>,
    asleep: FxHashMap<u64, Run>,
    /// The key of each controller's run, and of the run on each target.
    keys: FxHashMap<InstanceId, u64>,
    next_key: u64,
    /// What `next_key` was at the last step.
    stepped_key: u64,
    dissolved: FxHashMap<InstanceId, Dissolved>,
    leftovers: Vec<Leftover>,
    rehearsals: Vec<Rehearsal>,
    /// Targets that have left the tree since the last step, or lost a part to that.
    departed: BTreeSet<InstanceId>,
    /// Dissolved targets out of the tree, which may be freed there with no signal.
    shelved: BTreeSet<InstanceId>,
    is_watched: bool,
    needs_sweep: bool,
    on_exit: OnExit,
    sim: InstanceId,
    pub services: Rc<Services>,
}

impl Stage {
    pub fn new(sim: InstanceId, on_exit: OnExit) -> Self {
        let (awake, asleep, keys, dissolved, leftovers, rehearsals, departed, shelved) = Default::default();
        let services = Rc::new(Services::new(sim));
        Self {
            awake,
            asleep,
            keys,
            next_key: 0,
            stepped_key: 0,
            dissolved,
            leftovers,
            rehearsals,
            departed,
            shelved,
            is_watched: false,
            needs_sweep: false,
            on_exit,
            sim,
            services,
        }
    }

    fn run(&self, id: InstanceId) -> Option<&Run> {
        let key = self.keys.get(&id)?;
        self.awake.get(key).or_else(|| self.asleep.get(key))
    }

    /// The run of a controller or on a target, which will be stepped again.
    fn stir(&mut self, id: InstanceId) -> Option<&mut Run> {
        let key = *self.keys.get(&id)?;
        self.awake.extend(self.asleep.remove_entry(&key));
        let run = self.awake.get_mut(&key)?;
        (run.is_resting, run.is_due) = (false, true);
        Some(run)
    }

    pub fn has_work(&self) -> bool {
        !self.leftovers.is_empty() || self.awake.values().any(|run| !run.is_resting)
    }

    /// Whether some effect has been started since the last step.
    pub fn has_unstarted_runs(&self) -> bool {
        self.awake.range(self.stepped_key + 1..).next().is_some()
    }

    pub fn needs_watching(&self) -> bool {
        self.services.draws
            && !(self.awake.is_empty() && self.leftovers.is_empty() && self.rehearsals.is_empty())
    }

    /// Whether an effect is on `target` or has left it hidden.
    pub fn holds(&self, target: InstanceId) -> bool {
        self.keys.contains_key(&target) || self.dissolved.contains_key(&target)
    }

    /// Whether the effect on `target` was started by a volume.
    pub fn serves_volumes_on(&self, target: InstanceId) -> bool {
        self.run(target).is_some_and(Run::serves_volumes)
    }

    pub fn is_dissolved(&self, target: InstanceId) -> bool {
        self.dissolved.contains_key(&target)
            || self
                .run(target)
                .and_then(|run| run.legacy(target))
                .is_some_and(|legacy| legacy.gone >= 1.0 && legacy.revealing.is_none())
    }

    pub fn note_departure(&mut self, target: InstanceId) {
        self.departed.insert(target);
    }

    /// Makes the effect on `target` look for volumes again.
    pub fn note_volumes(&mut self, target: InstanceId) {
        self.stir(target);
    }

    /// Says whether the run needs a step to show it, which it would not get otherwise.
    pub fn set_progress(&mut self, id: RunId, progress: f64) -> bool {
        let Some(run) = self.run(id).filter(|run| run.clock.progress != progress || !run.is_resting) else {
            return false;
        };
        let was_resting = run.is_resting;
        self.stir(id).into_iter().for_each(|run| run.set_progress(progress));
        was_resting
    }

    pub fn aim(&mut self, id: RunId, aim: Aim) {
        self.stir(id).filter(|run| run.is_present()).into_iter().for_each(|run| run.aim(aim));
    }

    pub fn attract(&mut self, id: RunId, attractor: InstanceId) {
        if let Some(Run { act: Act::Erosion(erosion), .. }) = self.stir(id) {
            erosion.surroundings.chosen_attractor = Some(attractor);
        }
    }

    /// Ends the run as soon as `tween` is killed.
    pub fn tie(&mut self, id: RunId, tween: Gd<godot::classes::Tween>) {
        self.stir(id).into_iter().for_each(|run| run.tween = Some(tween.clone()));
    }

    pub fn materials(&self, id: RunId) -> Array<Gd<ShaderMaterial>> {
        self.run(id)
            .into_iter()
            .flat_map(Run::subjects)
            .flat_map(|subject| subject.materials())
            .cloned()
            .collect()
    }

    pub fn dots<T>(&self, id: RunId, of: impl Fn(Instance) -> T) -> Vec<T> {
        self.run(id).into_iter().flat_map(Run::visible_dots).map(of).collect()
    }

    /// The number of things of each kind that it holds.
    pub fn counts(&self) -> [(&'static str, usize); 3] {
        [
            ("effects", self.awake.len() + self.asleep.len()),
            ("dissolved", self.dissolved.len()),
            ("idle_dots", self.services.pool.idle_capacity()),
        ]
    }

    /// With no time passed, only runs that have been started or changed are stepped.
    pub fn step(&mut self, delta: f64) {
        self.stepped_key = self.next_key;
        self.settle_departures();
        let is_watched = delta > 0.0 && std::mem::take(&mut self.is_watched);
        let mut changed = Vec::new();
        for (&key, run) in
            self.awake.iter_mut().filter(|(_, run)| run.is_due || (delta > 0.0 && !run.is_resting))
        {
            let need = run.step(delta, is_watched);
            if !matches!(need, Some(Need::Steps | Need::Watching)) {
                changed.push((key, need));
            }
        }
        for (key, need) in changed {
            match need {
                Some(Need::Sleep) => self.put_to_sleep(key),
                Some(_) => self.complete_run(key),
                None => self.interrupt(key),
            }
        }
        self.leftovers.retain_mut(|leftover| leftover.step(delta as f32));
        if std::mem::take(&mut self.needs_sweep) || self.services.library.assets.surveys.is_due_for_a_sweep()
        {
            self.services.library.sweep();
            if self.services.budget.in_use() == 0 {
                self.services.pool.drop_buffers();
            }
        }
    }

    /// One that volumes may come back to stays under watch; one that only they had started ends.
    fn put_to_sleep(&mut self, key: u64) {
        let Some(run) = self.awake.get(&key) else { return };
        match (run.subjects().any(|subject| beacons::any_for(subject.id())), run.serves_volumes()) {
            (true, _) => {}
            (false, true) => drop(self.remove(key)),
            (false, false) => self.asleep.extend(self.awake.remove_entry(&key)),
        }
    }

    /// Runs before each frame is drawn, even while the game is paused.
    pub fn watch(&mut self) {
        self.is_watched = true;
        self.services.library.originals.begin_frame();
        for run in self.awake.values_mut().filter(|run| run.is_present()) {
            if run.watch() {
                run.step(0.0, true);
                // Whatever that step asked for is seen to in the next.
                (run.is_resting, run.is_due) = (false, true);
                run.watch();
            }
        }
        self.leftovers.iter_mut().for_each(Leftover::watch);
        self.rehearsals.retain_mut(Rehearsal::watch);
    }
}
