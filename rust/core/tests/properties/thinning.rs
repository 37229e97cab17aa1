use dissolve_core::thinning::Selection;
use proptest::prelude::*;

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn a_selection_is_exact_even_and_within_every_larger_one(total in 100_usize..20_000, share in 0.01_f32..1.0) {
        let count = ((total as f32 * share) as usize).max(2);
        let (selection, larger) = (Selection::new(count, total), Selection::new(count + 7, total));
        let kept: Vec<usize> = (0..total).filter(|&site| selection.keeps(site)).collect();
        prop_assert_eq!(kept.len(), count);
        prop_assert!(kept.iter().all(|&site| larger.keeps(site)));
        prop_assert!(kept.windows(2).all(|pair| (pair[1] - pair[0]) * count <= 3 * total));
    }
}
