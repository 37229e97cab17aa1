//! How the surface moves as the front nears it: melting sinks it into a pool, and curling lifts it.
//!
//! `warp.gdshaderinc` is the twin. Here it is worked out only for the moment when the front reaches a spot, which is
//! where that spot's dot starts.

use glam::{Vec3, Vec3Swizzles};

use crate::field::Ranking;
use crate::posed::Posed;
use crate::sampling::Sample;

/// The progress by which a curl has its full height.
const CURL_FADE_IN: f32 = 0.08;

/// Lengths are shares of the target's size.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Warp {
    /// The share of the area ahead of the front that moves.
    pub width: f32,
    /// How far the surface sinks, as a share of the target's height.
    pub melt: f32,
    /// How unevenly it sinks.
    pub drips: f32,
    /// The radius that it spreads toward on the floor.
    pub pool: f32,
    /// How far it lifts along its normals.
    pub curl: f32,
}

/// Where a target stands in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stance {
    /// Its middle.
    pub centre: Vec3,
    /// From its middle to the floor.
    pub half_height: f32,
    /// Its longest side.
    pub size: f32,
}

impl Warp {
    /// How far the surface at the front has sunk and lifted with a share `gone`, in metres.
    pub fn depth_and_lift(&self, gone: f32, stance: Stance) -> [f32; 2] {
        let sunk = 1.0 - (1.0 - gone.min(1.0)).powi(6);
        [
            self.melt * sunk * 2.0 * stance.half_height,
            self.curl * (gone / CURL_FADE_IN).min(1.0) * stance.size,
        ]
    }

    /// The farthest that it takes a vertex, as a share of the target's size.
    pub fn reach(&self) -> f32 {
        // A box that is turned stands up to 1.7 times as high as its longest side.
        1.7 * self.melt + 2.0 * (self.pool * self.melt.min(1.0).ceil() + self.curl.abs())
    }

    /// `dissolve_melted` is the twin.
    fn melted(&self, at: Vec3, depth: f32, grain: f32, Stance { centre, half_height, size }: Stance) -> Vec3 {
        let depth = (depth - 3.0 * self.drips * grain * depth.min(0.12 * size)).max(0.0);
        let softness = depth.min(0.05 * size);
        let floor = at.y.min(centre.y - half_height) + 0.5 * softness;
        let above = at.y - depth - floor;
        let height = 0.5 * (above + above.hypot(2.0 * softness));
        let (under, outward) = (height - above, at.xz() - centre.xz());
        let radius = outward.length() + 0.0001 * size;
        let rim = self.pool * size * radius / (radius + 0.12 * size) * (1.0 - 0.8 * grain);
        let place = at.xz() + outward / radius * (rim - radius).max(0.0) * under / (under + 0.15 * size);
        Vec3::new(place.x, floor + height, place.y)
    }

    /// `sample` with each home where the surface is as the front passes it. `front_share` is its rank at progress 1.
    pub fn applied(
        &self,
        sample: &Sample,
        ranking: &Ranking,
        front_share: f32,
        posed: &Posed,
        stance: Stance,
    ) -> Sample {
        let (mut warped, to_frame) = (sample.clone(), posed.pose().frame.matrix3.transpose());
        warped.nudges.resize(sample.sites.len(), Vec3::ZERO);
        for (index, (site, nudge)) in sample.sites.iter().zip(&mut warped.nudges).enumerate() {
            let (at, grain) = (posed.locate(&site.spot), ranking.grains[index]);
            let [depth, lift] = self.depth_and_lift(ranking.ranks[index] / front_share, stance);
            let curled = if lift == 0.0 { at } else { at + site.normal(posed) * lift * (1.0 - 2.0 * grain) };
            *nudge += to_frame * (self.melted(curled, depth, grain, stance) - at);
        }
        warped
    }
}
