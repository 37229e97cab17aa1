//! The mesh and material that an effect's dots are drawn with.

use std::cell::{OnceCell, RefCell};

use dissolve_core::dots::{Instance, InstanceBuffer, MAX_STRETCH, Placement};
use dissolve_core::shader::{DotShader, DotShape, StencilTest};
use glam::{Mat3, Quat, Vec4};
use godot::classes::base_material_3d::{BillboardMode, Flags};
use godot::classes::image::Format;
use godot::classes::{
    BaseMaterial3D, BoxMesh, ImageTexture, Material, Mesh, QuadMesh, Shader, ShaderMaterial,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use crate::engine::convert::{ToEngine, linear, shades_in_srgb};
use crate::engine::resource_cache::ResourceCache;
use crate::scene::textures::{float_image, gradient_texture};
use crate::spec::{DotLookSpec, DotMaterial, LifeStage, OverLife};
use crate::surface::NoiseTextures;

/// What the looks of all effects share.
#[derive(Default)]
pub struct DotResources {
    cube: OnceCell<Gd<Mesh>>,
    quad: OnceCell<Gd<Mesh>>,
    shaders: RefCell<FxHashMap<DotShader, Gd<Shader>>>,
    /// One for each `dot_material`, as the engine drops a standard shader along with its last material.
    first_copies: ResourceCache<Gd<BaseMaterial3D>>,
}

impl DotResources {
    pub fn sweep(&self) {
        self.first_copies.sweep();
    }
}

/// What one instance of a MultiMesh holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// The core's eight floats, for the built-in shaders.
    Packed,
    /// An ordinary transform and a colour, for a user's material, which works in sRGB or in linear light.
    Standard { srgb: bool },
}

impl Layout {
    pub fn floats(self) -> usize {
        (if self == Self::Packed { size_of::<Instance>() } else { size_of::<Placement>() }) / size_of::<f32>()
    }
}

pub struct DotLook {
    pub mesh: Gd<Mesh>,
    pub material: Gd<Material>,
    pub layout: Layout,
    pub casts_shadows: bool,
    /// How far a dot of size 1 reaches from its centre.
    pub radius: f32,
    orientation: Quat,
    /// For a user's material, which reads no table. Tints are in the space that it works in.
    over_life: Option<OverLife>,
}

impl DotLook {
    /// Built-in materials are drawn under the `stencil` test, at its render priority.
    pub fn new(
        spec: &DotLookSpec,
        stencil: Option<(StencilTest, i32)>,
        resources: &DotResources,
        noise: &NoiseTextures,
    ) -> Self {
        let mesh = spec.mesh.as_ref().unwrap_or_else(|| match spec.shape {
            DotShape::Solid => resources.cube.get_or_init(|| BoxMesh::new_gd().upcast()),
            _ => resources.quad.get_or_init(|| QuadMesh::new_gd().upcast()),
        });
        let (material, layout, over_life) = match &spec.material {
            DotMaterial::Custom(material) => (
                fit_for_dots(material, resources),
                Layout::Standard { srgb: shades_in_srgb() },
                spec.over_life.clone().map(as_shaded),
            ),
            _ => (built_in_material(spec, stencil, resources, noise).upcast(), Layout::Packed, None),
        };
        // The shaders draw some shapes larger than their mesh.
        let stages = spec.over_life.iter().flat_map(|over_life| over_life.stages.iter());
        let (bounds, growth) = (mesh.get_aabb(), stages.fold(1.0, |most, stage| stage.size.max(most)));
        let radius = 3.0 * bounds.position.abs().coord_max(bounds.end().abs()).length();
        Self {
            mesh: mesh.clone(),
            material,
            layout,
            casts_shadows: spec.casts_shadows,
            radius: growth * (radius + if spec.stretch > 0.0 { MAX_STRETCH } else { 0.0 }),
            orientation: Quat::IDENTITY,
            over_life,
        }
    }

    /// Gives instances for a user's material their size, colour and alpha over life. `dot.gdshaderinc` is the twin.
    pub(super) fn age(&self, floats: &mut [f32]) {
        let Some(OverLife { stages, gives_alpha, .. }) = &self.over_life else { return };
        for dot in bytemuck::cast_slice_mut::<_, Placement>(floats).iter_mut().filter(|dot| dot.life() > 0.0)
        {
            let stage = stages[((dot.life() * stages.len() as f32) as usize).min(stages.len() - 1)];
            dot.restyle(stage.size, stage.tint, if *gives_alpha { stage.alpha } else { 1.0 - dot.life() });
        }
    }

    pub(super) fn instance_buffer<'a>(&self, floats: &'a mut [f32]) -> InstanceBuffer<'a> {
        match self.layout {
            Layout::Packed => InstanceBuffer::Packed(bytemuck::cast_slice_mut(floats)),
            Layout::Standard { srgb } => InstanceBuffer::Plain {
                dots: bytemuck::cast_slice_mut(floats),
                orientation: self.orientation,
                srgb,
            },
        }
    }

    /// Says whether instances must be written again.
    pub fn orient(&mut self, orientation: Quat) -> bool {
        let turned = std::mem::replace(&mut self.orientation, orientation) != orientation;
        if turned && self.layout == Layout::Packed {
            let basis = Mat3::from_quat(orientation).to_engine().to_variant();
            self.material.clone().cast::<ShaderMaterial>().set_shader_parameter("orientation", &basis);
        }
        turned && self.layout != Layout::Packed
    }
}

fn built_in_material(
    spec: &DotLookSpec,
    stencil: Option<(StencilTest, i32)>,
    resources: &DotResources,
    noise: &NoiseTextures,
) -> Gd<ShaderMaterial> {
    let mut material = ShaderMaterial::new_gd();
    let DotMaterial::BuiltIn { glow, tint, gradient, texture, frames } = &spec.material else {
        return material;
    };
    let variant = DotShader {
        shape: spec.shape,
        has_curves: spec.over_life.is_some(),
        has_glow_curve: spec.over_life.as_ref().is_some_and(|over_life| over_life.gives_glow),
        fades: spec.over_life.as_ref().is_some_and(|over_life| over_life.gives_alpha),
        has_texture: texture.is_some(),
        casts_shadows: spec.casts_shadows,
        stencil_test: stencil.map(|(test, _)| test),
    };
    material.set_shader(&*resources.shaders.borrow_mut().entry(variant).or_insert_with(|| {
        let mut shader = Shader::new_gd();
        shader.set_code(&variant.code());
        shader
    }));
    stencil.into_iter().for_each(|(_, priority)| material.set_render_priority(priority));
    let parameters = [
        ("glow", glow.to_engine().to_variant()),
        ("tint", tint.to_engine().to_variant()),
        ("glow_gradient", gradient.as_ref().and_then(gradient_texture).to_variant()),
        ("over_life", spec.over_life.as_ref().and_then(life_texture).to_variant()),
        ("dot_texture", texture.to_variant()),
        (
            "frames",
            texture.as_ref().map(|_| Vector2::new(frames.x, frames.y).to_variant()).unwrap_or_default(),
        ),
        ("clouds", (spec.shape == DotShape::Smoke).then(|| noise.clouds().clone()).to_variant()),
    ];
    parameters
        .iter()
        .filter(|(_, value)| !value.is_nil())
        .for_each(|(name, value)| material.set_shader_parameter(*name, value));
    material
}

/// The three rows that `dot.gdshaderinc` reads.
fn life_texture(OverLife { stages, .. }: &OverLife) -> Option<Gd<ImageTexture>> {
    let rows: [fn(&LifeStage) -> Vec4; 3] =
        [|stage| stage.tint, |stage| stage.glow, |stage| Vec4::new(stage.size, stage.alpha, 0.0, 0.0)];
    let mut image = float_image(rows.iter().flat_map(|row| stages.iter().map(row)).collect(), stages.len())?;
    // Not every GPU filters whole floats.
    image.convert(Format::RGBAH);
    ImageTexture::create_from_image(&image)
}

fn as_shaded(over_life: OverLife) -> OverLife {
    let in_linear_light = |stage: &LifeStage| LifeStage {
        tint: linear(Color::from_rgb(stage.tint.x, stage.tint.y, stage.tint.z)).extend(stage.tint.w),
        ..*stage
    };
    let stages = if shades_in_srgb() {
        over_life.stages.clone()
    } else {
        over_life.stages.iter().map(in_linear_light).collect()
    };
    OverLife { stages, ..over_life }
}

/// A standard material ignores instances' colours, and as a billboard their sizes, so it is copied and told not to.
fn fit_for_dots(material: &Gd<Material>, resources: &DotResources) -> Gd<Material> {
    let Ok(standard) = material.clone().try_cast::<BaseMaterial3D>() else { return material.clone() };
    let is_billboard = standard.get_billboard_mode() != BillboardMode::DISABLED;
    let wanted = [
        (Flags::ALBEDO_FROM_VERTEX_COLOR, true),
        (Flags::SRGB_VERTEX_COLOR, false),
        (Flags::BILLBOARD_KEEP_SCALE, is_billboard || standard.get_flag(Flags::BILLBOARD_KEEP_SCALE)),
    ];
    if wanted.iter().all(|&(flag, is_set)| standard.get_flag(flag) == is_set) {
        return material.clone();
    }
    let mut copy = standard.duplicate_resource();
    wanted.into_iter().for_each(|(flag, is_set)| copy.set_flag(flag, is_set));
    resources.first_copies.get(material, || Some(copy.clone()));
    copy.upcast()
}
