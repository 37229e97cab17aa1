//! Follows the users' materials that are being cut: their shaders, and the values that the game gives them.

use std::cell::{Cell, OnceCell, Ref, RefCell};
use std::rc::{Rc, Weak};

use godot::classes::{BaseMaterial3D, ClassDb, RenderingServer, Shader, ShaderMaterial};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::fingerprint::Fingerprints;
use super::probe;
use super::programs::{Program, Programs};
use crate::report;
use crate::scene::Look;
use crate::services::Library;

/// A [`Look`] that keeps nothing alive.
type LookId = (Option<InstanceId>, Option<Rid>);

/// One material, shared by all the surfaces that it draws.
pub struct Original {
    pub look: Look,
    class: Class,
    property_names: OnceCell<Vec<StringName>>,
    state: RefCell<State>,
    /// It is in [`Originals::unasked`].
    is_unasked: Cell<bool>,
}

/// Found once, as a cast in every frame would cost more than the polling.
enum Class {
    Standard(Gd<BaseMaterial3D>),
    Shaded(Gd<ShaderMaterial>),
    /// No material, or one that the engine draws as none.
    Default,
}

#[derive(Default)]
pub struct State {
    /// `None` until the probe has answered.
    pub program: Option<Rc<Program>>,
    /// For each of the program's parameters: its value, and the version in which that last changed.
    pub values: Vec<(Variant, u32)>,
    pub version: u32,
    fingerprint: u64,
    properties: Option<u32>,
    polled: Option<u64>,
}

#[derive(Default)]
pub struct Originals {
    pub programs: Programs,
    live: RefCell<FxHashMap<LookId, Weak<Original>>>,
    unasked: RefCell<Vec<Weak<Original>>>,
    /// A label gets new parameters with each change, and would never be cut if each had to wait for the probe.
    stand_ins: RefCell<FxHashMap<InstanceId, Rc<Program>>>,
    fingerprints: Fingerprints,
    frame: Cell<u64>,
    has_warned: Cell<bool>,
}

impl Originals {
    pub fn of(&self, look: &Look) -> Rc<Original> {
        let mut live = self.live.borrow_mut();
        let known = live.entry((look.material.as_ref().map(Gd::instance_id), look.parameters)).or_default();
        let original = known.upgrade().unwrap_or_else(|| Rc::new(Original::new(look)));
        // A probe that was freed along with its sim never answers.
        if original.state.borrow().program.is_none() && !original.is_unasked.get() {
            self.find_program(&original);
        }
        *known = Rc::downgrade(&original);
        original
    }

    /// Lets [`Self::poll`] look at each material once more.
    pub fn begin_frame(&self) {
        self.frame.update(|frame| frame + 1);
    }

    /// Materials have no signal for a changed value, so they are compared once a frame.
    pub fn poll<'a>(&self, original: &'a Rc<Original>) -> Ref<'a, State> {
        if original.state.borrow().polled != Some(self.frame.get()) {
            if original.state.borrow().fingerprint != original.fingerprint(&self.fingerprints) {
                self.find_program(original);
            }
            let mut state = original.state.borrow_mut();
            state.polled = Some(self.frame.get());
            let properties = original.properties_hash();
            if properties.is_none() || properties != std::mem::replace(&mut state.properties, properties) {
                state.read_values(original);
            }
        }
        original.state.borrow()
    }

    fn find_program(&self, original: &Rc<Original>) {
        original.state.borrow_mut().fingerprint = original.fingerprint(&self.fingerprints);
        if let Some(program) = original.stand_in().and_then(|id| self.stand_ins.borrow().get(&id).cloned()) {
            return original.set_program(program);
        }
        if let Class::Standard(_) = original.class {
            if !original.is_unasked.replace(true) {
                self.unasked.borrow_mut().push(Rc::downgrade(original));
            }
            return;
        }
        let program = original.shader().and_then(|shader| self.programs.of(shader.get_rid(), Some(&shader)));
        original.set_program(program.unwrap_or_else(|| self.programs.default_material()));
    }

    /// Sends the probe for the standard materials that wait for their code. `host` is in the tree.
    pub fn ask(library: &Rc<Library>, host: &Gd<Node>) {
        let waiting: Vec<Rc<Original>> =
            library.originals.unasked.take().iter().filter_map(Weak::upgrade).collect();
        if waiting.is_empty() {
            return;
        }
        waiting.iter().for_each(|original| original.is_unasked.set(false));
        let materials: Vec<_> =
            waiting.iter().filter_map(|original| original.look.material.clone()).collect();
        let library = Rc::clone(library);
        probe::ask(host, &materials, move |shaders| {
            let originals = &library.originals;
            for (index, original) in waiting.iter().enumerate() {
                let program =
                    shaders.as_ref().and_then(|shaders| originals.programs.of_standard(shaders[index]));
                if program.is_none() && !originals.has_warned.replace(true) {
                    report::warning(
                        "this engine does not give out the code of standard materials, so they are cut with a plain shader.",
                    );
                }
                let program = program.unwrap_or_else(|| originals.programs.fallback());
                originals
                    .stand_ins
                    .borrow_mut()
                    .extend(original.stand_in().map(|id| (id, Rc::clone(&program))));
                original.set_program(program);
            }
        });
    }

    pub fn sweep(&self) {
        self.live.borrow_mut().retain(|_, original| original.strong_count() > 0);
        self.fingerprints.sweep();
    }
}

impl Original {
    fn new(look: &Look) -> Self {
        let class = match look.material.clone().map(Gd::try_cast) {
            Some(Ok(standard)) => Class::Standard(standard),
            Some(Err(other)) => other.try_cast().map_or(Class::Default, Class::Shaded),
            None => Class::Default,
        };
        Self {
            look: look.clone(),
            class,
            property_names: OnceCell::new(),
            state: RefCell::default(),
            is_unasked: Cell::new(false),
        }
    }

    fn shader(&self) -> Option<Gd<Shader>> {
        if let Class::Shaded(material) = &self.class { material.get_shader() } else { None }
    }

    /// Asking a render thread for values stalls it, so there the material's own properties tell when to ask.
    fn properties_hash(&self) -> Option<u32> {
        let Class::Standard(material) = &self.class else { return None };
        let names = self.property_names.get_or_init(|| {
            let is_needed =
                self.look.parameters.is_none() && !RenderingServer::singleton().is_on_render_thread();
            let listed = if is_needed {
                ClassDb::singleton().class_get_property_list("BaseMaterial3D")
            } else {
                Array::new()
            };
            listed
                .iter_shared()
                .map(|property| StringName::from(&property.get_or_nil("name").to_string()))
                .collect()
        });
        names
            .iter()
            .map(|name| material.get(name).hash_u32())
            .reduce(|hash, next| hash.wrapping_mul(31) ^ next)
    }

    fn fingerprint(&self, prints: &Fingerprints) -> u64 {
        match &self.class {
            Class::Standard(material) => prints.of_standard(material),
            _ => self.shader().map_or(0, |shader| prints.of_shader(&shader)),
        }
    }

    /// Its material, if that is one of ours which stands in for a sprite's or a label's.
    fn stand_in(&self) -> Option<InstanceId> {
        self.look.parameters.and(self.look.material.as_ref()).map(Gd::instance_id)
    }

    fn set_program(&self, program: Rc<Program>) {
        let mut state = self.state.borrow_mut();
        state.values = vec![(Variant::nil(), 0); program.parameters.len()];
        (state.program, state.polled, state.properties) = (Some(program), None, None);
    }
}

impl State {
    fn read_values(&mut self, original: &Original) {
        let (Some(program), Some(material)) = (&self.program, &original.look.material) else { return };
        let (server, shader) = (RenderingServer::singleton(), original.shader());
        let holder = original.look.parameters.unwrap_or_else(|| material.get_rid());
        let next_version = self.version + 1;
        for (name, (known, version)) in program.parameters.iter().zip(&mut self.values) {
            let mut value = match &original.class {
                Class::Shaded(material) => material.get_shader_parameter(name),
                _ => server.material_get_param(holder, name),
            };
            // Default textures belong to the Shader resource, not to its code.
            if let Some(shader) = shader.as_ref().filter(|_| value.is_nil()) {
                value =
                    shader.get_default_texture_parameter(name).map_or(value, |texture| texture.to_variant());
            }
            if value != *known {
                // The game may edit its array in place, and a shared one would always seem unchanged.
                let is_array = value.get_type().ord() >= VariantType::ARRAY.ord();
                let value = if is_array { value.call("duplicate", &[]) } else { value };
                (*known, *version, self.version) = (value, next_version, next_version);
            }
        }
    }
}
