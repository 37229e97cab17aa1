//! Turns the resource's flat list of settings into a typed spec.

use dissolve_core::fracture::MAX_CELLS;
use dissolve_core::warp::Warp;
use glam::Vec3;
use godot::prelude::*;

use super::DissolveEffect;
use crate::engine::convert::{ToCore, linear};
use crate::engine::report;
use crate::spec::{
    CueSpec, EdgeSpec, EffectSpec, FieldSpec, FilamentSpec, Glow, LayerSpec, LightSpec, MorphSpec,
    PatternSpec, ScorchSpec, ShardSpec, SoundSpec, SurfaceSpec, TimingSpec,
};

const MAX_EXTRA_LAYERS: usize = 8;

impl DissolveEffect {
    /// Its values now. Running effects hold these, so later edits do not reach them.
    pub fn compile(&self) -> EffectSpec {
        EffectSpec {
            fits_target: self.fit_to_target,
            timing: TimingSpec {
                duration: self.duration as f32,
                curve: self.progress_curve.clone(),
                hibernate_seconds: self.hibernate_seconds as f32,
                heal_seconds: self.heal_seconds as f32,
            },
            field: self.field(),
            edge: self.edge(),
            surface: match (self.surface_enabled, self.dots_enabled) {
                _ if self.has_shards() && !self.changes_surface() => SurfaceSpec::Chunks,
                (true, _) => SurfaceSpec::Cut {
                    reveal: self.reveal_material.clone(),
                    filaments: self.filaments_enabled.then(|| Box::new(self.filaments())),
                    warp: self.warp(),
                },
                (false, true) => SurfaceSpec::Voxels,
                (false, false) => SurfaceSpec::Chunks,
            },
            layers: self.layers(),
            chunks: self.chunks_enabled.then(|| self.layer_settings().motion()),
            shards: self.has_shards().then(|| self.shards()),
            collision_mask: self.collision_mask as u32,
            morph: MorphSpec {
                turbulence: self.turbulence as f32,
                stagger: self.stagger as f32,
                shows_destination: self.reveal,
            },
            cues: self.cues(),
        }
    }

    fn cues(&self) -> CueSpec {
        // Most of a gradient's light comes from near its hot end.
        let color =
            || self.edge_gradient.clone().map_or(self.edge_color, |mut gradient| gradient.sample(0.75));
        CueSpec {
            light: self.light_enabled.then(|| LightSpec {
                color: color(),
                energy: self.light_energy as f32,
                range: self.light_range as f32,
            }),
            sound: self.sound.clone().map(|stream| SoundSpec {
                stream,
                volume_db: self.sound_volume_db as f32,
                bus: self.sound_bus.clone(),
            }),
            disables_collision: self.disable_collision,
        }
    }

    /// Whether the surface does something that shards cannot stand in for.
    fn changes_surface(&self) -> bool {
        self.surface_enabled
            && (self.reveal_material.is_some() || self.filaments_enabled || self.warp().is_some())
    }

    fn shards(&self) -> ShardSpec {
        if self.chunk_count as usize > MAX_CELLS {
            report::warning(format!(
                "{} has a chunk_count of {}, and the most is {MAX_CELLS}, so that many are made.",
                report::resource_name(&self.to_gd().upcast::<Resource>()),
                self.chunk_count
            ));
        }
        ShardSpec {
            count: (self.chunk_count as usize).min(MAX_CELLS),
            stretch: self.chunk_stretch.to_core().abs().clamp(Vec3::splat(0.05), Vec3::splat(20.0)),
            interior_color: self.interior_color,
            interior_material: self.chunk_interior_material.clone(),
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
            noise_stretch: self.noise_stretch.to_core().abs().max(Vec3::splat(0.01)),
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

    fn layers(&self) -> Vec<LayerSpec> {
        if self.extra_layers.len() > MAX_EXTRA_LAYERS {
            report::warning(format!(
                "{} has more than {MAX_EXTRA_LAYERS} extra_layers, so the others are left out.",
                report::resource_name(&self.to_gd().upcast::<Resource>())
            ));
        }
        let extras = self.extra_layers.iter_shared().take(MAX_EXTRA_LAYERS).flatten();
        let all =
            [self.layer_settings()].into_iter().chain(extras.map(|layer| layer.bind().layer_settings()));
        let glow_color = if self.edge_gradient.is_some() { Vec3::ONE } else { linear(self.edge_color) };
        all.filter(|layer| layer.dots_enabled)
            .map(|layer| layer.compile(glow_color, &self.edge_gradient))
            .collect()
    }

    fn edge(&self) -> EdgeSpec {
        let with_alpha = |color: Color| linear(color).extend(color.a.min(1.0));
        EdgeSpec {
            glow: Glow {
                color: linear(self.edge_color),
                energy: self.edge_emission as f32,
                width: self.edge_width as f32,
            },
            gradient: self.edge_gradient.clone(),
            fray: if self.has_filaments() { 0.0 } else { self.edge_fray as f32 },
            scorch: self.has_scorch().then(|| ScorchSpec {
                width: self.scorch_width as f32,
                stain: with_alpha(self.scorch_color),
                char: with_alpha(self.char_color),
                roughness: self.char_roughness as f32,
            }),
            interior: self.interior_enabled.then(|| linear(self.interior_color)),
            is_interior_lit: self.interior_enabled && self.interior_lit,
        }
    }

    fn warp(&self) -> Option<Warp> {
        let [width, melt, drips, pool, curl] =
            [self.warp_width, self.melt, self.melt_drips, self.melt_pool, self.curl]
                .map(|value| value as f32);
        (self.can_warp() && (melt > 0.0 || curl != 0.0)).then_some(Warp { width, melt, drips, pool, curl })
    }
}
