//! Fades a target's lights, decals and particles along with its surface.

use godot::classes::light_3d::Param;
use godot::classes::{
    ClassDb, CpuParticles3D, Decal, GpuParticles3D, Light3D, RenderingServer, VisualInstance3D,
};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

use super::{Claim, Override};
use crate::scene::Slot;

/// Brings them back to full on drop.
#[derive(Default)]
pub struct Ambience {
    faded: Vec<(Gd<VisualInstance3D>, Option<Twin>)>,
}

/// Lights and decals keep their server objects to themselves, so a copy outside the tree fades in their place.
struct Twin {
    node: Gd<VisualInstance3D>,
    _original_hidden: Claim,
}

impl Ambience {
    /// Scales what each node is set to now, so that a flickering light goes on flickering.
    pub fn fade(&mut self, nodes: &[Gd<VisualInstance3D>], left: f32) {
        let is_fading = left > 0.0 && left < 1.0;
        if is_fading && self.faded.is_empty() {
            let present = nodes.iter().filter(|node| node.is_instance_valid());
            self.faded.extend(present.map(|node| (node.clone(), Twin::of(node))));
        }
        for (node, twin) in &mut self.faded {
            match twin {
                Some(twin) => twin.follow(node, left),
                None if node.is_instance_valid() => thin_out(node, if is_fading { left } else { 1.0 }),
                None => {}
            }
        }
        if !is_fading {
            self.faded.clear();
        }
    }
}

impl Drop for Ambience {
    fn drop(&mut self) {
        self.fade(&[], 1.0);
    }
}

impl Twin {
    fn of(original: &Gd<VisualInstance3D>) -> Option<Self> {
        if !original.is_class("Light3D") && !original.is_class("Decal") {
            return None;
        }
        let classes = ClassDb::singleton();
        let mut node: Gd<VisualInstance3D> =
            classes.instantiate(&StringName::from(&original.get_class())).try_to().ok()?;
        let inherited = classes.class_get_property_list("Node3D").len();
        let properties = classes.class_get_property_list(&StringName::from(&original.get_class()));
        for property in properties.iter_shared().take(properties.len() - inherited) {
            if property.get("usage")?.try_to::<PropertyUsageFlags>().ok()?.is_set(PropertyUsageFlags::STORAGE)
            {
                let name = StringName::from(&property.get("name")?.to_string());
                node.set(&name, &original.get(&name));
            }
        }
        Some(Self { node, _original_hidden: Claim::new(Slot::of(original), Override::Hidden) })
    }

    fn follow(&mut self, original: &Gd<VisualInstance3D>, left: f32) {
        let (mut server, instance) = (RenderingServer::singleton(), self.node.get_instance());
        let is_shown =
            original.is_instance_valid() && original.is_inside_tree() && original.is_visible_in_tree();
        server.instance_set_visible(instance, is_shown);
        let Some(world) = is_shown.then(|| original.get_world_3d()).flatten() else { return };
        server.instance_set_scenario(instance, world.get_scenario());
        server.instance_set_transform(instance, original.get_global_transform());
        match_class! { original.clone(),
            light @ Light3D => {
                self.node.set("light_color", &light.get_color().to_variant());
                self.node.set("light_energy", &(light.get_param(Param::ENERGY) * left).to_variant());
            },
            decal @ Decal => self.node.set("modulate", &(decal.get_modulate() * Color::WHITE.with_alpha(left)).to_variant()),
        }
    }
}

impl Drop for Twin {
    fn drop(&mut self) {
        self.node.clone().free();
    }
}

fn thin_out(node: &Gd<VisualInstance3D>, left: f32) {
    let (mut server, base) = (RenderingServer::singleton(), node.get_base());
    match_class! { node.clone(),
        particles @ GpuParticles3D => server.particles_set_amount_ratio(base, particles.get_amount_ratio() * left),
        particles @ CpuParticles3D => {
            // The node shows none while it is idle, and that must stay its decision.
            if server.multimesh_get_visible_instances(base) != 0 {
                let count = (particles.get_amount() as f32 * left).ceil().max(1.0) as i32;
                server.multimesh_set_visible_instances(base, if left < 1.0 { count } else { -1 });
            }
        },
    }
}
