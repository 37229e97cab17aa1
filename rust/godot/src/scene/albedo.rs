//! Reads what decides a material's colour.

use dissolve_core::albedo::{Albedo, Sampler, VertexColors};
use glam::Vec4;
use godot::classes::base_material_3d::{Feature, Flags, TextureFilter, TextureParam, Transparency};
use godot::classes::{BaseMaterial3D, Material, RenderingServer, ShaderMaterial, Texture2D};
use godot::prelude::*;

use super::Assets;
use crate::engine::convert::{ToCore, shades_in_srgb};

/// Blended texels fainter than this get no dot.
pub const FAINT: f32 = 0.1;

/// The albedo without its texture, which may take long to read, and that texture.
pub fn read(material: Option<&Gd<Material>>, assets: &Assets) -> (Albedo, Option<Gd<Texture2D>>) {
    match material.cloned().map(Gd::try_cast::<BaseMaterial3D>) {
        Some(Ok(standard)) => of_standard(&standard),
        Some(Err(other)) => {
            other.try_cast().ok().and_then(|shaded| of_shader(&shaded, assets)).unwrap_or_else(plain)
        }
        None => plain(),
    }
}

fn plain() -> (Albedo, Option<Gd<Texture2D>>) {
    // The default material's 0.6, less the fifth that is metal, as sRGB.
    (Albedo { tint: Vec4::splat(if shades_in_srgb() { 0.54 } else { 0.72 }), ..Albedo::default() }, None)
}

/// Colours that a shader does not convert are in whichever space it works in.
fn as_shaded() -> VertexColors {
    if shades_in_srgb() { VertexColors::Srgb } else { VertexColors::Linear }
}

fn of_standard(material: &Gd<BaseMaterial3D>) -> (Albedo, Option<Gd<Texture2D>>) {
    let (mut tint, mut texture) = (material.get_albedo(), material.get_texture(TextureParam::ALBEDO));
    // A black, emissive material gets its colour from the emission, as glTF's unlit scenes often do.
    if texture.is_none()
        && tint.to_core().truncate().max_element() == 0.0
        && material.get_feature(Feature::EMISSION)
    {
        texture = material.get_texture(TextureParam::EMISSION);
        tint = if texture.is_some() { Color::WHITE } else { material.get_emission() }.with_alpha(tint.a);
    }
    let nearest = [
        TextureFilter::NEAREST,
        TextureFilter::NEAREST_WITH_MIPMAPS,
        TextureFilter::NEAREST_WITH_MIPMAPS_ANISOTROPIC,
    ];
    let albedo = Albedo {
        tint: tint.to_core(),
        texture: None,
        sampler: Sampler {
            smooth: !nearest.contains(&material.get_texture_filter()),
            repeat: material.get_flag(Flags::USE_TEXTURE_REPEAT),
        },
        uv_scale: material.get_uv1_scale().to_core(),
        uv_offset: material.get_uv1_offset().to_core(),
        triplanar: material.get_flag(Flags::UV1_USE_TRIPLANAR),
        vertex_colors: match (
            material.get_flag(Flags::ALBEDO_FROM_VERTEX_COLOR),
            material.get_flag(Flags::SRGB_VERTEX_COLOR),
        ) {
            (false, _) => VertexColors::Ignored,
            (true, false) => as_shaded(),
            (true, true) => VertexColors::Srgb,
        },
        alpha_cutoff: match material.get_transparency() {
            Transparency::DISABLED => 0.0,
            Transparency::ALPHA_SCISSOR => material.get_alpha_scissor_threshold(),
            // Relative to the tint, so that clear glass still has dots.
            _ => FAINT * tint.a.max(FAINT),
        },
        is_unseen: false,
    };
    (albedo, texture)
}

fn of_shader(material: &Gd<ShaderMaterial>, assets: &Assets) -> Option<(Albedo, Option<Gd<Texture2D>>)> {
    let shader = material.get_shader()?;
    let uniforms = assets.albedo_uniforms(&shader);
    let texture = uniforms.texture.as_ref().and_then(|name| {
        material
            .get_shader_parameter(name)
            .try_to()
            .ok()
            .or_else(|| shader.get_default_texture_parameter(name)?.try_cast().ok())
    });
    let tint = uniforms.tint.as_ref().and_then(|name| {
        let value = Some(material.get_shader_parameter(name)).filter(|value| !value.is_nil());
        let value = value.unwrap_or_else(|| {
            RenderingServer::singleton().shader_get_parameter_default(shader.get_rid(), name)
        });
        (value.try_to::<Color>().map(Color::to_core))
            .or_else(|_| value.try_to::<Vector4>().map(Vector4::to_core))
            .or_else(|_| value.try_to::<Vector3>().map(|rgb| rgb.to_core().extend(1.0)))
            .ok()
    });
    let constant = uniforms
        .constant
        .map(|[red, green, blue]| Color::from_rgb(red, green, blue))
        .map(|color| if shades_in_srgb() { color } else { color.linear_to_srgb() }.to_core());
    let albedo = Albedo {
        tint: tint.or(constant).unwrap_or(Vec4::ONE).with_w(1.0),
        vertex_colors: if uniforms.vertex_color { as_shaded() } else { VertexColors::Ignored },
        alpha_cutoff: if uniforms.has_alpha { FAINT } else { 0.0 },
        ..Albedo::default()
    };
    Some((albedo, texture))
}
