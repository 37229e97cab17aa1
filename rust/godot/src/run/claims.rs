//! An effect's claims on the parts of its target.

use std::rc::Rc;

use glam::Affine3A;
use rustc_hash::FxHashMap;

use crate::scene::{Part, PartId, Section, SectionId, Source, Target};
use crate::surface::{Claim, Cut, Owners, PartCut, PlacedCut, Request, RestSource, Visibility};

#[derive(Default)]
pub struct Claims {
    /// For each of the target's sections, a slot for each part.
    sections: Vec<(SectionId, Vec<Slot>)>,
    accessories: Vec<Slot>,
    /// The target's revision and the cut that the claims were made for.
    made_for: Option<(u32, Rc<Cut>)>,
}

struct Slot {
    id: PartId,
    claim: Option<Claim>,
    /// What the claim asks for; `None` if it must be set again.
    visibility: Option<Option<Visibility>>,
}

impl Slot {
    fn set(
        &mut self,
        source: &Rc<Source>,
        visibility: Option<Visibility>,
        owners: &Rc<Owners>,
        cut: impl FnOnce() -> Option<PartCut>,
    ) {
        if self.visibility.replace(visibility) == Some(visibility) {
            return;
        }
        match (visibility.map(|visibility| Request { visibility, cut: cut() }), &self.claim) {
            (Some(request), Some(claim)) => claim.set(request),
            (request, _) => self.claim = request.map(|request| owners.claim(source, request)),
        }
    }
}

impl Claims {
    /// Asks for `cut` on each part that is not `replaced` by voxels or chunks; or for nothing, unless `is_cut`.
    pub fn update(
        &mut self,
        target: &Target,
        cut: &Rc<Cut>,
        is_cut: bool,
        replaced: impl Fn(SectionId, usize) -> bool,
        owners: &Rc<Owners>,
    ) {
        if self
            .made_for
            .as_ref()
            .is_none_or(|(revision, known)| *revision != target.revision || !Rc::ptr_eq(known, cut))
        {
            self.match_parts(target);
            self.made_for = Some((target.revision, Rc::clone(cut)));
        }
        let is_replacement = target.options.replacement.is_some();
        let left = if cut.reveals() { 1.0 } else { 1.0 - cut.gone() };
        // A target that has been turned into another material is never quite untouched.
        let uncovered = if left <= 0.0 {
            Some(Visibility::Gone)
        } else {
            (is_cut || is_replacement).then_some(Visibility::Cut)
        };
        for (section, (_, slots)) in target.sections.iter().zip(&mut self.sections) {
            for (index, (part, slot)) in
                section.parts.iter().zip(slots).enumerate().filter(|(_, (part, _))| !part.is_retired)
            {
                let visibility =
                    if replaced(section.id, index) { Some(Visibility::Replaced) } else { uncovered };
                let is_drawn = owners.draws() && visibility != Some(Visibility::Replaced);
                slot.set(&part.source, visibility, owners, || {
                    let placed = place(cut, section, part, is_drawn);
                    Some(PartCut { placed, rest: part.rest, looks: Rc::clone(&part.looks), is_replacement })
                });
            }
        }
        for (source, slot) in
            target.accessories.iter().zip(&mut self.accessories).filter(|(source, _)| source.is_alive())
        {
            // An occluder would hide what is seen through the first hole.
            let has_holes = left < 1.0 || (is_cut && (cut.has_volumes() || cut.hits().is_some()));
            let is_open = has_holes && source.node.is_class("OccluderInstance3D");
            let share = if is_open { 0.0 } else { left };
            slot.set(source, (share < 1.0).then_some(Visibility::Faded(share)), owners, || None);
        }
    }

    /// Gives each part its slot, with the claim that it had. That keeps its place among other effects' claims.
    fn match_parts(&mut self, target: &Target) {
        let slots = self.sections.drain(..).flat_map(|(_, slots)| slots).chain(self.accessories.drain(..));
        let mut claims: FxHashMap<PartId, Claim> =
            slots.filter_map(|slot| Some((slot.id, slot.claim?))).collect();
        let mut slot = |id: PartId, is_retired: bool| {
            let claim = (!is_retired).then(|| claims.remove(&id)).flatten();
            claim.iter().for_each(Claim::reapply);
            Slot { id, claim, visibility: None }
        };
        for section in &target.sections {
            self.sections.push((
                section.id,
                section.parts.iter().map(|part| slot(part.source.id, part.is_retired)).collect(),
            ));
        }
        self.accessories = target.accessories.iter().map(|source| slot(source.id, false)).collect();
    }

    /// Those on a section's parts, each with its part's index.
    pub fn of_section(&self, id: SectionId) -> impl Iterator<Item = (usize, &Claim)> {
        let slots =
            self.sections.iter().find(|(known, _)| *known == id).into_iter().flat_map(|(_, slots)| slots);
        slots.enumerate().filter_map(|(index, slot)| Some((index, slot.claim.as_ref()?)))
    }

    pub fn all(&self) -> impl Iterator<Item = &Claim> {
        self.sections.iter().flat_map(|(_, slots)| slots).filter_map(|slot| slot.claim.as_ref())
    }
}

/// Rest textures are made only for a cut that `is_drawn`.
pub fn place(cut: &Rc<Cut>, section: &Section, part: &Part, is_drawn: bool) -> PlacedCut {
    let source = |surface| {
        let positions = section.rest_texture(part, surface);
        let to_rest = if positions.is_some() { Affine3A::IDENTITY } else { part.rest };
        RestSource { positions, to_rest, is_solid: cut.has_interior() && !section.is_sheet(part, surface) }
    };
    PlacedCut {
        cut: Rc::clone(cut),
        surfaces: (0..if is_drawn { part.looks.len() } else { 0 }).map(source).collect(),
    }
}
