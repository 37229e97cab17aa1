//! What has been read from meshes, textures and shaders, and what has been worked out from that.

use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use bytemuck::cast_slice;
use dissolve_core::albedo::Texels;
use dissolve_core::geometry::Geometry;
use dissolve_core::shader::{AlbedoUniforms, albedo_uniforms};
use godot::classes::{Mesh, RenderingServer, Shader, StandardMaterial3D, Texture2D};
use godot::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::flats::MaterialSettings;
use super::resource_cache::ResourceCache;
use super::survey::Surveys;
use super::{meshes, textures};

#[derive(Default)]
pub struct Assets {
    meshes: ResourceCache<Rc<[Arc<Geometry>]>>,
    textures: ResourceCache<Option<Arc<Texels>>>,
    shaders: ResourceCache<Rc<AlbedoUniforms>>,
    /// The sprites and labels in use, whose meshes are no resources, by a hash of their vertices.
    flats: RefCell<FxHashMap<u64, Weak<Geometry>>>,
    /// The materials that give them their shaders.
    stand_ins: RefCell<FxHashMap<MaterialSettings, Gd<StandardMaterial3D>>>,
    pub surveys: Surveys,
    /// Goes up each time that a texture is asked for before it is built.
    pub misses: Cell<u32>,
}

impl Assets {
    /// One geometry for each surface.
    pub fn geometry(&self, mesh: &Gd<Mesh>) -> Rc<[Arc<Geometry>]> {
        self.meshes.get(mesh, || Some(meshes::read(mesh))).unwrap_or_default()
    }

    /// One copy of equal geometries, so that a label read again still has the same shape.
    pub fn share(&self, geometry: Geometry) -> Arc<Geometry> {
        let (positions, uvs): (&[u32], &[u32]) = (cast_slice(&geometry.positions), cast_slice(&geometry.uvs));
        let key = FxBuildHasher.hash_one((positions, uvs));
        let mut flats = self.flats.borrow_mut();
        let known = flats.entry(key).or_default();
        let shared = known.upgrade().filter(|flat| **flat == geometry).unwrap_or_else(|| Arc::new(geometry));
        *known = Arc::downgrade(&shared);
        shared
    }

    /// The one material with these settings. It must not be changed.
    pub fn stand_in(&self, settings: MaterialSettings) -> Gd<StandardMaterial3D> {
        let make = || {
            let mut material = StandardMaterial3D::new_gd();
            settings.iter().for_each(|&(name, value)| material.set(name, &value.to_variant()));
            material
        };
        self.stand_ins.borrow_mut().entry(settings).or_insert_with(make).clone()
    }

    /// Whether a mesh or a texture has been read, and is unchanged since.
    pub fn holds(&self, resource: InstanceId) -> bool {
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

    pub fn albedo_uniforms(&self, shader: &Gd<Shader>) -> Rc<AlbedoUniforms> {
        let read = || {
            let preprocessed = RenderingServer::singleton().shader_get_code(shader.get_rid());
            let code = if preprocessed.is_empty() { shader.get_code() } else { preprocessed };
            Some(Rc::new(albedo_uniforms(&code.to_string())))
        };
        self.shaders.get(shader, read).unwrap_or_default()
    }

    /// Forgets all that came from resources which have changed or been freed.
    pub fn sweep(&self) {
        self.meshes.sweep();
        self.textures.sweep();
        self.shaders.sweep();
        self.surveys.sweep();
        self.flats.borrow_mut().retain(|_, flat| flat.strong_count() > 0);
    }

    /// The number of entries of each kind.
    pub fn counts(&self) -> [(&'static str, usize); 3] {
        [("meshes", self.meshes.len()), ("textures", self.textures.len()), ("surveys", self.surveys.len())]
    }
}
