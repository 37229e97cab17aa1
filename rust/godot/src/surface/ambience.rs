//! Fades a target's lights, decals and particles along with its surface.

use godot::classes::light_3d::Param;
use godot::classes::rendering_server::LightParam;
use godot::classes::{CpuParticles3D, Decal, GpuParticles3D, Light3D, RenderingServer, VisualInstance3D};
use godot::prelude::*;

/// Brings them back to full on drop.
#[derive(Default)]
pub struct Ambience {
    faded: Vec<Gd<VisualInstance3D>>,
}

impl Ambience {
    /// Scales what each node is set to now, so that a flickering light goes on flickering.
    pub fn fade(&mut self, nodes: &[Gd<VisualInstance3D>], left: f32) {
        if left < 1.0 && self.faded.is_empty() {
            self.faded.extend(nodes.iter().filter(|node| node.is_instance_valid()).cloned());
        }
        self.faded.iter().filter(|node| node.is_instance_valid()).for_each(|node| set_strength(node, left));
        if left >= 1.0 {
            self.faded.clear();
        }
    }
}

impl Drop for Ambience {
    fn drop(&mut self) {
        self.fade(&[], 1.0);
    }
}

fn set_strength(node: &Gd<VisualInstance3D>, left: f32) {
    let (mut server, base) = (RenderingServer::singleton(), node.get_base());
    match_class! { node.clone(),
        light @ Light3D => server.light_set_param(base, LightParam::ENERGY, light.get_param(Param::ENERGY) * left),
        decal @ Decal => server.decal_set_modulate(base, decal.get_modulate() * Color::WHITE.with_alpha(left)),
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
