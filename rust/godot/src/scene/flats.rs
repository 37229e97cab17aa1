//! Sprites and labels. Their meshes and materials exist only on the server, so a material like each is rebuilt.

use std::sync::Arc;

use dissolve_core::albedo::{Albedo, Texels};
use dissolve_core::geometry::Geometry;
use glam::Vec4;
use godot::classes::base_material_3d::{BillboardMode, CullMode, ShadingMode, Transparency};
use godot::classes::{
    AnimatedSprite3D, AtlasTexture, GeometryInstance3D, RenderingServer, Sprite3D, Texture2D,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::albedo::FAINT;
use super::{Assets, Look, meshes, textures};
use crate::convert::ToCore;

/// The properties that pick the shader. Sprite3D, AnimatedSprite3D and Label3D name them alike.
const SHADER_PROPERTIES: [&str; 9] = [
    "shaded",
    "double_sided",
    "no_depth_test",
    "fixed_size",
    "billboard",
    "alpha_cut",
    "texture_filter",
    "alpha_antialiasing_mode",
    "transparent",
];

pub fn is_flat(node: &Node3D) -> bool {
    node.is_class("SpriteBase3D") || node.is_class("Label3D")
}

pub fn billboard(node: &GeometryInstance3D) -> BillboardMode {
    node.get("billboard").try_to().unwrap_or(BillboardMode::DISABLED)
}

/// The server's material for each surface.
pub fn materials(node: &GeometryInstance3D) -> impl Iterator<Item = Rid> {
    let (server, mesh) = (RenderingServer::singleton(), node.get_base());
    let count = if mesh.is_valid() { server.mesh_get_surface_count(mesh) } else { 0 };
    (0..count).map(move |surface| server.mesh_surface_get_material(mesh, surface))
}

/// Changes whenever the node needs reading again.
pub fn signature(node: &GeometryInstance3D) -> impl Iterator<Item = u64> {
    let bounds = node.get_aabb();
    let shape = [bounds.position, bounds.size].map(|corner| corner.to_variant().hash_u32());
    let properties = SHADER_PROPERTIES.map(|name| node.get(name).hash_u32());
    shape.into_iter().chain(properties).map(u64::from).chain(materials(node).map(Rid::to_u64))
}

/// The geometry, colour and look of each surface.
pub fn surfaces(node: &Gd<GeometryInstance3D>, assets: &Assets) -> Vec<(Arc<Geometry>, Albedo, Look)> {
    let server = RenderingServer::singleton();
    let mut pages = FxHashMap::<Rid, Option<Arc<Texels>>>::default();
    let read = |(surface, parameters): (usize, Rid)| {
        let mut geometry = meshes::read_from_server(node.get_base(), surface as i32);
        // All vertices have one colour. As a tint, it can change and leave the shape as it was.
        let tint = std::mem::take(&mut geometry.colors).first().copied().unwrap_or(Vec4::ONE);
        let page = server
            .material_get_param(parameters, "texture_albedo")
            .try_to::<Rid>()
            .ok()
            .filter(Rid::is_valid);
        let read_page = |page: Rid| match sheet_of(node).filter(|sheet| sheet.get_rid() == page) {
            Some(sheet) => assets.texels(&sheet),
            None => textures::from_image(&server.texture_2d_get(page)?),
        };
        let texture = page.and_then(|page| pages.entry(page).or_insert_with(|| read_page(page)).clone());
        let is_msdf = !server.material_get_param(parameters, "msdf_pixel_range").is_nil();
        let albedo = Albedo {
            texture: if is_msdf { texture.as_deref().map(as_white_glyphs) } else { texture },
            tint,
            alpha_cutoff: if is_msdf { 0.5 } else { FAINT },
            ..Albedo::default()
        };
        let material = assets.stand_in(material_settings(node, &geometry, tint, is_msdf));
        (
            assets.share(geometry),
            albedo,
            Look { material: Some(material.upcast()), parameters: Some(parameters) },
        )
    };
    materials(node).enumerate().map(read).collect()
}

/// The whole texture that a sprite shows a part of. A label's glyph pages are no resources.
fn sheet_of(node: &Gd<GeometryInstance3D>) -> Option<Gd<Texture2D>> {
    let shown = match_class! { node.clone(),
        sprite @ Sprite3D => sprite.get_texture(),
        sprite @ AnimatedSprite3D => {
            let frames = sprite.get_sprite_frames().filter(|frames| frames.has_animation(&sprite.get_animation()))?;
            frames.get_frame_texture(&sprite.get_animation(), sprite.get_frame())
        },
        _ => None,
    };
    std::iter::successors(shown, |texture| texture.clone().try_cast::<AtlasTexture>().ok()?.get_atlas())
        .last()
}

/// A distance field's channels are no colours; their median is the glyph's coverage.
fn as_white_glyphs(page: &Texels) -> Arc<Texels> {
    let glyph = |&[r, g, b, _]: &[u8; 4]| [255, 255, 255, r.min(g).max(r.max(g).min(b))];
    Arc::new(Texels { width: page.width, pixels: page.pixels.iter().map(glyph).collect() })
}

/// Properties of a standard material, each an enum, a flag or a number.
pub type MaterialSettings = [(&'static str, i32); 14];

/// What `BaseMaterial3D::get_material_for_2d` would set.
fn material_settings(
    node: &GeometryInstance3D,
    geometry: &Geometry,
    tint: Vec4,
    is_msdf: bool,
) -> MaterialSettings {
    let number = |name: &str| node.get(name).try_to::<i32>().unwrap_or_default();
    let is_on = |name: &str| node.get(name).booleanize();
    let is_label = node.is_class("Label3D");
    let transparency = match number("alpha_cut") {
        _ if !is_label && !is_on("transparent") => Transparency::DISABLED,
        1 => Transparency::ALPHA_SCISSOR,
        2 => Transparency::ALPHA_DEPTH_PRE_PASS,
        3 => Transparency::ALPHA_HASH,
        _ => Transparency::ALPHA,
    };
    // The server does not tell a surface's priority, but its colour gives an outline away.
    let distance = |name: &str| Some(node.get(name).try_to::<Color>().ok()?.to_core().distance(tint));
    let is_outline = is_label && distance("outline_modulate") < distance("modulate");
    let priority = number(if is_outline { "outline_render_priority" } else { "render_priority" });
    let repeats = geometry.uvs.iter().any(|uv| uv.min_element() < 0.0 || uv.max_element() > 1.0);
    [
        ("transparency", transparency.ord()),
        ("shading_mode", if is_on("shaded") { ShadingMode::PER_PIXEL } else { ShadingMode::UNSHADED }.ord()),
        ("cull_mode", if is_on("double_sided") { CullMode::DISABLED } else { CullMode::BACK }.ord()),
        ("billboard_mode", billboard(node).ord()),
        ("billboard_keep_scale", (billboard(node) != BillboardMode::DISABLED).into()),
        ("texture_filter", number("texture_filter")),
        ("texture_repeat", repeats.into()),
        ("alpha_antialiasing_mode", number("alpha_antialiasing_mode")),
        ("vertex_color_is_srgb", 1),
        ("vertex_color_use_as_albedo", 1),
        ("albedo_texture_msdf", is_msdf.into()),
        ("no_depth_test", is_on("no_depth_test").into()),
        ("fixed_size", is_on("fixed_size").into()),
        ("render_priority", if transparency == Transparency::ALPHA { priority } else { 0 }),
    ]
}
