//! The one way from a sample to the screen: reserve dots, sample, make a cloud, and keep it in line with the target.
//!
//! An erosion's layers have one end, and a morph's have two.

mod layer;
mod overlap;
mod style;

use std::sync::Arc;

use dissolve_core::budget::Share;
use dissolve_core::chunks;
use dissolve_core::dots::{Instance, Role, Style};
use dissolve_core::sampling::{Request, Sample};

pub use self::layer::{Dots, Layer, LayerKind};
use self::style::{DotSizes, PIVOT_STYLE};
use super::{Context, Subject};
use crate::clouds::{Chunks, Cloud, DotLook, DotRenderer, RenderSettings, Renderer};
use crate::engine::scenario_of;
use crate::scene::{Sampling, Section, SectionId};
use crate::spec::SurfaceSpec;

/// What a layer's batches are made from.
pub struct Input<'a> {
    /// For each end.
    pub sections: &'a [&'a Section],
    pub samples: &'a [Arc<Sample>],
    /// For chunks, the progress at which each leaves.
    pub chunk_ranks: Option<Vec<f32>>,
    pub style: Style,
}

/// A layer whose dots are still being sampled, and the budget that is held for them.
struct Pending {
    kind: LayerKind,
    sections: Vec<SectionId>,
    samplings: Vec<Sampling>,
    share: Option<Share>,
}

pub struct Layers<B> {
    pub ready: Vec<Layer<B>>,
    pending: Vec<Pending>,
    /// The source's sections that layers have been requested for.
    requested: Vec<SectionId>,
    /// For each of the effect's layers, the size of its first dots, which those of later sections match.
    sizes: Vec<Option<DotSizes>>,
}

impl<B> Default for Layers<B> {
    fn default() -> Self {
        Self { ready: Vec::new(), pending: Vec::new(), requested: Vec::new(), sizes: Vec::new() }
    }
}

impl<B: Dots> Layers<B> {
    pub fn is_pending(&self) -> bool {
        !self.pending.is_empty()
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
        self.sizes.resize(spec.layers.len(), None);
        for (index, layer) in spec.layers.iter().enumerate() {
            let kind = LayerKind::Dots(index);
            let siblings = self.ready.iter().filter(|sibling| sibling.kind == kind);
            let in_use =
                dots_elsewhere + siblings.map(|sibling| sibling.dots_on_live_parts(&ends[0])).sum::<usize>();
            let Some(share) = cx.sim.reserve(layer.max_points.saturating_sub(in_use)) else { continue };
            let request = Request {
                dot_size: self.sizes[index].map_or(layer.dot_size, |sizes| sizes.spacing),
                max_points: share.count(),
                snapped: style::role(spec, index) == Role::Voxel,
            };
            let samplings =
                sections.iter().map(|section| section.sample(request, &cx.resources.workers)).collect();
            self.pending.push(Pending { kind, sections: ids(), samplings, share: Some(share) });
        }
        if spec.chunks.is_some() {
            self.pending.push(Pending {
                kind: LayerKind::Chunks,
                sections: ids(),
                samplings: Vec::new(),
                share: None,
            });
        }
    }

    /// Makes the layers whose samples are ready, or all of them if it `must_wait`. Gives the new ones.
    pub fn collect(
        &mut self,
        ends: &[Subject],
        must_wait: bool,
        cx: Context,
        batches: impl Fn(Input) -> Vec<B>,
    ) -> &mut [Layer<B>] {
        let is_ready =
            |pending: &mut Pending| must_wait || pending.samplings.iter().all(Sampling::is_finished);
        let (known, finished) = (self.ready.len(), self.pending.extract_if(.., is_ready).collect::<Vec<_>>());
        for pending in finished {
            let sections = ends.iter().zip(&pending.sections).map(|(end, &id)| end.target.section(id));
            let Some(sections) = sections.collect::<Option<Vec<_>>>() else { continue };
            let layer = match pending.kind {
                LayerKind::Dots(index) => self.make_dots(index, pending, &ends[0], &sections, cx, &batches),
                LayerKind::Chunks => make_chunks(&ends[0], &sections, cx, &batches),
            };
            self.ready.extend(layer);
        }
        self.ready[known..].iter_mut().for_each(|layer| _ = layer.follow(ends, cx.resources));
        &mut self.ready[known..]
    }

    fn make_dots(
        &mut self,
        index: usize,
        pending: Pending,
        source: &Subject,
        sections: &[&Section],
        cx: Context,
        batches: impl Fn(Input) -> Vec<B>,
    ) -> Option<Layer<B>> {
        let (granted, spec) = (pending.share?.count(), &source.spec);
        let samples: Vec<Arc<Sample>> =
            pending.samplings.iter().map(|sampling| or_origin(sampling.wait())).collect();
        let spacings = || samples.iter().map(|sample| sample.dot_size).filter(|&size| size > 0.0);
        let spacing = spacings().next()?;
        let sizes = *self.sizes[index].get_or_insert_with(|| DotSizes::new(spec, index, spacing, granted));
        let style = sizes.style(spec, index, spacing);

        let count = samples.iter().map(|sample| sample.sites.len()).max()?;
        let largest = style.size * spacings().fold(spacing, f32::max) / spacing;
        let look = cx.resources.draws().then(|| DotLook::new(&spec.layers[index].look, &cx.resources.dots));
        let renderer =
            DotRenderer::new(count, largest, look, render_settings(source, sections[0]), &cx.sim.pool);
        let batches = batches(Input { sections, samples: &samples, chunk_ranks: None, style });
        let cloud = Cloud { batches, role: style.role, renderer: Renderer::Dots(renderer) };
        Some(Layer::new(pending.kind, cloud, sections, samples, Some(cx.sim.budget.take(count))))
    }

    /// Whether voxels or chunks are drawn in the place of a part, at one `end`.
    pub fn replaces(&self, end: usize, section: SectionId, part: usize) -> bool {
        self.ready.iter().filter(|layer| layer.section(end) == section).any(|layer| {
            match &layer.cloud.renderer {
                Renderer::Dots(_) => layer.cloud.role == Role::Voxel,
                Renderer::Chunks(chunks) => end == 0 && chunks.replaces(part),
            }
        })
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

fn make_chunks<B: Dots>(
    source: &Subject,
    sections: &[&Section],
    cx: Context,
    batches: impl Fn(Input) -> Vec<B>,
) -> Option<Layer<B>> {
    let (section, posed) = (sections[0], &sections[0].posed);
    let pieces = Some(chunks::split(posed.body(), section.probes())).filter(|pieces| !pieces.is_empty())?;
    let ranks: Vec<f32> = pieces.iter().map(|chunk| chunk.rank(&source.front.field(), posed)).collect();
    // In a morph, each lands on one of the destination's probes.
    let landings = sections[1..]
        .iter()
        .map(|section| Sample { sites: section.probes().sites.clone(), ..Sample::default() });
    let samples: Vec<Arc<Sample>> =
        [chunks::pivots(&pieces)].into_iter().chain(landings).map(Arc::new).map(or_origin).collect();
    let gone = match source.spec.surface {
        SurfaceSpec::Cut { .. } => Some(ranks.clone()),
        SurfaceSpec::Voxels => Some(vec![0.0; ranks.len()]),
        SurfaceSpec::Chunks => None,
    };
    let cut = cx.resources.draws().then_some(&*source.front.cut);
    let renderer = Chunks::new(&pieces, &samples[0], gone.as_deref(), section, cut, &cx.resources.assets);
    let batches =
        batches(Input { sections, samples: &samples, chunk_ranks: Some(ranks), style: PIVOT_STYLE });
    let cloud = Cloud { batches, role: Role::Pivot, renderer: Renderer::Chunks(renderer) };
    Some(Layer::new(LayerKind::Chunks, cloud, sections, samples, None))
}

/// An end with nothing to sample is one point, of no size, at its origin.
fn or_origin(sample: Arc<Sample>) -> Arc<Sample> {
    if sample.sites.is_empty() { Arc::new(Sample::origin()) } else { sample }
}

pub fn render_settings(subject: &Subject, section: &Section) -> RenderSettings {
    RenderSettings {
        scenario: scenario_of(&subject.target.root),
        layers: section.layers(),
        has_dynamic_gi: section.has_dynamic_gi(),
    }
}
