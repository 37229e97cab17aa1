//! An effect on one target: played forwards, backwards, by hand or by volumes.

mod dots;

use std::rc::Rc;

use dissolve_core::dots::{Instance, Swarm, Tick};
use dissolve_core::field::front_share;
use dissolve_core::phase::{Drive, Report};
use dissolve_core::volume::Volume;

pub use self::dots::InheritedDots;
use super::layers::Layers;
use super::surroundings::Surroundings;
use super::{Aim, Clock, Context, Fading, LATEST_JOINING, Subject};
use crate::scene::Change;
use crate::spec::EffectSpec;

pub struct Erosion {
    pub(super) layers: Layers<Swarm>,
    /// The layers of parts that its target no longer has.
    fading: Vec<Fading>,
    pub subject: Subject,
    pub surroundings: Surroundings,
    drive: Drive,
    /// The last step.
    tick: Tick,
    /// The share that is gone.
    gone: f32,
    /// What had already gone when its layers were requested. Those dots are not seen to leave.
    gone_at_start: f32,
    /// The next step must move resting dots too.
    is_forced: bool,
    /// It has had no step, and has inherited no dots.
    is_new: bool,
    /// The time since it started, which that of inherited dots is not.
    seconds: f32,
    /// Some dot was away from home after the last step.
    has_dots_away: bool,
    /// Some dot was moving in the last step.
    has_dots_in_air: bool,
    /// The steps for which its dots have waited for their materials' answers.
    steps_held: u32,
    /// Where the volumes were in the last step.
    stepped_volumes: Vec<Volume>,
    dots: DotState,
}

#[derive(Clone, Copy, PartialEq)]
enum DotState {
    Wanted,
    /// Given back until it wakes. The real target shows.
    Hibernating,
    /// Given back for good.
    Ended,
}

impl Erosion {
    /// `must_have_voxels` where the real target would otherwise show between an earlier effect's and its own.
    pub fn new(
        subject: Subject,
        clock: &Clock,
        inherited: Option<InheritedDots>,
        must_have_voxels: bool,
        cx: Context,
    ) -> Self {
        let gone = clock.progress as f32;
        let share = front_share(gone, subject.spec.trail());
        let is_for_volumes = clock.drive == Drive::Volumes && subject.spec.cuts_surface();
        let mut this = Self {
            layers: if is_for_volumes { Layers::with_reserve() } else { Layers::default() },
            fading: Vec::new(),
            surroundings: Surroundings::new(&subject),
            subject,
            drive: clock.drive,
            tick: Tick { from: share, to: share, scale: 1.0, ..Tick::default() },
            gone,
            gone_at_start: gone,
            is_forced: true,
            is_new: inherited.is_none(),
            seconds: 0.0,
            has_dots_away: false,
            has_dots_in_air: inherited.is_some(),
            steps_held: 0,
            stepped_volumes: Vec::new(),
            dots: DotState::Wanted,
        };
        if let Some(InheritedDots { layers, tick, level }) = inherited {
            this.surroundings.level = level;
            (this.layers, this.tick) =
                (layers, Tick { seconds: tick.seconds, scale: tick.scale, ..this.tick });
        }
        this.surroundings.wind = cx.sim.wind.get();
        this.start_layers(must_have_voxels, cx);
        this
    }

    /// Starts again with edited settings, with dots in the air as if it had been playing so all along.
    pub fn retune(&mut self, spec: &Rc<EffectSpec>, cx: Context) {
        self.layers.clear();
        self.subject.retune(spec, &cx.resources.assets);
        let chosen_attractor = self.surroundings.chosen_attractor;
        self.surroundings = Surroundings::new(&self.subject);
        self.surroundings.chosen_attractor = chosen_attractor;
        (self.tick.to, self.gone_at_start) = (front_share(self.gone, spec.trail()), 0.0);
        self.start_layers(true, cx);
    }

    pub fn aim(&mut self, aim: Aim, cx: Context) {
        self.subject.read_pose();
        self.subject.front.aim(aim, &self.subject.target);
        self.restart_layers(cx);
    }

    /// Has `change` act on its hits, once the real surface has been read.
    pub fn change_hits<T>(&mut self, cx: Context, change: impl FnOnce(&mut Subject) -> T) -> T {
        if !self.subject.target.backlog.is_empty() {
            self.subject.target.backlog.hurry();
            self.follow_changes(cx);
        }
        let result = change(&mut self.subject);
        if !self.has_dots_in_air {
            self.surroundings.reset(&self.subject);
        }
        self.show(cx);
        result
    }

    pub fn visible_dots(&self) -> impl Iterator<Item = Instance> {
        self.layers.visible_dots()
    }

    /// Whether voxels or chunks are drawn in the place of some part.
    pub fn has_stand_ins(&self) -> bool {
        !self.subject.spec.cuts_surface() && self.layers.has_solids()
    }

    /// Moves the surface at once. Dots follow in the next step.
    pub fn set_progress(&mut self, progress: f32, cx: Context) {
        // With no holes or dots to keep, the field can be fitted to the parts that have joined.
        let is_opening = self.gone == 0.0 && progress > 0.0 && !self.has_dots_away;
        if is_opening && self.subject.spec.cuts_surface() && self.subject.target.is_fragmented() {
            self.subject.merge(&cx.resources.assets);
            self.restart_layers(cx);
        }
        self.gone = progress;
        self.renew_stale_shards(cx);
        self.show(cx);
    }

    fn show(&mut self, cx: Context) {
        // Until its shards are there, a target stays as it was, and shows no other effect in their place.
        let is_held = self.dots == DotState::Wanted && self.layers.lacks_shards_for(&self.subject);
        let (gone, is_open) = if is_held {
            (self.gone_at_start, self.gone_at_start > 0.0)
        } else {
            (self.gone, self.is_open())
        };
        self.layers.crack_shards((is_open || self.has_dots_away).then_some(gone));
        let keeps_cut_ready = self.subject.spec.cuts_surface()
            && self.drive != Drive::Volumes
            && self.dots != DotState::Hibernating;
        let (layers, replaces_any) = (&self.layers, !self.subject.spec.cuts_surface());
        let replaced = |section, part| replaces_any && layers.replaces(0, section, part);
        self.subject.show(gone, is_open || keeps_cut_ready, replaced, cx.resources);
    }

    fn is_open(&self) -> bool {
        self.gone > 0.0 || !self.subject.front.volumes.is_empty() || self.subject.front.has_hits()
    }

    pub fn hibernate(&mut self, cx: Context) {
        self.layers.clear();
        self.layers.allow(None);
        self.surroundings.level = None;
        self.dots = DotState::Hibernating;
        self.show(cx);
    }

    /// Goes on drawing the cut, and makes no more dots. Gives those that are still in the air.
    pub fn end_dots(&mut self) -> Vec<Fading> {
        self.dots = DotState::Ended;
        self.detach_layers(|_| true);
        std::mem::take(&mut self.fading)
    }

    pub fn wake(&mut self, cx: Context) {
        // Nothing has watched it meanwhile, and its colours may have changed too.
        self.subject.update(&cx.resources.assets);
        self.subject.merge(&cx.resources.assets);
        self.surroundings.reset(&self.subject);
        (self.dots, self.gone_at_start) = (DotState::Wanted, 0.0);
        self.start_layers(false, cx);
    }

    /// Says whether the game has changed anything.
    fn follow_changes(&mut self, cx: Context) -> bool {
        let mut change = self.subject.update(&cx.resources.assets);
        // CSG shapes, sprites and labels are built only after the `_ready` in which an effect may start.
        if change == Change::Parts && self.is_new && self.subject.target.is_fragmented() {
            self.subject.merge(&cx.resources.assets);
            change = Change::Everything;
        }
        match change {
            Change::Nothing | Change::Looks => {}
            Change::Parts => {
                self.detach_layers(|section| section.is_none_or(|section| !section.has_surfaces()))
            }
            Change::Everything => self.restart_layers(cx),
        }
        change != Change::Nothing
    }

    /// `is_watched` says whether [`Self::watch`] has run since the last step.
    pub fn step(&mut self, clock: &Clock, delta: f32, is_watched: bool, cx: Context) -> Report {
        (self.gone, self.surroundings.wind) = (clock.progress as f32, cx.sim.wind.get());
        let is_overdue =
            self.drive.is_timed() && self.tick.seconds > LATEST_JOINING * self.subject.spec.timing.duration;
        if is_overdue {
            self.subject.target.backlog.hurry();
        }
        if !is_watched {
            self.follow_changes(cx);
        }
        let are_hits_changing = self.advance_hits(delta);
        let is_closed = !self.drive.is_timed() && self.gone == 0.0;
        let has_layers = !self.layers.ready.is_empty() || self.layers.is_pending();
        let has_moved =
            (self.is_new || has_layers || is_closed || self.follows_pose()) && self.subject.read_pose();
        self.is_forced |= self.subject.front.read_volumes();
        if std::mem::take(&mut self.is_new) && has_moved {
            self.relocate();
        }
        self.renew_stale_shards(cx);
        if self.drive != Drive::Backwards {
            let is_needed = self.drive.is_timed() || self.is_open() || self.has_dots_away;
            self.surroundings.follow_level(&self.subject, is_needed, &cx.resources.physics);
        }
        let has_unsampled_parts = self.request_layers(cx);
        self.collect_layers(is_overdue, cx);
        self.show(cx);
        if !is_watched || self.steps_held > 0 || are_hits_changing {
            self.is_forced |= self.layers.follow(std::slice::from_ref(&self.subject), cx);
        }
        self.is_forced |= self.layers.advance_thinning(delta);
        let activity = self.step_layers(delta, has_moved, cx);
        (self.has_dots_away, self.has_dots_in_air) = (activity.away, activity.moving);
        if is_closed && has_moved && !activity.away {
            self.surroundings.lay_floor(&self.subject);
        }

        let is_easing =
            self.subject.front.ease_glow(delta) || self.tick.scale < 1.0 || self.layers.is_thinning();
        let is_sampling =
            self.layers.is_pending() || self.steps_held > 0 || !self.subject.target.backlog.is_empty();
        // A part that never stops changing must not keep a timed effect from ending.
        let is_surveying = self.drive == Drive::Frozen && self.surroundings.is_surveying();
        let is_waiting =
            is_sampling || is_surveying || (has_unsampled_parts && !self.drive.is_timed() && !is_closed);
        Report {
            delta,
            has_arrived: clock.has_arrived()
                && !(self.drive == Drive::Backwards && self.subject.front.has_hits()),
            is_whole: is_closed && !activity.away && !self.is_open(),
            is_busy: activity.moving || is_easing || is_waiting || (are_hits_changing && self.gone < 1.0),
            has_moved,
            follows_pose: self.follows_pose(),
            lacks_stand_ins: !self.subject.spec.cuts_surface()
                && !self.layers.has_solids()
                && !has_unsampled_parts,
        }
    }

    /// Says whether they have changed.
    fn advance_hits(&mut self, delta: f32) -> bool {
        self.seconds += delta;
        let Some(mut hits) = self.subject.front.hits_mut() else { return false };
        let (was_changing, before) = (hits.are_changing(), hits.versions());
        hits.advance(delta);
        if self.drive == Drive::Backwards {
            hits.close(self.seconds / self.subject.spec.timing.duration);
        }
        was_changing || hits.versions() != before
    }

    /// Whether moving the target changes what is drawn, even while no dot is loose.
    fn follows_pose(&self) -> bool {
        self.has_stand_ins() || self.subject.front.follows_pose()
    }

    /// Runs before each frame is drawn. Says whether something has happened that takes a step.
    pub fn watch(&mut self, is_resting: bool, cx: Context) -> bool {
        let has_changed = self.follow_changes(cx);
        let has_moved = is_resting && self.follows_pose() && self.subject.read_pose();
        self.is_forced |= self.subject.front.read_volumes();
        if has_changed {
            self.show(cx);
        }
        let has_new_dots =
            self.layers.follow(std::slice::from_ref(&self.subject), cx) || self.layers.has_answers();
        self.is_forced |= has_new_dots;
        let has_new_parts = is_resting && self.unsampled_sections().next().is_some();
        has_changed || has_moved || has_new_dots || has_new_parts || (is_resting && self.is_forced)
    }

    /// Runs last before each frame is drawn.
    pub fn refresh(&mut self, cx: Context) {
        self.layers.refresh(cx.resources);
        self.fading.iter_mut().for_each(|fading| fading.refresh(cx.resources));
    }
}
