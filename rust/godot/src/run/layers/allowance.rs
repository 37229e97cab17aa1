//! Keeps a run's layers within its share of the budget.

use dissolve_core::dots::Role;
use dissolve_core::thinning::{Selection, Thinning, growth};

use super::pending::PendingDots;
use super::{Dots, Layer, Layers};
use crate::clouds::Renderer;

/// A newcomer waits for this, so it is short.
const THINNING_SECONDS: f32 = 0.15;

/// How many dots a layer would have alone, and how many the budget has allowed it.
#[derive(Clone, Copy, Default)]
pub struct Grant {
    pub wanted: usize,
    pub granted: usize,
}

impl Grant {
    /// A share `ratio` of what it wants.
    pub fn due(self, ratio: f32) -> usize {
        (self.wanted as f64 * f64::from(ratio)) as usize
    }
}

/// The sum over those of a run's layers whose number of dots can change.
#[derive(Clone, Copy, Default)]
pub struct BudgetUsage {
    pub grant: Grant,
    /// What they have of the budget. It differs from what is granted while they thin out, and by unseen spots.
    pub held: usize,
    /// Some layer has yet to take its share.
    pub is_pending: bool,
}

impl<B: Dots> Layers<B> {
    /// Voxels count only if it `has_adjustable_voxels`.
    pub fn usage(&self, has_adjustable_voxels: bool) -> BudgetUsage {
        let mut all =
            BudgetUsage { grant: Grant { wanted: self.refused, granted: 0 }, ..BudgetUsage::default() };
        let ready =
            self.ready.iter().filter(|layer| has_adjustable_voxels || layer.cloud.role != Role::Voxel);
        let ready = ready.filter_map(|layer| Some((layer.grant, layer.share.as_ref()?.count())));
        let pending = self.pending_dots();
        let pending = pending.filter(|dots| has_adjustable_voxels || !dots.request.snapped);
        all.is_pending = pending.clone().any(|dots| !dots.is_granted() && !dots.request.snapped);
        for (grant, held) in ready.chain(pending.map(|dots| (dots.grant, dots.share.count()))) {
            all.grant.wanted += grant.wanted;
            all.grant.granted += grant.granted;
            all.held += held;
        }
        all
    }

    /// The share of what they want that its layers may have, once they want `more` dots.
    pub(super) fn ratio_with(&self, more: usize) -> f32 {
        let wanted = || (self.usage(true).grant.wanted + more).max(1);
        self.allowed.map_or(1.0, |allowed| (allowed as f32 / wanted() as f32).min(1.0))
    }

    /// Limits the layers that are made from now on, or lifts the limit.
    pub fn allow(&mut self, allowed: Option<usize>) {
        self.allowed = allowed;
        let ratio = self.ratio_with(0);
        let pending = self.pending_dots_mut();
        for dots in pending.filter(|dots| !dots.is_granted() && !dots.request.snapped) {
            dots.shrink_to(dots.grant.due(ratio));
        }
    }

    /// Whether it has voxels beyond its share.
    pub fn has_surplus_voxels(&self) -> bool {
        let pending = self.pending_dots().filter(|dots| dots.request.snapped);
        let ready =
            self.ready.iter().filter(|layer| layer.cloud.role == Role::Voxel).map(|layer| layer.grant);
        let ratio = self.ratio_with(0);
        ready.chain(pending.map(|dots| dots.grant)).any(|grant| grant.granted > grant.due(ratio))
    }

    /// Starts to drop the dots that are beyond its share; or drops them `at_once`, where none is to be seen.
    pub fn thin(&mut self, at_once: bool, includes_voxels: bool) {
        let ratio = self.ratio_with(0);
        let layers = self.ready.iter_mut().filter(|layer| includes_voxels || layer.cloud.role != Role::Voxel);
        for layer in layers.filter(|layer| layer.thinning.is_none()) {
            layer.start_thinning(layer.grant.due(ratio));
            if at_once {
                layer.advance_thinning(THINNING_SECONDS);
            }
        }
    }

    /// Whether it is thinning out, or will be able to once its materials have answered.
    pub fn is_making_room(&self) -> bool {
        let mut pending = self.pending_dots();
        let is_over =
            |dots: &PendingDots| dots.is_granted() && dots.grant.granted > dots.grant.due(self.ratio_with(0));
        self.is_thinning() || pending.any(is_over)
    }

    pub fn is_thinning(&self) -> bool {
        self.ready.iter().any(|layer| layer.thinning.is_some())
    }

    /// Says whether that takes a forced step.
    pub fn advance_thinning(&mut self, delta: f32) -> bool {
        let was_thinning = self.is_thinning();
        self.ready.iter_mut().for_each(|layer| layer.advance_thinning(delta));
        was_thinning
    }
}

impl<B: Dots> Layer<B> {
    fn count(&self) -> usize {
        self.cloud.batches.iter().map(B::count).sum()
    }

    fn start_thinning(&mut self, due: usize) {
        let Grant { wanted, granted } = self.grant;
        if let (Renderer::Dots(renderer), true) = (&mut self.cloud.renderer, due < granted) {
            // Voxels have the size of what they were granted, and loose dots have grown from that of all they want.
            let full = if self.cloud.role == Role::Voxel { granted } else { wanted };
            let growth = growth(due, full) / growth(granted, full);
            renderer.grow_dots(growth);
            let selection = Selection::new(self.count() * due / granted, self.site_count());
            (self.thinning, self.grant.granted) = (Some(Thinning { selection, growth, progress: 0.0 }), due);
        }
    }

    fn advance_thinning(&mut self, delta: f32) {
        let Some(thinning) = &mut self.thinning else { return };
        thinning.progress = (thinning.progress + delta / THINNING_SECONDS).min(1.0);
        self.cloud.batches.iter_mut().for_each(|batch| batch.thin(*thinning));
        if self.thinning.take_if(|thinning| thinning.progress >= 1.0).is_some() {
            let count = self.count();
            self.share.iter_mut().for_each(|share| share.shrink_to(count));
            if let Renderer::Dots(renderer) = &mut self.cloud.renderer {
                renderer.release_nodes();
            }
        }
    }
}
