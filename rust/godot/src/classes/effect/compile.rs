//! Turns the resource's flat list of settings into a typed spec.

use dissolve_core::dots::Wind;
use glam::Vec3;

use super::DissolveEffect;
use crate::engine::convert::{ToCore, linear};
use crate::spec::{
    AttractionSpec, DotLookSpec, DotMaterial, DotShape, EdgeSpec, EffectSpec, FieldSpec, FilamentSpec,
    FloorBase, FloorSpec, Glow, LayerSpec, MorphSpec, MotionSpec, PatternSpec, SurfaceSpec, TimingSpec,
};

impl DissolveEffect {
    /// Its values now. Running effects hold these, so later edits do not reach them.
    pub fn compile(&self) -> EffectSpec {
        EffectSpec {
            fits_target: self.fit_to_target,
            timing: TimingSpec {
                duration: self.duration as f32,
                curve: self.progress_curve.clone(),
                hibernate_seconds: self.hibernate_seconds as f32,
            },
            field: self.field(),
            edge: EdgeSpec {
                glow: Glow {
                    color: linear(self.edge_color),
                    energy: self.edge_emission as f32,
                    width: self.edge_width as f32,
                },
                gradient: self.edge_gradient.clone(),
                interior: self.interior_enabled.then(|| linear(self.interior_color)),
            },
            surface: match (self.surface_enabled, self.dots_enabled) {
                (true, _) => SurfaceSpec::Cut {
                    reveal: self.reveal_material.clone(),
                    filaments: self.filaments_enabled.then(|| Box::new(self.filaments())),
                },
                (false, true) => SurfaceSpec::Voxels,
                (false, false) => SurfaceSpec::Chunks,
            },
            layers: self.dots_enabled.then(|| self.layer()).into_iter().collect(),
            chunks: self.chunks_enabled.then(|| self.motion()),
            morph: MorphSpec {
                turbulence: self.turbulence as f32,
                stagger: self.stagger as f32,
                shows_destination: self.reveal,
            },
        }
    }

    fn field(&self) -> FieldSpec {
        FieldSpec {
            pattern: match self.pattern {
                Self::PATTERN_AXIS => PatternSpec::Axis(self.pattern_axis.to_core()),
                Self::PATTERN_POINT => PatternSpec::Point(self.pattern_point.to_core()),
                Self::PATTERN_TEXTURE => {
                    self.pattern_texture.clone().map_or(PatternSpec::Noise, PatternSpec::Texture)
                }
                // Filaments need a front.
                _ if self.has_filaments() => PatternSpec::Axis(self.pattern_axis.to_core()),
                _ => PatternSpec::Noise,
            },
            roughness: self.pattern_roughness as f32,
            noise_scale: self.noise_scale as f32,
            noise_offset: self.noise_offset.to_core(),
            is_world_space: !self.use_object_space,
            invert: self.invert,
            seed: (self.seed != 0).then_some(self.seed as u64),
        }
    }

    fn filaments(&self) -> FilamentSpec {
        FilamentSpec {
            trail: self.filament_trail as f32,
            direction: self.filament_direction.to_core(),
            distance: self.filament_distance as f32,
            bend_direction: self.filament_bend_direction.to_core(),
            bend: self.filament_bend as f32,
            swell: self.filament_swell as f32,
            crack_width: self.filament_crack_width as f32,
            ripple_axis: self.filament_ripple_axis.to_core(),
            ripple_height: self.filament_ripple_height as f32,
            ripple_waves: self.filament_ripple_waves as f32,
            crunch_axis: self.filament_crunch_axis.to_core(),
            crunch: self.filament_crunch as f32,
            fleck_count: self.fleck_count as f32,
            fleck_scroll: self.fleck_scroll as f32,
            fleck_ring_width: self.fleck_ring_width as f32,
            fleck_darkness: self.fleck_darkness as f32,
            fleck_min_pixels: self.fleck_min_pixels as f32,
            fleck_mask: self.fleck_mask.clone(),
            wisp_mask: self.wisp_mask.clone(),
        }
    }

    fn layer(&self) -> LayerSpec {
        let shape = match &self.dot_mesh {
            Some(mesh) => DotShape::Mesh(mesh.clone()),
            None if self.dot_shape == Self::DOT_SPRITE => DotShape::Sprite,
            None => DotShape::Cube,
        };
        let built_in = || {
            let color = if self.edge_gradient.is_some() { Vec3::ONE } else { linear(self.edge_color) };
            let (glow, tint) = (color.extend(self.dot_glow as f32), self.dot_tint.to_core());
            DotMaterial::BuiltIn { glow, tint, gradient: self.edge_gradient.clone() }
        };
        let material = self.dot_material.clone().map_or_else(built_in, DotMaterial::Custom);
        LayerSpec {
            dot_size: self.dot_size as f32,
            max_points: self.max_points as usize,
            look: DotLookSpec { shape, material, scale: self.dot_scale as f32, spin: self.spin },
            motion: self.motion(),
        }
    }

    fn motion(&self) -> MotionSpec {
        let base = match self.floor_mode {
            Self::FLOOR_TARGET => Some(FloorBase::Target),
            Self::FLOOR_WORLD => Some(FloorBase::World),
            _ => None,
        };
        let [height, bounce, pile] =
            [self.floor_height, self.floor_bounce, self.floor_pile].map(|value| value as f32);
        MotionSpec {
            wind: Wind {
                field_scale: self.field_scale as f32,
                scatter_speed: self.scatter_speed as f32,
                drift: self.drift.to_core(),
            },
            ease_in: self.dot_ease_in as f32,
            lifetime: self.dot_lifetime as f32,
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
