//! The shaders of dots that have no `dot_material`.

use super::{StencilTest, sources};

/// What a dot is drawn as.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub enum DotShape {
    /// A lit cube, or any other mesh.
    #[default]
    Solid,
    /// A soft disc that faces the camera.
    Sprite,
    /// A lit, two-sided scrap.
    Flake,
    /// A streak along its velocity.
    Spark,
    /// A soft puff.
    Smoke,
}

/// One variant of them. What is off is not compiled.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub struct DotShader {
    /// Picks the file.
    pub shape: DotShape,
    /// A table gives size, colour and alpha over life.
    pub has_curves: bool,
    /// That table gives the glow too.
    pub has_glow_curve: bool,
    /// Its alpha falls below 1, so that even a solid or a flake is blended.
    pub fades: bool,
    /// A texture paints it.
    pub has_texture: bool,
    /// It is drawn in shadow maps.
    pub casts_shadows: bool,
    /// The test that the surface was drawn under.
    pub stencil_test: Option<StencilTest>,
}

impl DotShader {
    /// Ready for the engine's preprocessor.
    pub fn code(&self) -> String {
        let source = match self.shape {
            DotShape::Solid => sources::DOT_MESH,
            DotShape::Sprite => sources::DOT_SPRITE,
            DotShape::Flake => sources::DOT_FLAKE,
            DotShape::Spark => sources::DOT_SPARK,
            DotShape::Smoke => sources::DOT_SMOKE,
        };
        let is_soft = !matches!(self.shape, DotShape::Solid | DotShape::Flake);
        // Only the transparent pass may read the stencil buffer, and only its prepass casts shadows or sorts voxels.
        let is_blended = is_soft || self.fades || self.stencil_test.is_some();
        let has_prepass = is_blended
            && (self.casts_shadows || self.shape == DotShape::Solid)
            && self.stencil_test.is_none();
        let switches = [
            ("CURVES", self.has_curves),
            ("GLOW_CURVE", self.has_glow_curve),
            ("TEXTURE", self.has_texture),
            ("BLENDED", is_blended),
            ("PREPASS", has_prepass),
            ("WRITES_DEPTH", is_blended && !is_soft && !self.fades && !has_prepass),
        ];
        let defines = switches.iter().filter(|(_, on)| *on).map(|(name, _)| format!("#define DOT_{name}\n"));
        let stencil = self.stencil_test.map(|StencilTest { comparison, reference }| {
            format!("stencil_mode read, {comparison}, {reference};\n")
        });
        defines.chain([sources::with_includes(source)]).chain(stencil).collect()
    }
}
