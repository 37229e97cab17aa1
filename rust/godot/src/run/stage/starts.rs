//! How effects begin, and take over from others.

use std::rc::Rc;

use godot::prelude::*;

use super::run::{Act, Run};
use super::{Inheritance, Stage};
use crate::classes::Settings;
use crate::run::clock::{Clock, Drive};
use crate::run::erosion::Erosion;
use crate::run::morph::Morph;
use crate::run::rehearsal::Rehearsal;
use crate::run::subject::{Legacy, Subject};
use crate::run::{Handle, RunId};

impl Stage {
    fn subject(
        &self,
        target: &Gd<Node3D>,
        settings: &Rc<Settings>,
        abroad: Inheritance,
    ) -> Result<(Subject, Option<Legacy>), String> {
        let legacy = abroad
            .0
            .or_else(|| self.inheritance(target.instance_id()).0)
            .map(|legacy| legacy.seen_by(settings));
        Ok((Subject::new(target, settings, legacy.as_ref(), &self.services, true)?, legacy))
    }

    /// Starts an effect on one target, at `fresh_progress` unless it takes over. `abroad` is from another sim.
    /// If it fails, nothing has changed.
    pub fn erode(
        &mut self,
        handle: Handle,
        (target, abroad): (&Gd<Node3D>, Inheritance),
        settings: Settings,
        (drive, fresh_progress): (Drive, f64),
    ) -> Result<(), String> {
        let (subject, legacy) = self.subject(target, &Rc::new(settings), abroad)?;
        let clock =
            Clock::new(drive, legacy.map_or(fresh_progress, |legacy| legacy.gone.into()), &subject.settings);
        let mut old = self.keys.get(&target.instance_id()).copied().and_then(|key| self.remove(key));
        let (had_stand_ins, inherited) = match old.as_mut().map(|old| &mut old.act) {
            Some(Act::Erosion(erosion)) => (erosion.has_stand_ins(), erosion.bequeath(&subject, &clock)),
            Some(Act::Morph(morph)) => (morph.has_voxels(), None),
            None => (false, None),
        };
        self.retire(old);
        self.dissolved.remove(&target.instance_id());
        let mut erosion = Box::new(Erosion::new(subject, &clock, inherited));
        if had_stand_ins {
            erosion.keep_voxels();
        }
        self.insert(Run::new(Act::Erosion(erosion), clock, handle));
        Ok(())
    }

    /// Gives a running effect on one target new settings, pattern and all. It keeps its controller and progress.
    pub fn retune(&mut self, id: RunId, settings: Settings) {
        let Some(Run { act: Act::Erosion(erosion), clock, .. }) =
            self.stir(id).filter(|run| run.is_present())
        else {
            return;
        };
        // With nothing gone, a legacy passes on no pattern.
        let (old, legacy) = (&erosion.subject, erosion.subject.legacy(0.0));
        if let Ok(mut subject) =
            Subject::new(&old.target.root, &Rc::new(settings), Some(&legacy), &old.services, false)
        {
            subject.keep_aim_of(old);
            *clock = Clock::new(clock.drive, clock.progress, &subject.settings);
            erosion.retune(subject, clock);
        }
    }

    /// Marks a run as there for volumes alone.
    pub fn dedicate_to_volumes(&mut self, id: RunId) {
        if let Some(Run { act: Act::Erosion(erosion), .. }) = self.stir(id) {
            erosion.serves_volumes = true;
        }
    }

    /// Starts a morph. One in flight the other way is turned around. If it fails, nothing has changed.
    pub fn morph(
        &mut self,
        handle: Handle,
        ends: [(&Gd<Node3D>, Inheritance); 2],
        settings: Settings,
    ) -> Result<(), String> {
        let ids = ends.each_ref().map(|(end, _)| end.instance_id());
        if let Some(&key) = self.keys.get(&ids[0])
            && let Some(Run { act: Act::Morph(morph), .. }) = self.awake.get(&key)
            && morph.route().map(|end| morph.ends[end].id()) == [ids[1], ids[0]]
            && let Some(Run { act: Act::Morph(mut morph), .. }) = self.remove(key)
        {
            let clock = Clock::new(Drive::Forwards, morph.turn_around(settings.reveal).into(), &settings);
            self.insert(Run::new(Act::Morph(morph), clock, handle));
            return Ok(());
        }

        let settings = Rc::new(Settings { reveal_material: None, ..settings });
        let [source, destination] = ends.map(|(end, abroad)| self.subject(end, &settings, abroad));
        let ((source, source_legacy), (destination, destination_legacy)) = (source?, destination?);
        let handed = [source_legacy, destination_legacy]
            .map(|legacy| legacy.map(|legacy| legacy.gone).filter(|&gone| gone > 0.0));
        ids.into_iter().for_each(|target| self.surrender(target));
        let clock = Clock::new(
            Drive::Forwards,
            Morph::progress_at(handed[0].unwrap_or(0.0), &settings).into(),
            &settings,
        );
        self.insert(Run::new(
            Act::Morph(Box::new(Morph::new([source, destination], handed, &clock))),
            clock,
            handle,
        ));
        Ok(())
    }

    pub fn prewarm(&mut self, target: &Gd<Node3D>, settings: Settings) -> Result<(), String> {
        let subject = Subject::new(target, &Rc::new(settings), None, &self.services, false)?;
        self.rehearsals.extend(Rehearsal::new(subject));
        Ok(())
    }

    /// Whether the run's targets have anything to draw.
    pub fn can_draw(&self, id: RunId) -> bool {
        self.run(id).is_some_and(|run| run.subjects().any(|subject| subject.target.can_draw()))
    }

    fn insert(&mut self, mut run: Run) {
        self.next_key += 1;
        run.exits = run
            .subjects()
            .map(|subject| (self.on_exit)(self.sim, subject.id(), &subject.target.root))
            .collect();
        self.keys
            .extend(run.subjects().map(Subject::id).chain([run.handle.id()]).map(|id| (id, self.next_key)));
        self.awake.insert(self.next_key, run);
    }
}
