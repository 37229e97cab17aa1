//! Draws a target whole, cut or not at all.

use dissolve_core::body::Rig;
use godot::classes::ShaderMaterial;
use godot::prelude::*;

use super::Subject;
use crate::scene::{Kind, Part, Slot};
use crate::surface::{Claim, Cut, Dress, Override, RestSource, Wearer};

/// How a target is drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Showing {
    /// Untouched.
    Whole,
    /// With this share gone.
    Cut(f32),
    /// Not at all, while dots stand in for it. Its lights and particles have faded by this share.
    Hidden(f32),
}

impl Subject {
    pub(super) fn replace_cut(&mut self) {
        // One that is not worn yet is kept until the end, or the new one would have to ask for its shaders again.
        let mut old = self.cut.take();
        if let Some(worn) = old.take_if(|cut| cut.is_worn()) {
            self.outgoing = Some(worn);
        }
        self.outgoing.iter().for_each(Cut::reassert);
        self.show(self.showing);
    }

    pub fn dress(&self) -> Dress<'_> {
        let size = self.extent().max_element().max(1e-4);
        Dress {
            settings: &self.settings,
            field: &self.field,
            edge: self.edge(),
            size,
            has_volumes: self.has_volumes,
            is_plain: false,
        }
    }

    /// What it takes to cut `part` on the instance in `slot`.
    pub fn wearer<'a>(&self, part: &'a Part, slot: Slot) -> Wearer<'a> {
        let body = self.target.posed.body();
        let rest = |piece: usize| match body
            .pieces
            .get(piece)
            .filter(|_| part.pieces.contains(&piece))
            .map(|piece| piece.rig)
        {
            Some(Rig::Rigid) | None => RestSource::Vertices(part.rest),
            Some(_) => RestSource::Texture(self.survey.rest_texture(body, piece)),
        };
        let multimesh = if let Kind::MultiMesh { multimesh, .. } = &part.kind {
            Some((multimesh.clone(), part.node.clone()))
        } else {
            None
        };
        let scale = part.rest.to_scale_rotation_translation().0.abs().min_element();
        Wearer {
            slot,
            surfaces: part
                .looks
                .iter()
                .zip(part.pieces.start..)
                .map(|(looks, piece)| (&looks[..], rest(piece)))
                .collect(),
            multimesh,
            scale,
        }
    }

    pub fn show(&mut self, showing: Showing) {
        // A target that had been turned into another material is never quite untouched.
        let drawn =
            if showing == Showing::Whole && self.wearing.is_some() { Showing::Cut(0.0) } else { showing };
        self.showing = showing;
        let reveals = self.settings.revealed().is_some();
        let (is_hidden, faded) = match drawn {
            Showing::Whole => (false, 0.0),
            Showing::Hidden(faded) => (true, faded),
            Showing::Cut(gone) => {
                let is_worn = !self.services.draws || self.move_cut(gone);
                ((gone >= 1.0 && !reveals) || (gone > 0.0 && !is_worn), if reveals { 0.0 } else { gone })
            }
        };
        if !matches!(drawn, Showing::Cut(_)) {
            (self.cut, self.outgoing) = (None, None);
        }
        hide_if(is_hidden, &mut self.hidden, self.target.parts.iter().map(|part| part.slot));
        let present = self.target.ambience.iter().filter(|node| node.is_instance_valid());
        hide_if(faded >= 1.0, &mut self.hidden_ambience, present.map(Slot::of));
        self.ambience.fade(&self.target.ambience, if self.services.draws { 1.0 - faded } else { 1.0 });
    }

    /// Says whether some cut is on the target.
    fn move_cut(&mut self, gone: f32) -> bool {
        let mut cut = self.cut.take().unwrap_or_else(|| {
            let present = self.target.parts.iter().filter(|part| part.is_present());
            Cut::new(present.map(|part| self.wearer(part, part.slot)), self.dress(), &self.services.library)
        });
        cut.set_progress(self.dress(), gone, self.centre());
        if self.has_volumes {
            cut.set_volumes(self.dress(), &self.volumes);
        }
        if cut.is_worn() {
            self.outgoing = None;
        }
        self.cut.insert(cut).is_worn() || self.outgoing.is_some()
    }

    /// Brings its materials up to date before a frame is drawn. [`Self::notice_changes`] must have run just before.
    /// Says whether any of their values had changed.
    pub fn refresh(&mut self) -> bool {
        if !self.target.is_present() || self.is_past_limits {
            return false;
        }
        // Nothing shows of a cut on a hidden target.
        let shown = self.cut.as_mut().filter(|cut| self.hidden.is_empty() || !cut.is_worn());
        let has_changed = shown.is_some_and(Cut::refresh);
        self.show(self.showing);
        has_changed
    }

    pub fn materials(&self) -> impl Iterator<Item = &Gd<ShaderMaterial>> {
        self.cut.iter().flat_map(Cut::materials)
    }
}

fn hide_if(is_hidden: bool, claims: &mut Vec<Claim>, slots: impl Iterator<Item = Slot>) {
    if !is_hidden {
        claims.clear();
    } else if claims.is_empty() {
        claims.extend(slots.map(|slot| Claim::new(slot, Override::Hidden)));
    }
}
