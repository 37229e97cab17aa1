//! What is put on a user's server instance. Each undoes itself on drop.

use std::rc::Rc;

use godot::classes::{Material, Mesh, MultiMesh, RenderingServer};
use godot::prelude::*;

use super::Materials;
use crate::engine::connection::Connection;
use crate::scene::{Assets, Kind, Source, instances};

/// How a set of materials gets onto an instance.
pub enum Assignment {
    /// The only surface's material. It is the one override that a MultiMesh takes.
    Whole(Rid),
    Surfaces(Vec<Rid>),
    /// Another MultiMesh, whose mesh has the materials.
    Base(Gd<MultiMesh>),
}

impl Assignment {
    pub fn for_mesh(materials: &Materials) -> Self {
        match materials.firsts().map(|material| material.get_rid()).collect::<Vec<_>>() {
            only if only.len() == 1 => Self::Whole(only[0]),
            several => Self::Surfaces(several),
        }
    }

    pub(super) fn for_multimesh(materials: &Materials, multimesh: &Gd<MultiMesh>, assets: &Assets) -> Self {
        let Some(mesh) = multimesh.get_mesh().filter(|_| materials.firsts().len() > 1) else {
            return Self::for_mesh(materials);
        };
        let (mut copy, mut mesh): (_, Gd<Mesh>) = (multimesh.duplicate_resource(), assets.copy_mesh(&mesh));
        let surfaces = 0..mesh.get_surface_count();
        materials
            .firsts()
            .zip(surfaces)
            .for_each(|(material, surface)| mesh.surface_set_material(surface, material));
        copy.set_mesh(&mesh);
        Self::Base(copy)
    }

    pub fn apply(&self, instance: Rid) {
        let mut server = RenderingServer::singleton();
        match self {
            Self::Whole(material) => server.instance_geometry_set_material_override(instance, *material),
            Self::Surfaces(materials) => (materials.iter().zip(0..)).for_each(|(&material, surface)| {
                server.instance_set_surface_override_material(instance, surface, material)
            }),
            Self::Base(copy) => server.instance_set_base(instance, copy.get_rid()),
        }
    }
}

fn rid_of(material: Option<Gd<Material>>) -> Rid {
    material.map_or(Rid::Invalid, |material| material.get_rid())
}

/// Draws an instance with other materials.
pub(super) struct MaterialOverride {
    source: Rc<Source>,
    assignment: Assignment,
    has_margin: bool,
}

impl MaterialOverride {
    pub fn new(source: &Rc<Source>, assignment: Assignment) -> Self {
        Self { source: Rc::clone(source), assignment, has_margin: false }
    }

    /// A node's setters overwrite the server with no signal, even when the value stays the same. So this is
    /// called before every frame. The source must be alive.
    pub fn apply(&self) {
        let instance = self.source.instance;
        if let (Assignment::Base(copy), Kind::MultiMesh(node)) = (&self.assignment, &self.source.kind)
            && let Some(own) = node.get_multimesh().filter(|own| instances::can_follow(own))
            && let Some(buffer) =
                Some(own.get_buffer()).filter(|buffer| buffer.len() == instances::buffer_length(copy))
        {
            copy.clone().set_buffer(&buffer);
        }
        self.assignment.apply(instance);
        if !matches!(self.assignment, Assignment::Whole(_)) && self.source.material_override().is_some() {
            RenderingServer::singleton().instance_geometry_set_material_override(instance, Rid::Invalid);
        }
        // The cut draws the overlay as one of its passes.
        if self.source.material_overlay().is_some() {
            RenderingServer::singleton().instance_geometry_set_material_overlay(instance, Rid::Invalid);
        }
    }

    /// Grows the bounds by `margin`, in the mesh's units, beyond the node's own.
    pub fn set_margin(&mut self, margin: f32) {
        let own = self.source.geometry.as_ref().map_or(0.0, |node| node.get_extra_cull_margin());
        RenderingServer::singleton().instance_set_extra_visibility_margin(self.source.instance, own + margin);
        self.has_margin = true;
    }

    /// The node's own, for each surface.
    fn surface_overrides(&self) -> Vec<Rid> {
        let Kind::Mesh(node) = &self.source.kind else { return Vec::new() };
        (0..node.get_surface_override_material_count())
            .map(|surface| rid_of(node.get_surface_override_material(surface)))
            .collect()
    }
}

impl Drop for MaterialOverride {
    fn drop(&mut self) {
        if !self.source.is_alive() {
            return;
        }
        let (mut server, instance) = (RenderingServer::singleton(), self.source.instance);
        server.instance_geometry_set_material_override(instance, rid_of(self.source.material_override()));
        if let overlay @ Some(_) = self.source.material_overlay() {
            server.instance_geometry_set_material_overlay(instance, rid_of(overlay));
        }
        if self.has_margin {
            self.set_margin(0.0);
        }
        let (own, base) =
            (self.surface_overrides(), self.source.geometry.as_ref().map(|node| node.get_base()));
        match (&self.assignment, base) {
            (Assignment::Surfaces(_), Some(Rid::Invalid)) | (Assignment::Whole(_), _) => {}
            (Assignment::Surfaces(materials), _) => {
                let restored =
                    (0..materials.len()).map(|surface| own.get(surface).copied().unwrap_or(Rid::Invalid));
                Assignment::Surfaces(restored.collect()).apply(instance);
            }
            (Assignment::Base(_), base) => server.instance_set_base(instance, base.unwrap_or(Rid::Invalid)),
        }
        // An instance learns that a material is freed only if it has been updated since it got that material, and a
        // node frees its surface overrides before its instance. Freeing any instance makes the server update them all.
        if own.iter().any(Rid::is_valid) {
            let throwaway = server.instance_create();
            server.free_rid(throwaway);
        }
    }
}

/// Hides an instance in two ways. Invisibility also stops GI lights and occluders, but the node undoes it when it is
/// shown or enters a world. An empty layer mask survives those, but not a write to `layers`.
pub(super) struct Hiding {
    source: Rc<Source>,
    _on_visibility: Option<Connection>,
}

impl Hiding {
    /// The source must be alive.
    pub fn new(source: &Rc<Source>) -> Self {
        let instance = source.instance;
        let hide = move || RenderingServer::singleton().instance_set_visible(instance, false);
        // A baked GridMap has no `layers`, and may free the instance while the node lives.
        let is_node = !matches!(source.kind, Kind::Baked { .. });
        let on_visibility = is_node.then(|| Connection::new(&source.node, "visibility_changed", hide));
        let hiding = Self { source: Rc::clone(source), _on_visibility: on_visibility };
        hiding.apply();
        hiding
    }

    /// It is needed again whenever the node has entered the tree. The source must be alive.
    pub fn apply(&self) {
        super::set_layers(self.source.instance, 0, false);
    }
}

impl Drop for Hiding {
    fn drop(&mut self) {
        if self.source.is_alive() {
            super::set_layers(self.source.instance, self.source.layers(), self.source.is_visible());
        }
    }
}
