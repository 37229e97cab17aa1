//! Makes, steps and hands on an erosion's dots and chunks.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use dissolve_core::dots::{Activity, Motion, Role, Swarm, Tick};
use dissolve_core::field::{Ranking, front_share};
use dissolve_core::sampling::Sample;
use rustc_hash::FxHasher;

use super::Erosion;
use crate::clouds::{Canvas, Cloud, Display};
use crate::run::clock::Clock;
use crate::run::dot_style::{PIVOT_STYLE, dot_style};
use crate::run::leftover::Leftover;
use crate::run::subject::Subject;
use crate::run::{Drive, EASING_SECONDS};

/// A pace at which every loose dot has long faded.
const LONG_AGO: f32 = 1e9;

/// Clouds on their way from one effect to the next.
pub struct Bequest {
    pub(super) clouds: Vec<(Cloud<Swarm>, Arc<Sample>)>,
    pub(super) tick: Tick,
    pub(super) pose_version: u32,
}

impl Erosion {
    /// Gives up its clouds to the effect that takes over, if that would make the same ones.
    pub fn bequeath(&mut self, heir: &Subject, clock: &Clock) -> Option<Bequest> {
        let own = &self.subject;
        let fits = !self.clouds.is_empty()
            && self.awaited.is_none()
            && clock.progress as f32 == self.gone
            && heir.settings.has_same_clouds(&own.settings)
            && heir.field.recipe == own.field.recipe
            && heir.target.posed.body().has_same_shape(own.target.posed.body());
        fits.then(|| Bequest {
            clouds: std::mem::take(&mut self.clouds),
            tick: self.tick,
            pose_version: own.target.posed.version(),
        })
    }

    pub(super) fn make_clouds(&mut self) {
        if !self.subject.target.unread.is_empty() {
            return;
        }
        if let Some(share) = self.subject.services.reserve(&self.subject.settings) {
            self.awaited = Some((self.subject.sampling(share.count()), share));
            // Voxels are needed to hide the target. Other dots wait for the next step, as the front may yet be aimed.
            if !self.subject.settings.surface_enabled {
                self.collect_dots(false);
            }
        }
        if self.subject.settings.chunks_enabled {
            let (pivots, ranks, display) = self.subject.chunks();
            let ranking = Ranking { grains: vec![0.0; ranks.len()], ranks, orders: Vec::new() };
            let batches =
                Swarm::batches(&pivots, &ranking, false, self.subject.field.recipe.seed, PIVOT_STYLE);
            self.add_cloud(Cloud { batches, role: Role::Pivot, display }, Arc::new(pivots));
        }
    }

    /// Has new voxels join at once, where the real target would otherwise show between the old ones and them.
    pub fn keep_voxels(&mut self) {
        if !self.subject.settings.surface_enabled {
            self.collect_dots(true);
            self.show();
        }
    }

    /// Lets the dots join once they are sampled.
    pub(super) fn collect_dots(&mut self, must_wait: bool) {
        let Some((sampling, share)) =
            self.awaited.take_if(|(sampling, _)| must_wait || sampling.get().is_some())
        else {
            return;
        };
        let granted = share.count();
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
        let batches = Swarm::batches(sample, &subject.rank(sample), sorted, seed, style);
        self.add_cloud(
            Cloud { batches, role: style.role, display: Display::Dots(canvas) },
            Arc::clone(sample),
        );
    }

    fn add_cloud(&mut self, mut cloud: Cloud<Swarm>, sample: Arc<Sample>) {
        self.scatter(&mut cloud);
        self.clouds.push((cloud, sample));
        self.palette = None;
    }

    /// Puts the dots that have already left where they would be by now.
    fn scatter(&mut self, cloud: &mut Cloud<Swarm>) {
        self.is_disturbed = true;
        if self.gone == 0.0 {
            return;
        }
        let was_seen_to_leave = self.drive == Drive::Backwards || self.gone_at_start == 0.0;
        let pace = if was_seen_to_leave { self.pace() } else { LONG_AGO };
        let motion = self.surroundings.motion(&self.subject, 0.0);
        let posed = &self.subject.target.posed;
        cloud.batches.iter_mut().for_each(|swarm| swarm.catch_up(self.tick, pace, &motion, posed));
        if self.drive == Drive::Backwards && (self.tick.to >= 1.0 || self.subject.settings.surface_enabled) {
            self.tick.presence = 0.0;
        }
    }

    /// Starts over from where the target is now, as a spawner may place it only after its `_ready`.
    pub(super) fn relocate(&mut self) {
        self.surroundings.settle(&self.subject);
        let mut clouds = std::mem::take(&mut self.clouds);
        clouds.iter_mut().for_each(|(cloud, _)| self.scatter(cloud));
        self.clouds = clouds;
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
    pub(super) fn recolor(&mut self) {
        let Subject { target, services, .. } = &self.subject;
        for (cloud, sample) in self.clouds.iter_mut().filter(|(cloud, _)| cloud.role != Role::Pivot) {
            let (albedos, body) = (|| target.albedos(&services.library.assets), target.posed.body());
            let (palette, sampled) =
                (hash_all(albedos()), || hash_all(body.pieces.iter().map(|piece| &piece.albedo)));
            if self.palette.replace(palette).unwrap_or_else(sampled) != palette {
                let albedos: Vec<_> = albedos().collect();
                let color_of = |index: usize| {
                    sample.sites[index].color(body, &albedos[sample.sites[index].spot.piece as usize])
                };
                cloud.batches.iter_mut().for_each(|swarm| swarm.recolor(color_of));
                self.is_disturbed = true;
            }
        }
    }

    pub(super) fn remake_clouds(&mut self) {
        self.shed = self.release_clouds();
        self.gone_at_start = self.gone;
        if !self.is_hibernating {
            self.make_clouds();
        }
        self.show();
    }

    pub(super) fn step_clouds(&mut self, delta: f32) -> Activity {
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
        let (posed, volumes) = (&self.subject.target.posed, &self.subject.volumes[..]);
        let field = Some(&self.subject.field).filter(|field| field.recipe.world_space);
        let motion = Motion { volumes, field, ..motion };
        self.tick.disturbed |= is_frozen;
        let tick = self.tick;
        let step = |swarm: &mut Swarm| {
            if is_frozen {
                swarm.catch_up(tick, pace, &motion, posed);
            }
            swarm.step(tick, &motion, Some(posed))
        };
        self.clouds.iter_mut().fold(Activity::default(), |so_far, (cloud, _)| {
            let activity = cloud.step(orientation, Some(posed), step);
            so_far.or(Activity { moving: activity.moving && !is_frozen, ..activity })
        })
    }
}

fn hash_all(values: impl Iterator<Item = impl Hash>) -> u64 {
    let mut hasher = FxHasher::default();
    values.for_each(|value| value.hash(&mut hasher));
    hasher.finish()
}
