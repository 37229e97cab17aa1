//! The mesh and material that an effect's dots are drawn with.

use std::cell::{OnceCell, RefCell};

use dissolve_core::dots::{Instance, InstanceBuffer, Placement};
use dissolve_core::shader::{StencilTest, dot_shader};
use glam::{Mat3, Quat};
use godot::classes::base_material_3d::{BillboardMode, Flags};
use godot::classes::{BaseMaterial3D, BoxMesh, Material, Mesh, QuadMesh, Shader, ShaderMaterial};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use crate::engine::convert::{ToEngine, shades_in_srgb};
use crate::engine::resource_cache::ResourceCache;
use crate::scene::textures::gradient_texture;
use crate::spec::{DotLookSpec, DotMaterial, DotShape};

/// What the looks of all effects share.
#[derive(Default)]
pub struct DotResources {
    /// For cubes and then for sprites.
    meshes: [OnceCell<Gd<Mesh>>; 2],
    shaders: [RefCell<FxHashMap<Option<StencilTest>, Gd<Shader>>>; 2],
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
}

impl DotLook {
    /// Built-in materials are drawn under the `stencil` test, at its render priority.
    pub fn new(spec: &DotLookSpec, stencil: Option<(StencilTest, i32)>, resources: &DotResources) -> Self {
        let is_soft = spec.shape == DotShape::Sprite;
        let mesh = match &spec.shape {
            DotShape::Cube => resources.meshes[0].get_or_init(|| BoxMesh::new_gd().upcast()),
            DotShape::Sprite => resources.meshes[1].get_or_init(|| QuadMesh::new_gd().upcast()),
            DotShape::Mesh(mesh) => mesh,
        };
        let (material, layout) = match &spec.material {
            DotMaterial::Custom(material) => {
                (fit_for_dots(material, resources), Layout::Standard { srgb: shades_in_srgb() })
            }
            DotMaterial::BuiltIn { glow, tint, gradient } => {
                let mut material = built_in_material(is_soft, stencil.map(|(test, _)| test), resources);
                stencil.into_iter().for_each(|(_, priority)| material.set_render_priority(priority));
                material.set_shader_parameter("glow", &glow.to_engine().to_variant());
                material.set_shader_parameter("tint", &tint.to_engine().to_variant());
                if let Some(gradient) = gradient {
                    material.set_shader_parameter("glow_gradient", &gradient_texture(gradient).to_variant());
                }
                (material.upcast(), Layout::Packed)
            }
        };
        let bounds = mesh.get_aabb();
        let radius = 2.0 * bounds.position.abs().coord_max(bounds.end().abs()).length();
        Self {
            mesh: mesh.clone(),
            material,
            layout,
            casts_shadows: !is_soft,
            radius,
            orientation: Quat::IDENTITY,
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
    is_soft: bool,
    stencil: Option<StencilTest>,
    resources: &DotResources,
) -> Gd<ShaderMaterial> {
    let mut shaders = resources.shaders[usize::from(is_soft)].borrow_mut();
    let shader = shaders.entry(stencil).or_insert_with(|| {
        let mut shader = Shader::new_gd();
        shader.set_code(&dot_shader(is_soft, stencil));
        shader
    });
    let mut material = ShaderMaterial::new_gd();
    material.set_shader(&*shader);
    material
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
