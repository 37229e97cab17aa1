//! One effect, with its clock, its phase and its controller.

use std::rc::Rc;
use std::sync::atomic::Ordering;

use dissolve_core::dots::Instance;
use dissolve_core::phase::{Drive, Event, Phase, Rules};
use glam::Vec3;
use godot::classes::{ShaderMaterial, Tween};
use godot::prelude::*;

use super::cues::Cues;
use super::surroundings::Attractor;
use super::{Aim, Clock, Context, Erosion, Fading, Handle, Morph, Resources, Sim, Subject, VolumeShape};
use crate::spec::EffectSpec;

pub enum Effect {
    Erosion(Box<Erosion>),
    Morph(Box<Morph>),
}

/// Dropping it restores its targets, gives back its dots, and finishes its controller with `false`.
pub struct Run {
    pub effect: Effect,
    pub clock: Clock,
    pub phase: Phase,
    pub sim: Rc<Sim>,
    /// A volume's run has none.
    pub handle: Option<Rc<Handle>>,
    /// The tween of a one-liner, which drives it.
    pub tween: Option<Gd<Tween>>,
    /// It needs a step even if no time passes.
    pub needs_step: bool,
    pub(super) cues: Cues,
    is_watched: bool,
}

impl Run {
    pub fn new(effect: Effect, clock: Clock, sim: &Rc<Sim>, handle: Option<Handle>) -> Self {
        let (sim, handle) = (Rc::clone(sim), handle.map(Rc::new));
        let mut cues = Cues::default();
        cues.is_sound_due = clock.drive.is_timed() || clock.drive == Drive::Tween;
        let run = Self {
            effect,
            clock,
            phase: Phase::Running,
            sim,
            handle,
            tween: None,
            needs_step: true,
            cues,
            is_watched: false,
        };
        run.publish();
        run
    }

    pub fn subjects(&self) -> &[Subject] {
        match &self.effect {
            Effect::Erosion(erosion) => std::slice::from_ref(&erosion.subject),
            Effect::Morph(morph) => &morph.ends,
        }
    }

    pub(super) fn subjects_mut(&mut self) -> &mut [Subject] {
        match &mut self.effect {
            Effect::Erosion(erosion) => std::slice::from_mut(&mut erosion.subject),
            Effect::Morph(morph) => &mut morph.ends,
        }
    }

    pub fn is_present(&self) -> bool {
        self.subjects().iter().all(|subject| subject.target.is_present())
    }

    pub fn has_stand_ins(&self) -> bool {
        match &self.effect {
            Effect::Erosion(erosion) => erosion.has_stand_ins(),
            Effect::Morph(morph) => morph.has_stand_ins(),
        }
    }

    /// Whether nothing of it is drawn, so that it needs no watching.
    pub fn is_asleep(&self) -> bool {
        self.phase == Phase::Hibernating && self.subjects()[0].target.options.replacement.is_none()
    }

    pub fn visible_dots(&self) -> Vec<Instance> {
        match &self.effect {
            Effect::Erosion(erosion) => erosion.visible_dots().collect(),
            Effect::Morph(morph) => morph.visible_dots().collect(),
        }
    }

    pub fn chunk_positions(&self) -> Vec<Vec3> {
        match &self.effect {
            Effect::Erosion(erosion) => erosion.layers.chunk_positions(),
            Effect::Morph(morph) => morph.layers.chunk_positions(),
        }
    }

    pub fn materials(&self, resources: &Resources) -> Vec<Gd<ShaderMaterial>> {
        resources.owners.prepare(&resources.materials);
        self.subjects()
            .iter()
            .flat_map(|subject| subject.claims.all())
            .flat_map(|claim| claim.materials())
            .collect()
    }

    /// Makes no more dots, and gives those that are in the air.
    pub fn end_dots(&mut self) -> Vec<Fading> {
        match &mut self.effect {
            Effect::Erosion(erosion) => erosion.end_dots(),
            Effect::Morph(morph) => morph.end_dots(),
        }
    }

    /// Moves on to the next phase, and does what entering or leaving hibernation takes.
    pub fn handle_event(&mut self, event: Event, resources: &Resources) {
        let spec = &self.subjects()[0].spec;
        let rules = Rules {
            drive: self.clock.drive,
            hibernate_seconds: spec.timing.hibernate_seconds,
            reveals: spec.reveal().is_some(),
        };
        let before = self.phase;
        self.phase = before.next(rules, event);
        if let Effect::Erosion(erosion) = &mut self.effect {
            let cx = Context { resources, sim: &self.sim };
            match (before == Phase::Hibernating, self.phase) {
                (false, Phase::Hibernating) => erosion.hibernate(cx),
                (true, Phase::Running) => erosion.wake(cx),
                _ => {}
            }
        }
        self.publish();
    }

    /// Has it stepped, even if it rests.
    pub fn mark_changed(&mut self, resources: &Resources) {
        self.needs_step = true;
        self.handle_event(Event::Changed, resources);
    }

    /// It must be present.
    pub fn set_progress(&mut self, progress: f64, resources: &Resources) {
        let is_opening = self.clock.progress == 0.0 && progress > 0.0;
        self.cues.is_sound_due |= is_opening && self.clock.drive == Drive::Manual;
        self.clock.seek(progress);
        self.handle_event(if progress > 0.0 { Event::Opened } else { Event::Changed }, resources);
        let cx = Context { resources, sim: &self.sim };
        match &mut self.effect {
            Effect::Erosion(erosion) => erosion.set_progress(progress as f32, cx),
            Effect::Morph(morph) => morph.set_progress(progress as f32, cx),
        }
    }

    /// It must be present.
    pub fn aim(&mut self, aim: Aim, resources: &Resources) {
        let cx = Context { resources, sim: &self.sim };
        match &mut self.effect {
            Effect::Erosion(erosion) => erosion.aim(aim, cx),
            Effect::Morph(morph) => morph.aim(aim, cx),
        }
    }

    pub fn attract(&mut self, attractor: InstanceId) {
        if let Effect::Erosion(erosion) = &mut self.effect {
            erosion.surroundings.chosen_attractor = Some(Attractor::new(attractor));
        }
    }

    /// Gives an effect on one target edited settings. It keeps its controller and progress, and must be present.
    pub fn retune(&mut self, spec: EffectSpec, resources: &Resources) {
        self.handle_event(Event::Opened, resources);
        if let Effect::Erosion(erosion) = &mut self.effect {
            self.clock = Clock::new(self.clock.drive, self.clock.progress, &spec.timing);
            erosion.retune(&Rc::new(spec), Context { resources, sim: &self.sim });
        }
    }

    /// Has these volumes cut `target`, which is one of its own. It must be present.
    pub fn set_volumes(&mut self, target: InstanceId, shapes: Vec<VolumeShape>, resources: &Resources) {
        let event = if shapes.is_empty() { Event::Changed } else { Event::Opened };
        if self
            .subjects_mut()
            .iter_mut()
            .find(|subject| subject.id() == target)
            .is_some_and(|subject| subject.front.set_volumes(shapes))
        {
            self.needs_step = true;
            self.handle_event(event, resources);
        }
    }

    pub fn step(&mut self, delta: f64, resources: &Resources) {
        self.needs_step = false;
        if !self.is_present() || self.tween.as_mut().is_some_and(|tween| !tween.is_valid()) {
            return self.handle_event(Event::Lost, resources);
        }
        let is_watched = delta > 0.0 && std::mem::take(&mut self.is_watched);
        self.advance(delta, is_watched, resources);
    }

    fn advance(&mut self, delta: f64, is_watched: bool, resources: &Resources) {
        self.clock.advance(delta);
        let cx = Context { resources, sim: &self.sim };
        let report = match &mut self.effect {
            Effect::Erosion(erosion) => erosion.step(&self.clock, delta as f32, is_watched, cx),
            Effect::Morph(morph) => morph.step(&self.clock, delta as f32, is_watched, cx),
        };
        self.handle_event(Event::Stepped(report), resources);
        self.follow_cues(resources);
    }

    /// Runs before each frame is drawn, even while the game is paused.
    pub fn watch(&mut self, resources: &Resources) {
        if !self.is_present() {
            self.needs_step = true;
            return;
        }
        self.is_watched = true;
        let cx = Context { resources, sim: &self.sim };
        let has_changed = match &mut self.effect {
            Effect::Erosion(erosion) => erosion.watch(!self.phase.needs_steps(), cx),
            Effect::Morph(morph) => morph.watch(cx),
        };
        if has_changed {
            self.advance(0.0, true, resources);
            // Whatever that step has led to is seen to in the next.
            self.needs_step = true;
        }
    }

    /// Runs last before each frame is drawn.
    pub fn refresh(&mut self, resources: &Resources) {
        let cx = Context { resources, sim: &self.sim };
        match &mut self.effect {
            Effect::Erosion(erosion) => erosion.refresh(cx),
            Effect::Morph(morph) => morph.refresh(cx),
        }
    }

    fn publish(&self) {
        if let Some(handle) = &self.handle {
            handle.set_progress(self.clock.progress);
            // Backwards, hits may still be closing, and the effect ends once they have.
            if self.clock.progress >= 1.0 && (self.clock.has_arrived() || self.clock.drive == Drive::Manual) {
                handle.finish_surface(true);
            }
            handle.status.is_hibernating.store(self.phase == Phase::Hibernating, Ordering::Relaxed);
        }
    }
}
