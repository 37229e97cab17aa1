//! The budget of a part that only volumes cut. Most of its dots never leave home, so they are of the sim's reserve,
//! and only those in the air count against the budget that effects share.

use dissolve_core::dots::Swarm;

use super::allowance::Grant;
use super::{BudgetUsage, LayerKind, Layers};
use crate::run::SimBudget;

#[derive(Clone, Copy, Default)]
pub(super) struct Shedding {
    /// The dots in the air, with those that the budget had no room for.
    wanted: usize,
    /// Its share of the budget, if that is less than it wants.
    allowed: Option<usize>,
}

impl<B> Layers<B> {
    pub fn with_reserve() -> Self {
        Self { shedding: Some(Shedding::default()), ..Self::default() }
    }

    pub fn uses_reserve(&self) -> bool {
        self.shedding.is_some()
    }

    fn shed_dots(&self) -> usize {
        self.ready.iter().filter_map(|layer| layer.shed.as_ref()).map(|share| share.count()).sum()
    }

    /// What its dots in the air ask of the budget.
    pub fn shed_usage(&self) -> BudgetUsage {
        let (wanted, held) = (self.shedding.map_or(0, |shedding| shedding.wanted), self.shed_dots());
        BudgetUsage { grant: Grant { wanted, granted: held }, held, is_pending: true }
    }

    /// Limits its dots in the air, or lifts the limit.
    pub fn allow_shedding(&mut self, allowed: Option<usize>) {
        self.shedding.iter_mut().for_each(|shedding| shedding.allowed = allowed);
    }

    /// How many more dots may appear in the coming step, if that is limited.
    pub fn quota(&self, budget: &SimBudget) -> Option<usize> {
        let allowed = self.shedding?.allowed.unwrap_or(usize::MAX);
        Some(allowed.saturating_sub(self.shed_dots()).min(budget.free_dots()))
    }
}

impl Layers<Swarm> {
    /// Holds as much of the `budget` as it has dots in the air now.
    pub fn count_shed_dots(&mut self, budget: &SimBudget) {
        let Some(shedding) = &mut self.shedding else { return };
        shedding.wanted = 0;
        for layer in self.ready.iter_mut().filter(|layer| layer.kind != LayerKind::Chunks) {
            let counts = layer.cloud.batches.iter().map(Swarm::airborne);
            let (all, shown) =
                counts.fold((0, 0), |(all, shown), count| (all + count.all, shown + count.shown));
            shedding.wanted += all;
            layer.shed = Some(budget.dots.take(shown));
        }
        shedding.allowed.take_if(|_| shedding.wanted == 0);
    }
}
