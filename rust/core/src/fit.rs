//! How large a target is, for effects that scale with it.

use glam::Vec3;

/// An effect's lengths are those for a target of this size.
const USUAL_SIZE: f32 = 2.0;
/// A flat target that is wider than this is a landscape, and is seen from within.
const LANDSCAPE: f32 = 50.0;

/// The factor on an effect's lengths for a target whose box has these sides; 1 if it has no size.
///
/// The size is the longest side, but less for a long, thin thing, and for a wide, flat one.
pub fn scale_for(sides: Vec3) -> f32 {
    let (longest, shortest) = (sides.max_element(), sides.min_element());
    let middle = (sides.element_sum() - longest - shortest).max(longest / 256.0);
    let size = longest.min(2.0 * (longest * middle).sqrt()).min(LANDSCAPE.max(2.0 * shortest));
    if longest > 1e-4 && size.is_finite() { size / USUAL_SIZE } else { 1.0 }
}
