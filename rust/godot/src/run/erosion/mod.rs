//! An effect on one target: played forwards, backwards or by hand.

mod clouds;

use std::sync::Arc;

use dissolve_core::budget::Share;
use dissolve_core::dots::{Activity, Instance, Role, Swarm, Tick};
use dissolve_core::field::front_share;
use dissolve_core::sampling::Sample;

use self::clouds::Bequest;
use super::clock::{Clock, Drive};
use super::leftover::Leftover;
use super::subject::{Aim, Change, Legacy, Showing, Subject};
use super::surroundings::Surroundings;
use super::{LATEST_JOINING, Need, beacons};
use crate::clouds::{Cloud, Display};
use crate::scene::Sampling;

pub struct Erosion {
    /// Each with the sample that it was made from.
    clouds: Vec<(Cloud<Swarm>, Arc<Sample>)>,
    /// Dots that are still being sampled, and the budget held for them.
    awaited: Option<(Sampling, Share)>,
    /// The clouds of shapes that its target no longer has.
    shed: Vec<Leftover>,
    /// A hash of the albedos that the dots at home have, once that is not their sample's.
    palette: Option<u64>,
    pub subject: Subject,
    pub surroundings: Surroundings,
    /// The last step.
    tick: Tick,
    /// The share that is gone.
    gone: f32,
    /// What had already gone when it began. Those dots are not seen to leave.
    gone_at_start: f32,
    drive: Drive,
    is_disturbed: bool,
    /// It has had no step, and has taken over no clouds.
    is_fresh: bool,
    idle_seconds: f32,
    pub is_hibernating: bool,
    /// It was started for volumes, and ends when they have left.
    pub serves_volumes: bool,
}

impl Erosion {
    pub fn new(subject: Subject, clock: &Clock, inherited: Option<Bequest>) -> Self {
        Self::starting(subject, clock, inherited, clock.progress as f32)
    }

    fn starting(subject: Subject, clock: &Clock, inherited: Option<Bequest>, gone_at_start: f32) -> Self {
        let gone = clock.progress as f32;
        let share = front_share(gone, subject.settings.trail());
        let mut this = Self {
            clouds: Vec::new(),
            awaited: None,
            shed: Vec::new(),
            palette: None,
            surroundings: Surroundings::new(&subject),
            subject,
            tick: Tick { from: share, to: share, presence: 1.0, ..Tick::default() },
            gone,
            gone_at_start,
            drive: clock.drive,
            is_disturbed: true,
            is_fresh: inherited.is_none(),
            idle_seconds: 0.0,
            is_hibernating: false,
            serves_volumes: false,
        };
        match inherited {
            Some(Bequest { clouds, tick, pose_version }) => {
                this.subject.target.posed.succeed(pose_version);
                this.tick = Tick { seconds: tick.seconds, presence: tick.presence, ..this.tick };
                (this.clouds, this.palette) = (clouds, Some(0));
            }
            None => this.make_clouds(),
        }
        this.show();
        this
    }

    /// Starts again as `subject`, with dots in the air as if it had been playing so all along.
    pub fn retune(&mut self, subject: Subject, clock: &Clock) {
        // First, so that the new dots get the old ones' share of the budget.
        (self.clouds, self.awaited) = (Vec::new(), None);
        let chosen = self.surroundings.chosen_attractor;
        *self = Self::starting(subject, clock, None, 0.0);
        self.surroundings.chosen_attractor = chosen;
        self.keep_voxels();
    }

    pub fn aim(&mut self, aim: Aim) {
        self.subject.read_pose();
        self.subject.aim(aim);
        let had_stand_ins = self.has_stand_ins();
        // A cloud that has not moved yet has nothing to leave behind.
        if self.tick.seconds == 0.0 {
            self.clouds.clear();
        }
        self.remake_clouds();
        if had_stand_ins {
            self.keep_voxels();
        }
    }

    pub fn legacy(&self) -> Legacy {
        self.subject.legacy(self.gone)
    }

    pub fn visible_dots(&self) -> impl Iterator<Item = Instance> {
        self.clouds.iter().flat_map(|(cloud, _)| cloud.visible_dots())
    }

    /// Whether dots or chunks are drawn in the target's place.
    pub fn has_stand_ins(&self) -> bool {
        let settings = &self.subject.settings;
        let role = if settings.dots_enabled { Role::Voxel } else { Role::Pivot };
        !settings.surface_enabled && self.clouds.iter().any(|(cloud, _)| cloud.role == role)
    }

    /// Moves the surface at once. Dots follow in the next step.
    pub fn set_progress(&mut self, progress: f32) {
        self.gone = progress;
        if progress > 0.0 {
            self.wake();
        }
        self.show();
    }

    fn show(&mut self) {
        let is_untouched = self.gone == 0.0 && self.subject.volumes.is_empty();
        self.subject.show(if self.has_stand_ins() {
            Showing::Hidden(self.gone)
        } else if self.is_hibernating || (is_untouched && !self.subject.settings.surface_enabled) {
            Showing::Whole
        } else {
            Showing::Cut(self.gone)
        });
    }

    fn wake(&mut self) {
        if std::mem::take(&mut self.is_hibernating) && self.subject.target.is_present() {
            // Nothing has watched it meanwhile, and its colours may have changed too.
            self.subject.read_again();
            self.surroundings.settle(&self.subject);
            // The dots start at home, and leave in the next step.
            let gone = std::mem::take(&mut self.gone);
            self.make_clouds();
            (self.gone, self.gone_at_start, self.idle_seconds) = (gone, 0.0, 0.0);
        }
    }

    fn notice_changes(&mut self) -> bool {
        let (had_stand_ins, change) = (self.has_stand_ins(), self.subject.notice_changes());
        if change == Change::Completed {
            (self.clouds, self.awaited) = (Vec::new(), None);
            self.make_clouds();
        } else if change == Change::Shape {
            self.remake_clouds();
        } else if change == Change::Look {
            // The sample's colours are those of the old reading.
            self.palette = self.palette.or(Some(0));
            self.recolor();
            for (cloud, _) in &mut self.clouds {
                if let Display::Chunks(chunks) = &mut cloud.display {
                    chunks.redress(&self.subject.target, &self.subject.services.library);
                }
            }
        }
        if had_stand_ins && !self.has_stand_ins() {
            self.keep_voxels();
        }
        change != Change::Nothing
    }

    /// Reads where the target and its volumes are. Says whether the target has moved.
    fn look_around(&mut self) -> bool {
        let moved = self.subject.read_pose();
        self.is_disturbed |= self.subject.read_volumes();
        if !self.subject.volumes.is_empty() {
            self.wake();
        }
        moved
    }

    /// `is_watched` says whether [`Self::watch`] has run since the last step.
    pub fn step(&mut self, clock: &Clock, delta: f32, is_watched: bool) -> Need {
        self.gone = clock.progress as f32;
        let is_overdue = matches!(self.drive, Drive::Forwards | Drive::Backwards)
            && self.tick.seconds > LATEST_JOINING * self.subject.settings.duration;
        if is_overdue {
            self.subject.target.unread.hurry();
        }
        if !is_watched && !self.is_hibernating {
            self.notice_changes();
        }
        let is_waiting = matches!(self.drive, Drive::Manual | Drive::Frozen) && self.gone == 0.0;
        let cares_for_pose = self.is_fresh
            || !self.clouds.is_empty()
            || self.awaited.is_some()
            || is_waiting
            || self.subject.cut_follows_pose();
        let moved = cares_for_pose && self.look_around();
        if std::mem::take(&mut self.is_fresh) && moved {
            self.relocate();
        }
        self.collect_dots(is_overdue);
        let mut activity = self.step_clouds(delta);
        self.shed.retain_mut(|leftover| leftover.step(delta));
        activity = activity.or(Activity {
            changed: false,
            moving: !self.shed.is_empty(),
            away: !self.shed.is_empty(),
        });

        let is_expecting = self.awaited.is_some() || !self.subject.target.unread.is_empty();
        let is_easing = self.subject.ease_edge(delta);
        let is_idle =
            is_waiting && !activity.away && self.subject.volumes.is_empty() && !is_expecting && !is_easing;
        if is_waiting && moved && !activity.away {
            self.surroundings.lay_floor(&self.subject);
        }
        // Or a character that never stands still would keep its dots after a volume has gone.
        let is_restless = moved && (!self.serves_volumes || beacons::any_for(self.subject.id()));
        self.idle_seconds = if is_idle && !is_restless { self.idle_seconds + delta } else { 0.0 };
        let patience = self.subject.settings.hibernate_seconds;
        let has_no_voxels = self.clouds.is_empty() && !self.subject.settings.surface_enabled;
        if is_idle && (has_no_voxels || (!is_restless && self.idle_seconds >= patience)) {
            self.clouds.clear();
            self.is_hibernating = true;
        }
        self.show();

        let is_busy = activity.moving || is_easing || is_expecting || self.tick.presence < 1.0;
        let may_change = (is_idle && patience.is_finite()) || (moved && self.follows_pose());
        match self.drive {
            _ if self.is_hibernating => Need::Sleep,
            Drive::Backwards if clock.has_arrived() => Need::Ending,
            Drive::Forwards if clock.has_arrived() && !is_busy => Need::Ending,
            Drive::Manual | Drive::Frozen if !is_busy && !may_change => Need::Watching,
            _ => Need::Steps,
        }
    }

    /// Whether moving the target changes what is drawn, even while no dot is loose.
    fn follows_pose(&self) -> bool {
        self.has_stand_ins() || self.subject.cut_follows_pose()
    }

    /// Runs before each frame is drawn. Says whether something has happened that takes a step.
    pub fn watch(&mut self, is_resting: bool) -> bool {
        let mut is_stirred = !self.is_hibernating && self.notice_changes();
        if is_resting && self.follows_pose() {
            let was_hibernating = self.is_hibernating;
            let moved = self.look_around();
            is_stirred |= !self.is_hibernating && (moved || self.is_disturbed || was_hibernating);
        } else {
            self.is_disturbed |= self.subject.read_volumes();
        }
        if !self.is_hibernating && (self.subject.refresh() || self.has_stand_ins()) {
            self.recolor();
            is_stirred |= is_resting && self.is_disturbed;
        }
        self.shed.iter_mut().for_each(Leftover::watch);
        self.clouds.iter_mut().for_each(|(cloud, _)| cloud.watch());
        is_stirred
    }
}
