//! What a run asks of its sim's budget, and what it does to keep to its share.

use dissolve_core::phase::{Drive, Event};

use super::{Context, Effect, Holding, Resources, Run, Subject};

/// Most of a part's dots stay at home under a volume, so such a run counts for this much of an effect.
const VOLUME_WEIGHT: f32 = 0.02;

impl Run {
    fn is_fresh(&self) -> bool {
        match &self.effect {
            Effect::Erosion(erosion) => erosion.is_fresh(),
            Effect::Morph(morph) => morph.is_fresh(),
        }
    }

    pub fn holding(&self) -> Holding {
        // Fresh voxels are sampled again. Thinning leaves gaps between them, which only a passing effect can bear.
        let has_adjustable_voxels = self.is_fresh() || self.clock.drive.is_timed();
        match &self.effect {
            Effect::Erosion(erosion) => erosion.layers.holding(has_adjustable_voxels),
            Effect::Morph(morph) => morph.layers.holding(has_adjustable_voxels),
        }
    }

    /// It must be present.
    pub fn weight(&self) -> f32 {
        let share = self.subjects().iter().map(Subject::screen_share).fold(0.0, f32::max);
        if self.clock.drive == Drive::Volumes { share * VOLUME_WEIGHT } else { share }
    }

    /// Limits its dots, or lifts the limit.
    pub fn allow(&mut self, allowed: Option<usize>) {
        match &mut self.effect {
            Effect::Erosion(erosion) => erosion.layers.allow(allowed),
            Effect::Morph(morph) => morph.layers.allow(allowed),
        }
    }

    pub fn is_making_room(&self) -> bool {
        match &self.effect {
            Effect::Erosion(erosion) => erosion.layers.is_making_room(),
            Effect::Morph(morph) => morph.layers.is_making_room(),
        }
    }

    /// It must be present.
    pub fn give_up_surplus(&mut self, resources: &Resources) {
        let has_surplus_voxels = match &mut self.effect {
            Effect::Erosion(erosion) => {
                erosion.thin();
                erosion.layers.has_surplus_voxels()
            }
            Effect::Morph(morph) => {
                morph.thin();
                morph.layers.has_surplus_voxels()
            }
        };
        if has_surplus_voxels && self.is_fresh() {
            self.restart_layers(resources);
        }
        self.request_step(resources);
    }

    /// Whether new layers could take the place of its own unseen.
    pub fn can_restart_layers(&self) -> bool {
        match &self.effect {
            Effect::Erosion(erosion) => erosion.is_calm(),
            Effect::Morph(morph) => morph.is_calm(),
        }
    }

    /// Makes its layers again, for its present share. It must be present.
    pub fn restart_layers(&mut self, resources: &Resources) {
        let cx = Context { resources, sim: &self.sim };
        match &mut self.effect {
            Effect::Erosion(erosion) => erosion.regrant(cx),
            Effect::Morph(morph) => morph.restart_layers(false, cx),
        }
        self.request_step(resources);
    }

    fn request_step(&mut self, resources: &Resources) {
        self.needs_step = true;
        self.handle_event(Event::Changed, resources);
    }
}
