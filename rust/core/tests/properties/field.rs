use dissolve_core::field::{Field, FieldSettings, Pattern};
use dissolve_core::sampling::{Probes, Site};
use glam::{Affine3A, Vec2, Vec3};
use proptest::prelude::*;

use crate::fixtures::{soup, vector};

fn settings() -> impl Strategy<Value = FieldSettings> {
    let pattern = prop_oneof![
        Just(Pattern::Noise),
        vector(-1.0..1.0).prop_map(Pattern::Axis),
        vector(-3.0..3.0).prop_map(Pattern::Point)
    ];
    (pattern, 0.0_f32..1.0, 0.5_f32..12.0, any::<(bool, bool, u64)>()).prop_map(
        |(pattern, roughness, noise_scale, (world_space, invert, seed))| FieldSettings {
            pattern,
            roughness,
            noise_scale,
            noise_transform: Affine3A::IDENTITY,
            world_space,
            invert,
            seed,
        },
    )
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn progress_is_the_area_gone_and_ranks_agree_with_the_threshold(posed in soup(), settings in settings(), progress in 0.01_f32..0.99) {
        let body = posed.body().clone();
        let field = Field::new(settings, &Probes::new(&body), &posed);
        let threshold = field.front(progress, 0.06, 0.0).threshold;
        let (mut random, mut gone, mut total) = (fastrand::Rng::with_seed(0), 0.0, 0.0);
        for (triangle, corners) in body.pieces[0].geometry.positions.as_chunks().0.iter().enumerate() {
            let [a, b, c]: [Vec3; 3] = *corners;
            let area = (b - a).cross(c - a).length();
            let site = |_| {
                let (root, across) = (random.f32().sqrt(), random.f32());
                Site::new(&body, 0, triangle as u32, Vec2::new(across, 1.0 - across) * root)
            };
            let sites: Vec<Site> = (0..3000).map(site).collect();
            for (key, rank) in field.keys(&sites, &posed).into_iter().zip(field.rank(&sites, &posed).ranks) {
                prop_assert!((key < threshold) == (rank < progress) || (key - threshold).abs() < 1e-5);
                gone += f64::from(area) * f64::from(key < threshold);
                total += f64::from(area);
            }
        }
        prop_assert!((gone / total - f64::from(progress)).abs() < 0.05, "{} is gone", gone / total);
    }
}
