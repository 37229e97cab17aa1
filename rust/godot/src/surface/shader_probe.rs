//! The one route to a BaseMaterial3D's generated shader.
//!
//! `inspect_native_shader_code` is meant for the editor's shader dialog: it makes a deferred call, with the
//! shader's RID, to every node in a certain group. The probe joins that group for a moment.

use godot::classes::Material;
use godot::classes::node::InternalMode;
use godot::prelude::*;

use crate::engine::connection::defer;
use crate::engine::scene_tree;

const GROUP: &str = "_native_shader_source_visualizer";

/// Used by [DissolveSim] to read the code of standard materials.
#[derive(GodotClass)]
#[class(base = Node, init, internal, tool)]
pub struct DissolveShaderProbe {
    answers: Vec<Rid>,
}

#[godot_api]
impl DissolveShaderProbe {
    #[func(rename = _inspect_shader)]
    fn receive(&mut self, shader: Rid) {
        self.answers.push(shader);
    }
}

/// Gives `on_answer` the shaders of `materials`, in order, within the present or next flush of deferred calls;
/// or `None` if the engine does not answer for each.
pub fn ask(materials: Vec<Gd<Material>>, on_answer: impl FnOnce(Option<Vec<Rid>>) + 'static) {
    // Deferred, as adding a node runs the game's signal handlers.
    defer(move || {
        if let Some(root) = scene_tree().and_then(|tree| tree.get_root()) {
            ask_now(&root.upcast(), &materials, on_answer);
        }
    });
}

fn ask_now(host: &Gd<Node>, materials: &[Gd<Material>], on_answer: impl FnOnce(Option<Vec<Rid>>) + 'static) {
    let mut probe = DissolveShaderProbe::new_alloc();
    host.clone().add_child_ex(&probe).internal(InternalMode::BACK).done();
    // In the editor the dialog is a member, and would pop up.
    let others = host.get_tree().get_nodes_in_group(GROUP);
    others.iter_shared().for_each(|mut other| other.remove_from_group(GROUP));
    probe.clone().upcast::<Node>().add_to_group(GROUP);
    materials.iter().for_each(|material| material.clone().inspect_native_shader_code());
    probe.clone().upcast::<Node>().remove_from_group(GROUP);
    others.iter_shared().for_each(|mut other| other.add_to_group(GROUP));

    let asked = materials.len();
    defer(move || {
        if probe.is_instance_valid() {
            let answers = std::mem::take(&mut probe.bind_mut().answers);
            probe.free();
            on_answer(Some(answers).filter(|answers| answers.len() == asked));
        }
    });
}
