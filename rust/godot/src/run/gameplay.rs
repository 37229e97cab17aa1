//! What a game does to a run and asks of it, besides its progress. Its targets must be present.

use dissolve_core::phase::{Drive, Event};
use glam::Vec3;
use godot::prelude::*;

use super::{Context, Effect, Resources, Run, SavedHit, Shot, Subject};

impl Run {
    /// The target of an erosion, or what a morph is leaving.
    pub fn source(&self) -> &Subject {
        match &self.effect {
            Effect::Erosion(erosion) => &erosion.subject,
            Effect::Morph(morph) => &morph.ends[morph.route()[0]],
        }
    }

    /// Wakes it, and has `change` act on a target whose real surface has been read.
    fn change_hits<T>(
        &mut self,
        target: InstanceId,
        resources: &Resources,
        change: impl FnOnce(&mut Subject) -> T,
    ) -> Option<T> {
        self.handle_event(Event::Opened, resources);
        let cx = Context { resources, sim: &self.sim };
        match &mut self.effect {
            Effect::Erosion(erosion) => Some(erosion.change_hits(cx, change)),
            Effect::Morph(morph) => morph.ends.iter_mut().find(|end| end.id() == target).map(change),
        }
    }

    pub fn hit(&mut self, target: InstanceId, shot: Shot, resources: &Resources) {
        self.change_hits(target, resources, |subject| subject.hit(shot));
        self.cues.is_sound_due |= self.clock.drive == Drive::Manual;
    }

    pub fn load_hits(&mut self, hits: &[SavedHit], resources: &Resources) -> Result<(), String> {
        self.change_hits(self.source().id(), resources, |subject| subject.load_hits(hits)).unwrap_or(Ok(()))
    }

    /// Brings its poses up to date for a question.
    pub fn read_poses(&mut self) {
        let has_moved =
            self.subjects_mut().iter_mut().fold(false, |moved, subject| subject.read_pose() | moved);
        // Its next step would otherwise take the target to be where it was.
        self.needs_step |= has_moved;
    }

    /// In a morph, it goes over from the source's to the destination's.
    pub fn front_position(&self) -> Vec3 {
        let position = |subject: &Subject| subject.front.position(&subject.target);
        match &self.effect {
            Effect::Erosion(erosion) => position(&erosion.subject),
            Effect::Morph(morph) => {
                let [from, to] = morph.route().map(|end| position(&morph.ends[end]));
                from.lerp(to, self.clock.progress as f32)
            }
        }
    }

    /// In a morph, it is asked of the end that is nearer.
    pub fn is_gone_at(&self, point: Vec3) -> bool {
        match &self.effect {
            Effect::Erosion(erosion) => erosion.subject.is_gone_at(point, erosion.layers.shards()),
            Effect::Morph(morph) => {
                let distance = |end: &Subject| {
                    let nearest = end.target.nearest(point);
                    nearest.map_or(f32::INFINITY, |(section, site)| {
                        section.posed.locate(&site.spot).distance(point)
                    })
                };
                let ends = morph.ends.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
                ends.is_some_and(|end| end.is_gone_at(point, morph.layers.shards()))
            }
        }
    }

    /// Keeps its light and its sound with it.
    pub(super) fn follow_cues(&mut self, resources: &Resources) {
        if self.cues.has_sound() {
            self.read_poses();
        }
        let mut cues = std::mem::take(&mut self.cues);
        cues.follow(self, resources);
        self.cues = cues;
    }
}
