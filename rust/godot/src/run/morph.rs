//! An effect that turns one target into another.

use std::sync::Arc;

use dissolve_core::budget::Share;
use dissolve_core::dots::{Flight, Instance, Landfall, Role, Style, Tick, Wind};
use dissolve_core::morph::{Schedule, pair_clouds, pair_points};
use dissolve_core::sampling::{Sample, voxel_centre};
use glam::Vec3;

use super::clock::Clock;
use super::dot_style::{PIVOT_STYLE, dot_style};
use super::leftover::Leftover;
use super::subject::{Aim, Change, Legacy, Showing, Subject};
use super::{EASING_SECONDS, LATEST_JOINING, Need};
use crate::classes::Settings;
use crate::clouds::{Canvas, Cloud, Display};
use crate::scene::Sampling;

pub struct Morph {
    clouds: Vec<Cloud<Flight>>,
    /// Dots that are still being sampled, and the budget held for them.
    awaited: Option<([Sampling; 2], Share)>,
    /// The source and the destination that it began with.
    pub ends: [Subject; 2],
    /// It has been turned around in mid-flight, and runs from `ends[1]` to `ends[0]`.
    is_reversed: bool,
    /// Whether the end that it runs to is shown.
    pub reveals: bool,
    /// How much of each end an earlier effect had taken, if one had begun.
    handed: [Option<f32>; 2],
    /// The last step, along the flights as they were made.
    tick: Tick,
    /// Progress, along the flights as they were made.
    along: f32,
    is_disturbed: bool,
}

fn schedule(settings: &Settings, has_voxels: bool) -> Schedule {
    if has_voxels {
        Schedule::staggered(settings.stagger)
    } else {
        Schedule::between_surfaces(settings.stagger)
    }
}

impl Morph {
    /// The progress at which a source has lost a share `gone`.
    pub fn progress_at(gone: f32, settings: &Settings) -> f32 {
        schedule(settings, !settings.surface_enabled).window(gone, 0.0).0
    }

    pub fn new(ends: [Subject; 2], handed: [Option<f32>; 2], clock: &Clock) -> Self {
        let along = clock.progress as f32;
        // Dots that start in mid-flight ease in, unless voxels at home would vanish along with them.
        let eases_in = along > 0.0 && (!ends[0].settings.wants_voxels() || handed[0] >= Some(1.0));
        let tick =
            Tick { from: along, to: along, presence: if eases_in { 0.0 } else { 1.0 }, ..Tick::default() };
        let reveals = ends[0].settings.reveal;
        let mut this = Self {
            clouds: Vec::new(),
            awaited: None,
            ends,
            is_reversed: false,
            reveals,
            handed,
            tick,
            along,
            is_disturbed: true,
        };
        this.make_clouds();
        this.show();
        this
    }

    fn make_clouds(&mut self) {
        if self.ends.iter().any(|end| !end.target.unread.is_empty()) {
            return;
        }
        if let Some(share) = self.ends[0].services.reserve(&self.ends[0].settings) {
            self.awaited = Some((self.ends.each_ref().map(|end| end.sampling(share.count())), share));
            self.collect_dots(false);
        }
        if self.ends[0].settings.chunks_enabled {
            let (pivots, ranks, display) = self.ends[0].chunks();
            let landings = Sample { sites: self.ends[1].survey.probes.sites.clone(), ..Sample::default() };
            let landings = or_origin(&Arc::new(landings));
            let arrivals = pair_points(&self.places(0, &pivots), &self.places(1, &landings));
            let pairs: Vec<[u32; 2]> =
                arrivals.into_iter().zip(0..).map(|(arrival, chunk)| [chunk, arrival]).collect();
            self.add_cloud([&pivots, &landings], Some(ranks), &pairs, PIVOT_STYLE, display);
        }
    }

    /// Lets the dots join once both ends are sampled.
    fn collect_dots(&mut self, must_wait: bool) {
        let is_ready = |(samplings, _): &mut ([Sampling; 2], _)| {
            must_wait || samplings.iter().all(|sampling| sampling.get().is_some())
        };
        let Some((samplings, share)) = self.awaited.take_if(is_ready) else { return };
        let granted = share.count();
        drop(share);
        let [source, destination] = samplings.map(|sampling| or_origin(sampling.wait()));
        let Some(dot_size) = [source.dot_size, destination.dot_size].into_iter().find(|&size| size > 0.0)
        else {
            return;
        };
        let pairs = pair_clouds(&self.places(0, &source), &self.places(1, &destination));
        let subject = &self.ends[0];
        let style = dot_style(&subject.settings, dot_size, granted);
        let largest = style.size * (destination.dot_size / dot_size).max(1.0);
        let canvas = Canvas::new(pairs.len(), largest, &subject.settings, subject.venue, &subject.services);
        self.add_cloud([&source, &destination], None, &pairs, style, Display::Dots(canvas));
    }

    /// Homes in the world, snapped so that they sort into layers.
    fn places(&self, end: usize, sample: &Sample) -> Vec<Vec3> {
        let origin = self.ends[end].target.posed.origin();
        let layer = sample.dot_size.max(1e-4);
        sample
            .positions(&self.ends[end].target.posed)
            .map(|position| voxel_centre(position - origin, layer))
            .collect()
    }

    fn add_cloud(
        &mut self,
        samples: [&Sample; 2],
        source_ranks: Option<Vec<f32>>,
        pairs: &[[u32; 2]],
        style: Style,
        display: Display,
    ) {
        let ranks_at = |end: usize| self.ends[end].rank(samples[end]).ranks;
        let ranks: [Vec<f32>; 2] = [source_ranks.unwrap_or_else(|| ranks_at(0)), ranks_at(1)];
        let ends = [0, 1].map(|end| Landfall { sample: samples[end], ranks: &ranks[end] });
        let settings = &self.ends[0].settings;
        let turbulence = Wind { scatter_speed: settings.turbulence, ..settings.wind() };
        let schedule = schedule(settings, settings.wants_voxels());
        let batches =
            Flight::batches(ends, pairs, schedule, (style, turbulence), self.ends[0].field.recipe.seed);
        self.clouds.push(Cloud { batches, role: style.role, display });
        self.is_disturbed = true;
    }

    /// The source and the destination, as it runs now.
    pub fn route(&self) -> [usize; 2] {
        if self.is_reversed { [1, 0] } else { [0, 1] }
    }

    /// Sends every dot back along its way. Gives the progress of the morph that this makes.
    pub fn turn_around(&mut self, reveals: bool) -> f32 {
        (self.is_reversed, self.reveals) = (!self.is_reversed, reveals);
        if self.is_reversed { 1.0 - self.along } else { self.along }
    }

    pub fn has_voxels(&self) -> bool {
        self.clouds.iter().any(|cloud| cloud.role == Role::Voxel)
    }

    /// The share of each end that is gone.
    fn gone(&self) -> [f32; 2] {
        let mut gone = if self.has_voxels() {
            [self.along, 1.0 - self.along]
        } else {
            schedule(&self.ends[0].settings, false).gone(self.along)
        };
        if !self.reveals {
            gone[self.route()[1]] = 1.0;
        }
        let settled = (self.tick.seconds / EASING_SECONDS).min(1.0);
        [0, 1].map(|end| self.handed[end].map_or(gone[end], |handed| handed + (gone[end] - handed) * settled))
    }

    pub fn legacy(&self, end: usize) -> Legacy {
        self.ends[end].legacy(self.gone()[end])
    }

    pub fn set_progress(&mut self, progress: f32) {
        self.along = if self.is_reversed { 1.0 - progress } else { progress };
        self.show();
    }

    fn show(&mut self) {
        let (gone, has_voxels) = (self.gone(), self.has_voxels());
        let has_chunks_only = self.ends[0].settings.leaves_it_to_chunks() && !self.clouds.is_empty();
        for (index, end) in self.ends.iter_mut().enumerate() {
            let stands_in = has_voxels || (has_chunks_only && index == 0);
            end.show(if stands_in { Showing::Hidden(gone[index]) } else { Showing::Cut(gone[index]) });
        }
    }

    pub fn visible_dots(&self) -> impl Iterator<Item = Instance> {
        self.clouds.iter().flat_map(Cloud::visible_dots)
    }

    /// Hands over the clouds, which then shrink away.
    pub fn release_clouds(&mut self) -> Option<Leftover> {
        Leftover::of_flights(std::mem::take(&mut self.clouds), self.tick)
    }

    /// Aims the front on the source.
    pub fn aim(&mut self, aim: Aim) {
        let source = self.route()[0];
        self.ends[source].aim(aim);
        self.remake_clouds();
    }

    fn remake_clouds(&mut self) {
        (self.clouds, self.awaited) = (Vec::new(), None);
        self.make_clouds();
    }

    fn notice_changes(&mut self) {
        // Flights follow from progress alone, so new ones take over without a jump.
        if self.ends.each_mut().map(Subject::notice_changes) != [Change::Nothing; 2] {
            let had_clouds = !self.clouds.is_empty();
            self.remake_clouds();
            self.collect_dots(had_clouds);
            self.step_clouds(0.0);
        }
    }

    /// `is_watched` says whether [`Self::watch`] has run since the last step.
    pub fn step(&mut self, clock: &Clock, delta: f32, is_watched: bool) -> Need {
        let is_overdue = self.tick.seconds > LATEST_JOINING * self.ends[0].settings.duration;
        if is_overdue {
            self.ends.iter_mut().for_each(|end| end.target.unread.hurry());
        }
        if !is_watched {
            self.notice_changes();
        }
        for end in &mut self.ends {
            end.read_pose();
            end.ease_edge(delta);
        }
        self.collect_dots(is_overdue);
        let had_landed = self.tick.to == self.along && self.tick.seconds > 0.0;
        self.tick.seconds += delta;
        self.set_progress(clock.progress as f32);
        let has_landed = had_landed && self.tick.to == self.along;
        self.step_clouds(delta);
        // Voxels are shown in their places for a frame before the destination takes over.
        if clock.has_arrived() && (has_landed || !self.ends[0].settings.wants_voxels()) {
            Need::Ending
        } else {
            Need::Steps
        }
    }

    fn step_clouds(&mut self, delta: f32) {
        let presence = (self.tick.presence + delta / EASING_SECONDS).min(1.0);
        let disturbed = std::mem::take(&mut self.is_disturbed) || presence != self.tick.presence;
        self.tick = Tick { delta, from: self.tick.to, to: self.along, presence, disturbed, ..self.tick };
        let eased = self.along * self.along * (3.0 - 2.0 * self.along);
        let orientation =
            self.has_voxels().then(|| self.ends[0].orientation().slerp(self.ends[1].orientation(), eased));
        let (tick, ends) = (self.tick, self.ends.each_ref().map(|end| Some(&end.target.posed)));
        for cloud in &mut self.clouds {
            cloud.step(orientation, ends[0], |flight| flight.step(tick, ends));
        }
    }

    /// Runs before each frame is drawn.
    pub fn watch(&mut self) {
        self.notice_changes();
        for end in &mut self.ends {
            end.read_volumes();
            end.refresh();
        }
        self.clouds.iter_mut().for_each(Cloud::watch);
    }
}

fn or_origin(sample: &Arc<Sample>) -> Arc<Sample> {
    if sample.sites.is_empty() { Arc::new(Sample::origin()) } else { Arc::clone(sample) }
}
