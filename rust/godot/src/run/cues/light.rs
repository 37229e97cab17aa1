//! The lights that ride fronts.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glam::{Affine3A, Vec3};
use godot::classes::RenderingServer;
use godot::classes::rendering_server::LightParam;
use godot::prelude::*;

use crate::engine::convert::ToEngine;
use crate::engine::scenario_of;
use crate::scene::Target;
use crate::spec::LightSpec;

/// Mobile and Compatibility light a mesh with eight omni lights, and half of those stay the game's.
const MAX_LIGHTS: usize = 4;

#[derive(Default)]
pub struct Lights(RefCell<Vec<Rc<OmniLight>>>);

struct OmniLight {
    light: Rid,
    instance: Rid,
    scenario: Cell<Rid>,
}

/// It goes dark and back to the pool on drop.
pub struct Light(Rc<OmniLight>);

impl Lights {
    /// `None` while all are in use.
    pub fn take(&self) -> Option<Light> {
        let mut pool = self.0.borrow_mut();
        let is_idle = |light: &&Rc<OmniLight>| Rc::strong_count(light) == 1;
        if pool.len() < MAX_LIGHTS && pool.iter().find(is_idle).is_none() {
            let mut server = RenderingServer::singleton();
            let (light, instance) = (server.omni_light_create(), server.instance_create());
            server.instance_set_base(instance, light);
            pool.push(Rc::new(OmniLight { light, instance, scenario: Cell::new(Rid::Invalid) }));
        }
        pool.iter().find(is_idle).cloned().map(Light)
    }

    pub fn in_use(&self) -> usize {
        self.0.borrow().iter().filter(|light| Rc::strong_count(light) > 1).count()
    }
}

impl Light {
    /// The cameras that see `target` see it.
    pub fn show(&self, spec: LightSpec, brightness: f32, position: Vec3, target: &Target) {
        let (mut server, OmniLight { light, instance, .. }) = (RenderingServer::singleton(), &*self.0);
        server.light_set_color(*light, spec.color);
        server.light_set_param(*light, LightParam::ENERGY, spec.energy * brightness);
        server.light_set_param(*light, LightParam::RANGE, spec.range);
        server.instance_set_layer_mask(*instance, target.main().layers());
        if position.is_finite() {
            server.instance_set_transform(*instance, Affine3A::from_translation(position).to_engine());
        }
        let scenario = scenario_of(&target.root);
        if self.0.scenario.replace(scenario) != scenario {
            server.instance_set_scenario(*instance, scenario);
        }
    }
}

impl Drop for Light {
    fn drop(&mut self) {
        RenderingServer::singleton().instance_set_scenario(self.0.instance, Rid::Invalid);
        self.0.scenario.set(Rid::Invalid);
    }
}

impl Drop for OmniLight {
    fn drop(&mut self) {
        [self.instance, self.light].into_iter().for_each(|rid| RenderingServer::singleton().free_rid(rid));
    }
}
