//! One cloud of dots or chunks, and the keeping of it in line with its target.

use std::sync::Arc;

use dissolve_core::budget::Share;
use dissolve_core::dots::{Batch, Flight, Role, Swarm};
use dissolve_core::sampling::Sample;
use dissolve_core::thinning::Thinning;

use super::allowance::Grant;
use super::overlap::{Overlap, part_of};
use super::pending::SampledEnd;
use crate::clouds::{Cloud, Renderer};
use crate::engine::{hash_of, scenario_of};
use crate::run::{Resources, Subject};
use crate::scene::{Kind, Section, SectionId};
use crate::spec::{EffectSpec, MotionSpec};
use crate::surface::SpotQuery;

/// Each query makes the CPU wait for the GPU. While a material keeps changing, the frames between two double from the
/// first of these to the second.
const FRAMES_BETWEEN_QUERIES: [u32; 2] = [3, 96];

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
    pub(super) grant: Grant,
    pub(super) thinning: Option<Thinning>,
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
    /// The same, as of the last time that the materials were asked.
    queried_version: u32,
    query: Option<SpotQuery>,
    frames_since_query: u32,
    frames_between_queries: u32,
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

    /// That of the end with the most.
    pub(super) fn site_count(&self) -> usize {
        self.ends.iter().map(|end| end.sample.sites.len()).max().unwrap_or(0)
    }

    pub(super) fn dots_on_live_parts(&self, source: &Subject) -> usize {
        let Some(section) = source.target.section(self.section(0)) else { return 0 };
        let parts = self.ends[0].sample.sites.iter().filter_map(|site| part_of(site, section));
        parts.filter(|&part| !section.parts[part].is_retired).count()
    }

    /// Runs before each frame is drawn.
    pub fn refresh(&mut self, resources: &Resources) {
        if let Renderer::Chunks(chunks) = &mut self.cloud.renderer {
            chunks.refresh(&resources.materials);
        }
        for end in &mut self.ends {
            end.frames_since_query = end.frames_since_query.saturating_add(1);
            end.query.iter_mut().for_each(|query| query.submit(&resources.materials.originals));
        }
    }
}

impl<B: Dots> Layer<B> {
    pub(super) fn new(
        kind: LayerKind,
        cloud: Cloud<B>,
        sections: &[&Section],
        ends: Vec<SampledEnd>,
        share: Option<Share>,
        grant: Grant,
    ) -> Self {
        let end = |(section, end): (&&Section, SampledEnd)| End {
            section: section.id,
            sample: end.sample,
            queried_version: end.look_version,
            query: None,
            frames_since_query: u32::MAX,
            frames_between_queries: 0,
            overlap: Overlap::default(),
            albedos: Vec::new(),
            // A section that has not changed since it was read a moment ago has its sample's colours.
            look_version: section.is_new().then_some(0),
        };
        Self { kind, cloud, share, grant, thinning: None, ends: sections.iter().zip(ends).map(end).collect() }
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
            if is_dots {
                let version = subject.look_version(section);
                is_forced |= self.recolor(index, version, section, resources);
                is_forced |= self.recolor_by_query(index, version, section, resources);
            }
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

    /// As [`Self::recolor`], for the materials that must be asked. The answer comes a frame later.
    fn recolor_by_query(
        &mut self,
        index: usize,
        version: u32,
        section: &Section,
        resources: &Resources,
    ) -> bool {
        let end = &mut self.ends[index];
        let Some(query) = end.query.take_if(|query| query.is_submitted()) else {
            if end.query.is_none() && end.frames_since_query >= end.frames_between_queries {
                let [fewest, most] = FRAMES_BETWEEN_QUERIES;
                let has_changed = std::mem::replace(&mut end.queried_version, version) != version;
                end.query = has_changed.then(|| resources.query(&end.sample, section)).flatten();
                let doubled = (2 * end.frames_between_queries).clamp(fewest, most);
                end.frames_between_queries = if has_changed { doubled } else { 0 };
            }
            return false;
        };
        let mut colors = vec![None; end.sample.sites.len()];
        query.read().into_iter().for_each(|(site, answer)| colors[site] = answer.look.map(|look| look.color));
        end.frames_since_query = 0;
        self.cloud.batches.iter_mut().for_each(|batch| batch.recolor(index, |site| colors[site]));
        true
    }

    /// Gives the dots at home the colours that their parts have now. Says whether any were new.
    fn recolor(&mut self, index: usize, version: u32, section: &Section, resources: &Resources) -> bool {
        let (end, body) = (&mut self.ends[index], section.posed.body());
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
        let (albedos, queried) = (section.albedos(), section.queried_pieces());
        // A queried piece is given a hash that no albedo has, so that it is recoloured should it turn plain.
        let is_new = |((albedo, is_queried), known): ((_, bool), &mut u64)| {
            let is_queried = is_queried && resources.draws();
            std::mem::replace(known, if is_queried { 0 } else { hash_of(albedo) }) != *known && !is_queried
        };
        let are_new: Vec<bool> = albedos.iter().zip(queried).zip(&mut end.albedos).map(is_new).collect();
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
