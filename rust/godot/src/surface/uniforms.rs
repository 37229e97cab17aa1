//! The cut's uniforms, and the values that an effect gives them.

use std::f32::consts::TAU;

use dissolve_core::field::{Field, Pattern};
use dissolve_core::noise_volume::CELLS;
use dissolve_core::shader::{Features, Order};
use dissolve_core::volume::{MAX_VOLUMES, Volume};
use glam::{Affine3A, Mat4, Vec3, Vec4};
use godot::classes::image::Format;
use godot::classes::{Gradient, Image, ImageTexture, Texture2D};
use godot::prelude::*;

use super::NoiseTextures;
use crate::classes::Settings;
use crate::convert::{ToEngine, linear};

macro_rules! uniforms {
    ($($name:ident)*) => {pastey::paste! {
        /// A uniform of the include files, without its prefix.
        #[derive(Clone, Copy, PartialEq)]
        pub enum Uniform {$([<$name:camel>],)*}

        impl Uniform {
            pub const NAMES: &[&str] = &[$(stringify!($name),)*];
        }
    }};
}

uniforms! {
    front edge weights to_noise noise rest_positions to_rest order pattern gradient interior
    volume_count volume_frames volume_shapes volume_traits
    bounds stream_start stream_bend ripple crunch fleck_look fleck_layout fleck_mask wisp_mask
}

pub type Value = (Uniform, Variant);

/// The glowing band at the front.
#[derive(Clone, Copy, PartialEq)]
pub struct Edge {
    /// Its colour in linear light, and its energy.
    glow: Vec4,
    width: f32,
}

impl Edge {
    pub fn of(settings: &Settings) -> Self {
        Self { glow: linear(settings.edge_color).extend(settings.edge_emission), width: settings.edge_width }
    }

    pub fn lerp(self, other: Self, share: f32) -> Self {
        Self { glow: self.glow.lerp(other.glow, share), width: self.width.lerp(other.width, share) }
    }
}

/// All that decides how a cut looks.
#[derive(Clone, Copy)]
pub struct Dress<'a> {
    pub settings: &'a Settings,
    pub field: &'a Field,
    /// That of `settings`, unless it is still turning from an earlier effect's.
    pub edge: Edge,
    /// The longest side of the target at rest.
    pub size: f32,
    pub has_volumes: bool,
    /// Chunks have neither filaments nor a revealed look.
    pub is_plain: bool,
}

pub fn matrix(transform: Affine3A) -> Variant {
    transform.to_engine().to_variant()
}

fn vector(value: Vec4) -> Variant {
    value.to_engine().to_variant()
}

impl Dress<'_> {
    pub fn trail(&self) -> f32 {
        if self.is_plain { 0.0 } else { self.settings.trail() }
    }

    pub(super) fn features(&self) -> Features {
        Features {
            order: match self.field.recipe.pattern {
                Pattern::Noise => Order::Noise,
                Pattern::Axis(_) => Order::Axis,
                Pattern::Point(_) => Order::Point,
                Pattern::Texture(_) => Order::Texture,
            },
            world_space: self.field.recipe.world_space && !self.is_plain,
            gradient: self.settings.edge_gradient.is_some(),
            interior: self.settings.interior_enabled,
            volumes: self.has_volumes,
            filaments: self.trail() > 0.0,
            ..Features::default()
        }
    }

    /// How far filaments can take a vertex, in metres.
    pub(super) fn reach(&self) -> f32 {
        let s = self.settings;
        let share =
            1.7 * s.filament_distance + 1.3 * s.filament_ripple_height + s.filament_crunch + s.filament_swell;
        if self.trail() > 0.0 { share * self.size } else { 0.0 }
    }

    /// The values that last for the whole effect.
    pub(super) fn constants(&self, noise: &NoiseTextures) -> Vec<Value> {
        let (s, field) = (self.settings, self.field);
        let mut values = vec![
            (Uniform::Noise, noise.clouds().to_variant()),
            (Uniform::ToNoise, matrix(field.to_noise)),
            (Uniform::Weights, Vector2::from_array(field.weights).to_variant()),
        ];
        match &field.recipe.pattern {
            Pattern::Noise => {}
            Pattern::Axis(_) | Pattern::Point(_) => values.push((Uniform::Order, vector(field.order))),
            Pattern::Texture(texels) => {
                values.push((Uniform::Pattern, texture(texels.width, &texels.pixels).to_variant()))
            }
        }
        values.extend(
            s.edge_gradient
                .as_ref()
                .map(|gradient| (Uniform::Gradient, gradient_texture(gradient).to_variant())),
        );
        values.extend(
            s.interior_enabled
                .then(|| (Uniform::Interior, linear(s.interior_color).to_engine().to_variant())),
        );
        if self.trail() > 0.0 {
            let heading = |direction: Vec3, amount: f32| vector(direction.normalize_or_zero().extend(amount));
            let ripple = s.filament_ripple_axis.normalize_or_zero() * s.filament_ripple_height;
            let look = Vec4::new(
                s.filament_swell * self.size,
                s.filament_crack_width,
                s.fleck_ring_width,
                s.fleck_darkness,
            );
            values.extend([
                (Uniform::StreamStart, heading(s.filament_direction, s.filament_distance)),
                (Uniform::StreamBend, heading(s.filament_bend_direction, s.filament_bend)),
                (Uniform::Crunch, heading(s.filament_crunch_axis, s.filament_crunch)),
                (Uniform::Ripple, vector(ripple.extend(s.filament_ripple_waves * TAU))),
                (Uniform::FleckLook, vector(look)),
                (
                    Uniform::FleckMask,
                    s.fleck_mask.clone().unwrap_or_else(|| noise.cells().clone().upcast()).to_variant(),
                ),
                (
                    Uniform::WispMask,
                    s.wisp_mask.clone().unwrap_or_else(|| noise.clouds().clone().upcast()).to_variant(),
                ),
            ]);
        }
        values
    }

    /// The values that follow progress, the edge, and the target's `centre` in the world.
    pub(super) fn progress(&self, gone: f32, centre: Vec3) -> impl Iterator<Item = Value> + use<> {
        let (s, cells) = (self.settings, CELLS as f32);
        let front = self.field.front(gone, self.edge.width, self.trail());
        let filaments = (self.trail() > 0.0).then(|| {
            let scroll = gone * s.fleck_scroll / cells;
            let layout = Vec4::new(
                s.fleck_count / cells / self.size,
                s.fleck_min_pixels * cells,
                scroll,
                scroll * -1.7,
            );
            [(Uniform::Bounds, vector(centre.extend(self.size))), (Uniform::FleckLayout, vector(layout))]
        });
        let front = Vec4::new(front.threshold, front.band.recip(), front.trail.recip(), front.strength);
        [(Uniform::Front, vector(front)), (Uniform::Edge, vector(self.edge.glow))]
            .into_iter()
            .chain(filaments.into_iter().flatten())
    }

    pub(super) fn volumes(&self, volumes: &[Volume]) -> [Value; 4] {
        let padded = || volumes.iter().cycle().take(MAX_VOLUMES);
        let vectors = |of: &dyn Fn(&Volume) -> Vec4| {
            padded().map(|volume| of(volume).to_engine()).collect::<PackedVector4Array>().to_variant()
        };
        let frames: PackedFloat32Array =
            padded().flat_map(|volume| Mat4::from(volume.from_world).to_cols_array()).collect();
        let sharpness = self.settings.edge_width.recip();
        [
            (Uniform::VolumeFrames, frames.to_variant()),
            (Uniform::VolumeShapes, vectors(&|volume| volume.half_size.extend(volume.radius))),
            (
                Uniform::VolumeTraits,
                vectors(&|volume| {
                    Vec4::new(volume.scale, volume.roughness, volume.is_plane.into(), sharpness)
                }),
            ),
            (Uniform::VolumeCount, (volumes.len() as i32).to_variant()),
        ]
    }
}

/// Baked here because a GradientTexture1D fills in only later.
pub fn gradient_texture(gradient: &Gd<Gradient>) -> Option<Gd<Texture2D>> {
    const WIDTH: usize = 128;
    let mut gradient = gradient.clone();
    let pixel = |index: usize| gradient.sample(index as f32 / (WIDTH - 1) as f32);
    let pixels: Vec<[u8; 4]> =
        (0..WIDTH).map(pixel).map(|color| [color.r8(), color.g8(), color.b8(), color.a8()]).collect();
    texture(WIDTH, &pixels)
}

fn texture(width: usize, pixels: &[[u8; 4]]) -> Option<Gd<Texture2D>> {
    let (height, bytes) = (pixels.len() / width, pixels.as_flattened().into());
    let image = Image::create_from_data(width as i32, height as i32, false, Format::RGBA8, &bytes)?;
    ImageTexture::create_from_image(&image).map(Gd::upcast)
}
