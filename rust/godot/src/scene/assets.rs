//! What has been read from meshes and textures, and what has been worked out from that.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::{Arc, Weak};

use bytemuck::cast_slice;
use dissolve_core::albedo::Texels;
use dissolve_core::geometry::Geometry;
use godot::classes::{ArrayMesh, Mesh, MeshLibrary, StandardMaterial3D, Texture2D};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::flats::MaterialSettings;
use super::grid::Tiles;
use super::model_cache::ModelCache;
use super::{meshes, textures};
use crate::engine::hash_of;
use crate::engine::resource_cache::{ChangeFlag, ResourceCache};

#[derive(Default)]
pub struct Assets {
    meshes: ResourceCache<Rc<[Arc<Geometry>]>>,
    /// Only for the meshes that chunks are cut from, or whose materials are asked about spots.
    mesh_arrays: ResourceCache<Rc<[VarArray]>>,
    /// Only for the meshes that are copied.
    saved_surfaces: ResourceCache<Variant>,
    libraries: ResourceCache<Rc<Tiles>>,
    textures: ResourceCache<Option<Arc<Texels>>>,
    /// The sprites and labels in use, whose meshes are no resources, by a hash of their vertices.
    flats: RefCell<FxHashMap<u64, Weak<Geometry>>>,
    /// The materials that give them their shaders.
    flat_materials: RefCell<FxHashMap<MaterialSettings, Gd<StandardMaterial3D>>>,
    pub models: ModelCache,
    /// Goes up each time that a texture is asked for before it is built.
    pub misses: Cell<u32>,
}

impl Assets {
    /// One geometry for each surface.
    pub fn geometry(&self, mesh: &Gd<Mesh>) -> Rc<[Arc<Geometry>]> {
        self.meshes.get(mesh, || Some(meshes::read(mesh))).unwrap_or_default()
    }

    pub fn mesh_change_flag(&self, mesh: InstanceId) -> Option<ChangeFlag> {
        self.meshes.change_flag(mesh)
    }

    /// All arrays of each surface.
    pub fn mesh_arrays(&self, mesh: &Gd<Mesh>) -> Rc<[VarArray]> {
        let read =
            || Some((0..mesh.get_surface_count()).map(|surface| mesh.surface_get_arrays(surface)).collect());
        self.mesh_arrays.get(mesh, read).unwrap_or_default()
    }

    /// A copy that can be given other materials. Only the first copy of a mesh reads it back.
    pub fn copy_mesh(&self, mesh: &Gd<Mesh>) -> Gd<Mesh> {
        let is_plain =
            mesh.clone().try_cast::<ArrayMesh>().is_ok_and(|mesh| mesh.get_blend_shape_count() == 0);
        let Some(surfaces) = self.saved_surfaces.get(mesh, || is_plain.then(|| mesh.get("_surfaces"))) else {
            return mesh.duplicate_resource();
        };
        let mut copy = ArrayMesh::new_gd();
        copy.set("_surfaces", &surfaces);
        copy.upcast()
    }

    pub(super) fn tiles(&self, library: &Gd<MeshLibrary>) -> Option<Rc<Tiles>> {
        self.libraries.get(library, || Some(Rc::new(Tiles::read(library))))
    }

    /// One copy of equal geometries, so that a label read again still has the same shape.
    pub fn share(&self, geometry: Geometry) -> Arc<Geometry> {
        let (positions, uvs): (&[u32], &[u32]) = (cast_slice(&geometry.positions), cast_slice(&geometry.uvs));
        let key = hash_of((positions, uvs));
        let mut flats = self.flats.borrow_mut();
        let known = flats.entry(key).or_default();
        let shared = known.upgrade().filter(|flat| **flat == geometry).unwrap_or_else(|| Arc::new(geometry));
        *known = Arc::downgrade(&shared);
        shared
    }

    /// The one material with these settings. It must not be changed.
    pub fn flat_material(&self, settings: MaterialSettings) -> Gd<StandardMaterial3D> {
        let make = || {
            let mut material = StandardMaterial3D::new_gd();
            settings.iter().for_each(|&(name, value)| material.set(name, &value.to_variant()));
            material
        };
        self.flat_materials.borrow_mut().entry(settings).or_insert_with(make).clone()
    }

    /// Whether a mesh or a texture has been read, and is unchanged since.
    pub fn has_read(&self, resource: InstanceId) -> bool {
        self.meshes.holds(resource) || self.textures.holds(resource)
    }

    /// Reads a mesh or a texture into its cache.
    pub fn fetch(&self, resource: Gd<Resource>) {
        match_class! { resource,
            mesh @ Mesh => drop(self.geometry(&mesh)),
            texture @ Texture2D => drop(self.texels(&texture)),
        }
    }

    /// `None` if the texture cannot be read, or not yet.
    pub fn texels(&self, texture: &Gd<Texture2D>) -> Option<Arc<Texels>> {
        // These change without saying so.
        if texture.is_class("ViewportTexture") || texture.is_class("AnimatedTexture") {
            return textures::read(texture).flatten();
        }
        let texels = self.textures.get(texture, || textures::read(texture));
        self.misses.update(|misses| misses.wrapping_add(texels.is_none().into()));
        texels.flatten()
    }

    /// Forgets all that came from resources which have changed or been freed.
    pub fn sweep(&self) {
        // First, as a library's entry keeps its meshes alive.
        self.libraries.sweep();
        self.mesh_arrays.sweep();
        self.saved_surfaces.sweep();
        self.meshes.sweep();
        self.textures.sweep();
        self.models.sweep();
        self.flats.borrow_mut().retain(|_, flat| flat.strong_count() > 0);
    }

    /// The number of entries of each kind.
    pub fn counts(&self) -> [(&'static str, usize); 3] {
        [("meshes", self.meshes.len()), ("textures", self.textures.len()), ("surveys", self.models.len())]
    }
}
