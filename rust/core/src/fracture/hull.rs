//! A few points that stand for a shard in the physics engine.

use glam::{Mat3, Quat, Vec3};

/// A thinner hull would pass through floors. It is a share of the hull's radius.
const LEAST_THICKNESS: f32 = 0.12;
/// Points that are nearer than this share of the radius count as one.
const LEAST_EDGE: f32 = 0.22;

/// The furthest of `points` in each of 26 directions. There must be some.
pub(super) fn extremes(points: &[Vec3]) -> Vec<Vec3> {
    // Turned, or every corner of a box's side would tie.
    let turn = Mat3::from_quat(Quat::from_scaled_axis(Vec3::new(0.13, 0.21, 0.17)));
    let mut found = Vec::new();
    for index in 0..13 {
        let direction =
            turn * (Vec3::from([index % 3, index / 3 % 3, index / 9].map(|step| step as f32)) - 1.0);
        let mut ends = [(direction.dot(points[0]), points[0]); 2];
        for &point in points {
            let reach = direction.dot(point);
            if reach < ends[0].0 {
                ends[0] = (reach, point);
            } else if reach > ends[1].0 {
                ends[1] = (reach, point);
            }
        }
        found.extend(ends.map(|(_, point)| point));
    }
    found
}

/// `points`, which lie around the origin within `radius`, with no near repeats and never flat.
pub(super) fn tidy(points: impl Iterator<Item = Vec3>, radius: f32) -> Vec<Vec3> {
    let mut hull: Vec<Vec3> = Vec::new();
    for point in points {
        if hull.iter().all(|known| known.distance(point) > LEAST_EDGE * radius) {
            hull.push(point);
        }
    }
    let furthest = |hull: &[Vec3], measure: &dyn Fn(Vec3) -> f32| {
        hull.iter().copied().max_by(|&a, &b| measure(a).total_cmp(&measure(b))).unwrap_or_default()
    };
    // From one of its own points, as the origin need not lie on the line or in the plane of those that are left.
    let end = furthest(&hull, &Vec3::length);
    let long = (furthest(&hull, &|point| point.distance(end)) - end).normalize_or(Vec3::X);
    let wide = furthest(&hull, &|point| (point - end).cross(long).length()) - end;
    let across = Some(long.cross(wide)).filter(|across| across.length() > 1e-3 * radius);
    let thin = across.and_then(Vec3::try_normalize).unwrap_or(long.any_orthonormal_vector());
    for axis in [thin, thin.cross(long), long] {
        let reach = |side: f32| furthest(&hull, &|point| side * point.dot(axis)).dot(axis);
        if reach(1.0) - reach(-1.0) < LEAST_THICKNESS * radius {
            let half = axis * (LEAST_THICKNESS * radius / 2.0);
            hull = hull.iter().flat_map(|&point| [point - half, point + half]).collect();
        }
    }
    hull
}
