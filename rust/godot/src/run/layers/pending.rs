//! A layer on its way from a request to a sample that is ready to be drawn.

use std::sync::Arc;

use dissolve_core::budget::Share;
use dissolve_core::sampling::{Request, Sample};
use dissolve_core::shader::StencilTest;
use dissolve_core::thinning::Selection;

use super::LayerKind;
use super::allowance::Grant;
use crate::run::{Context, Resources, Subject};
use crate::scene::{Sampling, Section, SectionId};
use crate::surface::SpotQuery;

/// A window that is minimised draws no frames, so a query is given up after this many steps.
const MAX_QUERY_STEPS: u32 = 8;

pub(super) struct Pending {
    pub kind: LayerKind,
    /// For each end.
    pub sections: Vec<SectionId>,
    /// `None` for chunks, which need no sample.
    pub dots: Option<PendingDots>,
}

pub(super) struct PendingDots {
    pub request: Request,
    pub share: Share,
    pub grant: Grant,
    samplings: Vec<Sampling>,
    /// For each end, once they have been sampled and fitted to the budget.
    pub ends: Vec<SampledEnd>,
    is_measured: bool,
    steps_waited: u32,
}

pub(super) struct SampledEnd {
    pub sample: Arc<Sample>,
    /// That of the materials when they were asked.
    pub look_version: u32,
    /// With the render priority at which it is made.
    pub stencil: Option<(StencilTest, i32)>,
    query: Option<SpotQuery>,
}

impl SampledEnd {
    /// An end with nothing to sample is one point, of no size, at its origin.
    pub fn new(sample: Arc<Sample>) -> Self {
        let sample = if sample.sites.is_empty() { Arc::new(Sample::origin()) } else { sample };
        Self { sample, look_version: 0, stencil: None, query: None }
    }
}

impl PendingDots {
    pub fn new(request: Request, wanted: usize, share: Share, sections: &[&Section], cx: Context) -> Self {
        let samplings =
            sections.iter().map(|section| section.sample(request, &cx.resources.workers)).collect();
        let mut this = Self {
            request,
            grant: Grant { wanted, granted: share.count() },
            share,
            samplings,
            ends: Vec::new(),
            is_measured: false,
            steps_waited: 0,
        };
        this.measure(false);
        this
    }

    /// Whether its number of dots is settled.
    pub fn is_granted(&self) -> bool {
        !self.ends.is_empty()
    }

    /// Learns how many dots there are to be had, if the samples are ready or it `must_wait` for them.
    pub fn measure(&mut self, must_wait: bool) {
        if self.is_measured || !(must_wait || self.samplings.iter().all(Sampling::is_finished)) {
            return;
        }
        self.is_measured = true;
        let samples: Vec<_> = self.samplings.iter().map(Sampling::wait).collect();
        let was_held_back = self.request.max_points < self.grant.wanted
            && samples.iter().any(|sample| sample.dot_size > self.request.dot_size);
        if !(self.request.snapped && was_held_back) {
            self.grant.wanted = samples.iter().map(|sample| sample.sites.len()).max().unwrap_or(0);
            self.shrink_to(self.grant.wanted);
        }
    }

    pub fn shrink_to(&mut self, count: usize) {
        self.share.shrink_to(count);
        self.grant.granted = self.share.count();
    }

    /// Takes a share `ratio` of the dots, and asks their materials about them. Says whether all that is done.
    pub fn advance(
        &mut self,
        ends: &[(&Subject, &Section)],
        ratio: f32,
        must_wait: bool,
        cx: Context,
    ) -> bool {
        if !self.is_granted() {
            if !self.is_measured || !self.take_share(ratio, must_wait, cx) {
                return false;
            }
            let granted = self.grant.granted;
            let end = |(sampling, (subject, section)): (&Sampling, &(&Subject, &Section))| {
                let mut sample = sampling.wait();
                if sample.sites.len() > granted {
                    let selection = Selection::new(granted, sample.sites.len());
                    sample = Arc::new(sample.filtered(|site| selection.keeps(site)));
                }
                let query = cx.resources.query(&sample, section);
                SampledEnd { query, look_version: subject.look_version(section), ..SampledEnd::new(sample) }
            };
            self.ends = self.samplings.iter().zip(ends).map(end).collect();
        }
        self.steps_waited += u32::from(cx.sim.delta.get() > 0.0);
        for end in &mut self.ends {
            if let Some(query) =
                end.query.take_if(|query| query.is_submitted() || self.steps_waited > MAX_QUERY_STEPS)
            {
                // Colours that went unanswered are asked for again.
                end.look_version = end.look_version.wrapping_sub((!query.is_submitted()).into());
                end.stencil = query.stencil(end.sample.sites.len());
                end.sample = SampledEnd::new(Arc::new(end.sample.as_drawn(&query.read()))).sample;
            }
        }
        self.ends.iter().all(|end| end.query.is_none())
    }

    /// Says whether it has, and does not wait for other effects to make room.
    fn take_share(&mut self, ratio: f32, must_wait: bool, cx: Context) -> bool {
        // Voxels were sampled for the share that they have, as thinning would leave holes.
        if self.request.snapped {
            return true;
        }
        let (due, available) = (self.grant.due(ratio), self.share.count() + cx.sim.free_dots());
        if cx.sim.is_worth_waiting(available, due) && !must_wait {
            return false;
        }
        self.share = cx.sim.budget.take(due.min(available));
        self.grant.granted = self.share.count();
        true
    }

    /// Whether a frame has been drawn with its queries.
    pub fn has_answers(&self) -> bool {
        self.ends.iter().filter_map(|end| end.query.as_ref()).any(SpotQuery::is_submitted)
    }

    /// Runs last before each frame is drawn.
    pub fn refresh(&mut self, resources: &Resources) {
        let queries = self.ends.iter_mut().filter_map(|end| end.query.as_mut());
        queries.for_each(|query| query.submit(&resources.materials.originals));
    }
}
