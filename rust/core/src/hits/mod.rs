//! Holes that add up: balls in a target's rest space, which open, cool and may heal.

mod table;

use std::cell::OnceCell;

use glam::{Vec3, Vec4};

pub use self::table::HitTable;

/// The most that one target has.
pub const MAX_HITS: usize = 1024;
/// How long a rim glows.
pub const COOLING_SECONDS: f32 = 1.5;
const OPENING_SECONDS: f32 = 0.1;
/// How often dots are told of holes that are closing.
const RESHAPING_SECONDS: f32 = 0.2;

/// One hole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// At rest, in the target's frame.
    pub centre: Vec3,
    /// Above 0.
    pub radius: f32,
    /// It stops at [`COOLING_SECONDS`] unless the hole heals.
    pub age: f32,
    /// The caller's name for the part that was hit.
    pub part: i64,
}

impl Hit {
    /// From 1 as it lands to 0 once it has cooled.
    pub fn warmth(&self) -> f32 {
        (1.0 - self.age / COOLING_SECONDS).max(0.0)
    }
}

/// The hits on one target, oldest first.
#[derive(Debug, Default)]
pub struct Hits {
    list: Vec<Hit>,
    /// 0 for never.
    heal_seconds: f32,
    /// See [`Self::close`].
    closed: f32,
    table: OnceCell<HitTable>,
    versions: Versions,
    seconds_since_reshaped: f32,
}

/// Each goes up when something of some [`Hits`] changes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Versions {
    /// Anything that is drawn.
    pub look: u32,
    /// Which points are in a hole.
    pub shape: u32,
    /// Which hits there are.
    pub table: u32,
}

/// The share of its radius that a hole has when it is a `share` of the way through healing.
fn still_open(share: f32) -> f32 {
    1.0 - share.min(1.0).powi(3)
}

impl Hits {
    /// Oldest first.
    pub fn list(&self) -> &[Hit] {
        &self.list
    }

    /// What has changed.
    pub fn versions(&self) -> Versions {
        self.versions
    }

    /// Beyond [`MAX_HITS`], the oldest closes.
    pub fn add(&mut self, hit: Hit) {
        self.list.drain(..(self.list.len() + 1).saturating_sub(MAX_HITS));
        self.list.push(hit);
        self.relist();
    }

    /// Closes every hole at once.
    pub fn clear(&mut self) {
        self.list.clear();
        self.relist();
    }

    /// Starts under another effect, whose holes close at an age of `heal_seconds`, or never if that is 0.
    pub fn restart(&mut self, heal_seconds: f32) {
        (self.heal_seconds, self.closed) = (heal_seconds, 0.0);
        self.reshape();
    }

    /// Whether time alone changes them.
    pub fn are_changing(&self) -> bool {
        self.list.iter().rev().any(|hit| self.heal_seconds > 0.0 || hit.warmth() > 0.0)
    }

    /// Lets time pass.
    pub fn advance(&mut self, delta: f32) {
        if delta <= 0.0 || !self.are_changing() {
            return;
        }
        let (heal_seconds, count) = (self.heal_seconds, self.list.len());
        let oldest = if heal_seconds > 0.0 { heal_seconds } else { COOLING_SECONDS };
        self.list.iter_mut().for_each(|hit| hit.age = (hit.age + delta).min(oldest));
        self.versions.look += 1;
        if heal_seconds > 0.0 {
            self.list.retain(|hit| hit.age < heal_seconds);
            self.seconds_since_reshaped += delta;
        }
        if self.list.len() != count {
            self.relist();
        } else if self.seconds_since_reshaped > RESHAPING_SECONDS {
            self.reshape();
        }
    }

    /// Shrinks all holes together, so that they have gone once `share` has risen to 1.
    pub fn close(&mut self, share: f32) {
        if share <= self.closed || self.list.is_empty() {
            return;
        }
        if share >= 1.0 {
            return self.clear();
        }
        let factor = still_open(share) / still_open(std::mem::replace(&mut self.closed, share));
        self.list.iter_mut().for_each(|hit| hit.radius *= factor);
        self.reshape();
    }

    fn relist(&mut self) {
        self.table.take();
        self.versions.table += 1;
        self.reshape();
    }

    fn reshape(&mut self) {
        self.versions.shape += 1;
        self.versions.look += 1;
        self.seconds_since_reshaped = 0.0;
    }

    /// Finds the few hits that matter at any point.
    pub fn table(&self) -> &HitTable {
        self.table.get_or_init(|| HitTable::new(&self.list))
    }

    fn healed_radius(&self, hit: &Hit) -> f32 {
        let share = if self.heal_seconds > 0.0 { hit.age / self.heal_seconds } else { 0.0 };
        (hit.radius * still_open(share)).max(1e-6)
    }

    /// The age of the oldest hole that holds a point at rest.
    pub fn age_at(&self, point: Vec3) -> Option<f32> {
        let near = self.table().near(point).map(|index| &self.list[index]);
        let holding = near.filter(|hit| holds(hit.centre, self.healed_radius(hit), point));
        holding.map(|hit| hit.age).reduce(f32::max)
    }

    /// For each hit, its centre and 1 / its radius, and then its warmth. One that is nowhere comes first.
    pub fn texels(&self) -> Vec<Vec4> {
        let pair = |hit: &Hit| {
            let opened = 1.0 - 0.5 * (1.0 - hit.age / OPENING_SECONDS).max(0.0).powi(2);
            [hit.centre.extend((self.healed_radius(hit) * opened).recip()), Vec4::splat(hit.warmth())]
        };
        let nowhere = [Vec3::splat(1e7).extend(1.0), Vec4::ZERO];
        nowhere.into_iter().chain(self.list.iter().flat_map(pair)).collect()
    }
}

/// A hole is uneven, so that it is no circle. `dissolve_hit_distance` is the shader's twin.
fn holds(centre: Vec3, radius: f32, point: Vec3) -> bool {
    const UNEVENNESS: f32 = 0.13;
    let offset = (point - centre) / radius;
    // Only near the rim are the sines worth their time.
    if (offset.length() - 1.0).abs() > UNEVENNESS * 3.0_f32.sqrt() {
        return offset.length() < 1.0;
    }
    let phases = Vec3::new(offset.y, offset.z, offset.x) * 3.1 + centre * 57.0;
    (offset + phases.map(f32::sin) * UNEVENNESS).length() < 1.0
}
