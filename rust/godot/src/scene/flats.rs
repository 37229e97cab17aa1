//! Sprites and labels. Their meshes and materials exist only on the server, so a material like each is rebuilt.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use dissolve_core::albedo::{Albedo, Texels};
use dissolve_core::geometry::Geometry;
use glam::Vec4;
use godot::classes::base_material_3d::{BillboardMode, CullMode, ShadingMode, Transparency};
use godot::classes::mesh::PrimitiveType;
use godot::classes::{
    AnimatedSprite3D, ArrayMesh, AtlasTexture, GeometryInstance3D, Mesh, RenderingServer, Sprite3D, Texture2D,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::albedo::FAINT;
use super::{Assets, Look, meshes, textures};
use crate::engine::convert::ToCore;
use crate::engine::hash_of;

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

const ALPHA_PROPERTIES: [&str; 4] =
    ["render_priority", "alpha_scissor_threshold", "alpha_hash_scale", "alpha_antialiasing_edge"];
/// Those that can change a label and leave its bounds as they were.
const LABEL_PROPERTIES: [&str; 6] =
    ["text", "font", "outline_size", "outline_render_priority", "uppercase", "horizontal_alignment"];
/// Those that pick a sprite's frame.
const FRAME_PROPERTIES: [&str; 5] = ["frame", "animation", "region_rect", "flip_h", "flip_v"];
const TINTS: [&str; 2] = ["modulate", "outline_modulate"];
/// The shader parameters that the nodes set on their materials.
const PARAMETERS: [&str; 7] = [
    "texture_albedo",
    "albedo_texture_size",
    "msdf_pixel_range",
    "msdf_outline_size",
    "alpha_scissor_threshold",
    "alpha_hash_scale",
    "alpha_antialiasing_edge",
];

/// The property that tints one surface, and its value when that was read.
pub struct Tint {
    property: &'static str,
    pub value: Vec4,
}

impl Tint {
    /// The server does not say which of a label's surfaces is its outline, but the vertex colour does.
    pub fn of(node: &GeometryInstance3D, vertex_color: Vec4) -> Self {
        let read =
            |property| Some(Self { property, value: node.get(property).try_to::<Color>().ok()?.to_core() });
        let distance = |tint: &Self| tint.value.distance(vertex_color);
        let nearest = TINTS.into_iter().filter_map(read).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.unwrap_or(Self { property: TINTS[0], value: vertex_color })
    }

    /// Its value now, if that is another.
    pub fn changed(&self, node: &GeometryInstance3D) -> Option<Vec4> {
        Some(node.get(self.property).try_to::<Color>().ok()?.to_core()).filter(|&value| value != self.value)
    }
}

pub fn is_flat(node: &Node) -> bool {
    node.is_class("SpriteBase3D") || node.is_class("Label3D")
}

pub fn billboard(node: &GeometryInstance3D) -> BillboardMode {
    node.get("billboard").try_to().unwrap_or(BillboardMode::DISABLED)
}

/// Hashes all that the node's mesh and materials are built from, apart from its tint and a sprite's frame. Its cut draws
/// those from the node's own vertices.
pub fn hash(node: &Gd<GeometryInstance3D>, hasher: &mut impl Hasher) {
    let own: &[&str] = if node.is_class("Label3D") { &LABEL_PROPERTIES } else { &[] };
    let names = SHADER_PROPERTIES.iter().chain(&ALPHA_PROPERTIES).chain(own);
    names.for_each(|name| node.get(*name).hash_u32().hash(hasher));
    // A surface that is too faint has no dots, and a clear outline has no surface.
    let alpha = |name: &str| node.get(name).try_to::<Color>().map_or(0.0, |color| color.a);
    TINTS.map(alpha).map(|alpha| (alpha > 0.0, alpha >= FAINT, alpha >= 0.5)).hash(hasher);
    let sheet = sheet_of(node).map(|sheet| sheet.instance_id());
    (node.get_aabb().to_variant().hash_u32(), node.get_base(), sheet).hash(hasher);
}

/// A hash of the part of its sheet that a sprite shows, unless it has only one frame.
pub fn frame(node: &Gd<GeometryInstance3D>) -> Option<u32> {
    let is_animated = match_class! { node.clone(),
        sprite @ Sprite3D => sprite.get_hframes() * sprite.get_vframes() > 1 || sprite.is_region_enabled(),
        _sprite @ AnimatedSprite3D => true,
        _ => false,
    };
    is_animated.then(|| hash_of(FRAME_PROPERTIES.map(|name| node.get(name).hash_u32())) as u32)
}

/// `None` unless it still has that many `surfaces`.
pub fn copy_mesh(node: &GeometryInstance3D, surfaces: usize) -> Option<Gd<Mesh>> {
    let (server, own, mut copy) = (RenderingServer::singleton(), node.get_base(), ArrayMesh::new_gd());
    let count = Some(own).filter(Rid::is_valid).map(|own| server.mesh_get_surface_count(own));
    for surface in 0..count.filter(|&count| count as usize == surfaces)? {
        copy.add_surface_from_arrays(PrimitiveType::TRIANGLES, &server.mesh_surface_get_arrays(own, surface));
    }
    Some(copy.upcast())
}

/// The geometry, colour and look of each surface.
pub fn surfaces(node: &Gd<GeometryInstance3D>, assets: &Assets) -> Vec<(Arc<Geometry>, Albedo, Look)> {
    let (server, mesh) = (RenderingServer::singleton(), node.get_base());
    let mut pages = FxHashMap::<Rid, Option<Arc<Texels>>>::default();
    let read = |surface: i32| {
        let mut geometry = meshes::read_from_server(mesh, surface);
        // All vertices have one colour. As a tint, it can change and leave the shape as it was.
        let tint = std::mem::take(&mut geometry.colors).first().copied().unwrap_or(Vec4::ONE);
        let own_material = server.mesh_surface_get_material(mesh, surface);
        let parameter = |name: &str| server.material_get_param(own_material, name);
        let page = parameter("texture_albedo").try_to::<Rid>().ok().filter(Rid::is_valid);
        let read_page = |page: Rid| match sheet_of(node).filter(|sheet| sheet.get_rid() == page) {
            Some(sheet) => assets.texels(&sheet),
            None => textures::from_image(&server.texture_2d_get(page)?),
        };
        let texture = page.and_then(|page| pages.entry(page).or_insert_with(|| read_page(page)).clone());
        let is_msdf = !parameter("msdf_pixel_range").is_nil();
        let albedo = Albedo {
            texture: if is_msdf { texture.as_deref().map(as_white_glyphs) } else { texture },
            tint,
            // Any texel of an animated sprite may show in a later frame.
            alpha_cutoff: if is_msdf {
                0.5
            } else if frame(node).is_some() {
                0.0
            } else {
                FAINT
            },
            ..Albedo::default()
        };
        let material = assets.flat_material(material_settings(node, &geometry, tint, is_msdf));
        let overrides =
            PARAMETERS.map(|name| (name, parameter(name))).into_iter().filter(|(_, value)| !value.is_nil());
        (
            assets.share(geometry),
            albedo,
            Look { material: Some(material.upcast()), overrides: overrides.collect(), copied_node: None },
        )
    };
    (0..if mesh.is_valid() { server.mesh_get_surface_count(mesh) } else { 0 }).map(read).collect()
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
    let is_outline = Tint::of(node, tint).property == "outline_modulate";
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
