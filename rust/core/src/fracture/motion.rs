//! How one shard cracks, flies, comes home and burns away, as the dot that carries it ages.

use std::f32::consts::TAU;

use glam::{Affine3A, Mat3A, Mat4, Quat, Vec3, Vec4};

use super::Shard;
use crate::chunks::ChunkTransform;
use crate::dots::Placement;

/// The size of a shard that has cracked loose. The gaps that this leaves are the cracks.
pub const SHRUNK: f32 = 0.955;
/// The share of progress by which a shard's cracks come before it leaves, and that over which they open.
const CRACK_LEAD: f32 = 0.45;
const CRACK_OPENING: f32 = 0.05;
/// The share of its life by which a shard's caps have cooled, and that from which it burns.
const COOLED: f32 = 0.14;
const BURNING: f32 = 0.8;
/// Radians for each of its radii that a shard travels.
const ROLL: f32 = 0.4;

/// One shard's row of the texture that `shards.gdshaderinc` reads.
pub type ShardTexels = [Vec4; 4];

/// What one shard is doing.
#[derive(Clone, Copy, Debug, Default)]
pub struct ShardState {
    /// From the pose that it was cut in to the world; `None` while it is not drawn.
    pub transform: Option<Affine3A>,
    /// As its dot has it.
    pub life: f32,
    /// Its life has risen in the last update.
    pub is_leaving: bool,
    held: ChunkTransform,
    position: Option<Vec3>,
    roll: f32,
    /// Where a rigid body last had it, and its life then. It comes home from there.
    landed: Option<(Affine3A, f32)>,
}

impl ShardState {
    /// The axis that the shard with this `index` tumbles about.
    pub fn axis(index: usize) -> Vec3 {
        let (height, turn) =
            ((index as f32 * 0.754_877_7).fract() * 2.0 - 1.0, index as f32 * 0.569_840_3 * TAU);
        Quat::from_rotation_y(turn) * Vec3::new((1.0 - height * height).sqrt(), height, 0.0)
    }

    /// Follows `pivot`, or else the transform that a rigid `body` gives it. `home` is its transform and its pivot's
    /// place at home, while those exist.
    pub fn update(
        &mut self,
        (index, shard): (usize, &Shard),
        pivot: &Placement,
        home: Option<(Affine3A, Vec3)>,
        body: Option<Affine3A>,
    ) {
        let (life, carried) = (pivot.life().min(1.0), pivot.transform());
        let (position, size) = (Vec3::from(carried.translation), carried.x_axis.length());
        // It turns only as it travels, so that it comes to rest on a floor.
        let last = self.position.replace(position).or(home.map(|(_, position)| position));
        self.roll = match life < self.life || life == 0.0 {
            true => self.roll * life / self.life.max(f32::MIN_POSITIVE),
            false => self.roll + last.map_or(0.0, |last| last.distance(position)) / shard.radius * ROLL,
        };
        let turn = Quat::from_axis_angle(Self::axis(index), self.roll);
        let flown = Affine3A::from_rotation_translation(turn, position) * self.held.hold(life, home);

        self.landed = body.map(|body| (body, life)).or(self.landed).filter(|_| life > 0.0);
        let placed = match (self.landed, home) {
            (Some((landed, then)), Some((home, _))) if life < then => {
                blend(home, landed, shard.centre, (life / then).powi(2))
            }
            (Some((landed, _)), _) => landed,
            (None, _) => flown,
        };
        let is_drawn = size > 0.0 && life < 1.0 && placed.is_finite();
        self.transform = is_drawn.then(|| placed * scaling(shard.centre, size));
        (self.is_leaving, self.life) = (life > self.life, life);
    }

    /// Whether a rigid body has had it since it left home.
    pub fn has_landed(&self) -> bool {
        self.landed.is_some()
    }

    /// How far its cracks have opened, from 0 to 1, if it leaves at `rank`.
    pub fn crack(&self, rank: f32, progress: f32) -> f32 {
        let ahead = (progress - (rank - CRACK_LEAD).max(0.0)) / CRACK_OPENING;
        ahead.max(self.life * 100.0).clamp(0.0, 1.0)
    }

    /// `unplace` leads from where the shards' meshes are drawn to the pose that they were cut in.
    pub fn texels(&self, shard: &Shard, crack: f32, shows_caps: bool, unplace: Affine3A) -> ShardTexels {
        let burn = ((self.life - BURNING) / (1.0 - BURNING)).max(0.0);
        let size = (1.0 + (SHRUNK - 1.0) * crack) * (1.0 - burn.powi(8));
        let moved = self.transform.map(|transform| transform * scaling(shard.centre, size) * unplace);
        let rows = moved.map_or(Mat4::ZERO, Mat4::from).transpose();
        let heat = crack * (1.0 - self.life / COOLED).max(0.0);
        [
            rows.x_axis,
            rows.y_axis,
            rows.z_axis,
            Vec4::new(burn, heat, shows_caps.into(), (self.life > 0.0).into()),
        ]
    }
}

fn scaling(centre: Vec3, size: f32) -> Affine3A {
    Affine3A { matrix3: Mat3A::IDENTITY * size, translation: (centre * (1.0 - size)).into() }
}

/// A `share` of the way between two transforms, with `centre` on a straight line.
fn blend(from: Affine3A, to: Affine3A, centre: Vec3, share: f32) -> Affine3A {
    let [(from_scale, from_turn, _), (to_scale, to_turn, _)] =
        [from, to].map(|end| end.to_scale_rotation_translation());
    let (scale, turn) =
        (from_scale.lerp(to_scale, share), from_turn.normalize().slerp(to_turn.normalize(), share));
    let position = from.transform_point3(centre).lerp(to.transform_point3(centre), share);
    Affine3A::from_scale_rotation_translation(scale, turn, position) * Affine3A::from_translation(-centre)
}
