//! Makes the layer of an effect's chunks or shards.

use std::rc::Rc;
use std::sync::Arc;

use dissolve_core::chunks;
use dissolve_core::dots::Role;
use dissolve_core::field::Pattern;
use dissolve_core::fracture::{MAX_TRIANGLES, Refusal, Request};
use dissolve_core::sampling::Sample;

use super::allowance::Grant;
use super::pending::SampledEnd;
use super::style::PIVOT_STYLE;
use super::{Dots, Input, Layer, LayerKind, seed_of};
use crate::clouds::{Chunks, Cloud, Renderer, Shards};
use crate::engine::report;
use crate::run::{Resources, Subject};
use crate::scene::{Section, ShardModel};
use crate::spec::SurfaceSpec;

/// Hits that are within this share of a target's size of each other may share their shards.
const FOCUS_STEP: f32 = 0.1;

/// What carries a layer's pivots, with the progress at which each leaves.
pub struct Solids {
    pub renderer: Renderer,
    pivots: Arc<Sample>,
    ranks: Vec<f32>,
}

/// The shards of a section, which may still be in the making; `None` if it breaks by part.
/// Their cells do not come from the target's path, so that a row of crates shares one set.
pub fn shard_model(source: &Subject, section: &Section, resources: &Resources) -> Option<Rc<ShardModel>> {
    let (spec, step) = (source.spec.shards.as_ref()?, FOCUS_STEP * source.front.extent().max_element());
    let focus = match source.front.field().settings.pattern {
        Pattern::Point(point) if step > 0.0 => Some((point / step).round() * step),
        _ => None,
    };
    // A part that has joined later gets its share of them.
    let share = (section.probes().area / source.target.main().probes().area).min(1.0);
    let count = ((spec.count as f32 * share).round() as usize).max(1);
    let request = Request { count, focus, stretch: spec.stretch, seed: source.spec.field.seed.unwrap_or(0) };
    Some(section.shards(request, &resources.workers))
}

impl Solids {
    /// `None` while its `model` is not ready, and `Some(None)` if there is nothing to break.
    pub fn new(
        source: &Subject,
        section: &Section,
        model: Option<&Rc<ShardModel>>,
        must_wait: bool,
        resources: &Resources,
    ) -> Option<Option<Self>> {
        let Some(model) = model else { return Some(Self::by_part(source, section, resources)) };
        let drawn = Some(resources).filter(|resources| resources.draws());
        match model.advance(section, drawn.map(|drawn| &drawn.assets), must_wait)? {
            Ok(fracture) => {
                let cache = drawn.map(|drawn| &drawn.materials);
                let shards = Shards::new(
                    (Rc::clone(model), fracture),
                    section,
                    &source.spec,
                    &source.front.cut,
                    cache,
                );
                let (pivots, ranks) = (Arc::clone(shards.pivot_sample()), shards.ranks.clone());
                return Some(Some(Self { renderer: Renderer::Shards(Box::new(shards)), pivots, ranks }));
            }
            Err(Refusal::TooDense) => report::warning(format!(
                "{} has over {MAX_TRIANGLES} triangles, or shards would cut them into twice as many, so it breaks by part.",
                report::node_name(&source.target.root)
            )),
            Err(Refusal::Empty) => {}
        }
        Some(Self::by_part(source, section, resources))
    }

    fn by_part(source: &Subject, section: &Section, resources: &Resources) -> Option<Self> {
        let posed = &section.posed;
        let pieces =
            Some(chunks::split(posed.body(), section.probes())).filter(|pieces| !pieces.is_empty())?;
        let ranks: Vec<f32> = pieces.iter().map(|chunk| chunk.rank(&source.front.field(), posed)).collect();
        let gone = match source.spec.surface {
            SurfaceSpec::Cut { .. } => Some(ranks.clone()),
            SurfaceSpec::Voxels => Some(vec![0.0; ranks.len()]),
            SurfaceSpec::Chunks => None,
        };
        let (pivots, cut) =
            (Arc::new(chunks::pivots(&pieces)), resources.draws().then_some(&*source.front.cut));
        let chunks = Chunks::new(&pieces, &pivots, gone.as_deref(), section, cut, &resources.assets);
        Some(Self { renderer: Renderer::Chunks(chunks), pivots, ranks })
    }

    pub(super) fn into_layer<B: Dots>(
        self,
        source: &Subject,
        sections: &[&Section],
        batches: impl Fn(Input) -> Vec<B>,
    ) -> Option<Layer<B>> {
        // In a morph, each lands on one of the destination's probes.
        let landing = |section: &&Section| {
            Arc::new(Sample { sites: section.probes().sites.clone(), ..Sample::default() })
        };
        let ends: Vec<_> =
            [self.pivots].into_iter().chain(sections[1..].iter().map(landing)).map(SampledEnd::new).collect();
        let samples: Vec<_> = ends.iter().map(|end| Arc::clone(&end.sample)).collect();
        let batches = batches(Input {
            sections,
            samples: &samples,
            chunk_ranks: Some(self.ranks),
            shards: None,
            style: PIVOT_STYLE,
            wind: source.spec.chunks.as_ref()?.wind,
            seed: seed_of(source),
        });
        let cloud = Cloud { batches, role: Role::Pivot, renderer: self.renderer };
        Some(Layer::new(LayerKind::Chunks, cloud, sections, ends, None, Grant::default()))
    }
}
