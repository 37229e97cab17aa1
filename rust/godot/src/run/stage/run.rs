//! One effect, with its clock and its controller.

use dissolve_core::dots::Instance;
use godot::classes::Tween;
use godot::prelude::*;

use crate::connection::Connection;
use crate::run::clock::Clock;
use crate::run::erosion::Erosion;
use crate::run::leftover::Leftover;
use crate::run::morph::Morph;
use crate::run::subject::{Aim, Legacy, Subject};
use crate::run::{Handle, Need};

pub enum Act {
    Erosion(Box<Erosion>),
    Morph(Box<Morph>),
}

/// Dropping it restores its targets, gives back its dots, and finishes its controller with `false`.
pub struct Run {
    pub act: Act,
    pub clock: Clock,
    pub handle: Handle,
    /// The tween of a one-liner, which drives it.
    pub tween: Option<Gd<Tween>>,
    /// Time alone changes nothing.
    pub is_resting: bool,
    /// It needs a step even if no time passes.
    pub is_due: bool,
    pub exits: Vec<Connection>,
}

impl Run {
    pub fn new(act: Act, clock: Clock, handle: Handle) -> Self {
        handle.status.progress.set(clock.progress);
        Self { act, clock, handle, tween: None, is_resting: false, is_due: true, exits: Vec::new() }
    }

    pub fn subjects(&self) -> std::slice::Iter<'_, Subject> {
        match &self.act {
            Act::Erosion(erosion) => std::slice::from_ref(&erosion.subject).iter(),
            Act::Morph(morph) => morph.ends.iter(),
        }
    }

    pub fn visible_dots(&self) -> Vec<Instance> {
        match &self.act {
            Act::Erosion(erosion) => erosion.visible_dots().collect(),
            Act::Morph(morph) => morph.visible_dots().collect(),
        }
    }

    pub fn is_present(&self) -> bool {
        self.subjects().all(|subject| subject.target.is_present())
    }

    pub fn serves_volumes(&self) -> bool {
        matches!(&self.act, Act::Erosion(erosion) if erosion.serves_volumes)
    }

    /// A run that serves volumes is no effect of the user's, and leaves none.
    pub fn legacy(&self, target: InstanceId) -> Option<Legacy> {
        let end =
            self.subjects().position(|subject| subject.id() == target).filter(|_| !self.serves_volumes())?;
        Some(match &self.act {
            Act::Erosion(erosion) => erosion.legacy(),
            Act::Morph(morph) => morph.legacy(end),
        })
    }

    pub fn release_clouds(&mut self) -> Vec<Leftover> {
        match &mut self.act {
            Act::Erosion(erosion) => erosion.release_clouds(),
            Act::Morph(morph) => Vec::from_iter(morph.release_clouds()),
        }
    }

    pub fn set_progress(&mut self, progress: f64) {
        self.clock.seek(progress);
        if self.is_present() {
            match &mut self.act {
                Act::Erosion(erosion) => erosion.set_progress(progress as f32),
                Act::Morph(morph) => morph.set_progress(progress as f32),
            }
        }
        self.publish();
    }

    pub fn aim(&mut self, aim: Aim) {
        match &mut self.act {
            Act::Erosion(erosion) => erosion.aim(aim),
            Act::Morph(morph) => morph.aim(aim),
        }
    }

    /// `None` if it cannot go on.
    pub fn step(&mut self, delta: f64, is_watched: bool) -> Option<Need> {
        if !self.is_present() || self.tween.as_ref().is_some_and(|tween| !tween.clone().is_valid()) {
            return None;
        }
        self.clock.advance(delta);
        let mut need = match &mut self.act {
            Act::Erosion(erosion) => erosion.step(&self.clock, delta as f32, is_watched),
            Act::Morph(morph) => morph.step(&self.clock, delta as f32, is_watched),
        };
        if self.tween.is_some() {
            need = Need::Steps;
        } else if need == Need::Ending && self.handle.status.is_finished.get() {
            need = Need::Watching;
        }
        (self.is_resting, self.is_due) = (need != Need::Steps, false);
        self.publish();
        Some(need)
    }

    /// Says whether something has happened that takes a step.
    pub fn watch(&mut self) -> bool {
        match &mut self.act {
            Act::Erosion(erosion) => erosion.watch(self.is_resting),
            Act::Morph(morph) => {
                morph.watch();
                false
            }
        }
    }

    fn publish(&self) {
        self.handle.status.progress.set(self.clock.progress);
        self.handle
            .status
            .is_hibernating
            .set(matches!(&self.act, Act::Erosion(erosion) if erosion.is_hibernating));
    }
}
