//! Follows the users' materials that are being cut: their shaders, and the values that the game gives them.

use std::cell::{Cell, OnceCell, Ref, RefCell};
use std::rc::{Rc, Weak};

use godot::classes::{BaseMaterial3D, ClassDb, Material, RenderingServer, Shader, ShaderMaterial};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::fingerprint::Fingerprints;
use super::programs::{Program, Programs};
use super::shader_probe;
use crate::engine::report;

/// One material, shared by all the surfaces that it draws.
pub struct Original {
    /// `None` for the engine's default material.
    pub material: Option<Gd<Material>>,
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
    live: RefCell<FxHashMap<Option<InstanceId>, Weak<Original>>>,
    unasked: RefCell<Vec<Rc<Original>>>,
    /// The fingerprint and the program that each standard material last had. A material that is put on just before
    /// a frame is drawn cannot wait for the probe.
    last_programs: RefCell<FxHashMap<InstanceId, (u64, Rc<Program>)>>,
    fingerprints: Fingerprints,
    frame: Cell<u64>,
    has_warned: Cell<bool>,
}

impl Originals {
    pub fn of(&self, material: Option<&Gd<Material>>) -> Rc<Original> {
        let mut live = self.live.borrow_mut();
        let known = live.entry(material.map(Gd::instance_id)).or_default();
        known.upgrade().unwrap_or_else(|| {
            let original = Rc::new(Original::new(material));
            self.find_program(&original);
            *known = Rc::downgrade(&original);
            original
        })
    }

    /// Fetches a standard material's code ahead of its use.
    pub fn prefetch(&self, material: &Gd<Material>) {
        if !self.last_programs.borrow().contains_key(&material.instance_id())
            && material.is_class("BaseMaterial3D")
        {
            self.of(Some(material));
        }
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
        let fingerprint = original.fingerprint(&self.fingerprints);
        original.state.borrow_mut().fingerprint = fingerprint;
        let Class::Standard(material) = &original.class else {
            let program =
                original.shader().and_then(|shader| self.programs.of(shader.get_rid(), Some(&shader)));
            return original.set_program(program.unwrap_or_else(|| self.programs.default_material()));
        };
        match self.last_programs.borrow().get(&material.instance_id()) {
            Some((last, program)) if *last == fingerprint => original.set_program(Rc::clone(program)),
            _ if original.is_unasked.replace(true) => {}
            _ => self.unasked.borrow_mut().push(Rc::clone(original)),
        }
    }

    /// Sends the probe for the standard materials that wait for their code.
    pub fn ask(self: &Rc<Self>) {
        let waiting = self.unasked.take();
        if waiting.is_empty() {
            return;
        }
        waiting.iter().for_each(|original| original.is_unasked.set(false));
        let (materials, this) =
            (waiting.iter().filter_map(|original| original.material.clone()), Rc::clone(self));
        shader_probe::ask(materials.collect(), move |shaders| {
            for (index, original) in waiting.iter().enumerate() {
                this.answer(original, shaders.as_ref().map(|shaders| shaders[index]));
            }
        });
    }

    fn answer(&self, original: &Original, shader: Option<Rid>) {
        let program = shader.and_then(|shader| self.programs.of_standard(shader));
        if program.is_none() && !self.has_warned.replace(true) {
            report::warning(
                "this engine does not give out the code of standard materials, so they are cut with a plain shader.",
            );
        }
        let (program, fingerprint) =
            (program.unwrap_or_else(|| self.programs.fallback()), original.state.borrow().fingerprint);
        // The answer is for the material as it was, if the game has changed it meanwhile.
        if let Some(material) =
            original.material.as_ref().filter(|_| fingerprint == original.fingerprint(&self.fingerprints))
        {
            self.last_programs
                .borrow_mut()
                .insert(material.instance_id(), (fingerprint, Rc::clone(&program)));
        }
        original.set_program(program);
    }

    pub fn sweep(&self) {
        self.live.borrow_mut().retain(|_, original| original.strong_count() > 0);
        self.last_programs.borrow_mut().retain(|material, _| material.lookup_validity());
        self.fingerprints.sweep();
    }
}

impl Original {
    fn new(material: Option<&Gd<Material>>) -> Self {
        let class = match material.cloned().map(Gd::try_cast) {
            Some(Ok(standard)) => Class::Standard(standard),
            Some(Err(other)) => other.try_cast().map_or(Class::Default, Class::Shaded),
            None => Class::Default,
        };
        Self {
            material: material.cloned(),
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
            let is_needed = !RenderingServer::singleton().is_on_render_thread();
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

    fn set_program(&self, program: Rc<Program>) {
        let mut state = self.state.borrow_mut();
        state.values = vec![(Variant::nil(), 0); program.parameters.len()];
        (state.program, state.polled, state.properties) = (Some(program), None, None);
    }
}

impl State {
    fn read_values(&mut self, original: &Original) {
        let (Some(program), Some(material)) = (&self.program, &original.material) else { return };
        let (server, shader) = (RenderingServer::singleton(), original.shader());
        let holder = material.get_rid();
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
