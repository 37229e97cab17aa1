//! Sprites and labels. Their meshes and materials exist only on the server, so a material like each is rebuilt.

use std::sync::Arc;

use dissolve_core::albedo::{Albedo, Texels, VertexColors};
use dissolve_core::geometry::Geometry;
use godot::classes::base_material_3d::{BillboardMode, CullMode, Flags, ShadingMode, Transparency};
use godot::classes::{
    AnimatedSprite3D, AtlasTexture, GeometryInstance3D, RenderingServer, Sprite3D, StandardMaterial3D,
    Texture2D,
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
        let geometry = meshes::read_from_server(node.get_base(), surface as i32);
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
            vertex_colors: VertexColors::Srgb,
            alpha_cutoff: if is_msdf { 0.5 } else { FAINT },
            ..Albedo::default()
        };
        let material = material_like(node, &geometry, is_msdf);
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

/// Sets what `BaseMaterial3D::get_material_for_2d` would.
fn material_like(node: &GeometryInstance3D, geometry: &Geometry, is_msdf: bool) -> Gd<StandardMaterial3D> {
    let is_on = |name: &str| node.get(name).booleanize();
    let is_label = node.is_class("Label3D");
    let transparency = match node.get("alpha_cut").try_to::<i32>() {
        _ if !is_label && !is_on("transparent") => Transparency::DISABLED,
        Ok(1) => Transparency::ALPHA_SCISSOR,
        Ok(2) => Transparency::ALPHA_DEPTH_PRE_PASS,
        Ok(3) => Transparency::ALPHA_HASH,
        _ => Transparency::ALPHA,
    };
    let mut material = StandardMaterial3D::new_gd();
    material.set_transparency(transparency);
    material.set_shading_mode(if is_on("shaded") { ShadingMode::PER_PIXEL } else { ShadingMode::UNSHADED });
    material.set_cull_mode(if is_on("double_sided") { CullMode::DISABLED } else { CullMode::BACK });
    material.set_billboard_mode(billboard(node));
    for name in ["texture_filter", "alpha_antialiasing_mode"] {
        material.set(name, &node.get(name));
    }
    for (flag, is_set) in [
        (Flags::SRGB_VERTEX_COLOR, true),
        (Flags::ALBEDO_FROM_VERTEX_COLOR, true),
        (Flags::ALBEDO_TEXTURE_MSDF, is_msdf),
        (Flags::DISABLE_DEPTH_TEST, is_on("no_depth_test")),
        (Flags::FIXED_SIZE, is_on("fixed_size")),
        (Flags::BILLBOARD_KEEP_SCALE, billboard(node) != BillboardMode::DISABLED),
        (
            Flags::USE_TEXTURE_REPEAT,
            geometry.uvs.iter().any(|uv| uv.min_element() < 0.0 || uv.max_element() > 1.0),
        ),
    ] {
        material.set_flag(flag, is_set);
    }
    if transparency == Transparency::ALPHA {
        // The server does not tell a surface's priority, but its colour gives an outline away.
        let distance = |name: &str| {
            Some(node.get(name).try_to::<Color>().ok()?.to_core().distance(*geometry.colors.first()?))
        };
        let is_outline = is_label && distance("outline_modulate") < distance("modulate");
        material.set(
            "render_priority",
            &node.get(if is_outline { "outline_render_priority" } else { "render_priority" }),
        );
    }
    material
}
