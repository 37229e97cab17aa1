//! The materials that draw one instance under one or more cuts.

use std::cell::OnceCell;
use std::rc::Rc;

use dissolve_core::shader::{CAP_MATERIAL, Features, Rest, Role};
use glam::Affine3A;
use godot::classes::{ImageTexture, Material, Shader, ShaderMaterial};
use godot::prelude::*;

use super::Cut;
use super::noise::NoiseTextures;
use super::originals::Originals;
use super::programs::Splice;
use super::spliced_material::{Refresh, SplicedMaterial};
use super::uniforms::{Uniform, matrix};
use crate::scene::Look;

/// What all cut materials share.
#[derive(Default)]
pub struct MaterialCache {
    pub originals: Rc<Originals>,
    pub noise: NoiseTextures,
    caps: OnceCell<Gd<Material>>,
}

impl MaterialCache {
    /// What draws shards' broken faces, in an sRGB `color`, with `grain_scale` tiles of grain in a metre.
    pub fn cap_look(&self, color: Color, grain_scale: f32) -> Look {
        let make = || {
            let (mut material, mut shader) = (ShaderMaterial::new_gd(), Shader::new_gd());
            shader.set_code(CAP_MATERIAL);
            material.set_shader(&shader);
            material.set_shader_parameter("grain", &self.noise.clouds().to_variant());
            material.upcast()
        };
        Look {
            material: Some(self.caps.get_or_init(make).clone()),
            overrides: vec![("color", color.to_variant()), ("grain_scale", grain_scale.to_variant())],
            copied_node: None,
        }
    }
}

/// What a cut must know of a surface at rest.
#[derive(Clone, PartialEq)]
pub struct RestSource {
    /// One for each vertex, where the vertices themselves arrive deformed.
    pub positions: Option<Gd<ImageTexture>>,
    /// From those positions, or else the vertices, to the target's frame.
    pub to_rest: Affine3A,
    /// Its back faces are filled, if the cut has an interior colour.
    pub is_solid: bool,
}

/// A cut, and where each surface of an instance lies in its field.
#[derive(Clone)]
pub struct PlacedCut {
    pub cut: Rc<Cut>,
    pub surfaces: Vec<RestSource>,
}

impl PartialEq for PlacedCut {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.cut, &other.cut) && self.surfaces == other.surfaces
    }
}

pub struct Materials {
    pub cuts: Vec<PlacedCut>,
    /// For each cut, the version of its values that the passes have.
    versions: Vec<u32>,
    surfaces: Vec<Vec<Pass>>,
    /// Where a MultiMesh's node was. Its movement is taken out of the instances' transforms.
    node_transform: Option<Affine3A>,
    is_ready: bool,
}

struct Pass {
    material: SplicedMaterial,
    /// The index of each cut that is spliced into it.
    cuts: Vec<usize>,
}

/// What [`Materials::refresh`] found.
#[derive(Clone, Copy, Default)]
pub struct Refreshed {
    /// The game has changed a value of one of the originals.
    pub has_new_look: bool,
    /// A cut has moved.
    pub has_new_cut: bool,
}

impl Materials {
    /// `looks` has the passes of each surface. They can be drawn once [`Self::is_ready`].
    pub fn new<'a>(
        looks: impl Iterator<Item = &'a [Look]>,
        cuts: Vec<PlacedCut>,
        is_multimesh: bool,
        cache: &MaterialCache,
    ) -> Self {
        let surface = |(surface, looks): (usize, &[Look])| {
            let pass = |look: &Look, roles: Vec<(usize, Role)>| {
                let mut has_interior = false;
                let features = |&(index, role): &(usize, Role)| {
                    let PlacedCut { cut, surfaces } = &cuts[index];
                    let is_deformed = surfaces.get(surface).is_some_and(|source| source.positions.is_some());
                    let rest = if is_deformed {
                        Rest::Texture
                    } else if is_multimesh {
                        Rest::Instance
                    } else {
                        Rest::Vertex
                    };
                    // One interior fills the back faces for all.
                    let is_solid = surfaces.get(surface).is_some_and(|source| source.is_solid);
                    let interior =
                        cut.features.interior && is_solid && !std::mem::replace(&mut has_interior, true);
                    Features { rest, role, interior, ..cut.features }
                };
                let splice = Splice::Cuts(roles.iter().map(features).collect());
                let cuts = roles.into_iter().map(|(index, _)| index).collect();
                Pass { material: SplicedMaterial::new(look, splice, &cache.originals), cuts }
            };
            let own = looks.iter().enumerate().map(|(index, look)| {
                pass(
                    look,
                    (0..cuts.len())
                        .map(|cut| (cut, if index == 0 { Role::Base } else { Role::Layer }))
                        .collect(),
                )
            });
            let revealed = cuts.iter().enumerate().flat_map(|(index, placed)| {
                let (pass, cuts) = (&pass, &cuts);
                placed.cut.reveal.iter().map(move |look| pass(look, reveal_roles(cuts, index)))
            });
            own.chain(revealed).collect()
        };
        let surfaces = looks.enumerate().map(surface).collect();
        Self { versions: vec![0; cuts.len()], cuts, surfaces, node_transform: None, is_ready: false }
    }

    /// Whether a refresh has found every shader.
    pub fn is_ready(&self) -> bool {
        self.is_ready
    }

    pub fn all(&self) -> impl Iterator<Item = &Gd<ShaderMaterial>> {
        self.surfaces.iter().flatten().map(|pass| &pass.material.material)
    }

    /// The first pass of each surface, which leads to the others.
    pub(super) fn firsts(&self) -> impl ExactSizeIterator<Item = &Gd<ShaderMaterial>> {
        self.surfaces.iter().map(|passes| &passes[0].material.material)
    }

    /// How far its cuts can take a vertex, in metres.
    pub fn reach(&self) -> f32 {
        self.cuts.iter().map(|placed| placed.cut.reach()).sum()
    }

    /// Takes on what has changed in the originals and the cuts. A MultiMesh gives its `node_transform`.
    pub fn refresh(&mut self, node_transform: Option<Affine3A>, cache: &MaterialCache) -> Refreshed {
        let has_moved = std::mem::replace(&mut self.node_transform, node_transform) != node_transform;
        let mut most = Refresh::Nothing;
        for (surface, passes) in self.surfaces.iter_mut().enumerate() {
            let mut is_behind_glass = false;
            for Pass { material, cuts } in passes {
                let refresh = material.refresh(&cache.originals);
                most = most.max(refresh);
                let is_new = refresh == Refresh::NewShader;
                for (include, &index) in cuts.iter().enumerate() {
                    if is_new && is_behind_glass {
                        material.set(include, Uniform::IsBehindGlass, &true.to_variant());
                    }
                    let PlacedCut { cut, surfaces } = &self.cuts[index];
                    let (values, known) =
                        (cut.values(&cache.noise), if is_new { 0 } else { self.versions[index] });
                    if values.version != known {
                        values
                            .since(known)
                            .for_each(|(uniform, value)| material.set(include, uniform, value));
                    }
                    if let Some(RestSource { positions, to_rest, .. }) =
                        surfaces.get(surface).filter(|_| is_new || has_moved)
                    {
                        let to_rest = node_transform.map_or(*to_rest, |node| *to_rest * node.inverse());
                        material.set(include, Uniform::ToRest, &matrix(to_rest));
                        positions.iter().for_each(|texture| {
                            material.set(include, Uniform::RestPositions, &texture.to_variant())
                        });
                    }
                }
                is_behind_glass |= material.traits().is_some_and(|traits| !traits.screen_textures.is_empty());
            }
        }
        let mut has_new_cut = false;
        for (placed, known) in self.cuts.iter().zip(&mut self.versions) {
            let version = placed.cut.values(&cache.noise).version;
            has_new_cut |= std::mem::replace(known, version) != version;
        }
        if most != Refresh::Waiting && !std::mem::replace(&mut self.is_ready, true) {
            for pair in self.surfaces.iter().flat_map(|passes| passes.windows(2)) {
                pair[0].material.material.clone().set_next_pass(&pair[1].material.material);
            }
        }
        Refreshed { has_new_look: most != Refresh::Nothing, has_new_cut }
    }
}

/// The cuts in a pass of the material that `cuts[own]` reveals. Where two reveal, the later one is drawn.
fn reveal_roles(cuts: &[PlacedCut], own: usize) -> Vec<(usize, Role)> {
    let applies = |&index: &usize| index >= own || !cuts[index].cut.reveals();
    (0..cuts.len())
        .filter(applies)
        .map(|index| (index, if index == own { Role::Reveal } else { Role::Layer }))
        .collect()
}
