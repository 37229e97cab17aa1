//! Turns one layer's settings into a typed spec.

use dissolve_core::dots::{Lifetime, Wind};
use dissolve_core::shader::DotShape;
use glam::{Vec2, Vec3};
use godot::classes::{Curve, Gradient};
use godot::prelude::*;

use super::{DissolveEffect, LayerSettings};
use crate::engine::convert::ToCore;
use crate::spec::{
    AttractionSpec, DotLookSpec, DotMaterial, FloorBase, FloorSpec, LayerSpec, LifeStage, MotionSpec,
    OverLife,
};

/// Curves and gradients are read at this many ages.
const LIFE_STAGES: usize = 64;
/// No curve makes a dot larger than this.
const MAX_GROWTH: f32 = 64.0;

impl LayerSettings {
    /// Dots glow in `glow_color`, and cool through the edge's gradient.
    pub fn compile(&self, glow_color: Vec3, edge_gradient: &Option<Gd<Gradient>>) -> LayerSpec {
        let shape = match self.dot_shape {
            _ if self.dot_mesh.is_some() => DotShape::Solid,
            DissolveEffect::DOT_SPRITE => DotShape::Sprite,
            DissolveEffect::DOT_FLAKE => DotShape::Flake,
            DissolveEffect::DOT_SPARK => DotShape::Spark,
            DissolveEffect::DOT_SMOKE => DotShape::Smoke,
            _ => DotShape::Solid,
        };
        let built_in = || DotMaterial::BuiltIn {
            glow: glow_color.extend(self.dot_glow as f32),
            tint: self.dot_tint.to_core(),
            gradient: edge_gradient.clone(),
            texture: self.dot_texture.clone(),
            frames: Vec2::new(self.dot_h_frames as f32, self.dot_v_frames as f32),
        };
        let stretches = shape == DotShape::Spark && self.dot_material.is_none();
        let look = DotLookSpec {
            shape,
            mesh: self.dot_mesh.clone(),
            material: self.dot_material.clone().map_or_else(built_in, DotMaterial::Custom),
            scale: self.dot_scale as f32,
            size_spread: self.dot_size_spread as f32,
            spin: self.spin,
            stretch: if stretches { (self.dot_stretch as f32).max(1e-6) } else { 0.0 },
            casts_shadows: match self.dot_shadows {
                DissolveEffect::SHADOWS_SOLIDS => shape == DotShape::Solid,
                chosen => chosen == DissolveEffect::SHADOWS_ON,
            },
            over_life: self.over_life(shape == DotShape::Smoke),
        };
        LayerSpec {
            dot_size: self.dot_size as f32,
            max_points: self.max_points as usize,
            delay: self.dot_delay as f32,
            look,
            motion: self.motion(),
        }
    }

    fn over_life(&self, is_smoke: bool) -> Option<OverLife> {
        let (gives_size, gives_alpha) =
            (is_smoke || self.size_over_life.is_some(), is_smoke || self.alpha_over_life.is_some());
        let gives_glow = self.glow_over_life.is_some();
        let stage = |index: usize| {
            let life = index as f32 / (LIFE_STAGES - 1) as f32;
            let color = |gradient: &Option<Gd<Gradient>>| {
                gradient
                    .clone()
                    .map(|mut gradient| gradient.sample(life).to_core())
                    .filter(|color| color.is_finite())
            };
            let number = |curve: &Option<Gd<Curve>>, for_smoke: f32| {
                let own = curve
                    .as_ref()
                    .map(|curve| curve.sample(curve.get_min_domain().lerp(curve.get_max_domain(), life)));
                own.filter(|value| value.is_finite()).unwrap_or(if is_smoke { for_smoke } else { 1.0 })
            };
            LifeStage {
                tint: color(&self.color_over_life).unwrap_or_default(),
                glow: color(&self.glow_over_life).unwrap_or_default(),
                size: number(&self.size_over_life, 0.5 + 1.3 * life.sqrt()).clamp(0.0, MAX_GROWTH),
                alpha: number(&self.alpha_over_life, 0.6 * (life * 8.0).min(1.0) * (1.0 - life).powi(2))
                    .clamp(0.0, 1.0),
            }
        };
        (gives_size || gives_alpha || gives_glow || self.color_over_life.is_some()).then(|| OverLife {
            stages: (0..LIFE_STAGES).map(stage).collect(),
            gives_size,
            gives_alpha,
            gives_glow,
        })
    }

    pub fn motion(&self) -> MotionSpec {
        let base = match self.floor_mode {
            DissolveEffect::FLOOR_TARGET => Some(FloorBase::Target),
            DissolveEffect::FLOOR_WORLD => Some(FloorBase::World),
            DissolveEffect::FLOOR_LEVEL => Some(FloorBase::Level),
            _ => None,
        };
        let [height, bounce, pile] =
            [self.floor_height, self.floor_bounce, self.floor_pile].map(|value| value as f32);
        MotionSpec {
            wind: Wind {
                field_scale: self.field_scale as f32,
                scatter_speed: self.scatter_speed as f32,
                drift: self.drift.to_core(),
                is_curl: self.flow == DissolveEffect::FLOW_CURL,
            },
            wind_influence: self.wind_influence as f32,
            drag: self.drag as f32,
            ease_in: self.dot_ease_in as f32,
            lifetime: Lifetime { longest: self.dot_lifetime as f32, spread: self.dot_lifetime_spread as f32 },
            return_speed: self.return_speed as f32,
            gravity: self.gravity.to_core(),
            burst_speed: self.burst_speed as f32,
            floor: base.map(|base| FloorSpec { base, height, bounce, pile }),
            vortex: self.vortex_axis.to_core().normalize_or_zero() * self.vortex_speed as f32,
            attraction: (self.attraction_strength > 0.0).then(|| AttractionSpec {
                strength: self.attraction_strength as f32,
                point: self.attraction_point.to_core(),
                is_fitted: false,
                node: Some(self.attraction_node.clone()).filter(|path| !path.is_empty()),
            }),
            inherit_velocity: self.inherit_velocity as f32,
        }
    }
}
