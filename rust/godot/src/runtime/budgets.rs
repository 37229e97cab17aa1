//! Shares each sim's dots among its runs by their size on screen.
//!
//! A run above its share gives dots up only when another needs them. One below it makes its layers again, which it
//! can while it has no dot in the air.

use dissolve_core::budget::{Demand, fair_shares};

use super::Runtime;
use crate::run::{BudgetUsage, FEWEST_VOXELS, Resources, Run, Sim};

/// A run with this much of its share is left as it is.
const ENOUGH: f32 = 0.8;

impl Runtime {
    /// The dots in use in the sims where some run would like more.
    pub(super) fn dots_of_crowded_sims(&self) -> usize {
        self.sims.values().filter(|sim| sim.has_short_runs.get()).map(|sim| sim.budget.in_use()).sum()
    }

    pub(super) fn share_budgets(&mut self) {
        for sim in self.sims.values() {
            let runs = self
                .runs
                .awake
                .values_mut()
                .filter(|run| run.sim.id == sim.id && run.phase.outcome().is_none());
            let runs = runs.map(|run| (run.usage(), run));
            share(
                sim,
                runs.filter(|(usage, run)| usage.grant.wanted > 0 && run.is_present()).collect(),
                &self.resources,
            );
        }
    }
}

fn share(sim: &Sim, mut runs: Vec<(BudgetUsage, &mut Run)>, resources: &Resources) {
    let sum = |count: fn(&BudgetUsage) -> usize| runs.iter().map(|(usage, _)| count(usage)).sum::<usize>();
    let (wanted, held) = (sum(|usage| usage.grant.wanted), sum(|usage| usage.held));
    let room = sim.capacity().saturating_sub(sim.budget.in_use() - held);
    let demand = |(usage, run): &(BudgetUsage, &mut Run)| Demand {
        wanted: usage.grant.wanted,
        weight: if wanted > room { run.weight() } else { 1.0 },
    };
    let shares = fair_shares(&runs.iter().map(demand).collect::<Vec<_>>(), room);
    sim.has_short_runs.set(wanted > sum(|usage| usage.grant.granted));

    let is_short = |usage: &BudgetUsage, run: &Run, share: usize| {
        share >= FEWEST_VOXELS
            && (usage.grant.granted as f32) < ENOUGH * share as f32
            && run.can_restart_layers()
    };
    let mut missing = 0;
    for ((usage, run), &share) in runs.iter_mut().zip(&shares) {
        run.allow((share < usage.grant.wanted).then_some(share));
        if usage.is_pending || is_short(usage, run, share) {
            missing += share.saturating_sub(usage.held);
        }
    }
    if missing > sim.free_dots() || sim.budget.in_use() > sim.capacity() {
        let over = runs.iter_mut().zip(&shares).filter(|((usage, _), share)| usage.grant.granted > **share);
        over.for_each(|((_, run), _)| run.give_up_surplus(resources));
    }
    sim.is_making_room.set(runs.iter().any(|(_, run)| run.is_making_room()));
    for ((usage, run), share) in runs.into_iter().zip(shares) {
        let has_room = (usage.held + sim.free_dots()) as f32 > ENOUGH * share as f32 + 1.0;
        if !usage.is_pending
            && is_short(&usage, run, share)
            && (has_room || usage.held > 0 && sim.is_making_room.get())
        {
            run.restart_layers(resources);
        }
    }
}
