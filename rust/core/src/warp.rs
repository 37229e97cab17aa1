//! How the surface moves as the front nears it: melting sinks it into a pool, and curling lifts it.
//!
//! `warp.gdshaderinc` moves the vertices, and its twin here gives where dots start.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::Vec3;

use crate::field::Ranking;
use crate::lanes::{Column, Columns, Floats, LANES, Vectors, rest_of, saturate};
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
}

/// A warp on one target as it stands now.
#[derive(Clone, Copy, Debug)]
pub struct PlacedWarp {
    /// Its settings.
    pub warp: Warp,
    /// Its target's place.
    pub stance: Stance,
    /// The rank that the front has reached at progress 1.
    pub last_rank: f32,
}

impl PlacedWarp {
    /// Where spots are with the front at rank `front`, or were when it passed them. `dissolve_melted` is the twin.
    #[inline(always)]
    pub(crate) fn melted<S: Simd>(
        &self,
        simd: S,
        at: Vectors<S>,
        [rank, grain]: [Floats<S>; 2],
        front: f32,
    ) -> Vectors<S> {
        let (Warp { width, melt, drips, pool, .. }, Stance { centre, half_height, size }) =
            (self.warp, self.stance);
        let left = rest_of(saturate(rank.min(front) * self.last_rank.recip()));
        let cubed = left * left * left;
        let nearness = saturate(rest_of((rank - front) * width.recip()));
        let depth = rest_of(cubed * cubed) * nearness * (melt * 2.0 * half_height);
        let depth = (depth - grain * depth.min(0.12 * size) * (3.0 * drips)).max(0.0);
        let softness = depth.min(0.05 * size);
        let floor = at.y.min(centre.y - half_height) + softness * 0.5;
        let above = at.y - depth - floor;
        let height = (above + (above * above + softness * softness * 4.0).sqrt()) * 0.5;
        let (under, outward) = (height - above, at - Vectors::splat(simd, centre));
        let radius = (outward.x * outward.x + outward.z * outward.z).sqrt() + 0.0001 * size;
        let rim = radius / (radius + 0.12 * size) * grain.mul_add(-0.8, 1.0) * (pool * size);
        let spread = (rim - radius).max(0.0) / radius * under / (under + 0.15 * size);
        Vectors { y: floor + height, ..outward.mul_add(spread, at) }
    }

    /// `sample` with each home where the surface has curled to as the front passes it; and if it `melts`, where that
    /// has sunk to in the present pose.
    pub fn applied(&self, sample: &Sample, ranking: &Ranking, posed: &Posed, melts: bool) -> Sample {
        let (mut warped, to_frame) = (sample.clone(), posed.pose().frame.matrix3.transpose());
        warped.nudges.resize(sample.sites.len(), Vec3::ZERO);
        let all: Vec<u32> = (0..sample.sites.len() as u32).collect();
        for block in all.chunks(LANES) {
            let (mut homes, mut places) = (Columns::default(), Columns::default());
            for (lane, index) in block.iter().map(|&index| index as usize).enumerate() {
                let (site, grain) = (&sample.sites[index], ranking.grains[index]);
                let [_, lift] = self.warp.depth_and_lift(ranking.ranks[index] / self.last_rank, self.stance);
                homes.set(lane, posed.locate(&site.spot));
                places.set(lane, homes.get(lane) + site.normal(posed) * lift * (1.0 - 2.0 * grain));
            }
            if melts {
                let [ranks, grains] = [&ranking.ranks, &ranking.grains]
                    .map(|values| Column::of(block, 0.0, |site| values[site]));
                dispatch!(Level::new(), simd => {
                    places.store(self.melted(simd, places.load(simd), [ranks.load(simd), grains.load(simd)], 1.0));
                });
            }
            for (lane, &index) in block.iter().enumerate() {
                warped.nudges[index as usize] += to_frame * (places.get(lane) - homes.get(lane));
            }
        }
        warped
    }
}
