//! What acts on a loose dot besides the wind.

use fearless_simd::prelude::*;
use glam::Vec3;

use crate::lanes::{Floats, Mask, Vectors, decay, rehash, rest_of, saturate};
use crate::level::{Heightmap, Step};

/// The share of its speed along the floor, and of the wind's hold on it, that a dot keeps at each bounce.
const SLIP: f32 = 0.45;

/// The share of its life after which a dot that must arrive has done so. It is still large enough to be seen.
const ARRIVAL: f32 = 0.85;

/// All in world space. The default is no force at all.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Forces {
    /// `velocity += gravity * dt`.
    pub gravity: Vec3,
    /// `velocity *= exp(-drag * dt)`. The wind is no part of that velocity.
    pub drag: f32,
    /// The velocity that a dot leaves home with.
    pub launch_velocity: Vec3,
    /// Throws dots outward as they leave.
    pub burst: Option<Burst>,
    /// Stops falling dots.
    pub floor: Option<Floor>,
    /// Turns dots about a line.
    pub vortex: Option<Vortex>,
    /// Draws dots into a point.
    pub attraction: Option<Attraction>,
}

/// A dot leaves at between half and all of `speed`, straight away from `centre`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Burst {
    /// The middle of the target.
    pub centre: Vec3,
    /// In metres a second.
    pub speed: f32,
}

/// On contact, `velocity.y *= -bounce`. A dot rests at a random depth in a heap of height
/// `pile * (1 - (distance / radius)²)²` around `centre`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Floor {
    /// The middle of the heap's base.
    pub centre: Vec3,
    /// From 0 to 1.
    pub bounce: f32,
    /// The height of the heap.
    pub pile: f32,
    /// The radius of the heap; above 0.
    pub radius: f32,
    /// Set if a snapshot of the level replaces the plane, where there is one, to how far above it dots rest.
    pub above_level: Option<f32>,
}

/// `d position / dt = spin × (position - centre)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vortex {
    /// A point on the axis.
    pub centre: Vec3,
    /// The axis times radians a second.
    pub spin: Vec3,
}

/// `d position / dt = strength * life * (point - position)`: the pull grows as the dot ages.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attraction {
    /// Where dots gather.
    pub point: Vec3,
    /// In 1 / seconds.
    pub strength: f32,
    /// Dots reach the point before they fade, however far or fast it is, and take the vortex along.
    pub must_arrive: bool,
}

impl Attraction {
    /// The share of its way that a dot which must arrive has left at `age`.
    #[inline(always)]
    fn way_left<S: Simd>(&self, age: Floats<S>, lifetime: Floats<S>) -> Floats<S> {
        let life = age / lifetime;
        let due = saturate(life * ARRIVAL.recip());
        decay(life * age * (0.5 * self.strength)) * rest_of(due * due * due)
    }
}

/// The state that forces act on.
pub(super) struct Bodies<S: Simd> {
    pub position: Vectors<S>,
    pub velocity: Vectors<S>,
    /// The share of the wind that still moves each dot.
    pub grip: Floats<S>,
}

impl Forces {
    /// The velocities that dots leave `home` with.
    #[inline(always)]
    pub(super) fn launch<S: Simd>(&self, simd: S, home: Vectors<S>, seed: Floats<S>) -> Vectors<S> {
        let inherited = Vectors::splat(simd, self.launch_velocity);
        let Some(burst) = &self.burst else { return inherited };
        let outward = home - Vectors::splat(simd, burst.centre);
        let speed = rehash(seed, 757.3).mul_add(0.5, 0.5) * burst.speed;
        outward.mul_add(speed / outward.dot(outward).sqrt().max(1e-6), inherited)
    }

    /// Moves a block through `wind` and all forces. Lanes with a `delta` of 0 stay.
    #[inline(always)]
    pub(super) fn advance<S: Simd>(
        &self,
        simd: S,
        dots: &mut Bodies<S>,
        (wind, level): (Vectors<S>, Option<&Heightmap>),
        [delta, age, lifetime, seed]: [Floats<S>; 4],
    ) {
        let start = dots.position;
        let mut gained = Vectors::splat(simd, self.gravity) * delta;
        if self.drag > 0.0 {
            // Toward the speed at which drag and gravity cancel, which holds for steps of any length.
            let terminal = Vectors::splat(simd, self.gravity / self.drag);
            gained = (terminal - dots.velocity) * rest_of(decay(delta * self.drag));
        }
        let mean_velocity = wind.mul_add(dots.grip, gained.mul_add(Floats::splat(simd, 0.5), dots.velocity));
        dots.position = mean_velocity.mul_add(delta, start);
        dots.velocity = dots.velocity + gained;

        let arriving = self.attraction.as_ref().filter(|attraction| attraction.must_arrive);
        if let Some(vortex) = &self.vortex {
            let mut centre = Vectors::splat(simd, vortex.centre);
            if let Some(attraction) = arriving {
                let left = attraction.way_left(delta.mul_add(-0.5, age), lifetime);
                centre = Vectors::splat(simd, attraction.point).lerp(centre, left);
            }
            // Cayley's rotation keeps the radius exactly, where a plain step would spiral outward.
            let half_turn = Vectors::splat(simd, vortex.spin * 0.5) * (delta * dots.grip);
            let sideways = half_turn.cross(dots.position - centre);
            let gain = (half_turn.dot(half_turn) + 1.0).recip() * 2.0;
            dots.position = (sideways + half_turn.cross(sideways)).mul_add(gain, dots.position);
        }
        if let Some(attraction) = &self.attraction {
            let pull = if attraction.must_arrive {
                let before = attraction.way_left(delta.mul_add(-0.5, age), lifetime);
                let after = attraction.way_left(delta.mul_add(0.5, age), lifetime);
                delta.simd_gt(0.0).select(rest_of(after / before.max(1e-12)), delta)
            } else {
                rest_of(decay(age / lifetime * delta * attraction.strength))
            };
            dots.position = dots.position.lerp(Vectors::splat(simd, attraction.point), pull);
        }
        if let Some(floor) = &self.floor {
            let (x, z) = (dots.position.x - floor.centre.x, dots.position.z - floor.centre.z);
            let heap = rest_of(x.mul_add(x, z * z) * floor.radius.powi(-2)).max(0.0);
            let heap = heap * heap * rehash(seed, 271.9) * floor.pile;
            if let Some((level, above)) = level.zip(floor.above_level) {
                let (is_moving, gained) = (delta.simd_gt(0.0), delta * self.gravity.length());
                let step = Step { start, is_moving, lift: heap + above, gained, bounce: floor.bounce };
                let lands = level.collide(simd, &mut dots.position, &mut dots.velocity, &step);
                dots.lose_grip(lands);
                return;
            }
            // A dot that starts inside the heap or under the floor is not thrown up onto it.
            let ground = (heap + floor.centre.y).min(start.y);
            let lands = dots.position.y.simd_lt(ground);
            dots.lose_grip(lands);
            let slip = lands.select(Floats::splat(simd, SLIP), Floats::splat(simd, 1.0));
            let slip = dots.grip.simd_le(0.0).select(dots.grip, slip);
            dots.position.y = dots.position.y.max(ground);
            dots.velocity.x *= slip;
            dots.velocity.y = lands.select(mean_velocity.y * -floor.bounce, dots.velocity.y);
            dots.velocity.z *= slip;
        }
    }
}

impl<S: Simd> Bodies<S> {
    /// Grip is flushed to 0 before it reaches the subnormal floats, which are slow.
    #[inline(always)]
    fn lose_grip(&mut self, lands: Mask<S>) {
        self.grip = lands.select(self.grip.mul_add(SLIP, -1e-4).max(0.0), self.grip);
    }
}
