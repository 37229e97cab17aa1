use dissolve_core::budget::{Budget, device_capacity};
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
    fn the_budget_grants_all_that_it_may_and_no_more(capacity in 100_usize..50_000, requests in prop::collection::vec((24_usize..9000, any::<bool>()), 1..200)) {
        let (budget, mut shares) = (Budget::default(), Vec::new());
        for (wanted, is_kept) in requests {
            let (left, granted) = (capacity - budget.in_use(), budget.grant(wanted, capacity));
            let allowed = if left * 2 <= capacity { left / 2 } else { left };
            prop_assert_eq!(granted, if allowed < 24 { 0 } else { wanted.min(allowed) });
            shares.extend(Some(budget.take(granted)).filter(|_| is_kept));
            prop_assert_eq!(budget.in_use(), shares.iter().map(|share| share.count()).sum::<usize>());
        }
        shares.iter_mut().for_each(|share| share.shrink_to(1));
        prop_assert_eq!(budget.in_use(), shares.iter().filter(|share| share.count() == 1).count());
        drop(shares);
        prop_assert_eq!(budget.in_use(), 0);
    }
}
