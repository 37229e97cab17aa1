//! Shaders with includes spliced in, cached by the code that they were made from.

use std::cell::{OnceCell, RefCell};
use std::rc::{Rc, Weak};

use dissolve_core::shader::{self, DEFAULT_MATERIAL, FALLBACK_MATERIAL, Features, Traits, fit_varyings};
use godot::classes::{RenderingServer, Shader};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::uniforms::Uniform;
use crate::engine::free_varyings;

/// Beyond this many, programs that no effect uses are dropped.
const KEPT_PROGRAMS: usize = 512;
/// Nested cuts combine in countless ways, so beyond this many of a program, those that no effect uses are dropped.
const KEPT_NESTED_VARIANTS: usize = 16;

/// What to splice into a program.
#[derive(Clone, Eq, Hash, PartialEq)]
pub enum Splice {
    Cuts(Vec<Features>),
    TileMask,
    SpotQuery,
}

/// One variant of a program, ready for a material.
pub struct SplicedShader {
    pub shader: Gd<Shader>,
    /// For each include, the name of each uniform.
    names: Vec<Vec<StringName>>,
}

impl SplicedShader {
    pub fn name(&self, include: usize, uniform: Uniform) -> &StringName {
        &self.names[include][uniform as usize]
    }
}

/// A splice, and whether instance uniforms have been made ordinary ones.
type VariantKey = (Splice, bool);

/// A user's shader, and the variants made of it so far.
pub struct Program {
    code: String,
    /// The source and path of a shader that includes the cut by hand.
    own_source: Option<(String, GString)>,
    /// The user's uniforms.
    pub parameters: Vec<StringName>,
    pub instance_parameters: Vec<StringName>,
    pub traits: Traits,
    variants: RefCell<FxHashMap<VariantKey, Option<Rc<SplicedShader>>>>,
}

impl Program {
    /// `None` if it cannot take the splice. `complain` hears why, the first time only.
    /// One that `is_for_copy` takes no instance slots.
    pub fn variant(
        &self,
        splice: &Splice,
        is_for_copy: bool,
        complain: impl FnOnce(&str),
    ) -> Option<Rc<SplicedShader>> {
        let key = (splice.clone(), is_for_copy && !self.instance_parameters.is_empty());
        if let Some(known) = self.variants.borrow().get(&key) {
            return known.clone();
        }
        // The engine would only repeat its errors.
        let has_failed = self.variants.borrow().values().any(Option::is_none);
        if has_failed && *splice == Splice::SpotQuery {
            return None;
        }
        self.drop_surplus_variants();
        let built = self.build(splice, key.1);
        if let Some(reason) = built.as_ref().err().filter(|_| !has_failed) {
            complain(reason);
        }
        self.variants.borrow_mut().entry(key).or_insert(built.ok()).clone()
    }

    fn drop_surplus_variants(&self) {
        let is_nested = |(splice, _): &VariantKey| matches!(splice, Splice::Cuts(cuts) if cuts.len() > 1);
        let mut variants = self.variants.borrow_mut();
        if variants.keys().filter(|key| is_nested(key)).count() >= KEPT_NESTED_VARIANTS {
            variants.retain(|key, made| {
                !is_nested(key) || made.as_ref().is_none_or(|made| Rc::strong_count(made) > 1)
            });
        }
    }

    fn build(&self, splice: &Splice, is_for_copy: bool) -> Result<Rc<SplicedShader>, String> {
        let (mut shader, mut names) = (Shader::new_gd(), Vec::new());
        let fitted = |cuts| fit_varyings(cuts, free_varyings().saturating_sub(self.traits.varyings));
        let spliced = match (splice, &self.own_source) {
            (Splice::TileMask, _) => shader::mask_tiles(&self.code),
            (Splice::SpotQuery, _) => shader::spot_query(&self.code),
            (Splice::Cuts(cuts), None) => shader::splice(&self.code, &fitted(cuts)),
            // Shards must move after all of the shader's own code, so an include that the user placed stays idle.
            (Splice::Cuts(cuts), _) if cuts[0].shards => shader::splice(&self.code, &fitted(cuts)),
            (Splice::Cuts(cuts), Some((source, path))) if cuts.len() == 1 => {
                // Relative includes are found from the shader's path.
                shader.set_path_cache(&format!("{path}.dissolve"));
                shader::configure(source, &self.code, cuts[0])
            }
            // The include that the user placed takes the first cut, and the others are spliced in beside it.
            (Splice::Cuts(cuts), Some(_)) => {
                let first = self.build(&Splice::Cuts(vec![cuts[0]]), false)?;
                names.clone_from(&first.names);
                let code = RenderingServer::singleton().shader_get_code(first.shader.get_rid());
                shader::splice(&code.to_string(), &cuts[1..])
            }
        };
        let spliced = spliced.map_err(|error| error.to_string())?;
        shader.set_code(&if is_for_copy {
            shader::without_instance_uniforms(&spliced.code).0
        } else {
            spliced.code
        });
        // A shader that fails to compile lists no uniforms, and every include has some.
        if shader.get_shader_uniform_list().is_empty() {
            return Err("it does not compile with the cut in it".into());
        }
        let names_under = |prefix: &String| {
            Uniform::NAMES.iter().map(|name| StringName::from(&format!("{prefix}{name}"))).collect()
        };
        names.extend(spliced.prefixes.iter().map(names_under));
        Ok(Rc::new(SplicedShader { shader, names }))
    }
}

#[derive(Default)]
pub struct Programs {
    by_code: RefCell<FxHashMap<String, Rc<Program>>>,
    standard: RefCell<FxHashMap<Rid, Weak<Program>>>,
    default: OnceCell<Rc<Program>>,
    fallback: OnceCell<Rc<Program>>,
}

impl Programs {
    /// The program of a shader on the server; `None` if the server has no code for it.
    pub fn of(&self, rid: Rid, resource: Option<&Gd<Shader>>) -> Option<Rc<Program>> {
        let server = RenderingServer::singleton();
        let code = server.shader_get_code(rid).to_string();
        let mut known = self.by_code.borrow_mut();
        if code.is_empty() || known.contains_key(&code) {
            return known.get(&code).cloned();
        }
        if known.len() >= KEPT_PROGRAMS {
            known.retain(|_, program| Rc::strong_count(program) > 1);
        }
        let own_source = resource
            .filter(|_| shader::includes_cut(&code))
            .map(|own| (own.get_code().to_string(), own.get_path()));
        let is_ours = |name: &str| {
            own_source.is_some()
                && name.strip_prefix("dissolve_").is_some_and(|name| Uniform::NAMES.contains(&name))
        };
        let parameters = (server.get_shader_parameter_list(rid).iter_shared())
            .filter(|entry| entry.get("type").is_some_and(|kind| kind.booleanize()))
            .filter_map(|entry| Some(entry.get("name")?.to_string()))
            .filter(|name| !is_ours(name))
            .map(|name| StringName::from(&name))
            .collect();
        // The server's list of an instance's parameters crashes with a render thread.
        let instance_parameters =
            shader::without_instance_uniforms(&code).1.iter().map(StringName::from).collect();
        let program = Rc::new(Program {
            code: code.clone(),
            own_source,
            parameters,
            instance_parameters,
            traits: Traits::of(&code),
            variants: RefCell::default(),
        });
        known.insert(code, Rc::clone(&program));
        Some(program)
    }

    /// As [`Self::of`], for a standard material's shader, whose code never changes.
    pub fn of_standard(&self, rid: Rid) -> Option<Rc<Program>> {
        let mut known = self.standard.borrow_mut();
        known.get(&rid).and_then(Weak::upgrade).or_else(|| {
            // Such a shader gets a new RID each time that its last material is freed.
            if known.len() >= KEPT_PROGRAMS {
                known.clear();
            }
            self.of(rid, None).inspect(|program| _ = known.insert(rid, Rc::downgrade(program)))
        })
    }

    /// For surfaces with no material.
    pub fn default_material(&self) -> Rc<Program> {
        Rc::clone(self.default.get_or_init(|| self.built_in(DEFAULT_MATERIAL)))
    }

    /// For materials whose own shader cannot be had or cannot take the cut.
    pub fn fallback(&self) -> Rc<Program> {
        Rc::clone(self.fallback.get_or_init(|| self.built_in(FALLBACK_MATERIAL)))
    }

    fn built_in(&self, code: &str) -> Rc<Program> {
        let declared =
            code.lines().filter_map(|line| line.strip_prefix("uniform ")?.split([' ', ';']).nth(1));
        let parameters = declared.map(StringName::from).collect();
        Rc::new(Program {
            code: code.into(),
            own_source: None,
            parameters,
            instance_parameters: Vec::new(),
            traits: Traits::default(),
            variants: RefCell::default(),
        })
    }

    /// The number of shaders made so far.
    pub fn variant_count(&self) -> usize {
        self.by_code.borrow().values().map(|program| program.variants.borrow().len()).sum()
    }
}
