//! The one owner of a drawn part. It combines what every effect on that part asks for.

use std::rc::Rc;

use glam::Affine3A;

use super::fade::Fade;
use super::output::Output;
use super::tile_masks::TileMasks;
use super::{MaterialCache, Materials, PlacedCut};
use crate::scene::{Assets, Looks, Source};

/// Each cut takes varyings and textures. Of more than this, those that have removed the most are drawn.
const MAX_CUTS: usize = 4;

/// What an effect does to a part.
#[derive(Clone, Copy, PartialEq)]
pub enum Visibility {
    /// Cuts it.
    Cut,
    /// Hides it, and draws voxels or chunks in its place.
    Replaced,
    /// Hides it.
    Gone,
    /// Fades an accessory to this share.
    Faded(f32),
}

/// An effect's cut on one part.
#[derive(Clone, PartialEq)]
pub struct PartCut {
    pub placed: PlacedCut,
    /// From the part's space to the frame of the cut's field.
    pub rest: Affine3A,
    pub looks: Looks,
    /// `looks` are those of a material that the part has been turned into.
    pub is_replacement: bool,
}

#[derive(Clone, PartialEq)]
pub struct Request {
    pub visibility: Visibility,
    /// A part that is gone may have one too, so that its materials are ready should it come back.
    pub cut: Option<PartCut>,
}

pub(super) struct Owner {
    source: Rc<Source>,
    /// Oldest first, each with its claim's number.
    pub requests: Vec<(u64, Request)>,
    /// The requests have changed since [`Self::prepare`].
    pub is_dirty: bool,
    /// It is in the list of those that are refreshed.
    pub is_active: bool,
    /// Goes up whenever the game changes a value of one of its materials.
    pub look_version: u32,
    fade: Option<Fade>,
    output: Option<Output>,
    /// Those on the server. They stay until `next` is ready.
    current: Option<(Materials, Looks)>,
    next: Option<(Materials, Looks)>,
}

impl Owner {
    pub fn new(source: &Rc<Source>) -> Self {
        let (requests, fade, output, current, next) = Default::default();
        let source = Rc::clone(source);
        Self {
            source,
            requests,
            is_dirty: false,
            is_active: false,
            look_version: 0,
            fade,
            output,
            current,
            next,
        }
    }

    pub fn materials(&self) -> Option<&Materials> {
        self.next.as_ref().or(self.current.as_ref()).map(|(materials, _)| materials)
    }

    /// The share of an accessory that is left; 0 for a part that some effect hides.
    fn share_left(&self) -> f32 {
        let share = |(_, request): &(u64, Request)| match request.visibility {
            Visibility::Cut => 1.0,
            Visibility::Replaced | Visibility::Gone => 0.0,
            Visibility::Faded(share) => share,
        };
        self.requests.iter().map(share).product()
    }

    /// The cuts to draw, and the looks to draw them on.
    fn wanted_cuts(&self) -> Option<(Vec<PlacedCut>, &Looks)> {
        let drawn = self.requests.iter().filter(|(_, request)| request.visibility != Visibility::Replaced);
        let mut cuts: Vec<&PartCut> = drawn.filter_map(|(_, request)| request.cut.as_ref()).collect();
        let looks = &cuts.iter().max_by_key(|cut| cut.is_replacement)?.looks;
        if cuts.len() > MAX_CUTS {
            cuts.sort_by(|a, b| b.placed.cut.gone().total_cmp(&a.placed.cut.gone()));
            cuts.truncate(MAX_CUTS);
        }
        (!looks.is_empty()).then(|| (cuts.into_iter().map(|cut| cut.placed.clone()).collect(), looks))
    }

    /// Acts on the requests. New materials are drawn from the [`Self::refresh`] that finds their shaders.
    pub fn prepare(&mut self, masks: &TileMasks, cache: &MaterialCache) {
        self.is_dirty = false;
        if !self.source.is_alive() {
            return;
        }
        let left = self.share_left();
        if left <= 0.0 || left >= 1.0 {
            self.fade = None;
        } else if self.fade.is_none() {
            self.fade = Some(Fade::new(&self.source));
        }
        let is_wanted = |known: &Option<(Materials, Looks)>, (cuts, looks): &(Vec<PlacedCut>, &Looks)| {
            known.as_ref().is_some_and(|(materials, own)| materials.cuts == *cuts && own == *looks)
        };
        match self.wanted_cuts() {
            Some(wanted) if is_wanted(&self.current, &wanted) => self.next = None,
            Some(wanted) if is_wanted(&self.next, &wanted) => {}
            Some((cuts, looks)) => {
                let materials =
                    Materials::new(looks.iter().map(Vec::as_slice), cuts, self.source.is_multimesh(), cache);
                self.next = Some((materials, Rc::clone(looks)));
            }
            None => {
                self.output.iter_mut().for_each(Output::clear_materials);
                (self.current, self.next) = (None, None);
            }
        }
        let is_hidden = left <= 0.0 || self.fade.as_ref().is_some_and(Fade::draws_a_copy);
        let output = self.output.get_or_insert_with(|| Output::new(&self.source, masks, &cache.originals));
        output.set_hidden(&self.source, is_hidden);
    }

    /// Runs before each frame is drawn. Says whether it is needed before the next one too.
    pub fn refresh(&mut self, cache: &MaterialCache, assets: &Assets) -> bool {
        let left = self.share_left();
        let node_transform = self.source.is_multimesh().then(|| self.source.transform()).flatten();
        let Some(output) = self.output.as_mut().filter(|_| self.source.is_alive()) else { return false };
        if let Some(fade) = &mut self.fade {
            fade.refresh(left);
            return true;
        }
        let mut is_new = false;
        if let Some((next, _)) = &mut self.next {
            next.refresh(node_transform, cache);
            is_new = next.is_ready();
            if is_new {
                output.set_materials(&self.source, next, assets);
                self.current = self.next.take();
            }
        }
        // Showing a part whole for the frame in which its shader is fetched would bring back what has gone.
        let is_waiting = self.current.is_none()
            && self.next.iter().flat_map(|(next, _)| &next.cuts).any(|placed| placed.cut.gone() > 0.0);
        let is_hidden = left <= 0.0 || is_waiting;
        if is_hidden != output.is_hidden() {
            output.set_hidden(&self.source, is_hidden);
        }
        let Some((current, _)) = self.current.as_mut().filter(|_| !is_hidden) else {
            return self.next.is_some();
        };
        let refreshed = current.refresh(node_transform, cache);
        self.look_version += u32::from(refreshed.has_new_look);
        let margin = (is_new || refreshed.has_new_cut).then(|| match current.reach() {
            0.0 => 0.0,
            reach => reach / smallest_scale(&self.source),
        });
        output.refresh(&self.source, margin);
        true
    }
}

/// Metres in one of a part's own units.
fn smallest_scale(source: &Source) -> f32 {
    source
        .transform()
        .map_or(1.0, |transform| transform.to_scale_rotation_translation().0.abs().min_element())
        .max(1e-9)
}
