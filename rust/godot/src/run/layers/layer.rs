//! One cloud of dots or chunks, and the keeping of it in line with its target.

use std::sync::Arc;

use dissolve_core::budget::Share;
use dissolve_core::dots::{Batch, Flight, Role, Swarm};
use dissolve_core::sampling::Sample;

use super::overlap::Overlap;
use crate::clouds::{Cloud, Renderer};
use crate::engine::{hash_of, scenario_of};
use crate::run::{Resources, Subject};
use crate::scene::{Kind, Section, SectionId};
use crate::spec::{EffectSpec, MotionSpec};

/// What swarms and flights have in common. Sites are indices into the sample at one `end`.
pub trait Dots: Batch {
    fn remove_homes(&mut self, end: usize, is_removed: impl Fn(usize) -> bool);
    fn recolor(&mut self, end: usize, color_of: impl Fn(usize) -> Option<[u8; 3]>);
}

impl Dots for Swarm {
    fn remove_homes(&mut self, _: usize, is_removed: impl Fn(usize) -> bool) {
        self.remove_homes(is_removed);
    }

    fn recolor(&mut self, _: usize, color_of: impl Fn(usize) -> Option<[u8; 3]>) {
        self.recolor(color_of);
    }
}

impl Dots for Flight {
    fn remove_homes(&mut self, end: usize, is_removed: impl Fn(usize) -> bool) {
        self.remove_homes(end, is_removed);
    }

    fn recolor(&mut self, end: usize, color_of: impl Fn(usize) -> Option<[u8; 3]>) {
        self.recolor(end, color_of);
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum LayerKind {
    /// Of the effect's layer with this index.
    Dots(usize),
    Chunks,
}

pub struct Layer<B> {
    pub kind: LayerKind,
    pub cloud: Cloud<B>,
    /// Chunks take nothing from the budget.
    pub share: Option<Share>,
    ends: Vec<End>,
}

struct End {
    section: SectionId,
    sample: Arc<Sample>,
    overlap: Overlap,
    /// A hash of the albedo that the dots of each piece have. Empty while those are still the sample's.
    albedos: Vec<u64>,
    /// Changes whenever the albedos may have.
    look_version: Option<u32>,
}

impl<B> Layer<B> {
    pub fn section(&self, end: usize) -> SectionId {
        self.ends[end].section
    }

    pub fn motion<'a>(&self, spec: &'a EffectSpec) -> Option<&'a MotionSpec> {
        match self.kind {
            LayerKind::Dots(index) => spec.layers.get(index).map(|layer| &layer.motion),
            LayerKind::Chunks => spec.chunks.as_ref(),
        }
    }

    pub(super) fn dots_on_live_parts(&self, source: &Subject) -> usize {
        let Some(section) = source.target.section(self.section(0)) else { return 0 };
        let pieces = self.ends[0]
            .sample
            .sites
            .iter()
            .filter_map(|site| section.posed.body().pieces.get(site.spot.piece as usize));
        pieces.filter(|piece| !section.parts[piece.part].is_retired).count()
    }

    /// Runs before each frame is drawn.
    pub fn refresh(&mut self, resources: &Resources) {
        if let Renderer::Chunks(chunks) = &mut self.cloud.renderer {
            chunks.refresh(&resources.materials);
        }
    }
}

impl<B: Dots> Layer<B> {
    pub(super) fn new(
        kind: LayerKind,
        cloud: Cloud<B>,
        sections: &[&Section],
        samples: Vec<Arc<Sample>>,
        share: Option<Share>,
    ) -> Self {
        let end = |(section, sample): (&&Section, _)| End {
            section: section.id,
            sample,
            overlap: Overlap::default(),
            albedos: Vec::new(),
            // A section that has not changed since it was read a moment ago has its sample's colours.
            look_version: section.is_new().then_some(0),
        };
        Self { kind, cloud, share, ends: sections.iter().zip(samples).map(end).collect() }
    }

    /// Takes on the world, layers and colours of its parts, and leaves out what other effects have removed of them.
    /// Says whether that takes a forced step.
    pub(super) fn follow(&mut self, subjects: &[Subject], resources: &Resources) -> bool {
        let mut is_forced = false;
        for (index, subject) in subjects.iter().enumerate() {
            let Some(section) = subject.target.section(self.ends[index].section) else { continue };
            // A chunk is cut by the other effects' own shader code, so only its whole part's removal hides it.
            let (end, is_dots) = (&mut self.ends[index], self.kind != LayerKind::Chunks);
            if let Some(removed) = end.overlap.update(&end.sample.sites, section, &subject.claims, is_dots) {
                self.cloud
                    .batches
                    .iter_mut()
                    .for_each(|batch| batch.remove_homes(index, |site| removed[site]));
                is_forced = true;
            }
            is_forced |= is_dots && self.recolor(index, subject, section, resources);
            if index == 0 && resources.draws() {
                self.follow_source(subject, section, resources);
            }
        }
        is_forced
    }

    fn follow_source(&mut self, subject: &Subject, section: &Section, resources: &Resources) {
        let scenario = scenario_of(&subject.target.root);
        match &mut self.cloud.renderer {
            Renderer::Dots(dots) => dots.follow(scenario, section.layers()),
            Renderer::Chunks(chunks) => {
                let shared: Vec<_> =
                    subject.claims.of_section(section.id).filter(|(_, claim)| claim.is_shared()).collect();
                let other_cuts = |part: usize| {
                    let claim = shared.iter().find(|(index, _)| *index == part);
                    claim.and_then(|(_, claim)| claim.other_cuts()).unwrap_or_default()
                };
                chunks.follow(section, scenario, other_cuts, &resources.materials);
            }
        }
    }

    /// Gives the dots at home the colours that their parts have now. Says whether any were new.
    fn recolor(&mut self, index: usize, subject: &Subject, section: &Section, resources: &Resources) -> bool {
        let (end, body) = (&mut self.ends[index], section.posed.body());
        let claims = subject.claims.of_section(section.id);
        let version = claims.fold(section.revision, |sum, (_, claim)| sum.wrapping_add(claim.look_version()));
        // No cut follows the materials of a part that voxels replace, or the tint of a sprite or a label.
        let is_polled = self.cloud.role == Role::Voxel
            || section.live_parts().any(|part| matches!(part.source.kind, Kind::Flat));
        if (end.look_version.replace(version) == Some(version) && !is_polled) || end.sample.colors.is_empty()
        {
            return false;
        }
        if end.albedos.is_empty() {
            end.albedos = body.pieces.iter().map(|piece| hash_of(&piece.albedo)).collect();
        }
        let albedos = section.albedos(&resources.assets);
        let is_new = |(albedo, known): (_, &mut u64)| std::mem::replace(known, hash_of(albedo)) != *known;
        let are_new: Vec<bool> = albedos.iter().zip(&mut end.albedos).map(is_new).collect();
        if !are_new.contains(&true) {
            return false;
        }
        let color_of = |site: usize| {
            let (site, piece) = (&end.sample.sites[site], end.sample.sites[site].spot.piece as usize);
            are_new[piece].then(|| site.color(body, &albedos[piece]))
        };
        self.cloud.batches.iter_mut().for_each(|batch| batch.recolor(index, color_of));
        true
    }
}
