//! Shares each sim's dots among its runs by their size on screen.
//!
//! A run above its share gives dots up only when another needs them. One below it makes its layers again, which it
//! can while it has no dot in the air.

use dissolve_core::budget::{Demand, fair_shares};

use super::Runtime;
use crate::run::{Account, BudgetUsage, FEWEST_VOXELS, Resources, Run, SimBudget};

/// A run with this much of its share is left as it is.
const ENOUGH: f32 = 0.8;

/// One run's part in a budget.
struct Holder<'a> {
    run: &'a mut Run,
    account: Account,
    usage: BudgetUsage,
    share: usize,
}

impl Holder<'_> {
    /// Whether it should make its layers again, for more dots.
    fn is_short(&self) -> bool {
        self.share >= FEWEST_VOXELS
            && (self.usage.grant.granted as f32) < ENOUGH * self.share as f32
            && self.run.can_restart_layers()
    }
}

impl Runtime {
    /// The dots in use in the budgets where some run would like more.
    pub(super) fn dots_of_crowded_sims(&self) -> usize {
        let budgets = self.sims.values().flat_map(|sim| sim.budgets());
        budgets.filter(|budget| budget.has_short_runs.get()).map(|budget| budget.dots.in_use()).sum()
    }

    pub(super) fn share_budgets(&mut self) {
        for sim in self.sims.values() {
            for (budget, is_reserve) in [(&sim.reserve, true), (&sim.budget, false)] {
                let runs = self.runs.awake.values_mut().filter(|run| {
                    run.sim.id == sim.id
                        && run.phase.outcome().is_none()
                        && (run.uses_reserve() || !is_reserve)
                });
                let holders = runs.map(|run| {
                    let account = if run.uses_reserve() == is_reserve { Account::All } else { Account::Shed };
                    Holder { usage: run.usage(account), run, account, share: 0 }
                });
                let holders =
                    holders.filter(|holder| holder.usage.grant.wanted > 0 && holder.run.is_present());
                share(budget, holders.collect(), &self.resources);
            }
        }
    }
}

fn share(budget: &SimBudget, mut holders: Vec<Holder>, resources: &Resources) {
    let sum =
        |count: fn(&BudgetUsage) -> usize| holders.iter().map(|holder| count(&holder.usage)).sum::<usize>();
    let (wanted, held) = (sum(|usage| usage.grant.wanted), sum(|usage| usage.held));
    let room = budget.capacity().saturating_sub(budget.dots.in_use() - held);
    let demand = |holder: &Holder| Demand {
        wanted: holder.usage.grant.wanted,
        weight: if wanted > room { holder.run.weight() } else { 1.0 },
    };
    let shares = fair_shares(&holders.iter().map(demand).collect::<Vec<_>>(), room);
    budget.has_short_runs.set(wanted > sum(|usage| usage.grant.granted));

    let mut missing = 0;
    for (holder, share) in holders.iter_mut().zip(shares) {
        holder.share = share;
        holder.run.allow(holder.account, (share < holder.usage.grant.wanted).then_some(share));
        if holder.usage.is_pending || holder.is_short() {
            missing += share.saturating_sub(holder.usage.held);
        }
    }
    // Dots that have been shed fade by themselves.
    holders.retain(|holder| holder.account == Account::All);
    if missing > budget.free_dots() || budget.dots.in_use() > budget.capacity() {
        let over = holders.iter_mut().filter(|holder| holder.usage.grant.granted > holder.share);
        over.for_each(|holder| holder.run.give_up_surplus(resources));
    }
    budget.is_making_room.set(holders.iter().any(|holder| holder.run.is_making_room()));
    for holder in holders {
        let Holder { usage, share, .. } = holder;
        let has_room = (usage.held + budget.free_dots()) as f32 > ENOUGH * share as f32 + 1.0;
        if !usage.is_pending
            && holder.is_short()
            && (has_room || usage.held > 0 && budget.is_making_room.get())
        {
            holder.run.restart_layers(resources);
        }
    }
}
