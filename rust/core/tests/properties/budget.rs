use dissolve_core::budget::{Budget, Demand, device_capacity, fair_shares};
use proptest::prelude::*;

#[test]
fn the_device_budget_follows_a_log_curve() {
    assert_eq!(
        [0.5, 2.0, 8.0, 32.0, 128.0].map(device_capacity),
        [20_000, 20_000, 110_000, 200_000, 200_000]
    );
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn shares_use_up_the_capacity_in_proportion_to_weight(
        capacity in 0_usize..50_000, demands in prop::collection::vec((0_usize..9000, 0.001_f32..10.0), 1..60),
    ) {
        let demands: Vec<_> = demands.into_iter().map(|(wanted, weight)| Demand { wanted, weight }).collect();
        let shares = fair_shares(&demands, capacity);
        let (given, wanted) = (shares.iter().sum::<usize>(), demands.iter().map(|demand| demand.wanted).sum::<usize>());
        prop_assert!(given <= capacity && given + demands.len() >= wanted.min(capacity));
        let pairs = || demands.iter().zip(&shares);
        prop_assert!(pairs().all(|(demand, &share)| share <= demand.wanted));
        // Rounding leaves up to one dot of each share to those after it.
        for (short, &own) in pairs().filter(|(demand, share)| **share < demand.wanted) {
            for (other, &share) in pairs() {
                prop_assert!((share as f32 - demands.len() as f32) / other.weight <= (own as f32 + 1.0) / short.weight);
            }
        }
    }

    #[test]
    fn shares_give_back_what_they_took(counts in prop::collection::vec(1_usize..9000, 1..50)) {
        let budget = Budget::default();
        let mut shares: Vec<_> = counts.iter().map(|&count| budget.take(count)).collect();
        prop_assert_eq!(budget.in_use(), counts.iter().sum::<usize>());
        shares.iter_mut().for_each(|share| share.shrink_to(1));
        prop_assert_eq!(budget.in_use(), counts.len());
        drop(shares);
        prop_assert_eq!(budget.in_use(), 0);
    }
}
