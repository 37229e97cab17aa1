//! An effect that turns one target into another.

use dissolve_core::dots::{Flight, FlightEnd, Instance, Tick, Wind};
use dissolve_core::morph::{Schedule, pair_clouds, pair_points};
use dissolve_core::phase::Report;
use dissolve_core::sampling::voxel_centre;

use super::layers::{Input, Layers};
use super::{Aim, Clock, Context, EASING_SECONDS, Fading, LATEST_JOINING, MAX_BUDGET_WAIT, Subject};
use crate::scene::Change;
use crate::spec::{EffectSpec, SurfaceSpec};

/// Dots fly between the parts that both ends had at the start. Parts that join later are only cut.
pub struct Morph {
    pub(super) layers: Layers<Flight>,
    /// The source and the destination that it began with.
    pub ends: [Subject; 2],
    /// It has been turned around in mid-flight, and runs from `ends[1]` to `ends[0]`.
    is_reversed: bool,
    /// Whether the end that it runs to is shown.
    pub shows_destination: bool,
    /// How much of each end an earlier effect had removed, if one had begun.
    gone_at_start: [Option<f32>; 2],
    /// The last step, along the flights as they were made.
    tick: Tick,
    /// Progress, along the flights as they were made.
    along: f32,
    /// The next step must draw resting dots too.
    is_forced: bool,
}

fn schedule(spec: &EffectSpec, has_voxels: bool) -> Schedule {
    if has_voxels {
        Schedule::staggered(spec.morph.stagger)
    } else {
        Schedule::between_surfaces(spec.morph.stagger)
    }
}

impl Morph {
    /// The progress at which a source has lost a share `gone`.
    pub fn progress_at(gone: f32, spec: &EffectSpec) -> f32 {
        schedule(spec, !spec.cuts_surface()).window(gone, 0.0).0
    }

    pub fn new(ends: [Subject; 2], gone_at_start: [Option<f32>; 2], clock: &Clock, cx: Context) -> Self {
        let (along, spec) = (clock.progress as f32, &ends[0].spec);
        // Dots that start in mid-flight ease in, unless voxels at home would vanish along with them.
        let eases_in = along > 0.0 && (spec.surface != SurfaceSpec::Voxels || gone_at_start[0] >= Some(1.0));
        let mut this = Self {
            layers: Layers::default(),
            shows_destination: spec.morph.shows_destination,
            ends,
            is_reversed: false,
            gone_at_start,
            tick: Tick { from: along, to: along, scale: if eases_in { 0.0 } else { 1.0 }, ..Tick::default() },
            along,
            is_forced: true,
        };
        this.restart_layers(false, cx);
        this
    }

    /// Flights follow from progress alone, so new ones take over without a jump.
    pub(super) fn restart_layers(&mut self, must_wait: bool, cx: Context) {
        self.layers.clear();
        self.show(cx);
        self.advance_layers(must_wait, cx);
    }

    /// Requests the layers once both ends have been read, and lets them join once both are sampled.
    fn advance_layers(&mut self, must_wait: bool, cx: Context) {
        let (ends, sections) = (&self.ends, self.ends.each_ref().map(|end| end.target.main()));
        let is_read = |end: &Subject| end.target.backlog.is_empty() && end.target.main().has_settled();
        if !self.layers.has_requested(sections[0].id) && ends.iter().all(is_read) {
            self.layers.request(ends, &sections, 0, cx);
        }
        if !self.layers.collect(ends, must_wait, cx, |input| flights(ends, input)).is_empty() {
            self.is_forced = true;
            self.show(cx);
        }
    }

    /// Whether no time has passed for it, so that nobody would see its dots change.
    pub fn is_at_start(&self) -> bool {
        self.tick.seconds == 0.0
    }

    /// Whether other dots could take the place of its own unseen.
    pub fn can_restart_layers(&self) -> bool {
        self.is_at_start() || (self.layers.ready.is_empty() && self.tick.seconds < MAX_BUDGET_WAIT)
    }

    /// Drops the dots that are beyond its share of the budget.
    pub fn thin(&mut self) {
        self.layers.thin(self.is_at_start(), !self.is_at_start());
        self.is_forced = true;
    }

    /// The source and the destination, as it runs now.
    pub fn route(&self) -> [usize; 2] {
        if self.is_reversed { [1, 0] } else { [0, 1] }
    }

    /// Sends every dot back along its way. Gives the progress of the morph that this makes.
    pub fn turn_around(&mut self, shows_destination: bool) -> f32 {
        (self.is_reversed, self.shows_destination) = (!self.is_reversed, shows_destination);
        if self.is_reversed { 1.0 - self.along } else { self.along }
    }

    pub fn has_stand_ins(&self) -> bool {
        !self.ends[0].spec.cuts_surface() && self.layers.has_solids()
    }

    /// The share of each end that is gone.
    fn gone(&self) -> [f32; 2] {
        let mut gone = match self.layers.has_voxels() {
            true => [self.along, 1.0 - self.along],
            false => schedule(&self.ends[0].spec, false).gone(self.along),
        };
        if !self.shows_destination {
            gone[self.route()[1]] = 1.0;
        }
        let eased = (self.tick.seconds / EASING_SECONDS).min(1.0);
        [0, 1]
            .map(|end| self.gone_at_start[end].map_or(gone[end], |start| start + (gone[end] - start) * eased))
    }

    pub fn set_progress(&mut self, progress: f32, cx: Context) {
        self.along = if self.is_reversed { 1.0 - progress } else { progress };
        self.show(cx);
    }

    fn show(&mut self, cx: Context) {
        let mut gone = self.gone();
        if self.layers.lacks_shards_for(&self.ends[0]) {
            gone[0] = self.gone_at_start[0].unwrap_or(0.0);
        }
        self.layers.crack_shards(Some(gone[0]));
        let layers = &self.layers;
        for (index, end) in self.ends.iter_mut().enumerate() {
            end.show(gone[index], true, |section, part| layers.replaces(index, section, part), cx.resources);
        }
    }

    pub fn visible_dots(&self) -> impl Iterator<Item = Instance> {
        self.layers.visible_dots()
    }

    /// Hands over its layers, which then shrink away.
    pub fn end_dots(&mut self) -> Vec<Fading> {
        std::mem::take(&mut self.layers)
            .ready
            .into_iter()
            .map(|layer| {
                let tick = layer.delayed(self.tick, &self.ends[0].spec);
                Fading::of_flight(layer, tick)
            })
            .collect()
    }

    /// Aims the front on the source.
    pub fn aim(&mut self, aim: Aim, cx: Context) {
        let source = &mut self.ends[self.route()[0]];
        source.front.aim(aim, &source.target);
        self.restart_layers(self.has_stand_ins(), cx);
    }

    /// Says whether the game has changed anything.
    fn follow_changes(&mut self, cx: Context) -> bool {
        let changes = self.ends.each_mut().map(|end| match end.update(&cx.resources.assets) {
            // CSG shapes, sprites and labels are built only after the `_ready` in which an effect may start.
            Change::Parts if self.tick.seconds == 0.0 && end.target.is_fragmented() => {
                end.merge(&cx.resources.assets);
                Change::Everything
            }
            change => change,
        });
        if changes.contains(&Change::Everything) {
            self.restart_layers(!self.layers.ready.is_empty(), cx);
        } else if changes != [Change::Nothing; 2] {
            self.show(cx);
        }
        self.is_forced |= self.layers.follow(&self.ends, cx);
        self.ends.iter_mut().for_each(|end| _ = end.front.read_volumes());
        changes != [Change::Nothing; 2]
    }

    /// `is_watched` says whether [`Self::watch`] has run since the last step.
    pub fn step(&mut self, clock: &Clock, delta: f32, is_watched: bool, cx: Context) -> Report {
        let is_overdue = self.tick.seconds > LATEST_JOINING * self.ends[0].spec.timing.duration;
        if is_overdue {
            self.ends.iter_mut().for_each(|end| end.target.backlog.hurry());
        }
        if !is_watched {
            self.follow_changes(cx);
        }
        for end in &mut self.ends {
            end.read_pose();
            end.front.ease_glow(delta);
            end.front.hits_mut().into_iter().for_each(|mut hits| hits.advance(delta));
        }
        let destination = &self.ends[self.route()[1]];
        destination.front.hits_mut().into_iter().for_each(|mut hits| hits.close(clock.progress as f32));
        self.advance_layers(is_overdue, cx);
        let had_landed = self.tick.to == self.along && self.tick.seconds > 0.0;
        self.tick.seconds += delta;
        self.set_progress(clock.progress as f32, cx);
        let has_landed = had_landed && self.tick.to == self.along;
        self.is_forced |= self.layers.advance_thinning(delta);
        self.step_layers(delta, cx);
        // Voxels are shown in their places for a frame before the destination takes over.
        let is_busy = !has_landed && self.ends[0].spec.surface == SurfaceSpec::Voxels;
        Report { delta, has_arrived: clock.has_arrived(), is_busy, ..Report::default() }
    }

    fn step_layers(&mut self, delta: f32, cx: Context) {
        self.layers.want_answers();
        let scale = (self.tick.scale + delta / EASING_SECONDS).min(1.0);
        let forced = std::mem::take(&mut self.is_forced) || scale != self.tick.scale;
        self.tick = Tick { delta, from: self.tick.to, to: self.along, scale, forced, ..self.tick };
        let eased = self.along * self.along * (3.0 - 2.0 * self.along);
        let orientation = self.ends[0].front.orientation().slerp(self.ends[1].front.orientation(), eased);
        let ends = self.ends.each_ref().map(|end| Some(&end.target.main().posed));
        for layer in &mut self.layers.ready {
            let tick = layer.delayed(self.tick, &self.ends[0].spec);
            layer.cloud.step(orientation, ends[0], &cx.resources.workers, |flight| flight.step(tick, ends));
        }
    }

    /// Runs before each frame is drawn. Says whether something has happened that takes a step.
    pub fn watch(&mut self, cx: Context) -> bool {
        self.follow_changes(cx) || self.is_forced || self.layers.has_answers()
    }

    /// Runs last before each frame is drawn.
    pub fn refresh(&mut self, cx: Context) {
        self.layers.refresh(cx.resources);
    }
}

/// Pairs the dots of both ends from the bottom up.
fn flights(
    ends: &[Subject; 2],
    Input { sections, samples, chunk_ranks, style, wind, seed, .. }: Input,
) -> Vec<Flight> {
    // Homes are snapped, so that they sort into layers.
    let [from, to] = [0, 1].map(|end| {
        let (posed, spacing) = (&sections[end].posed, samples[end].dot_size.max(1e-4));
        samples[end]
            .positions(posed)
            .map(|position| voxel_centre(position - posed.origin(), spacing))
            .collect::<Vec<_>>()
    });
    let pairs = match chunk_ranks {
        Some(_) => {
            pair_points(&from, &to).into_iter().zip(0..).map(|(landing, chunk)| [chunk, landing]).collect()
        }
        None => pair_clouds(&from, &to),
    };
    let ranking_at = |end: usize| ends[end].front.field().rank(&samples[end].sites, &sections[end].posed);
    let (mut rankings, spec) = ([0, 1].map(ranking_at), &ends[0].spec);
    let warped = [0, 1].map(|end| {
        let warp = ends[end].front.warp().filter(|_| chunk_ranks.is_none())?;
        Some(warp.applied(&samples[end], &rankings[end], &sections[end].posed, true))
    });
    chunk_ranks.into_iter().for_each(|ranks| rankings[0].ranks = ranks);
    let turbulence = Wind { scatter_speed: spec.morph.turbulence, ..wind };
    Flight::batches(
        [0, 1].map(|end| FlightEnd {
            sample: warped[end].as_ref().unwrap_or(&samples[end]),
            ranks: &rankings[end].ranks,
        }),
        &pairs,
        schedule(spec, spec.surface == SurfaceSpec::Voxels),
        (style, turbulence),
        seed,
    )
}
