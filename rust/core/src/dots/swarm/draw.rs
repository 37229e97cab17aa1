//! How a swarm's dots look at their age.

use std::f32::consts::TAU;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::Swarm;
use crate::dots::instance::{Instances, Writer, pack_stretch};
use crate::dots::{Batch, Drawn, InstanceBuffer, Role, Style};
use crate::lanes::{Floats, Mask, rehash, rest_of, saturate};
use crate::thinning::Thinning;

/// The mean speed of a tumble, in radians a second.
const SPIN: f32 = 6.0;

impl Batch for Swarm {
    fn count(&self) -> usize {
        self.sites.len()
    }

    fn draw(&self, buffer: InstanceBuffer) -> Drawn {
        dispatch!(Level::new(), simd => self.write(simd, buffer))
    }

    fn thin(&mut self, thinning: Thinning) {
        self.thinning = (thinning.progress < 1.0).then_some(thinning);
        if self.thinning.is_none() {
            self.retain(&thinning.slots(&self.sites));
            self.style.size *= thinning.growth;
        }
    }
}

impl Swarm {
    #[inline(always)]
    fn write<S: Simd>(&self, simd: S, buffer: InstanceBuffer) -> Drawn {
        let mut writer = Writer::new(simd, buffer);
        let blocks = self.blocks.iter().zip(&self.summaries);
        for (index, (block, summary)) in blocks.take(writer.room()).enumerate() {
            let (age, seed) = (block.age.load(simd), block.seed.load(simd));
            let life = age / self.lifetime.of(seed);
            let shown = Mask::from_bitmask(simd, summary.shown_dots.into());
            let mut size =
                shown.select(size(self.style, age, life, seed) * self.scale, Floats::splat(simd, 0.0));
            if let Some(thinning) = &self.thinning {
                size *= thinning.scales(&self.sites, index).load(simd);
            }
            let (position, color) = (block.position.load(simd), block.color.load(simd));
            let turn = match self.velocities.get(index) {
                Some(velocities) => {
                    pack_stretch(simd, velocities.load(simd) * (size.max(1e-9).recip() * self.style.stretch))
                }
                None => turn(self.style, age, seed),
            };
            writer.write(index, &Instances { position, size, color, life, turn, seed });
        }
        writer.finish()
    }
}

#[inline(always)]
fn size<S: Simd>(style: Style, age: Floats<S>, life: Floats<S>, seed: Floats<S>) -> Floats<S> {
    let alive = life.simd_lt(1.0).select(life.mul_add(0.0, 1.0), life * 0.0);
    match style.role {
        Role::Debris => {
            let variety = rehash(seed, 41.7);
            let emerged = saturate(age * 30.0).sqrt();
            let left = if style.shrinks { rest_of(life).max(0.0) } else { alive };
            (variety * variety * variety).mul_add(style.size_spread, 0.95 - style.size_spread)
                * emerged
                * left
                * style.size
        }
        Role::Voxel => (if style.shrinks { rest_of(life * life).max(0.0) } else { alive }) * style.size,
        Role::Pivot => life.mul_add(0.0, 1.0),
    }
}

#[inline(always)]
fn turn<S: Simd>(style: Style, age: Floats<S>, seed: Floats<S>) -> Floats<S> {
    let speed = if style.spin { SPIN } else { 0.0 };
    let start = if style.askew { TAU } else { 0.0 };
    let variety = rehash(seed, 173.3);
    (variety + 0.5).mul_add(age * speed, variety * start)
}
