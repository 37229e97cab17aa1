//! Reads the colour of a plain standard material, and tells which materials must be asked for theirs.

use dissolve_core::albedo::{Albedo, Sampler, VertexColors};
use glam::Vec4;
use godot::classes::base_material_3d::{
    BillboardMode, BlendMode, CullMode, DistanceFadeMode, Feature, Flags, TextureFilter, TextureParam,
    Transparency,
};
use godot::classes::{BaseMaterial3D, Material, ShaderMaterial, Texture2D};
use godot::prelude::*;

use crate::engine::convert::{ToCore, shades_in_srgb};

/// Blended texels fainter than this get no dot.
pub const FAINT: f32 = 0.1;
/// `BaseMaterial3D.STENCIL_FLAG_READ`, which Godot 4.4 lacks.
const STENCIL_READ: i32 = 1;

/// The albedo without its texture, which may take long to read, and that texture.
pub fn read(material: Option<&Gd<Material>>) -> (Albedo, Option<Gd<Texture2D>>) {
    let standard = material.and_then(|material| material.clone().try_cast().ok());
    standard.map_or_else(plain, |standard| of_standard(&standard))
}

/// Whether [`read`] misses something that decides where, whether or in what colour it draws a spot.
pub fn needs_query(material: &Gd<Material>) -> bool {
    let Ok(standard) = material.clone().try_cast::<BaseMaterial3D>() else {
        return material
            .clone()
            .try_cast::<ShaderMaterial>()
            .is_ok_and(|shaded| shaded.get_shader().is_some());
    };
    let standard: &BaseMaterial3D = &standard;
    [Feature::EMISSION, Feature::DETAIL, Feature::HEIGHT_MAPPING]
        .into_iter()
        .any(|feature| standard.get_feature(feature))
        || [Flags::UV1_USE_TRIPLANAR, Flags::FIXED_SIZE].into_iter().any(|flag| standard.get_flag(flag))
        || standard.is_grow_enabled()
        || standard.get_billboard_mode() != BillboardMode::DISABLED
        || standard.get_distance_fade() != DistanceFadeMode::DISABLED
        || standard.get_blend_mode() != BlendMode::MIX
        || ["use_fov_override", "stencil_flags"].into_iter().any(|name| standard.get(name).booleanize())
}

/// Whether a next pass or an overlay may change the colour of the surface under it. An outline does not.
pub fn may_cover(material: &Gd<Material>) -> bool {
    let Ok(standard) = material.clone().try_cast::<BaseMaterial3D>() else { return needs_query(material) };
    standard.get_cull_mode() != CullMode::FRONT
        && standard.get("stencil_flags").try_to().unwrap_or(0) & STENCIL_READ == 0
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
