//! What a run asks of its sim's budget, and what it does to keep to its share.

use super::{BudgetUsage, Context, Effect, Resources, Run, Subject};

/// Which of a run's dots a budget counts.
#[derive(Clone, Copy, PartialEq)]
pub enum Account {
    All,
    /// Those in the air, where all are of the sim's reserve.
    Shed,
}

impl Run {
    fn is_at_start(&self) -> bool {
        match &self.effect {
            Effect::Erosion(erosion) => erosion.is_at_start(),
            Effect::Morph(morph) => morph.is_at_start(),
        }
    }

    pub fn uses_reserve(&self) -> bool {
        matches!(&self.effect, Effect::Erosion(erosion) if erosion.layers.uses_reserve())
    }

    pub fn usage(&self, account: Account) -> BudgetUsage {
        // At the start, voxels are sampled again. Thinning leaves gaps between them, so only a timed effect does it.
        let has_adjustable_voxels = self.is_at_start() || self.clock.drive.is_timed();
        match &self.effect {
            Effect::Erosion(erosion) if account == Account::Shed => erosion.layers.shed_usage(),
            Effect::Erosion(erosion) => erosion.layers.usage(has_adjustable_voxels),
            Effect::Morph(morph) => morph.layers.usage(has_adjustable_voxels),
        }
    }

    /// It must be present.
    pub fn weight(&self) -> f32 {
        self.subjects().iter().map(Subject::screen_share).fold(0.0, f32::max)
    }

    /// Limits its dots, or lifts the limit.
    pub fn allow(&mut self, account: Account, allowed: Option<usize>) {
        match &mut self.effect {
            Effect::Erosion(erosion) if account == Account::Shed => erosion.layers.allow_shedding(allowed),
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
        if has_surplus_voxels && self.is_at_start() {
            self.restart_layers(resources);
        }
        self.mark_changed(resources);
    }

    /// Whether new layers could take the place of its own unseen.
    pub fn can_restart_layers(&self) -> bool {
        match &self.effect {
            Effect::Erosion(erosion) => erosion.can_restart_layers(),
            Effect::Morph(morph) => morph.can_restart_layers(),
        }
    }

    /// Makes its layers again, for its present share. It must be present.
    pub fn restart_layers(&mut self, resources: &Resources) {
        let cx = Context { resources, sim: &self.sim };
        match &mut self.effect {
            Effect::Erosion(erosion) => erosion.restart_layers_for_share(cx),
            Effect::Morph(morph) => morph.restart_layers(false, cx),
        }
        self.mark_changed(resources);
    }
}
