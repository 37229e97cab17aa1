//! The one way from a sample to the screen: reserve dots, sample, ask the materials, make a cloud,
//! and keep it in line with the target.
//!
//! An erosion's layers have one end, and a morph's have two.

mod allowance;
mod hit_sites;
mod layer;
mod overlap;
mod pending;
mod requery;
mod shedding;
mod solids;
mod style;

use std::sync::Arc;

use dissolve_core::dots::{Instance, Role, Style, Wind};
use dissolve_core::sampling::{Request, Sample};
use glam::Vec3;

pub use self::allowance::BudgetUsage;
use self::allowance::Grant;
pub use self::layer::{Dots, Layer, LayerKind};
use self::pending::{Pending, PendingDots};
use self::shedding::Shedding;
pub use self::solids::{Solids, shard_model};
pub use self::style::sample_request;
use super::{Context, Resources, Sim, SimBudget, Subject};
use crate::clouds::{Cloud, DotRenderer, RenderSettings, Renderer, Shards};
use crate::engine::scenario_of;
use crate::scene::{Section, SectionId};

/// Fewer voxels than this show no shape, so a crowded effect is cut instead.
pub const FEWEST_VOXELS: usize = 24;

/// What a layer's batches are made from.
pub struct Input<'a> {
    /// For each end.
    pub sections: &'a [&'a Section],
    pub samples: &'a [Arc<Sample>],
    /// For chunks, the progress at which each leaves.
    pub chunk_ranks: Option<Vec<f32>>,
    /// For dots, the shards that shed them.
    pub shards: Option<&'a Shards>,
    pub style: Style,
    pub wind: Wind,
    /// Differs from layer to layer.
    pub seed: u64,
}

pub struct Layers<B> {
    pub ready: Vec<Layer<B>>,
    pending: Vec<Pending>,
    /// The source's sections that layers have been requested for.
    requested: Vec<SectionId>,
    /// For each of the effect's layers, the spacing of its first dots, which those of later sections match.
    spacings: Vec<Option<f32>>,
    /// Its share of the budget, if that is less than it wants.
    allowed: Option<usize>,
    /// The dots of the layers that the budget had no room for.
    refused: usize,
    /// Set where its dots are of the sim's reserve.
    shedding: Option<Shedding>,
}

impl<B> Default for Layers<B> {
    fn default() -> Self {
        Self {
            ready: Vec::new(),
            pending: Vec::new(),
            requested: Vec::new(),
            spacings: Vec::new(),
            allowed: None,
            refused: 0,
            shedding: None,
        }
    }
}

impl<B: Dots> Layers<B> {
    pub fn is_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    fn pending_dots(&self) -> impl Iterator<Item = &PendingDots> + Clone {
        self.pending.iter().filter_map(|pending| pending.dots.as_ref())
    }

    fn pending_dots_mut(&mut self) -> impl Iterator<Item = &mut PendingDots> {
        self.pending.iter_mut().filter_map(|pending| pending.dots.as_mut())
    }

    /// Drops every layer, and keeps its share of the budget for the next.
    pub fn clear(&mut self) {
        *self = Self {
            allowed: self.allowed,
            shedding: self.shedding.map(|_| Shedding::default()),
            ..Self::default()
        };
    }

    fn budget<'a>(&self, sim: &'a Sim) -> &'a SimBudget {
        if self.uses_reserve() { &sim.reserve } else { &sim.budget }
    }

    /// Notes that dots are about to be seen. Says whether they should wait for their materials' answers.
    pub fn want_answers(&mut self) -> bool {
        self.ready.iter_mut().fold(false, |waits, layer| layer.want_answers() | waits)
    }

    /// Whether some layer waits only to be collected.
    pub fn has_answers(&self) -> bool {
        self.pending_dots().any(PendingDots::has_answers)
    }

    /// Runs last before each frame is drawn.
    pub fn refresh(&mut self, resources: &Resources) {
        self.ready.iter_mut().for_each(|layer| layer.refresh(resources));
        self.pending_dots_mut().for_each(|dots| dots.refresh(resources));
    }

    pub fn has_requested(&self, section: SectionId) -> bool {
        self.requested.contains(&section)
    }

    /// Starts on every layer of the source's effect, for one section at each end.
    /// `dots_elsewhere` count against each layer's `max_points`, along with those of its other sections.
    pub fn request(&mut self, ends: &[Subject], sections: &[&Section], dots_elsewhere: usize, cx: Context) {
        let (spec, ids) = (&ends[0].spec, || sections.iter().map(|section| section.id).collect());
        self.requested.retain(|&id| ends[0].target.section(id).is_some());
        self.requested.push(sections[0].id);
        self.spacings.resize(spec.layers.len(), None);
        // First, as shards tell their dust when to leave.
        if spec.chunks.is_some() {
            self.pending.push(Pending { kind: LayerKind::Chunks, sections: ids(), dots: None, shards: None });
        }
        let budget = self.budget(cx.sim);
        for (index, layer) in spec.layers.iter().enumerate() {
            let kind = LayerKind::Dots(index);
            let siblings = self.ready.iter().filter(|sibling| sibling.kind == kind);
            let in_use =
                dots_elsewhere + siblings.map(|sibling| sibling.dots_on_live_parts(&ends[0])).sum::<usize>();
            let wanted = layer.max_points.saturating_sub(in_use).min(budget.capacity());
            let (due, snapped) = (
                Grant { wanted, granted: 0 }.due(self.ratio_with(wanted)),
                style::role(spec, index) == Role::Voxel,
            );
            let granted = due.min(budget.free_dots());
            let is_too_few = granted < FEWEST_VOXELS.min(wanted) || budget.is_worth_waiting(granted, due);
            if wanted == 0 || (snapped && is_too_few) {
                self.refused += wanted;
                continue;
            }
            // Loose dots are sampled in full and then thinned, so that like targets share one sample.
            let request = match (snapped, self.spacings[index]) {
                (false, None) => sample_request(spec, index, budget.capacity()),
                (_, spacing) => Request {
                    dot_size: spacing.unwrap_or(layer.dot_size),
                    max_points: if snapped { granted } else { wanted },
                    snapped,
                },
            };
            let dots =
                PendingDots::new(request, layer.dot_size, wanted, budget.dots.take(granted), sections, cx);
            self.pending.push(Pending { kind, sections: ids(), dots: Some(dots), shards: None });
        }
    }

    /// Makes the layers that are ready, after waiting for their samples if it `must_wait`. Gives the new ones.
    pub fn collect(
        &mut self,
        ends: &[Subject],
        must_wait: bool,
        cx: Context,
        batches: impl Fn(Input) -> Vec<B>,
    ) -> &mut [Layer<B>] {
        let pending = self.pending_dots_mut();
        pending.for_each(|dots| dots.measure(must_wait));
        let (known, ratio) = (self.ready.len(), if self.is_pending() { self.ratio_with(0) } else { 1.0 });
        for mut pending in std::mem::take(&mut self.pending) {
            let sections = ends.iter().zip(&pending.sections).map(|(end, &id)| end.target.section(id));
            let Some(sections) = sections.collect::<Option<Vec<_>>>() else { continue };
            let both: Vec<_> = ends.iter().zip(sections.iter().copied()).collect();
            let layer = if let LayerKind::Dots(index) = pending.kind {
                let (budget, waits) = (self.budget(cx.sim), self.awaits_chunks());
                let dots =
                    pending.dots.take_if(|dots| dots.advance(&both, ratio, must_wait, budget, cx) && !waits);
                dots.map(|dots| self.make_dots(index, dots, &ends[0], &sections, cx, &batches))
            } else {
                pending.shards = pending.shards.or_else(|| shard_model(&ends[0], sections[0], cx.resources));
                let solids =
                    Solids::new(&ends[0], sections[0], pending.shards.as_ref(), must_wait, cx.resources);
                solids.map(|solids| solids?.into_layer(&ends[0], &sections, &batches))
            };
            match layer {
                Some(layer) => self.ready.extend(layer),
                None => self.pending.push(pending),
            }
        }
        self.ready[known..].iter_mut().for_each(|layer| _ = layer.follow(ends, cx.resources));
        &mut self.ready[known..]
    }

    fn make_dots(
        &mut self,
        index: usize,
        PendingDots { mut share, grant, ends, .. }: PendingDots,
        source: &Subject,
        sections: &[&Section],
        cx: Context,
        batches: impl Fn(Input) -> Vec<B>,
    ) -> Option<Layer<B>> {
        if grant.granted == 0 {
            self.refused += grant.wanted;
            return None;
        }
        let (spec, samples) =
            (&source.spec, ends.iter().map(|end| Arc::clone(&end.sample)).collect::<Vec<_>>());
        let spacings = || samples.iter().map(|sample| sample.dot_size).filter(|&size| size > 0.0);
        let spacing = spacings().next()?;
        let style = style::style(spec, index, [*self.spacings[index].get_or_insert(spacing), spacing], grant);

        let count = samples.iter().map(|sample| sample.sites.len()).max()?;
        let largest = style.size * spacings().fold(spacing, f32::max) / spacing;
        let look =
            cx.resources.draws().then(|| cx.resources.dot_look(&spec.layers[index].look, ends[0].stencil));
        let renderer =
            DotRenderer::new(count, largest, look, render_settings(source, sections[0]), &cx.sim.pool);
        let batches = batches(Input {
            sections,
            samples: &samples,
            chunk_ranks: None,
            shards: self.shards().find(|(section, _)| *section == sections[0].id).map(|(_, shards)| shards),
            style,
            wind: spec.layers[index].motion.wind,
            seed: seed_of(source).wrapping_add(index as u64),
        });
        let cloud = Cloud { batches, role: style.role, renderer: Renderer::Dots(renderer) };
        share.shrink_to(count);
        Some(Layer::new(LayerKind::Dots(index), cloud, sections, ends, Some(share), grant))
    }

    /// Whether voxels or chunks are drawn in the place of a part, at one `end`.
    pub fn replaces(&self, end: usize, section: SectionId, part: usize) -> bool {
        self.ready.iter().filter(|layer| layer.section(end) == section).any(|layer| {
            match &layer.cloud.renderer {
                Renderer::Dots(_) => layer.cloud.role == Role::Voxel,
                Renderer::Chunks(chunks) => end == 0 && chunks.replaces(part),
                Renderer::Shards(shards) => end == 0 && shards.replaces(part),
            }
        })
    }

    /// Whether chunks have been requested that are not ready.
    pub fn awaits_chunks(&self) -> bool {
        self.pending.iter().any(|pending| pending.kind == LayerKind::Chunks)
    }

    /// Each with its section.
    pub fn shards(&self) -> impl Iterator<Item = (SectionId, &Shards)> {
        self.ready.iter().filter_map(|layer| Some((layer.section(0), layer.cloud.renderer.shards()?)))
    }

    /// See [`Shards::set_progress`].
    pub fn crack_shards(&mut self, progress: Option<f32>) {
        let shards = self.ready.iter_mut().filter_map(|layer| layer.cloud.renderer.shards_mut());
        shards.for_each(|shards| shards.set_progress(progress));
    }

    /// Whether the shards that will stand in for the `source` are still being cut.
    pub fn lacks_shards_for(&self, source: &Subject) -> bool {
        let (spec, main) = (&source.spec, source.target.main());
        let is_coming = self.awaits_chunks() || (!self.has_requested(main.id) && main.has_surfaces());
        spec.shards.is_some() && !spec.cuts_surface() && !self.has_solids() && is_coming
    }

    pub fn chunk_positions(&self) -> Vec<Vec3> {
        self.ready.iter().flat_map(|layer| layer.cloud.renderer.chunk_positions()).collect()
    }

    /// Whether it has voxels or chunks, and not only loose dots.
    pub fn has_solids(&self) -> bool {
        self.ready.iter().any(|layer| layer.cloud.role != Role::Debris)
    }

    pub fn has_voxels(&self) -> bool {
        self.ready.iter().any(|layer| layer.cloud.role == Role::Voxel)
    }

    pub fn visible_dots(&self) -> impl Iterator<Item = Instance> {
        self.ready.iter().flat_map(|layer| layer.cloud.visible_dots())
    }

    /// Keeps each layer in line with its target. Says whether that takes a forced step.
    pub fn follow(&mut self, ends: &[Subject], cx: Context) -> bool {
        self.ready.iter_mut().fold(false, |is_forced, layer| layer.follow(ends, cx.resources) | is_forced)
    }
}

fn seed_of(source: &Subject) -> u64 {
    source.front.field().settings.seed
}

pub fn render_settings(subject: &Subject, section: &Section) -> RenderSettings {
    RenderSettings {
        scenario: scenario_of(&subject.target.root),
        layers: section.layers(),
        has_dynamic_gi: section.has_dynamic_gi(),
    }
}
