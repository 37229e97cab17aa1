//! Chooses the points that a body's cells form around.

use glam::{DVec3, Vec3};

use super::Request;
use crate::posed::Posed;
use crate::sampling::Site;

/// The best of this many is taken, which avoids slivers and still leaves shards of many sizes.
const CANDIDATES: usize = 3;
/// Shards stop getting smaller within this share of the body's size from the focus.
const FOCUS_RADIUS: f32 = 0.07;

/// Points on and under `sites`, in the cells' space. The sites stand for `area`, in a box with these `sides`.
pub(super) fn choose(sites: &[Site], posed: &Posed, area: f32, sides: Vec3, request: &Request) -> Vec<DVec3> {
    let fineness = |site: &Site| {
        request
            .focus
            .map_or(1.0, |focus| (site.rest.distance(focus) / sides.max_element() + FOCUS_RADIUS).recip())
    };
    let mut total = 0.0;
    let mut add = |site: &Site| {
        total += fineness(site).powi(2);
        total
    };
    let sums: Vec<f32> = sites.iter().map(&mut add).collect();
    let mean_fineness = (total / sites.len() as f32).sqrt();
    let mean_spacing =
        (area / request.count as f32).sqrt().clamp(sides.max_element() * 1e-3, sides.max_element());

    let (mut random, mut seeds) = (fastrand::Rng::with_seed(request.seed), Vec::<DVec3>::new());
    for _ in 0..request.count {
        let candidate = |_| {
            let share = random.f32() * total;
            let site = &sites[sums.partition_point(|&sum| sum < share).min(sites.len() - 1)];
            let spacing = mean_spacing * mean_fineness / fineness(site);
            // Seeds on the surface alone would give columns that all meet in the middle.
            let depth = random.f32() * spacing.min(sides.min_element() / 2.0);
            let under = request.to_cells(posed.locate(&site.spot) - site.normal(posed) * depth);
            // This also keeps the cells' faces off the mesh's vertices.
            let jitter = DVec3::from([(); 3].map(|()| random.f64() - 0.5)) * f64::from(spacing) * 0.1;
            let seed = under + jitter / request.stretch.as_dvec3();
            let room = seeds.iter().map(|other| other.distance_squared(seed)).fold(f64::MAX, f64::min);
            (room.sqrt() / f64::from(spacing), seed)
        };
        let best = (0..CANDIDATES).map(candidate).max_by(|a, b| a.0.total_cmp(&b.0));
        seeds.extend(best.filter(|&(room, seed)| room > 0.0 && seed.is_finite()).map(|(_, seed)| seed));
    }
    seeds
}
