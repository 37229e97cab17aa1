//! Fades a light, a decal or an emitter along with its target. It is back to full on drop.

use std::rc::Rc;

use godot::classes::light_3d::Param;
use godot::classes::{
    ClassDb, CpuParticles3D, Decal, GpuParticles3D, Light3D, RenderingServer, VisualInstance3D,
};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

use super::proxy::disable_interpolation;
use crate::engine::convert::ToEngine;
use crate::engine::scenario_of;
use crate::scene::Source;

pub(super) struct Fade {
    source: Rc<Source>,
    /// Lights and decals do not give out their server objects, so a copy outside the tree fades in their place.
    copy: Option<Gd<VisualInstance3D>>,
    /// It has limited the instances that a CPUParticles3D shows.
    has_thinned: bool,
}

impl Fade {
    /// The source must be alive.
    pub fn new(source: &Rc<Source>) -> Self {
        let is_copied = source.node.is_class("Light3D") || source.node.is_class("Decal");
        Self {
            source: Rc::clone(source),
            copy: is_copied.then(|| copy_of(&source.node)).flatten(),
            has_thinned: false,
        }
    }

    /// Whether the original must be hidden.
    pub fn draws_a_copy(&self) -> bool {
        self.copy.is_some()
    }

    /// Scales what the node is set to now by the share that is `left`, so that a flickering light goes on
    /// flickering. The source must be alive.
    pub fn refresh(&mut self, left: f32) {
        let Some(copy) = &mut self.copy else { return self.thin_out(left) };
        let (mut server, instance) = (RenderingServer::singleton(), copy.get_instance());
        let transform = self.source.transform().filter(|_| self.source.is_visible());
        server.instance_set_visible(instance, transform.is_some());
        let Some(transform) = transform else { return };
        server.instance_set_scenario(instance, scenario_of(&self.source.node));
        server.instance_set_transform(instance, transform.to_engine());
        match_class! { self.source.node.clone(),
            light @ Light3D => {
                copy.set("light_color", &light.get_color().to_variant());
                copy.set("light_energy", &(light.get_param(Param::ENERGY) * left).to_variant());
            },
            decal @ Decal => copy.set("modulate", &(decal.get_modulate() * Color::WHITE.with_alpha(left)).to_variant()),
        }
    }

    fn thin_out(&mut self, left: f32) {
        let mut server = RenderingServer::singleton();
        match_class! { self.source.node.clone(),
            particles @ GpuParticles3D => {
                server.particles_set_amount_ratio(particles.get_base(), particles.get_amount_ratio() * left)
            },
            particles @ CpuParticles3D => {
                // An emitter that has never run shows no instances, and has not written them either.
                self.has_thinned |= particles.is_emitting() && left < 1.0;
                if self.has_thinned {
                    let count = (particles.get_amount() as f32 * left).ceil().max(1.0) as i32;
                    server.multimesh_set_visible_instances(particles.get_base(), if left < 1.0 { count } else { -1 });
                }
            },
        }
    }
}

impl Drop for Fade {
    fn drop(&mut self) {
        match self.copy.take() {
            Some(copy) => copy.free(),
            None if self.source.is_alive() => self.thin_out(1.0),
            None => {}
        }
    }
}

/// Has the stored properties of the original's class, and no script.
fn copy_of(original: &Node3D) -> Option<Gd<VisualInstance3D>> {
    let (classes, class) = (ClassDb::singleton(), StringName::from(&original.get_class()));
    let mut copy: Gd<VisualInstance3D> = classes.instantiate(&class).try_to().ok()?;
    let (properties, inherited) =
        (classes.class_get_property_list(&class), classes.class_get_property_list("Node3D").len());
    for property in properties.iter_shared().take(properties.len() - inherited) {
        if property.get_or_nil("usage").to::<PropertyUsageFlags>().is_set(PropertyUsageFlags::STORAGE) {
            let name = StringName::from(&property.get_or_nil("name").to_string());
            copy.set(&name, &original.get(&name));
        }
    }
    disable_interpolation(copy.get_instance());
    Some(copy)
}
