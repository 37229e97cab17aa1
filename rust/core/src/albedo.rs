//! The colour of a surface at a spot: texture, tint, vertex colour and UV transform.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock};

use glam::{Vec2, Vec3, Vec4, vec2};

use crate::geometry::Geometry;

/// A texture's pixels.
#[derive(Debug, Eq, PartialEq)]
pub struct Texels {
    /// Pixels in a row; above 0.
    pub width: usize,
    /// Rows of RGBA, top first; at least one.
    pub pixels: Vec<[u8; 4]>,
}

/// How a texture is read.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Sampler {
    /// Blends neighbouring texels.
    pub smooth: bool,
    /// Tiles, instead of stretching the border.
    pub repeat: bool,
}

impl Sampler {
    /// A shader's default.
    pub const DEFAULT: Self = Self { smooth: true, repeat: true };
}

impl Texels {
    /// The stored value at `uv`, from 0 to 1.
    pub fn read(&self, uv: Vec2, sampler: Sampler) -> Vec4 {
        let size = vec2(self.width as f32, (self.pixels.len() / self.width) as f32);
        let texel = |at: Vec2| {
            let at = if sampler.repeat { at - (at / size).floor() * size } else { at };
            let at = at.min(size - 1.0);
            Vec4::from(self.pixels[at.x as usize + at.y as usize * self.width].map(f32::from)) / 255.0
        };
        if !sampler.smooth {
            return texel((uv * size).floor());
        }
        let at = uv * size - 0.5;
        let (corner, blend) = (at.floor(), at - at.floor());
        let row = |y: f32| texel(corner + vec2(0.0, y)).lerp(texel(corner + vec2(1.0, y)), blend.x);
        row(0.0).lerp(row(1.0), blend.y)
    }
}

/// What a material does with vertex colours.
#[derive(Clone, Copy, Debug, Hash, PartialEq)]
pub enum VertexColors {
    /// Nothing.
    Ignored,
    /// Multiplies them in as they are.
    Linear,
    /// Multiplies them in as sRGB.
    Srgb,
}

/// The parts of a material that decide its albedo.
#[derive(Clone, Debug)]
pub struct Albedo {
    /// sRGB, with alpha.
    pub tint: Vec4,
    /// sRGB, with alpha.
    pub texture: Option<Arc<Texels>>,
    /// How `texture` is read.
    pub sampler: Sampler,
    /// Multiplies UVs, or positions when `triplanar`.
    pub uv_scale: Vec3,
    /// Is added after `uv_scale`.
    pub uv_offset: Vec3,
    /// Projects `texture` along the mesh's axes.
    pub triplanar: bool,
    /// Whether and how vertex colours count.
    pub vertex_colors: VertexColors,
    /// Spots with less alpha than this are not drawn; 0 on opaque materials.
    pub alpha_cutoff: f32,
    /// Only its shadow is drawn, so it is cut but has no dots.
    pub is_unseen: bool,
}

impl Default for Albedo {
    fn default() -> Self {
        Self {
            tint: Vec4::ONE,
            texture: None,
            sampler: Sampler::DEFAULT,
            uv_scale: Vec3::ONE,
            uv_offset: Vec3::ZERO,
            triplanar: false,
            vertex_colors: VertexColors::Ignored,
            alpha_cutoff: 0.0,
            is_unseen: false,
        }
    }
}

impl Hash for Albedo {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.tint.to_array().map(f32::to_bits).hash(state);
        self.uv_scale.extend(self.alpha_cutoff).to_array().map(f32::to_bits).hash(state);
        self.uv_offset.to_array().map(f32::to_bits).hash(state);
        (
            self.texture.as_ref().map(Arc::as_ptr),
            self.sampler,
            self.triplanar,
            self.vertex_colors,
            self.is_unseen,
        )
            .hash(state);
    }
}

impl Albedo {
    /// The same with `tint` multiplied into every vertex colour, as a MultiMesh instance's colour is.
    pub fn tinted_by_vertex(&self, tint: Vec4) -> Self {
        let tint = match self.vertex_colors {
            VertexColors::Ignored => Vec4::ONE,
            VertexColors::Linear => tint.truncate().max(Vec3::ZERO).powf(1.0 / 2.2).extend(tint.w),
            VertexColors::Srgb => tint,
        };
        Self { tint: self.tint * tint, ..self.clone() }
    }

    /// Whether it can have dots anywhere.
    pub fn shows(&self) -> bool {
        !self.is_unseen && self.tint.w >= self.alpha_cutoff
    }

    /// Whether the material draws anything at a spot.
    pub fn covers(&self, geometry: &Geometry, triangle: u32, weights: Vec3) -> bool {
        self.alpha_cutoff <= 0.0
            || self.factors(geometry, triangle, weights).iter().product::<Vec4>().w >= self.alpha_cutoff
    }

    /// The sRGB colour at a spot.
    pub fn color(&self, geometry: &Geometry, triangle: u32, weights: Vec3) -> [u8; 3] {
        let [tint, texel, vertex] = self.factors(geometry, triangle, weights).map(Vec4::truncate);
        let vertex = if self.vertex_colors == VertexColors::Srgb { to_linear(vertex) } else { vertex };
        to_srgb_bytes(to_linear(tint) * to_linear(texel) * vertex)
    }

    /// Tint, texel and vertex colour, each as stored.
    fn factors(&self, geometry: &Geometry, triangle: u32, weights: Vec3) -> [Vec4; 3] {
        let texel = self
            .texture
            .as_ref()
            .map(|texels| texels.read(self.uv(geometry, triangle, weights), self.sampler));
        let vertex = (self.vertex_colors != VertexColors::Ignored)
            .then(|| geometry.blend(&geometry.colors, triangle, weights))
            .flatten();
        [self.tint, texel.unwrap_or(Vec4::ONE), vertex.unwrap_or(Vec4::ONE)]
    }

    fn uv(&self, geometry: &Geometry, triangle: u32, weights: Vec3) -> Vec2 {
        if !self.triplanar {
            let uv = geometry.blend(&geometry.uvs, triangle, weights).unwrap_or_default();
            return uv * self.uv_scale.truncate() + self.uv_offset.truncate();
        }
        let [a, b, c] =
            geometry.triangles[triangle as usize].map(|corner| geometry.positions[corner as usize]);
        let at = (a * weights.x + b * weights.y + c * weights.z) * self.uv_scale + self.uv_offset;
        match (b - a).cross(c - a).abs().max_position() {
            0 => vec2(-at.z, -at.y),
            1 => vec2(at.x, at.z),
            _ => vec2(at.x, -at.y),
        }
    }
}

/// The linear value of each sRGB byte.
static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| match byte as f32 / 255.0 {
        dark @ ..0.04045 => dark / 12.92,
        light => ((light + 0.055) / 1.055).powf(2.4),
    })
});

/// Converts from sRGB, to the nearest of its 256 levels.
pub fn to_linear(srgb: Vec3) -> Vec3 {
    srgb.map(|channel| LINEAR[usize::from((channel * 255.0 + 0.5) as u8)])
}

/// The reverse of [`to_linear`], as bytes.
pub fn to_srgb_bytes(linear: Vec3) -> [u8; 3] {
    linear.to_array().map(|channel| LINEAR.partition_point(|&level| level < channel * 0.9999).min(255) as u8)
}
