//! Adds the volume's gizmo, and the scripts in the addon's `editor` folder, to the editor.

use godot::classes::{EditorPlugin, IEditorPlugin, Script};
use godot::prelude::*;

use super::volume::gizmo::DissolveVolumeGizmo;
use crate::engine::addon_folder;

// The engine adds it to the editor by itself.
#[derive(GodotClass)]
#[class(base = EditorPlugin, init, internal, tool)]
struct DissolveEditorPlugin {
    gizmo: Option<Gd<DissolveVolumeGizmo>>,
    /// They are GDScript, as binding their controls would make every exported game need those classes.
    tools: Option<Gd<Node>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for DissolveEditorPlugin {
    fn enter_tree(&mut self) {
        let gizmo = DissolveVolumeGizmo::with_materials();
        self.base_mut().add_node_3d_gizmo_plugin(&gizmo);
        self.gizmo = Some(gizmo);
        let script = try_load::<Script>(&addon_folder().path_join("editor/plugin.gd"));
        self.tools = script.ok().and_then(|mut script| script.call("new", &[]).try_to().ok());
        if let Some(tools) = self.tools.clone() {
            self.base_mut().add_child(&tools);
        }
    }

    fn exit_tree(&mut self) {
        if let Some(gizmo) = self.gizmo.take() {
            self.base_mut().remove_node_3d_gizmo_plugin(&gizmo);
        }
        self.tools.take().into_iter().for_each(Gd::free);
    }
}
