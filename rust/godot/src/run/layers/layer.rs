//! One cloud of dots or chunks, and the keeping of it in line with its target.

use std::sync::Arc;

use dissolve_core::budget::Share;
use dissolve_core::dots::{Batch, Flight, Role, Swarm, Tick};
use dissolve_core::sampling::Sample;
use dissolve_core::thinning::Thinning;
use glam::Vec3;

use super::allowance::Grant;
use super::hit_sites::{HitSites, HitState};
use super::overlap::Overlap;
use super::pending::SampledEnd;
use super::requery::Requery;
use crate::clouds::Cloud;
use crate::engine::{hash_of, scenario_of};
use crate::run::{Resources, Subject};
use crate::scene::{Part, Section, SectionId};
use crate::spec::{EffectSpec, MotionSpec};

/// What swarms and flights have in common. Sites are indices into the sample at one `end`.
pub trait Dots: Batch {
    /// Says whether its dots can leave out of turn.
    fn loosen(&mut self, is_hit: impl Fn(usize) -> bool) -> bool;
    fn remove_homes(&mut self, end: usize, is_removed: impl Fn(usize) -> bool);
    fn recolor(&mut self, end: usize, color_of: impl Fn(usize) -> Option<[u8; 3]>);
    fn shift_homes(&mut self, end: usize, shifts: &[Vec3]);
}

impl Dots for Swarm {
    fn loosen(&mut self, is_hit: impl Fn(usize) -> bool) -> bool {
        self.loosen(is_hit);
        true
    }

    fn remove_homes(&mut self, _: usize, is_removed: impl Fn(usize) -> bool) {
        self.remove_homes(is_removed);
    }

    fn recolor(&mut self, _: usize, color_of: impl Fn(usize) -> Option<[u8; 3]>) {
        self.recolor(color_of);
    }

    fn shift_homes(&mut self, _: usize, shifts: &[Vec3]) {
        self.shift_homes(shifts);
    }
}

impl Dots for Flight {
    fn loosen(&mut self, _: impl Fn(usize) -> bool) -> bool {
        false
    }

    fn remove_homes(&mut self, end: usize, is_removed: impl Fn(usize) -> bool) {
        self.remove_homes(end, is_removed);
    }

    fn recolor(&mut self, end: usize, color_of: impl Fn(usize) -> Option<[u8; 3]>) {
        self.recolor(end, color_of);
    }

    fn shift_homes(&mut self, end: usize, shifts: &[Vec3]) {
        self.shift_homes(end, shifts);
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
    /// Where its `share` is of the sim's reserve, its dots in the air, which are of the budget itself.
    pub shed: Option<Share>,
    pub(super) grant: Grant,
    pub(super) thinning: Option<Thinning>,
    ends: Vec<End>,
}

struct End {
    section: SectionId,
    sample: Arc<Sample>,
    overlap: Overlap,
    hit_sites: HitSites,
    /// A hash of the albedo that the dots of each piece have. Empty while those are still the sample's.
    albedos: Vec<u64>,
    /// Changes whenever the albedos may have.
    look_version: Option<u32>,
    requery: Requery,
    /// For each site, whether another effect has removed it. Empty until there is one.
    removed: Vec<bool>,
    /// The batches do not yet know which homes are removed or discarded.
    has_new_gaps: bool,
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

    /// `tick` as its dots have it, which may lead or lag the cut.
    pub fn delayed(&self, tick: Tick, spec: &EffectSpec) -> Tick {
        match self.kind {
            LayerKind::Dots(index) if self.cloud.role == Role::Debris => spec
                .layers
                .get(index)
                .filter(|layer| layer.delay != 0.0)
                .map_or(tick, |layer| tick.delayed(layer.delay)),
            _ => tick,
        }
    }

    /// That of the end with the most.
    pub(super) fn site_count(&self) -> usize {
        self.ends.iter().map(|end| end.sample.sites.len()).max().unwrap_or(0)
    }

    pub(super) fn dots_on_live_parts(&self, source: &Subject) -> usize {
        let Some(section) = source.target.section(self.section(0)) else { return 0 };
        let parts = self.ends[0].sample.sites.iter().filter_map(|site| section.part_of(site));
        parts.filter(|&part| !section.parts[part].is_retired).count()
    }

    /// Runs before each frame is drawn.
    pub fn refresh(&mut self, resources: &Resources) {
        self.cloud.renderer.refresh(&resources.materials);
        self.ends.iter_mut().for_each(|end| end.requery.refresh(resources));
    }

    /// Notes that some of its dots are about to be seen. Says whether they should wait for their materials' answers.
    pub(super) fn want_answers(&mut self) -> bool {
        let is_dots = self.kind != LayerKind::Chunks;
        self.ends.iter_mut().fold(false, |waits, end| (is_dots && end.requery.want()) | waits)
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
            has_new_gaps: !end.requery.answers.is_empty(),
            removed: Vec::new(),
            overlap: Overlap::default(),
            hit_sites: HitSites::default(),
            albedos: Vec::new(),
            // A section that has not changed since it was read a moment ago has its sample's colours.
            look_version: (section.is_new() && end.requery.answers.is_empty()).then_some(0),
            requery: end.requery,
        };
        Self {
            kind,
            cloud,
            share,
            shed: None,
            grant,
            thinning: None,
            ends: sections.iter().zip(ends).map(end).collect(),
        }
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
                (end.removed, end.has_new_gaps) = (removed, true);
            }
            if is_dots {
                let version = subject.look_version(section);
                is_forced |= self.recolor(index, version, section, resources);
                is_forced |= self.follow_answers(index, version, section, resources);
            }
            let end = &mut self.ends[index];
            // A morph's destination has closed its holes by the time that its dots land.
            if let Some(hits) = subject.front.hits().filter(|_| index == 0)
                && (is_dots || !subject.front.draws_hits())
            {
                end.has_new_gaps |= end.hit_sites.update(&end.sample.sites, &hits);
            }
            if std::mem::take(&mut end.has_new_gaps) {
                for batch in &mut self.cloud.batches {
                    let has_loose = batch.loosen(|site| end.hit_sites.state(site) == HitState::Loose);
                    batch.remove_homes(index, |site| match end.hit_sites.state(site) {
                        HitState::Spent => true,
                        HitState::Loose if !has_loose => true,
                        _ => end.removed.get(site) == Some(&true) || end.requery.is_discarded(site),
                    });
                }
                is_forced = true;
            }
            if index == 0 && resources.draws() {
                self.follow_source(subject, section, resources);
            }
        }
        is_forced
    }

    fn follow_source(&mut self, subject: &Subject, section: &Section, resources: &Resources) {
        let claims = subject.claims.of_section(section.id).take_while(|_| self.kind == LayerKind::Chunks);
        let shared: Vec<_> = claims.filter(|(_, claim)| claim.is_shared()).collect();
        let other_cuts = |part: usize| {
            let claim = shared.iter().find(|(index, _)| *index == part);
            claim.and_then(|(_, claim)| claim.other_cuts()).unwrap_or_default()
        };
        self.cloud.renderer.follow(
            section,
            scenario_of(&subject.target.root),
            other_cuts,
            &resources.materials,
        );
    }

    /// Gives the dots at home the colours and places that their materials' shaders give them now.
    /// Says whether any were new.
    fn follow_answers(
        &mut self,
        index: usize,
        version: u32,
        section: &Section,
        resources: &Resources,
    ) -> bool {
        let end = &mut self.ends[index];
        if self.cloud.role == Role::Voxel {
            end.requery.want();
        }
        let Some(shifts) = end.requery.poll(version, &end.sample, section, resources) else { return false };
        let has_moved = shifts.iter().any(|&shift| shift != Vec3::ZERO);
        for batch in &mut self.cloud.batches {
            batch.recolor(index, |site| Some((*end.requery.answers.get(site)?)?.look?.color));
            if has_moved {
                batch.shift_homes(index, &shifts);
            }
        }
        end.has_new_gaps = true;
        true
    }

    /// Gives the dots at home the colours that their parts have now. Says whether any were new.
    fn recolor(&mut self, index: usize, version: u32, section: &Section, resources: &Resources) -> bool {
        let (end, body) = (&mut self.ends[index], section.posed.body());
        // No cut follows the materials of a part that voxels replace, or the tint of a sprite or a label.
        let is_polled = self.cloud.role == Role::Voxel || section.live_parts().any(Part::is_flat);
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
