//! The one field: a key for every spot, and the threshold below which a given share of the area lies.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::{Affine3A, EulerRot, Quat, Vec3, Vec4};

use crate::albedo::{Sampler, Texels};
use crate::lanes::{Column, Columns, Floats, LANES, Vectors, saturate};
use crate::morph::sortable;
use crate::noise_volume::{self, CELLS, grain};
use crate::posed::Posed;
use crate::sampling::{Probes, Site};

/// Straight pieces in the curve from share to key.
const SPANS: usize = 64;
/// Some noise always remains, or a flat face across the axis would go all at once.
const LEAST_ROUGHNESS: f32 = 0.002;
/// The progress at which the edge reaches its full width and glow.
const EDGE_FADE_IN: f32 = 0.06;
/// The last rank, which progress 1 still passes.
const LAST_RANK: f32 = 0.9999;

/// What orders the keys. Directions and points are in the target's frame.
#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    /// Noise alone.
    Noise,
    /// A front that travels in this direction.
    Axis(Vec3),
    /// A front that spreads from here.
    Point(Vec3),
    /// The red channel over UV, darkest first.
    Texture(Arc<Texels>),
}

/// The choices that make a field.
#[derive(Clone, Debug, PartialEq)]
pub struct FieldSettings {
    /// What orders the keys.
    pub pattern: Pattern,
    /// How far noise bends the pattern's front, as a share of its journey.
    pub roughness: f32,
    /// Noise cells in a metre.
    pub noise_scale: f32,
    /// Moves a position, in metres, before the noise is read there.
    pub noise_transform: Affine3A,
    /// Fixes the noise to the world instead of the target.
    pub world_space: bool,
    /// Reverses the order.
    pub invert: bool,
    /// Picks the patch of noise.
    pub seed: u64,
}

/// Settings fitted to one target. The public fields are the shader's uniforms.
#[derive(Clone, Debug)]
pub struct Field {
    /// What it was made from.
    pub settings: FieldSettings,
    /// From rest or world space to tiles of noise.
    pub to_noise: Affine3A,
    /// An axis pattern's plane, or a point pattern's centre and inverse reach.
    pub order: Vec4,
    /// The factors of the order and of the noise in a key.
    pub weights: [f32; 2],
    /// The key below which each share of the area lies, strictly rising.
    quantiles: [f32; SPANS + 1],
    /// 1 over the difference from each quantile to the next.
    steepness: [f32; SPANS],
    /// Room for the probes' keys, as a field in world space is measured in every frame.
    probed: Ranking,
}

/// What the field says of some sites.
#[derive(Clone, Debug, Default)]
pub struct Ranking {
    /// From 0 up to, but not including, 1.
    pub ranks: Vec<f32>,
    /// The noise at each, around 0, which also roughens volumes.
    pub grains: Vec<f32>,
    /// The pattern's part in each key. Empty unless the noise is in world space, where keys change.
    pub orders: Vec<f32>,
}

/// Where the cut stands, in keys.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Front {
    /// Lower keys are gone.
    pub threshold: f32,
    /// How far above the threshold the edge reaches.
    pub band: f32,
    /// How far below the threshold filaments last.
    pub trail: f32,
    /// How far the edge has faded in, from 0 to 1.
    pub strength: f32,
}

impl Field {
    /// Fits `settings` to the body that `probes` were taken on.
    pub fn new(settings: FieldSettings, probes: &Probes, posed: &Posed) -> Self {
        let mut random = fastrand::Rng::with_seed(settings.seed);
        // Turned, so that no wall lies along the lattice.
        let to_noise = Affine3A::from_scale_rotation_translation(
            Vec3::splat(settings.noise_scale / CELLS as f32),
            Quat::from_euler(EulerRot::XYZ, 0.6, 0.9, 0.4),
            Vec3::new(random.f32(), random.f32(), random.f32()),
        ) * settings.noise_transform;
        let farthest = |measure: &dyn Fn(Vec3) -> f32| {
            probes.sites.iter().map(|site| measure(site.rest)).reduce(f32::max).unwrap_or(0.0)
        };
        let order = match settings.pattern {
            Pattern::Axis(axis) => {
                let axis = axis.normalize_or(Vec3::Y);
                let (start, end) = (-farthest(&|rest| -rest.dot(axis)), farthest(&|rest| rest.dot(axis)));
                // A flat target has no length along its normal to divide by.
                let length = (end - start).max(0.01 * probes.min.distance(probes.max)).max(1e-4);
                axis.extend(-start) / length
            }
            Pattern::Point(point) => point.extend(farthest(&|rest| rest.distance(point)).max(1e-4).recip()),
            Pattern::Noise | Pattern::Texture(_) => Vec4::ZERO,
        };
        let roughness = if matches!(settings.pattern, Pattern::Noise) { 1.0 } else { settings.roughness };
        let sign = if settings.invert { -1.0 } else { 1.0 };
        let weights = [sign, sign * roughness.max(LEAST_ROUGHNESS)];
        let mut field = Self {
            settings,
            to_noise,
            order,
            weights,
            quantiles: [0.0; SPANS + 1],
            steepness: [0.0; SPANS],
            probed: Ranking::default(),
        };
        field.measure(probes, posed);
        field
    }

    /// Takes the quantiles anew, as world-space noise needs whenever the target moves.
    pub fn measure(&mut self, probes: &Probes, posed: &Posed) {
        let mut probed = std::mem::take(&mut self.probed);
        dispatch!(Level::new(), simd => self.evaluate::<_, false>(simd, &probes.sites, posed, &mut probed));
        // Integers sort in half the time.
        let keys: &mut [i32] = bytemuck::cast_slice_mut(&mut probed.ranks);
        keys.iter_mut().for_each(|key| *key = sortable(*key));
        keys.sort_unstable();
        let mut previous = f32::MIN;
        for (span, quantile) in self.quantiles.iter_mut().enumerate() {
            let key = keys
                .get(span * keys.len().saturating_sub(1) / SPANS)
                .map(|&key| bytemuck::cast(sortable(key)));
            *quantile = key.unwrap_or(span as f32 / SPANS as f32 - 0.5).max(previous + 1e-6);
            previous = *quantile;
        }
        self.steepness =
            std::array::from_fn(|span| (self.quantiles[span + 1] - self.quantiles[span]).max(1e-7).recip());
        self.probed = probed;
    }

    /// The key of each site.
    pub fn keys(&self, sites: &[Site], posed: &Posed) -> Vec<f32> {
        let mut keys = Ranking::default();
        dispatch!(Level::new(), simd => self.evaluate::<_, false>(simd, sites, posed, &mut keys));
        keys.ranks
    }

    /// The rank of each site: the share of the area with a lower key, and so the progress at which it goes.
    pub fn rank(&self, sites: &[Site], posed: &Posed) -> Ranking {
        let mut ranking = Ranking::default();
        dispatch!(Level::new(), simd => self.evaluate::<_, true>(simd, sites, posed, &mut ranking));
        ranking
    }

    /// The ranks and grains of a block of dots that have moved to `places` in world-space noise.
    #[inline(always)]
    pub(crate) fn rank_block<S: Simd>(
        &self,
        simd: S,
        places: Vectors<S>,
        orders: Floats<S>,
    ) -> [Floats<S>; 2] {
        let [keys, grains] = self.keys_and_grains(simd, places, orders);
        [self.shares_below(simd, keys), grains]
    }

    /// `dissolve_key` is the shader's twin.
    #[inline(always)]
    fn keys_and_grains<S: Simd>(&self, simd: S, places: Vectors<S>, orders: Floats<S>) -> [Floats<S>; 2] {
        let grains = grain(simd, places.transform(simd, &self.to_noise));
        [orders.mul_add(self.weights[0], grains * self.weights[1]), grains]
    }

    #[inline(always)]
    fn evaluate<S: Simd, const RANKED: bool>(
        &self,
        simd: S,
        sites: &[Site],
        posed: &Posed,
        result: &mut Ranking,
    ) {
        noise_volume::prepare_for(sites.len());
        for values in [&mut result.ranks, &mut result.grains] {
            values.clear();
            values.reserve_exact(sites.len());
        }
        for sites in sites.chunks(LANES) {
            let (mut rests, mut orders) = (Columns::default(), Column::default());
            for (lane, site) in sites.iter().enumerate() {
                rests.set(lane, site.rest);
                orders.0[lane] = self.order_of(site, posed);
            }
            let places = if self.settings.world_space {
                posed.locate_block(simd, sites.iter().map(|site| &site.spot)).0
                    + Vectors::splat(simd, posed.origin())
            } else {
                rests.load(simd)
            };
            let [keys, grains] = self.keys_and_grains(simd, places, orders.load(simd));
            let ranks = if RANKED { self.shares_below(simd, keys) } else { keys };
            result.ranks.extend_from_slice(&ranks.as_slice()[..sites.len()]);
            result.grains.extend_from_slice(&grains.as_slice()[..sites.len()]);
            if RANKED && self.settings.world_space {
                result.orders.extend_from_slice(&orders.0[..sites.len()]);
            }
        }
    }

    #[inline(always)]
    fn order_of(&self, site: &Site, posed: &Posed) -> f32 {
        match &self.settings.pattern {
            Pattern::Noise => 0.0,
            Pattern::Axis(_) => self.order.dot(site.rest.extend(1.0)),
            Pattern::Point(point) => site.rest.distance(*point) * self.order.w,
            Pattern::Texture(texels) => texels.read(site.uv(posed.body()), Sampler::DEFAULT).x,
        }
    }

    /// Adds up how much of each span lies below a key, which needs neither a search nor a branch.
    #[inline(always)]
    fn shares_below<S: Simd>(&self, simd: S, keys: Floats<S>) -> Floats<S> {
        let mut spans = Floats::splat(simd, 0.0);
        for (&low, &steepness) in self.quantiles.iter().zip(&self.steepness) {
            spans += saturate((keys - low) * steepness);
        }
        (spans * (1.0 / SPANS as f32)).min(LAST_RANK)
    }

    /// The key at a rank, continued in a straight line beyond 0 and 1.
    fn key_at(&self, share: f32) -> f32 {
        let within = share.clamp(0.0, 1.0);
        let span = ((within * SPANS as f32) as usize).min(SPANS - 1);
        let (low, high) = (self.quantiles[span], self.quantiles[span + 1]);
        let beyond = (share - within) * (self.quantiles[SPANS] - self.quantiles[0]);
        low + (high - low) * (within * SPANS as f32 - span as f32) + beyond
    }

    /// The cut with a share `gone`. `edge_width` and the filaments' `trail` are shares of the area too.
    pub fn front(&self, gone: f32, edge_width: f32, trail: f32) -> Front {
        const FAR: f32 = 1e4;
        if gone <= 0.0 || gone >= 1.0 {
            return Front { threshold: FAR.copysign(gone - 0.5), band: 1.0, trail: 1.0, strength: 0.0 };
        }
        let fade = (gone / EDGE_FADE_IN).min(1.0);
        let share = front_share(gone, trail);
        let threshold = self.key_at(share);
        Front {
            threshold,
            band: (self.key_at(share + edge_width * fade) - threshold).max(1e-6),
            trail: (threshold - self.key_at(share - trail)).max(1e-6),
            strength: fade * (2.0 - fade),
        }
    }
}

/// The rank that the front has reached. It runs ahead of `gone` so that a trail has ended by 1.
pub fn front_share(gone: f32, trail: f32) -> f32 {
    gone * (1.0 + trail)
}
