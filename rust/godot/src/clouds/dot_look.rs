//! The mesh and material that an effect's dots are drawn with.

use std::cell::OnceCell;

use dissolve_core::dots::{Instance, Placement, Sheet};
use dissolve_core::shader::dot_shader;
use glam::{Mat3, Quat};
use godot::classes::base_material_3d::{BillboardMode, Flags};
use godot::classes::{BaseMaterial3D, BoxMesh, Material, Mesh, QuadMesh, Shader, ShaderMaterial};
use godot::prelude::*;

use crate::classes::{DissolveEffect, Settings};
use crate::convert::{ToCore, ToEngine, linear, shades_in_srgb};
use crate::scene::ResourceCache;
use crate::surface::gradient_texture;

/// What the looks of all effects share.
#[derive(Default)]
pub struct DotStock {
    /// For cubes and then for sprites.
    meshes: [OnceCell<Gd<Mesh>>; 2],
    shaders: [OnceCell<Gd<Shader>>; 2],
    /// One for each `dot_material`, as the engine drops a standard shader along with its last material.
    first_copies: ResourceCache<Gd<BaseMaterial3D>>,
}

impl DotStock {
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
    pub fn new(settings: &Settings, stock: &DotStock) -> Self {
        let is_soft = settings.dot_shape == DissolveEffect::DOT_SPRITE && settings.dot_mesh.is_none();
        let built_in = || if is_soft { QuadMesh::new_gd().upcast() } else { BoxMesh::new_gd().upcast() };
        let mesh = settings
            .dot_mesh
            .clone()
            .unwrap_or_else(|| stock.meshes[usize::from(is_soft)].get_or_init(built_in).clone());
        let (material, layout) = match &settings.dot_material {
            Some(material) => (fit_for_dots(material, stock), Layout::Standard { srgb: shades_in_srgb() }),
            None => (own_material(settings, is_soft, stock), Layout::Packed),
        };
        let bounds = mesh.get_aabb();
        let radius = 2.0 * bounds.position.abs().coord_max(bounds.end().abs()).length();
        Self { mesh, material, layout, casts_shadows: !is_soft, radius, orientation: Quat::IDENTITY }
    }

    pub fn sheet<'a>(&self, floats: &'a mut [f32]) -> Sheet<'a> {
        match self.layout {
            Layout::Packed => Sheet::Packed(bytemuck::cast_slice_mut(floats)),
            Layout::Standard { srgb } => {
                Sheet::Plain { dots: bytemuck::cast_slice_mut(floats), orientation: self.orientation, srgb }
            }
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

fn own_material(settings: &Settings, is_soft: bool, stock: &DotStock) -> Gd<Material> {
    let shader = stock.shaders[usize::from(is_soft)].get_or_init(|| {
        let mut shader = Shader::new_gd();
        shader.set_code(&dot_shader(is_soft));
        shader
    });
    let mut material = ShaderMaterial::new_gd();
    material.set_shader(shader);
    let color = if settings.edge_gradient.is_some() { Color::WHITE } else { settings.edge_color };
    material.set_shader_parameter("glow", &linear(color).extend(settings.dot_glow).to_engine().to_variant());
    material.set_shader_parameter("tint", &settings.dot_tint.to_core().to_engine().to_variant());
    if let Some(gradient) = &settings.edge_gradient {
        material.set_shader_parameter("glow_gradient", &gradient_texture(gradient).to_variant());
    }
    material.upcast()
}

/// A standard material ignores instances' colours, and as a billboard their sizes, so it is copied and told not to.
fn fit_for_dots(material: &Gd<Material>, stock: &DotStock) -> Gd<Material> {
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
    stock.first_copies.get(material, || Some(copy.clone()));
    copy.upcast()
}
