//! A copy of a user's material with includes spliced in, which follows the original's shader and values.

use std::rc::Rc;

use dissolve_core::shader::Traits;
use godot::classes::ShaderMaterial;
use godot::prelude::*;

use super::originals::{Original, Originals};
use super::programs::{Program, Splice, SplicedShader};
use super::uniforms::Uniform;
use crate::engine::report;
use crate::scene::Look;

pub struct SplicedMaterial {
    pub material: Gd<ShaderMaterial>,
    original: Rc<Original>,
    look: Look,
    splice: Splice,
    /// Its shader, and the program that it was made from.
    shader: Option<(Rc<SplicedShader>, Rc<Program>)>,
    /// The version of the original's values that it has.
    version: u32,
}

/// What a refresh did, from the least to the most.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum Refresh {
    Nothing,
    NewValues,
    /// The includes' uniforms must all be set again.
    NewShader,
    /// The original's code is not known yet, so it cannot be drawn.
    Waiting,
}

impl SplicedMaterial {
    pub fn new(look: &Look, splice: Splice, originals: &Originals) -> Self {
        let (original, look) = (originals.of(look.material.as_ref()), look.clone());
        Self { material: ShaderMaterial::new_gd(), original, look, splice, shader: None, version: 0 }
    }

    /// Sets a uniform of the `include`th of those that were spliced in.
    pub fn set(&mut self, include: usize, uniform: Uniform, value: &Variant) {
        if let Some((shader, _)) = &self.shader {
            self.material.set_shader_parameter(shader.name(include, uniform), value);
        }
    }

    /// Those of the original's shader, once that is known.
    pub fn traits(&self) -> Option<&Traits> {
        self.shader.as_ref().map(|(_, program)| &program.traits)
    }

    pub fn refresh(&mut self, originals: &Originals) -> Refresh {
        let state = originals.poll(&self.original);
        let Some(program) = &state.program else { return Refresh::Waiting };
        let has_shader = self.shader.as_ref().is_some_and(|(_, known)| Rc::ptr_eq(known, program));
        if has_shader && self.version == state.version {
            return Refresh::Nothing;
        }
        if !has_shader {
            let source = self.original.material.as_ref();
            let complain = |reason: &str| {
                let name = source.map(|material| report::resource_name(material)).unwrap_or_default();
                report::warning(format!(
                    "the shader of {name} cannot be spliced, as {reason}. A plain shader stands in for it."
                ));
            };
            let fallback =
                || originals.programs.fallback().variant(&self.splice, false, |reason| report::bug(reason));
            let Some(shader) =
                program.variant(&self.splice, self.look.copied_node.is_some(), complain).or_else(fallback)
            else {
                return Refresh::Waiting;
            };
            self.material.set_shader(&shader.shader);
            self.material.set_render_priority(source.map_or(0, |material| material.get_render_priority()));
            for name in program.instance_parameters.iter().filter(|_| self.look.copied_node.is_some()) {
                self.material.set_shader_parameter(name, &self.look.instance_parameter(name));
            }
            (self.shader, self.version) = (Some((shader, Rc::clone(program))), 0);
        }
        let values = program.parameters.iter().zip(&state.values);
        for (name, (value, _)) in values.filter(|(_, (_, version))| *version > self.version) {
            self.material.set_shader_parameter(name, value);
        }
        self.look.overrides.iter().for_each(|(name, value)| self.material.set_shader_parameter(*name, value));
        self.version = state.version;
        if has_shader { Refresh::NewValues } else { Refresh::NewShader }
    }
}
