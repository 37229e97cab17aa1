//! Makes, steps and hands on an erosion's layers.

use std::rc::Rc;
use std::slice::from_ref;
use std::sync::atomic::AtomicUsize;

use dissolve_core::dots::{Activity, Motion, Swarm, Tick};
use dissolve_core::field::{Ranking, front_share};
use dissolve_core::phase::Drive;
use dissolve_core::warp::PlacedWarp;

use super::{DotState, Erosion};
use crate::clouds::Shards;
use crate::physics::Level;
use crate::run::layers::{Input, Layer, LayerKind, Layers};
use crate::run::{Context, EASING_SECONDS, Fading, MAX_BUDGET_WAIT, Subject};
use crate::scene::{Assets, Section};
use crate::spec::EffectSpec;

/// A pace at which every loose dot has long faded.
const LONG_AGO: f32 = 1e9;
/// A window that is minimised draws no frames, so dots wait for their materials' answers for no more steps than this.
const MAX_STEPS_HELD: u32 = 4;

/// Layers on their way from one effect to the one that takes over.
pub struct InheritedDots {
    pub(super) layers: Layers<Swarm>,
    pub(super) tick: Tick,
    pub(super) level: Option<Rc<Level>>,
}

impl Erosion {
    /// Gives its target to an effect with `spec`. Its dots go along if it `offers_dots` and they fit, and else fade.
    pub fn hand_over(
        mut self,
        spec: &Rc<EffectSpec>,
        offers_dots: bool,
        assets: &Assets,
    ) -> (Subject, Option<InheritedDots>, Vec<Fading>) {
        let own_spec = self.subject.spec.clone();
        let fits = self.subject.take_over(spec, assets) && offers_dots && !self.layers.ready.is_empty();
        let inherited = fits.then(|| InheritedDots {
            layers: std::mem::take(&mut self.layers),
            tick: self.tick,
            level: self.surroundings.level.clone(),
        });
        self.detach_layers_of(&own_spec, |_| true);
        (self.subject, inherited, self.fading)
    }

    /// Whether no time has passed for it, so that nobody would see its dots change.
    pub fn is_at_start(&self) -> bool {
        self.tick.seconds == 0.0
    }

    /// Whether other dots could take the place of its own unseen.
    pub fn can_restart_layers(&self) -> bool {
        // New dots would all leave from a volume's hole, and stand-ins would appear in the middle of the effect.
        let has_open_hole = self.has_dots_away && !self.subject.front.volumes.is_empty();
        let is_too_late = !self.subject.spec.cuts_surface()
            && (self.has_stand_ins() || (self.gone > 0.0 && self.tick.seconds > MAX_BUDGET_WAIT));
        self.is_at_start() || !(self.has_dots_in_air || has_open_hole || is_too_late)
    }

    /// Makes its layers again for another share of the budget. See [`Self::can_restart_layers`].
    pub fn restart_layers_for_share(&mut self, cx: Context) {
        // One that has only waited for room shows its dots as if it had had them from the start.
        if !self.is_at_start() && (self.tick.seconds > MAX_BUDGET_WAIT || !self.layers.ready.is_empty()) {
            self.gone_at_start = self.gone;
        }
        let had_stand_ins = self.has_stand_ins();
        self.layers.clear();
        self.start_layers(had_stand_ins, cx);
    }

    /// Drops the dots that are beyond its share of the budget.
    pub fn thin(&mut self) {
        self.layers.thin(self.can_restart_layers(), self.drive.is_timed() && !self.is_at_start());
        self.is_forced = true;
    }

    /// The sections that should have layers and have none yet.
    pub(super) fn unsampled_sections(&self) -> impl Iterator<Item = &Section> {
        let (target, spec) = (&self.subject.target, &self.subject.spec);
        let wants_layers = self.dots == DotState::Wanted && spec.motions().next().is_some();
        let sections = target.sections.iter().filter(move |_| wants_layers);
        sections.filter(|section| !self.layers.has_requested(section.id) && section.has_surfaces())
    }

    /// Requests the layers of the next section that is ready. Says whether some section still has none.
    pub(super) fn request_layers(&mut self, cx: Context) -> bool {
        // One at a time, as each matches the dots of the first and takes what the others have left.
        let is_free = self.subject.target.backlog.is_empty() && !self.layers.is_pending();
        let next = self
            .unsampled_sections()
            .find(|section| is_free && section.has_settled())
            .map(|section| section.id);
        if let Some(section) = next.and_then(|id| self.subject.target.section(id)) {
            let is_main = section.id == self.subject.target.main().id;
            let fading = if is_main { 0 } else { self.fading.iter().map(Fading::count).sum() };
            self.layers.request(from_ref(&self.subject), &[section], fading, cx);
        }
        self.unsampled_sections().next().is_some()
    }

    /// Voxels and chunks that replace the target are made now. Shards and other dots wait for the next step, as the
    /// front may yet be aimed.
    pub(super) fn start_layers(&mut self, must_have_voxels: bool, cx: Context) {
        self.request_layers(cx);
        if !self.subject.spec.cuts_surface() && (must_have_voxels || self.subject.spec.shards.is_none()) {
            self.collect_layers(must_have_voxels, cx);
        }
        self.show(cx);
    }

    /// Lets the present dots fade, and makes new ones for a new field or shape.
    pub(super) fn restart_layers(&mut self, cx: Context) {
        let had_stand_ins = self.has_stand_ins();
        // Dots that have not moved yet leave nothing behind.
        if self.tick.seconds > 0.0 && !self.layers.ready.is_empty() {
            self.detach_layers(|_| true);
            self.gone_at_start = self.gone;
        }
        self.layers.clear();
        self.start_layers(had_stand_ins, cx);
    }

    /// Cuts a target again as it opens, if it has been whole and has bent meanwhile.
    pub(super) fn renew_stale_shards(&mut self, cx: Context) {
        let (target, mut shards) = (&self.subject.target, self.layers.shards());
        let is_stale =
            |(id, shards): (_, &Shards)| target.section(id).is_some_and(|own| shards.are_stale(&own.posed));
        if !self.drive.is_timed() && self.is_open() && shards.any(is_stale) {
            drop(shards);
            self.layers.clear();
            self.gone_at_start = 0.0;
            self.start_layers(false, cx);
        }
    }

    /// Leaves the layers whose sections pass `is_gone` to fade by themselves.
    pub(super) fn detach_layers(&mut self, is_gone: impl Fn(Option<&Section>) -> bool) {
        self.detach_layers_of(&self.subject.spec.clone(), is_gone);
    }

    fn detach_layers_of(&mut self, spec: &EffectSpec, is_gone: impl Fn(Option<&Section>) -> bool) {
        let level = &self.surroundings.level;
        for layer in
            self.layers.ready.extract_if(.., |layer| is_gone(self.subject.target.section(layer.section(0))))
        {
            let motion = layer.motion(spec).map(|motion| self.surroundings.motion(&self.subject, motion));
            self.fading
                .extend(motion.and_then(|motion| Fading::of_swarm(layer, motion, level.clone(), self.tick)));
        }
    }

    /// Lets dots join once they are sampled.
    pub(super) fn collect_layers(&mut self, must_wait: bool, cx: Context) {
        if !self.layers.is_pending() {
            return;
        }
        // New dots must know what other effects have removed, which they learn through the claims.
        self.show(cx);
        let field = self.subject.front.field();
        // Sorting by rank keeps the dots that progress moves together; volumes are better served without.
        let is_sorted = self.drive.is_timed() || !self.subject.front.cut.has_volumes();
        let batches = |Input { sections, samples, chunk_ranks, shards, style, seed, .. }: Input| {
            let Some(ranks) = chunk_ranks else {
                let mut ranking = field.rank(&samples[0].sites, &sections[0].posed);
                shards
                    .iter()
                    .for_each(|shards| shards.align(&mut ranking.ranks, &samples[0], &sections[0].posed));
                let curl = self.subject.front.warp().filter(|placed| placed.warp.curl != 0.0);
                let curled = curl.map(|curl| curl.applied(&samples[0], &ranking, &sections[0].posed, false));
                return Swarm::batches(
                    curled.as_ref().unwrap_or(&samples[0]),
                    &ranking,
                    is_sorted,
                    seed,
                    style,
                );
            };
            let ranking = Ranking { grains: vec![0.0; ranks.len()], ranks, orders: Vec::new() };
            Swarm::batches(&samples[0], &ranking, false, seed, style)
        };
        let known = self.layers.ready.len();
        self.layers.collect(from_ref(&self.subject), must_wait, cx, batches);
        drop(field);
        self.scatter(known);
    }

    /// Starts over from where the target is now, as a spawner may place it only after its `_ready`.
    pub(super) fn relocate(&mut self) {
        self.surroundings.reset(&self.subject);
        self.scatter(0);
    }

    /// Puts the dots that have already left where they would be by now, in the layers from `first` on.
    fn scatter(&mut self, first: usize) {
        let (subject, pace, is_backwards) = (&self.subject, self.pace(), self.drive == Drive::Backwards);
        self.surroundings.advance(subject, 0.0);
        let level = self.surroundings.level.as_ref().map(|level| level.heightmap());
        for layer in &mut self.layers.ready[first..] {
            self.is_forced = true;
            let (section, motion) = (subject.target.section(layer.section(0)), layer.motion(&subject.spec));
            let (Some(section), Some(motion), true) = (section, motion, self.gone > 0.0) else { continue };
            let is_main = section.id == subject.target.main().id;
            let pace = if is_backwards || (is_main && self.gone_at_start == 0.0) { pace } else { LONG_AGO };
            let (motion, tick) = (
                Motion {
                    melt: melt_of(subject, layer),
                    level: level.as_deref(),
                    ..self.surroundings.motion(subject, motion)
                },
                layer.delayed(self.tick, &subject.spec),
            );
            layer
                .cloud
                .batches
                .iter_mut()
                .for_each(|swarm| swarm.catch_up(tick, pace, &motion, &section.posed));
            if is_backwards && is_main && (self.tick.to >= 1.0 || subject.spec.cuts_surface()) {
                self.tick.scale = 0.0;
            }
        }
    }

    /// Seconds for the front to pass all ranks.
    fn pace(&self) -> f32 {
        self.subject.spec.timing.duration / front_share(1.0, self.subject.spec.trail())
    }

    /// The rank that dots leave up to in this step. It and the volumes stay put while the dots' places or colours are out of date.
    fn front_rank(&mut self, delta: f32, has_moved: bool) -> f32 {
        let rank = front_share(self.gone, self.subject.spec.trail());
        let is_under_volumes = self.stepped_volumes != self.subject.front.volumes
            || (has_moved && !self.stepped_volumes.is_empty());
        let is_shedding = rank != self.tick.to
            || is_under_volumes
            || (self.has_dots_in_air && self.drive == Drive::Backwards);
        let waits = is_shedding && self.layers.want_answers() && self.steps_held < MAX_STEPS_HELD;
        self.steps_held = if waits { (self.steps_held + u32::from(delta > 0.0)).max(1) } else { 0 };
        if waits {
            return self.tick.to;
        }
        if self.stepped_volumes != self.subject.front.volumes {
            self.stepped_volumes.clone_from(&self.subject.front.volumes);
            self.is_forced = true;
        }
        rank
    }

    pub(super) fn step_layers(&mut self, delta: f32, has_moved: bool, cx: Context) -> Activity {
        let to = self.front_rank(delta, has_moved);
        self.fading.retain_mut(|fading| fading.step(delta, cx.resources));
        let mut all =
            Activity { changed: false, moving: !self.fading.is_empty(), away: !self.fading.is_empty() };
        let (subject, is_frozen, pace) = (&self.subject, self.drive == Drive::Frozen, self.pace());
        let delta = if is_frozen { 0.0 } else { delta };
        let scale = (self.tick.scale + delta / EASING_SECONDS).min(1.0);
        self.tick = Tick {
            delta,
            seconds: self.tick.seconds + delta,
            from: self.tick.to,
            to,
            scale,
            forced: std::mem::take(&mut self.is_forced) || scale != self.tick.scale || is_frozen,
        };
        if self.layers.ready.is_empty() {
            return all;
        }
        self.surroundings.advance(subject, delta);
        let (field, level) = (subject.front.field(), self.surroundings.level.as_ref());
        let heightmap = level.map(|level| level.heightmap());
        let quota = self.layers.quota(&cx.sim.budget).map(AtomicUsize::new);
        for layer in &mut self.layers.ready {
            let (Some(section), Some(motion)) =
                (subject.target.section(layer.section(0)), layer.motion(&subject.spec))
            else {
                continue;
            };
            let (posed, motion) = (
                &section.posed,
                Motion {
                    gathering: (self.drive == Drive::Backwards).then_some(pace),
                    level: heightmap.as_deref(),
                    volumes: &self.stepped_volumes,
                    field: Some(&*field).filter(|field| field.settings.world_space),
                    melt: melt_of(subject, layer),
                    quota: quota.as_ref(),
                    ..self.surroundings.motion(subject, motion)
                },
            );
            let tick = layer.delayed(self.tick, &subject.spec);
            let activity =
                layer.cloud.step(subject.front.orientation(), Some(posed), &cx.resources.workers, |swarm| {
                    if is_frozen {
                        swarm.catch_up(tick, pace, &motion, posed);
                    }
                    swarm.step(tick, &motion, Some(posed))
                });
            let has_bodies = activity.changed && !is_frozen && self.drive != Drive::Backwards;
            if let Some((shards, level)) = layer.cloud.renderer.shards_mut().zip(level).filter(|_| has_bodies)
            {
                shards.launch(&motion, posed, level, &cx.resources.physics);
            }
            all = all.or(Activity { moving: activity.moving && !is_frozen, ..activity });
        }
        if all.changed {
            self.layers.count_shed_dots(&cx.sim.budget);
        }
        all
    }
}

/// Chunks keep their shape.
fn melt_of(subject: &Subject, layer: &Layer<Swarm>) -> Option<PlacedWarp> {
    subject.front.warp().filter(|placed| placed.warp.melt > 0.0 && layer.kind != LayerKind::Chunks)
}
