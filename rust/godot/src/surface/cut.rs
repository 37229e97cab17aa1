//! The materials that draw a set of instances while they are cut.

use std::rc::Rc;

use dissolve_core::shader::{Features, Rest, Role};
use dissolve_core::volume::Volume;
use glam::{Affine3A, Vec3};
use godot::classes::{GeometryInstance3D, ImageTexture, MultiMesh, RenderingServer, ShaderMaterial};
use godot::prelude::*;

use super::originals::{Original, Originals};
use super::programs::{CutShader, Program};
use super::uniforms::{Dress, Edge, Uniform, Value, matrix};
use super::{Claim, Override};
use crate::convert::ToCore;
use crate::report;
use crate::scene::{Look, Slot};
use crate::services::Library;

/// Where a surface's rest positions come from.
#[derive(Clone)]
pub enum RestSource {
    /// Its vertices, under this transform.
    Vertices(Affine3A),
    Texture(Option<Gd<ImageTexture>>),
}

/// An instance to cut.
pub struct Wearer<'a> {
    pub slot: Slot,
    pub surfaces: Vec<(&'a [Look], RestSource)>,
    /// Set if it draws a MultiMesh, with the node whose movement must be taken out of its instances.
    pub multimesh: Option<(Gd<MultiMesh>, Gd<Node3D>)>,
    /// Metres in one of its own units.
    pub scale: f32,
}

/// Restores its instances on drop.
pub struct Cut {
    /// Empty until every shader is known. They are released before the materials that they name.
    claims: Vec<Claim>,
    coats: Vec<Coat>,
    values: Vec<Value>,
    /// What `values` were last made from, as making them costs more than comparing this.
    progress: Option<(f32, Vec3, Edge)>,
    volumes: Option<Vec<Volume>>,
    /// How far vertices may leave their bounds, in metres.
    pub reach: f32,
    library: Rc<Library>,
}

/// The materials of one instance.
struct Coat {
    slot: Slot,
    surfaces: Vec<Vec<Pass>>,
    multimesh: Option<(Gd<MultiMesh>, Gd<Node3D>)>,
    margin: f32,
    scale: f32,
}

struct Pass {
    original: Rc<Original>,
    material: Gd<ShaderMaterial>,
    features: Features,
    rest: RestSource,
    /// Its shader, and the program that it was asked of.
    shader: Option<(Rc<CutShader>, Rc<Program>)>,
    /// The version of the original's values that it has.
    version: u32,
}

impl Cut {
    /// Nothing is drawn differently until [`Self::refresh`] finds every shader.
    pub fn new<'a>(wearers: impl Iterator<Item = Wearer<'a>>, dress: Dress, library: &Rc<Library>) -> Self {
        let revealed: Vec<Look> =
            Look::chain(dress.settings.revealed().filter(|_| !dress.is_plain).cloned()).collect();
        let coat = |wearer: Wearer| {
            let surface = |(looks, rest): &(&[Look], RestSource)| {
                let from = match rest {
                    RestSource::Texture(_) => Rest::Texture,
                    RestSource::Vertices(_) if wearer.multimesh.is_some() => Rest::Instance,
                    RestSource::Vertices(_) => Rest::Vertex,
                };
                let own = looks
                    .iter()
                    .enumerate()
                    .map(|(index, look)| (look, if index == 0 { Role::Base } else { Role::Layer }));
                let pass = |(look, role)| Pass {
                    original: library.originals.of(look),
                    material: ShaderMaterial::new_gd(),
                    features: Features { rest: from, role, ..dress.features() },
                    rest: rest.clone(),
                    shader: None,
                    version: 0,
                };
                own.chain(revealed.iter().map(|look| (look, Role::Reveal))).map(pass).collect()
            };
            let surfaces = wearer.surfaces.iter().map(surface).collect();
            let margin = Gd::<GeometryInstance3D>::try_from_instance_id(wearer.slot.owner)
                .map_or(0.0, |node| node.get_extra_cull_margin());
            Coat {
                slot: wearer.slot,
                surfaces,
                multimesh: wearer.multimesh,
                margin,
                scale: wearer.scale.max(1e-9),
            }
        };
        let (coats, values) = (wearers.map(coat).collect(), dress.constants(&library.noise));
        Self {
            claims: Vec::new(),
            coats,
            values,
            progress: None,
            volumes: None,
            reach: dress.reach(),
            library: Rc::clone(library),
        }
    }

    pub fn is_worn(&self) -> bool {
        self.claims.len() == self.coats.len()
    }

    pub fn materials(&self) -> impl Iterator<Item = &Gd<ShaderMaterial>> {
        self.coats.iter().flat_map(|coat| coat.surfaces.iter().flatten()).map(|pass| &pass.material)
    }

    /// Moves the front to a share `gone`. `centre` is the target's middle in the world.
    pub fn set_progress(&mut self, dress: Dress, gone: f32, centre: Vec3) {
        let is_known = self.progress.replace((gone, centre, dress.edge)) == Some((gone, centre, dress.edge));
        // In world space, the threshold also moves with the pose.
        if !is_known || dress.field.recipe.world_space {
            self.set(dress.progress(gone, centre));
        }
    }

    pub fn set_volumes(&mut self, dress: Dress, volumes: &[Volume]) {
        if self.volumes.as_deref() != Some(volumes) {
            volumes.clone_into(self.volumes.get_or_insert_default());
            self.set(dress.volumes(volumes).into_iter());
        }
    }

    fn set(&mut self, values: impl Iterator<Item = Value>) {
        let mut changed = false;
        for (uniform, value) in values {
            match self.values.iter_mut().find(|(known, _)| *known == uniform) {
                Some((_, known)) if *known == value => continue,
                Some((_, known)) => *known = value.clone(),
                None => self.values.push((uniform, value.clone())),
            }
            changed = true;
            self.coats
                .iter_mut()
                .flat_map(|coat| coat.surfaces.iter_mut().flatten())
                .for_each(|pass| pass.set(uniform, &value));
        }
        if changed && self.is_worn() {
            self.touch_bounds();
        }
    }

    /// Makes room for filaments. It also makes omni and spot lights redraw their shadows, which a uniform does not.
    fn touch_bounds(&self) {
        let mut server = RenderingServer::singleton();
        for coat in self.coats.iter().filter(|coat| coat.slot.owner.lookup_validity()) {
            server.instance_set_extra_visibility_margin(
                coat.slot.instance,
                coat.margin + self.reach / coat.scale,
            );
        }
    }

    /// Takes on what the game has changed in the originals, and goes on the instances once all shaders are known.
    /// Says whether any of their values had changed.
    pub fn refresh(&mut self) -> bool {
        let (mut is_ready, mut has_changed) = (true, false);
        for coat in &mut self.coats {
            let placement = coat
                .multimesh
                .as_ref()
                .map(|(_, node)| node.clone().get_global_transform_interpolated().to_core());
            for pass in coat.surfaces.iter_mut().flatten() {
                let version = pass.version;
                is_ready &= pass.refresh(&self.library.originals, &self.values);
                has_changed |= pass.version != version;
                if let (Some(placement), RestSource::Vertices(rest)) = (placement, &pass.rest) {
                    pass.set(Uniform::ToRest, &matrix(*rest * placement.inverse()));
                }
            }
        }
        if is_ready && !self.is_worn() {
            self.claims = self.coats.iter_mut().map(Coat::put_on).collect();
            self.touch_bounds();
        }
        has_changed
    }

    /// Puts it back after the game has overwritten the server.
    pub fn reassert(&self) {
        self.claims.iter().for_each(Claim::reassert);
    }
}

impl Coat {
    fn put_on(&mut self) -> Claim {
        for passes in &self.surfaces {
            passes.windows(2).for_each(|pair| pair[0].material.clone().set_next_pass(&pair[1].material));
        }
        let firsts = self.surfaces.iter().map(|passes| &passes[0].material);
        let wanted = match &mut self.multimesh {
            None => Override::Surfaces(firsts.map(|material| material.get_rid()).collect()),
            Some(_) if self.surfaces.len() == 1 => Override::Whole(self.surfaces[0][0].material.get_rid()),
            Some((multimesh, _)) => {
                *multimesh = multimesh.duplicate_resource();
                if let Some(mesh) = multimesh.get_mesh() {
                    let mut copy = mesh.duplicate_resource();
                    firsts
                        .zip(0..)
                        .for_each(|(material, surface)| copy.surface_set_material(surface, material));
                    multimesh.set_mesh(&copy);
                }
                Override::Base(multimesh.get_rid())
            }
        };
        Claim::new(self.slot, wanted)
    }
}

impl Pass {
    fn set(&mut self, uniform: Uniform, value: &Variant) {
        if let Some((shader, _)) = &self.shader {
            self.material.set_shader_parameter(shader.name(uniform), value);
        }
    }

    /// Says whether it has a shader.
    fn refresh(&mut self, originals: &Originals, values: &[Value]) -> bool {
        let original = Rc::clone(&self.original);
        let state = originals.poll(&original);
        let Some(program) = &state.program else { return false };
        if !self.shader.as_ref().is_some_and(|(_, known)| Rc::ptr_eq(known, program)) {
            let complain = |reason: &str| {
                let name = original
                    .look
                    .material
                    .as_ref()
                    .map(|material| report::resource_name(material))
                    .unwrap_or_default();
                report::warning(format!(
                    "the shader of {name} cannot be spliced, as {reason}. It is cut with a plain shader instead."
                ));
            };
            let fallback =
                || originals.programs.fallback().variant(self.features, |reason| report::bug(reason));
            let Some(shader) = program.variant(self.features, complain).or_else(fallback) else {
                return false;
            };
            self.material.set_shader(&shader.shader);
            self.material.set_render_priority(
                original.look.material.as_ref().map_or(0, |material| material.get_render_priority()),
            );
            (self.shader, self.version) = (Some((shader, Rc::clone(program))), 0);
            values.iter().for_each(|(uniform, value)| self.set(*uniform, value));
            match self.rest.clone() {
                RestSource::Vertices(rest) => self.set(Uniform::ToRest, &matrix(rest)),
                RestSource::Texture(positions) => self.set(Uniform::RestPositions, &positions.to_variant()),
            }
        }
        if self.version != state.version {
            for (name, (value, _)) in program
                .parameters
                .iter()
                .zip(&state.values)
                .filter(|(_, (_, version))| *version > self.version)
            {
                self.material.set_shader_parameter(name, value);
            }
            self.version = state.version;
        }
        true
    }
}
