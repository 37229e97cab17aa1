//! The addon's shader files. They are compiled in, so effects work wherever the addon is put or exported.

macro_rules! shader_file {
    ($name:literal) => {
        include_str!(concat!("../../../../addons/dissolve/shaders/", $name))
    };
}

/// What the engine draws on a surface with no material.
pub const DEFAULT_MATERIAL: &str = shader_file!("default_material.gdshader");
/// Stands in for a material whose shader cannot take the cut.
pub const FALLBACK_MATERIAL: &str = shader_file!("fallback_material.gdshader");
/// Draws the faces that a break makes, unless the effect has a material for them.
pub const CAP_MATERIAL: &str = shader_file!("cap_material.gdshader");
pub(super) const SHARD_VERTEX: &str = shader_file!("shard_vertex.gdshaderinc");
pub(super) const VERTEX: &str = shader_file!("cut_vertex.gdshaderinc");
pub(super) const UNCULLED: &str = shader_file!("cut_unculled.gdshaderinc");
pub(super) const FRAGMENT: &str = shader_file!("cut_fragment.gdshaderinc");

pub(super) const TILE_MASK: &str = shader_file!("tile_mask.gdshaderinc");
pub(super) const TILE_MASK_VERTEX: &str = shader_file!("tile_mask_vertex.gdshaderinc");
pub(super) const NESTED_VERTEX: &str = shader_file!("cut_nested_vertex.gdshaderinc");

pub(super) const QUERY_VERTEX: &str = shader_file!("spot_query_vertex.gdshaderinc");
pub(super) const QUERY_FRAGMENT: &str = shader_file!("spot_query_fragment.gdshaderinc");

pub(super) const DOT_MESH: &str = shader_file!("dot_mesh.gdshader");
pub(super) const DOT_SPRITE: &str = shader_file!("dot_sprite.gdshader");
pub(super) const DOT_FLAKE: &str = shader_file!("dot_flake.gdshader");
pub(super) const DOT_SPARK: &str = shader_file!("dot_spark.gdshader");
pub(super) const DOT_SMOKE: &str = shader_file!("dot_smoke.gdshader");

pub(super) fn query_declarations() -> String {
    with_includes(shader_file!("spot_query.gdshaderinc"))
}

pub(super) fn declarations() -> String {
    with_includes(shader_file!("cut.gdshaderinc"))
}

pub(super) fn with_includes(source: &str) -> String {
    let lines = source.lines().map(|line| match line {
        r#"#include "cell_hash.gdshaderinc""# => shader_file!("cell_hash.gdshaderinc").to_owned(),
        r#"#include "color.gdshaderinc""# => shader_file!("color.gdshaderinc").to_owned(),
        r#"#include "dot.gdshaderinc""# => with_includes(shader_file!("dot.gdshaderinc")),
        r#"#include "filaments.gdshaderinc""# => shader_file!("filaments.gdshaderinc").to_owned(),
        r#"#include "hits.gdshaderinc""# => with_includes(shader_file!("hits.gdshaderinc")),
        r#"#include "volumes.gdshaderinc""# => shader_file!("volumes.gdshaderinc").to_owned(),
        r#"#include "interior.gdshaderinc""# => shader_file!("interior.gdshaderinc").to_owned(),
        r#"#include "warp.gdshaderinc""# => shader_file!("warp.gdshaderinc").to_owned(),
        _ => format!("{line}\n"),
    });
    lines.collect()
}
