//! An effect on one target: played forwards, backwards or by hand.

use std::hash::BuildHasher;
use std::sync::Arc;

use dissolve_core::budget::Share;
use dissolve_core::dots::{Motion, Role, Swarm, Tick};
use dissolve_core::field::{Ranking, front_share};
use dissolve_core::sampling::Sample;
use rustc_hash::FxBuildHasher;

use super::clock::{Clock, Drive};
use super::dot_style::{PIVOT_STYLE, dot_style};
use super::leftover::Leftover;
use super::subject::{Aim, Change, Legacy, Showing, Subject};
use super::surroundings::Surroundings;
use super::{EASING_SECONDS, LATEST_JOINING, Need};
use crate::clouds::{Activity, Canvas, Cloud, Display};
use crate::scene::Sampling;

/// A pace at which every loose dot has long faded.
const LONG_AGO: f32 = 1e9;

pub struct Erosion {
    /// Each with the sample that it was made from.
    clouds: Vec<(Cloud<Swarm>, Arc<Sample>)>,
    /// Dots that are still being sampled, and the budget held for them.
    awaited: Option<(Sampling, Share, usize)>,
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
    idle_seconds: f32,
    pub is_hibernating: bool,
}

/// Clouds on their way from one effect to the next.
pub struct Bequest {
    clouds: Vec<(Cloud<Swarm>, Arc<Sample>)>,
    tick: Tick,
    pose_version: u32,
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
            idle_seconds: 0.0,
            is_hibernating: false,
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

    /// Gives up its clouds to the effect that takes over, if that would make the same ones.
    pub fn bequeath(&mut self, heir: &Subject) -> Option<Bequest> {
        let own = &self.subject;
        let fits = !self.clouds.is_empty()
            && self.awaited.is_none()
            && heir.settings.has_same_clouds(&own.settings)
            && heir.field.recipe == own.field.recipe
            && heir.target.posed.body().has_same_shape(own.target.posed.body());
        fits.then(|| Bequest {
            clouds: std::mem::take(&mut self.clouds),
            tick: self.tick,
            pose_version: own.target.posed.version(),
        })
    }

    /// Starts again as `subject`, with dots in the air as if it had been playing so all along.
    pub fn retune(&mut self, subject: Subject, clock: &Clock) {
        // First, so that the new dots get the old ones' share of the budget.
        (self.clouds, self.awaited) = (Vec::new(), None);
        *self = Self::starting(subject, clock, None, 0.0);
    }

    fn make_clouds(&mut self) {
        if !self.subject.target.unread.is_empty() {
            return;
        }
        let (settings, services) = (self.subject.settings.clone(), self.subject.services.clone());
        let granted = if settings.dots_enabled { services.grant(settings.max_points as usize) } else { 0 };
        if granted > 0 {
            self.awaited = Some((self.subject.sampling(granted), services.budget.take(granted), granted));
            self.collect_dots();
        }
        if settings.chunks_enabled {
            let (pivots, ranks, display) = self.subject.chunks();
            let ranking = Ranking { grains: vec![0.0; ranks.len()], ranks };
            let swarm = Swarm::new(&pivots, &ranking, false, self.subject.field.recipe.seed);
            self.add_cloud(Cloud { dots: swarm, style: PIVOT_STYLE, display }, Arc::new(pivots));
        }
    }

    /// Lets the dots join once they are sampled.
    fn collect_dots(&mut self) {
        let is_timed = matches!(self.drive, Drive::Forwards | Drive::Backwards);
        let is_overdue = is_timed && self.tick.seconds > LATEST_JOINING * self.subject.settings.duration;
        let Some((sampling, share, granted)) =
            self.awaited.take_if(|(sampling, ..)| is_overdue || sampling.get().is_some())
        else {
            return;
        };
        drop(share);
        let (sample, subject) = (sampling.wait(), &mut self.subject);
        if sample.sites.is_empty() {
            return;
        }
        let style = dot_style(&subject.settings, sample.dot_size, granted);
        let canvas =
            Canvas::new(sample.sites.len(), style.size, &subject.settings, subject.venue, &subject.services);
        let (sorted, seed) =
            (self.drive != Drive::Manual || !subject.dress().has_volumes, subject.field.recipe.seed);
        let swarm = Swarm::new(sample, &subject.rank(sample), sorted, seed);
        self.add_cloud(Cloud { dots: swarm, style, display: Display::Dots(canvas) }, Arc::clone(sample));
    }

    fn add_cloud(&mut self, mut cloud: Cloud<Swarm>, sample: Arc<Sample>) {
        if self.gone > 0.0 {
            let was_seen_to_leave = self.drive == Drive::Backwards || self.gone_at_start == 0.0;
            let pace = if was_seen_to_leave { self.pace() } else { LONG_AGO };
            let motion = self.surroundings.motion(&self.subject, 0.0);
            cloud.dots.catch_up(self.tick, pace, &motion, &mut self.subject.target.posed);
            if self.drive == Drive::Backwards && (self.gone >= 1.0 || self.subject.settings.surface_enabled) {
                self.tick.presence = 0.0;
            }
        }
        self.clouds.push((cloud, sample));
        self.palette = None;
        self.is_disturbed = true;
    }

    /// Seconds for the front to pass all ranks.
    fn pace(&self) -> f32 {
        self.subject.settings.duration / front_share(1.0, self.subject.settings.trail())
    }

    /// Hands over the clouds, whose loose dots then finish fading.
    pub fn release_clouds(&mut self) -> Vec<Leftover> {
        self.awaited = None;
        let motion = self.surroundings.motion(&self.subject, 0.0);
        let clouds = self.clouds.drain(..).map(|(cloud, _)| cloud).collect();
        self.shed.drain(..).chain(Leftover::of_swarms(clouds, motion, self.tick)).collect()
    }

    /// Gives the dots at home the colours that the target has now.
    fn recolor(&mut self) {
        let Subject { target, services, .. } = &self.subject;
        for (cloud, sample) in self.clouds.iter_mut().filter(|(cloud, _)| cloud.style.role != Role::Pivot) {
            let (albedos, body) = (target.albedos(&services.library.assets), target.posed.body());
            let sampled =
                || FxBuildHasher.hash_one(body.pieces.iter().map(|piece| &piece.albedo).collect::<Vec<_>>());
            let palette = FxBuildHasher.hash_one(&albedos);
            if self.palette.replace(palette).unwrap_or_else(sampled) != palette {
                cloud.dots.recolor(|index| {
                    sample.sites[index].color(body, &albedos[sample.sites[index].spot.piece as usize])
                });
                self.is_disturbed = true;
            }
        }
    }

    fn remake_clouds(&mut self) {
        self.shed = self.release_clouds();
        self.gone_at_start = self.gone;
        if !self.is_hibernating {
            self.make_clouds();
        }
        self.show();
    }

    pub fn aim(&mut self, aim: Aim) {
        self.subject.read_pose();
        self.subject.aim(aim);
        // A cloud that has not moved yet has nothing to leave behind.
        if self.tick.seconds == 0.0 {
            self.clouds.clear();
        }
        self.remake_clouds();
    }

    pub fn legacy(&self) -> Legacy {
        self.subject.legacy(self.gone)
    }

    pub fn displays(&self) -> impl Iterator<Item = &Display> {
        self.clouds.iter().map(|(cloud, _)| &cloud.display)
    }

    /// Whether dots or chunks are drawn in the target's place.
    fn has_stand_ins(&self) -> bool {
        let settings = &self.subject.settings;
        let role = if settings.dots_enabled { Role::Voxel } else { Role::Pivot };
        !settings.surface_enabled && self.clouds.iter().any(|(cloud, _)| cloud.style.role == role)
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
        let change = self.subject.notice_changes();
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
        change != Change::Nothing
    }

    /// Reads where the target and its volumes are. Says whether the target has moved.
    fn look_around(&mut self) -> bool {
        let moved = self.subject.read_pose();
        if moved && self.subject.field.recipe.world_space {
            for (cloud, sample) in self.clouds.iter_mut().filter(|(cloud, _)| cloud.style.role != Role::Pivot)
            {
                cloud.dots.rank(&self.subject.rank(sample));
            }
            self.is_disturbed = true;
        }
        self.is_disturbed |= self.subject.read_volumes();
        if !self.subject.volumes.is_empty() {
            self.wake();
        }
        moved
    }

    /// `is_watched` says whether [`Self::watch`] has run since the last step.
    pub fn step(&mut self, clock: &Clock, delta: f32, is_watched: bool) -> Need {
        self.gone = clock.progress as f32;
        if !is_watched && !self.is_hibernating {
            self.notice_changes();
        }
        let is_waiting = matches!(self.drive, Drive::Manual | Drive::Frozen) && self.gone == 0.0;
        let cares_for_pose = !self.clouds.is_empty()
            || self.awaited.is_some()
            || is_waiting
            || self.subject.cut_follows_pose();
        let moved = cares_for_pose && self.look_around();
        self.collect_dots();
        let mut activity = self.step_clouds(delta);
        self.shed.retain_mut(|leftover| leftover.step(delta));
        activity = activity.or(Activity { moving: !self.shed.is_empty(), away: !self.shed.is_empty() });

        let is_expecting = self.awaited.is_some() || !self.subject.target.unread.is_empty();
        let is_idle = is_waiting && !activity.away && self.subject.volumes.is_empty() && !is_expecting;
        self.idle_seconds = if is_idle && !moved { self.idle_seconds + delta } else { 0.0 };
        let patience = self.subject.settings.hibernate_seconds;
        let has_no_voxels = self.clouds.is_empty() && !self.subject.settings.surface_enabled;
        if is_idle && (has_no_voxels || (!moved && self.idle_seconds >= patience)) {
            self.clouds.clear();
            self.is_hibernating = true;
        }
        self.show();

        let is_busy = activity.moving || is_expecting || self.tick.presence < 1.0;
        let may_change = (is_idle && patience.is_finite()) || (moved && self.follows_pose());
        match self.drive {
            _ if self.is_hibernating => Need::Sleep,
            Drive::Backwards if clock.has_arrived() => Need::Ending,
            Drive::Forwards if clock.has_arrived() && !is_busy => Need::Ending,
            Drive::Manual | Drive::Frozen if !is_busy && !may_change => Need::Watching,
            _ => Need::Steps,
        }
    }

    fn step_clouds(&mut self, delta: f32) -> Activity {
        let (is_frozen, pace) = (self.drive == Drive::Frozen, self.pace());
        let delta = if is_frozen { 0.0 } else { delta };
        let presence = (self.tick.presence + delta / EASING_SECONDS).min(1.0);
        self.tick = Tick {
            delta,
            seconds: self.tick.seconds + delta,
            from: self.tick.to,
            to: front_share(self.gone, self.subject.settings.trail()),
            presence,
            disturbed: std::mem::take(&mut self.is_disturbed) || presence != self.tick.presence,
        };
        if self.clouds.is_empty() {
            return Activity::default();
        }
        let mut motion = self.surroundings.motion(&self.subject, delta);
        motion.gathering = (self.drive == Drive::Backwards).then_some(pace);
        let orientation = (!self.subject.settings.surface_enabled).then(|| self.subject.orientation());
        let (posed, volumes) = (&mut self.subject.target.posed, &self.subject.volumes[..]);
        let motion = Motion { volumes, ..motion };
        if is_frozen {
            self.tick.disturbed = true;
            self.clouds
                .iter_mut()
                .for_each(|(cloud, _)| cloud.dots.catch_up(self.tick, pace, &motion, posed));
        }
        self.clouds.iter_mut().fold(Activity::default(), |so_far, (Cloud { dots, style, display }, _)| {
            let activity =
                display.step(|first, out| dots.step(self.tick, (&motion, *style), Some(posed), first, out));
            display.present(orientation, Some(posed));
            so_far.or(Activity { moving: activity.moving && !is_frozen, ..activity })
        })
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
        self.clouds.iter_mut().for_each(|(cloud, _)| cloud.display.watch());
        is_stirred
    }
}
