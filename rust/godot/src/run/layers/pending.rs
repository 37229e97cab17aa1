//! A layer on its way from a request to a sample that is ready to be drawn.

use std::rc::Rc;
use std::sync::Arc;

use dissolve_core::budget::Share;
use dissolve_core::sampling::{Request, Sample};
use dissolve_core::shader::{SpotAnswer, StencilTest};
use dissolve_core::thinning::Selection;

use super::LayerKind;
use super::allowance::Grant;
use super::requery::Requery;
use crate::run::{Context, Resources, SimBudget, Subject};
use crate::scene::{Sampling, Section, SectionId, ShardModel};
use crate::surface::SpotQuery;

/// A window that is minimised draws no frames, so a query is given up after this many steps.
const MAX_QUERY_STEPS: u32 = 8;

pub(super) struct Pending {
    pub kind: LayerKind,
    /// For each end.
    pub sections: Vec<SectionId>,
    /// `None` for chunks, which need no sample.
    pub dots: Option<PendingDots>,
    /// For shards, once they have been asked for. That waits for a step, as the front may yet be aimed.
    pub shards: Option<Rc<ShardModel>>,
}

pub(super) struct PendingDots {
    pub request: Request,
    /// The layer's own, which may be wider than that of a sample which it shares.
    dot_size: f32,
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
    pub requery: Requery,
    /// That of the materials when they were asked.
    look_version: u32,
    /// With the render priority at which it is made.
    pub stencil: Option<(StencilTest, i32)>,
    query: Option<SpotQuery>,
}

impl SampledEnd {
    /// An end with nothing to sample is one point, of no size, at its origin.
    pub fn new(sample: Arc<Sample>) -> Self {
        let sample = if sample.sites.is_empty() { Arc::new(Sample::origin()) } else { sample };
        Self { sample, requery: Requery::default(), look_version: 0, stencil: None, query: None }
    }

    /// Discarded spots get dots that are not drawn, as they may show later; unless it `drops_discarded`.
    fn read(&mut self, query: SpotQuery, drops_discarded: bool) {
        self.stencil = query.stencil();
        self.requery = Requery::new(query, &self.sample, self.look_version);
        let mut sample = self.sample.as_drawn(&self.requery.answers);
        if drops_discarded {
            sample = sample.filtered(|site| !self.requery.is_discarded(site));
            self.requery.answers.retain(|answer| !SpotAnswer::is_discarded(answer));
        }
        self.sample = Self::new(Arc::new(sample)).sample;
    }
}

impl PendingDots {
    pub fn new(
        request: Request,
        dot_size: f32,
        wanted: usize,
        share: Share,
        sections: &[&Section],
        cx: Context,
    ) -> Self {
        let samplings =
            sections.iter().map(|section| section.sample(request, &cx.resources.workers)).collect();
        let mut this = Self {
            request,
            dot_size,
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
            let count = |sample: &Arc<Sample>| {
                let share = if self.dot_size > sample.dot_size {
                    (sample.dot_size / self.dot_size).powi(2)
                } else {
                    1.0
                };
                (sample.sites.len() as f64 * f64::from(share)).ceil() as usize
            };
            self.grant.wanted = samples.iter().map(count).max().unwrap_or(0).min(self.grant.wanted);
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
        budget: &SimBudget,
        cx: Context,
    ) -> bool {
        if !self.is_granted() {
            if !self.is_measured || !self.take_share(ratio, must_wait, budget) {
                return false;
            }
            let Grant { wanted, granted } = self.grant;
            let end = |(sampling, (subject, section)): (&Sampling, &(&Subject, &Section))| {
                let mut sample = sampling.wait();
                if sample.sites.len() > granted {
                    let selection = Selection::new(granted, sample.sites.len());
                    // The layer's spacing is that of all the dots that it wants, however few it is granted.
                    let dot_size =
                        sample.dot_size * (sample.sites.len() as f32 / wanted.max(1) as f32).sqrt().max(1.0);
                    sample = Arc::new(Sample { dot_size, ..sample.filtered(|site| selection.keeps(site)) });
                }
                let query = cx.resources.query(&sample, section);
                let look_version = subject.look_version(section);
                SampledEnd {
                    query,
                    look_version,
                    requery: Requery::unasked(look_version),
                    ..SampledEnd::new(sample)
                }
            };
            self.ends = self.samplings.iter().zip(ends).map(end).collect();
        }
        self.steps_waited += u32::from(cx.sim.delta.get() > 0.0);
        for end in &mut self.ends {
            if let Some(query) =
                end.query.take_if(|query| query.is_submitted() || self.steps_waited > MAX_QUERY_STEPS)
            {
                // A morph pairs its ends' dots, and one that is not drawn would leave a gap at the other end.
                end.read(query, ends.len() > 1);
            }
        }
        self.ends.iter().all(|end| end.query.is_none())
    }

    /// Says whether it has, and does not wait for other effects to make room.
    fn take_share(&mut self, ratio: f32, must_wait: bool, budget: &SimBudget) -> bool {
        // Voxels were sampled for the share that they have, as thinning would leave holes.
        if self.request.snapped {
            return true;
        }
        let (due, available) = (self.grant.due(ratio), self.share.count() + budget.free_dots());
        if budget.is_worth_waiting(available, due) && !must_wait {
            return false;
        }
        self.share = budget.dots.take(due.min(available));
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
