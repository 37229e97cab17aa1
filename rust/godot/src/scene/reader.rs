//! Reads parts: their geometry, colours and materials.

use std::rc::Rc;
use std::sync::Arc;

use dissolve_core::albedo::Albedo;
use dissolve_core::geometry::Geometry;
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::mesh::ArrayFormat;
use godot::classes::{ArrayMesh, Camera3D, Material, Mesh, SoftBody3D};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::backlog::{self, Backlog, MAX_MESH_AT_ONCE};
use super::camera::{camera_of, is_faded_or_out_of_range};
use super::instances::{self, Instance};
use super::listing::Entry;
use super::part::Deformer;
use super::skin::Skins;
use super::{Assets, Kind, Look, Part, Source, albedo, flats, meshes};

#[derive(Clone, PartialEq)]
pub struct ReadOptions {
    /// Reads colours, for dots, and not only what decides where a surface is drawn.
    pub has_colors: bool,
    /// Is read in place of every material, as the target has been turned into it.
    pub replacement: Option<Gd<Material>>,
}

/// A surface's geometry, colour and passes.
type Surface = (Arc<Geometry>, Albedo, Vec<Look>);

pub(super) struct Reader<'a> {
    options: &'a ReadOptions,
    assets: &'a Assets,
    /// Takes what is too large to read now. Without one, everything is read.
    backlog: Option<&'a mut Backlog>,
    /// There are so many triangles that no mesh or texture is read now.
    is_dense: bool,
    /// Found for the first part.
    camera: Option<Option<Gd<Camera3D>>>,
    /// Parts on none of these layers shed no dots.
    seen_layers: u32,
    skins: Skins,
    albedos: FxHashMap<Option<InstanceId>, Albedo>,
}

impl<'a> Reader<'a> {
    pub fn new(options: &'a ReadOptions, assets: &'a Assets, backlog: Option<&'a mut Backlog>) -> Self {
        Self {
            options,
            assets,
            backlog,
            is_dense: false,
            camera: None,
            seen_layers: u32::MAX,
            skins: Skins::default(),
            albedos: FxHashMap::default(),
        }
    }

    pub fn read_all(&mut self, entries: Vec<Entry>) -> Vec<Part> {
        let size = |entry: &Entry| self.postponable_size(&entry.source, &entry.source.mesh()?);
        self.is_dense =
            self.backlog.is_some() && entries.iter().filter_map(size).sum::<usize>() > MAX_MESH_AT_ONCE;
        // Dots are drawn on all of their parts' layers. Where the camera sees none of those, they are for another.
        let mask = entries.first().and_then(|entry| Some(self.camera(&entry.source)?.get_cull_mask()));
        let is_seen = |mask: &u32| entries.iter().any(|entry| entry.source.layers() & mask != 0);
        self.seen_layers = mask.filter(is_seen).unwrap_or(u32::MAX);
        entries.into_iter().map(|entry| self.read(entry)).collect()
    }

    fn camera(&mut self, source: &Source) -> Option<&Camera3D> {
        self.camera.get_or_insert_with(|| camera_of(&source.node)).as_deref()
    }

    /// Its source must be alive. One with nothing to draw gives a part with no surfaces.
    pub fn read(&mut self, Entry { source, rest, is_hidden }: Entry) -> Part {
        let mesh = source.mesh();
        let mut surfaces = match (&mesh, &source.kind, &source.geometry) {
            _ if !rest.is_finite() => Vec::new(),
            (Some(mesh), ..) => self.mesh_surfaces(&source, mesh),
            (None, Kind::Flat, Some(node)) => flats::surfaces(node, self.assets)
                .into_iter()
                .map(|flat| self.flat_surface(&source, flat))
                .collect(),
            _ => Vec::new(),
        };
        let layers = source.layers();
        if casts_shadows_only(&source)
            || layers & self.seen_layers == 0
            || is_faded_or_out_of_range(&source, self.camera(&source))
        {
            surfaces.iter_mut().for_each(|(_, albedo, _)| albedo.is_unseen = true);
        }
        let deformer = self.deformer(&source, &surfaces);
        let (surfaces, looks): (Vec<_>, Vec<_>) =
            surfaces.into_iter().map(|(geometry, albedo, looks)| ((geometry, albedo), looks)).unzip();
        let id = mesh.map(|mesh| mesh.instance_id()).filter(|&id| self.assets.has_read(id));
        Part {
            rest,
            looks: looks.into(),
            layers,
            pieces: 0..0,
            is_retired: false,
            first_joint: 0,
            is_hidden_at_rest: is_hidden,
            surfaces,
            deformer,
            mesh: id.and_then(|id| Some((id, self.assets.mesh_change_flag(id)?))),
            // Last, as reading a primitive can build it.
            signature: source.signature(),
            source,
        }
    }

    fn deformer(&mut self, source: &Source, surfaces: &[Surface]) -> Deformer {
        let Some((first, ..)) = surfaces.first() else { return Deformer::None };
        match &source.kind {
            Kind::Mesh(node) => match node.clone().try_cast::<SoftBody3D>() {
                Ok(node) => Deformer::Soft { node, vertices: first.positions.len() as i32 },
                Err(node) => Deformer::Mesh {
                    skin: self.skins.bind(&node),
                    blend_shapes: first.blend_shapes.len() as i32,
                    node,
                },
            },
            Kind::MultiMesh(node) => {
                Deformer::Instances(node.get_multimesh().map(|all| instances::read(&all)).unwrap_or_default())
            }
            Kind::Cells(group) => {
                Deformer::Instances(group.transforms.iter().map(|&tile| Instance::at(tile)).collect())
            }
            Kind::Flat => {
                let tint =
                    |(_, albedo, _): &Surface| Some(flats::Tint::of(source.geometry.as_ref()?, albedo.tint));
                Deformer::Flat(surfaces.iter().filter_map(tint).collect())
            }
            _ => Deformer::None,
        }
    }

    /// The indices and vertices of an unread mesh whose cut needs neither, because nothing deforms it.
    fn postponable_size(&self, source: &Source, mesh: &Gd<Mesh>) -> Option<usize> {
        if self.assets.has_read(mesh.instance_id())
            || !matches!(&source.kind, Kind::Mesh(node) if !node.is_class("SoftBody3D"))
        {
            return None;
        }
        let mesh = mesh.clone().try_cast::<ArrayMesh>().ok()?;
        let surfaces = || 0..mesh.get_surface_count();
        let is_skinned =
            surfaces().any(|surface| mesh.surface_get_format(surface).is_set(ArrayFormat::BONES));
        let size = |surface| {
            (mesh.surface_get_array_len(surface) + mesh.surface_get_array_index_len(surface).max(0)) as usize
        };
        (!is_skinned && mesh.get_blend_shape_count() == 0).then(|| surfaces().map(size).sum())
    }

    fn mesh_surfaces(&mut self, source: &Source, mesh: &Gd<Mesh>) -> Vec<Surface> {
        let (overlay, count) = (source.material_overlay(), mesh.get_surface_count());
        let postponed = self.is_dense.then(|| self.postponable_size(source, mesh)).flatten();
        let geometry: Rc<[Arc<Geometry>]> = match (postponed, &mut self.backlog) {
            (Some(size), Some(backlog)) => {
                backlog.add_mesh(mesh, size);
                std::iter::repeat_n(Arc::new(meshes::shell(mesh)), count as usize).collect()
            }
            _ => self.assets.geometry(mesh),
        };
        let surface = |(geometry, index): (&Arc<Geometry>, i32)| {
            let own = || (index < count).then(|| source.material(mesh, index)).flatten();
            let material = self.options.replacement.clone().or_else(own);
            let albedo = self.albedo(material.as_ref());
            let default = material.is_none().then(Look::default);
            let looks = default.into_iter().chain(Look::chain(material)).chain(Look::chain(overlay.clone()));
            (Arc::clone(geometry), albedo, looks.collect())
        };
        geometry.iter().zip(0..).map(surface).collect()
    }

    fn flat_surface(
        &self,
        source: &Source,
        (geometry, albedo, own): (Arc<Geometry>, Albedo, Look),
    ) -> Surface {
        let replacement = self.options.replacement.clone().or_else(|| source.material_override());
        // Another material is asked about every spot, as it may not use the texture.
        let albedo =
            if replacement.is_some() { Albedo { tint: albedo.tint, ..Albedo::default() } } else { albedo };
        let own = replacement.is_none().then_some(own);
        let looks =
            own.into_iter().chain(Look::chain(replacement)).chain(Look::chain(source.material_overlay()));
        (geometry, albedo, looks.collect())
    }

    fn albedo(&mut self, material: Option<&Gd<Material>>) -> Albedo {
        let read = || {
            let (mut albedo, texture) = albedo::read(material);
            if let Some(texture) = texture.filter(|_| self.options.has_colors || albedo.alpha_cutoff > 0.0) {
                let is_slow = || {
                    !self.assets.has_read(texture.instance_id())
                        && (self.is_dense || backlog::is_large(&texture))
                };
                match &mut self.backlog {
                    Some(backlog) if is_slow() => backlog.add_texture(&texture),
                    _ => albedo.texture = self.assets.texels(&texture),
                }
            }
            albedo
        };
        self.albedos.entry(material.map(Gd::instance_id)).or_insert_with(read).clone()
    }
}

fn casts_shadows_only(source: &Source) -> bool {
    let setting = match (&source.kind, &source.geometry) {
        (Kind::Cells(group), _) => Some(group.tile.shadows.ord()),
        (_, node) => node.as_ref().map(|node| node.get_cast_shadows_setting().ord()),
    };
    setting == Some(ShadowCastingSetting::SHADOWS_ONLY.ord())
}
