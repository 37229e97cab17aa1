//! Adds the volume's gizmo, and the scripts in the addon's `editor` folder, to the editor.

use godot::classes::editor_plugin::AfterGuiInput;
use godot::classes::{Camera3D, Control, EditorPlugin, IEditorPlugin, InputEvent, Script};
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

impl DissolveEditorPlugin {
    fn call_tools(&mut self, method: &str, arguments: &[Variant]) -> Variant {
        // An edit makes the editor ask each plugin whether it handles the edited object.
        let (tools, _allows_reentry) = (self.tools.clone(), self.base_mut());
        tools.map(|mut tools| tools.call(method, arguments)).unwrap_or_default()
    }
}

#[godot_api]
impl IEditorPlugin for DissolveEditorPlugin {
    fn enter_tree(&mut self) {
        let gizmo = DissolveVolumeGizmo::with_materials();
        self.base_mut().add_node_3d_gizmo_plugin(&gizmo);
        self.gizmo = Some(gizmo);
        let script = try_load::<Script>(&addon_folder().path_join("editor/tools.gd"));
        self.tools = script.ok().and_then(|mut script| script.call("new", &[]).try_to().ok());
        if let Some(tools) = self.tools.clone() {
            self.base_mut().add_child(&tools);
        }
    }

    fn forward_3d_gui_input(&mut self, camera: Option<Gd<Camera3D>>, event: Option<Gd<InputEvent>>) -> i32 {
        let is_taken = self.call_tools("take_input", vslice![camera, event]).booleanize();
        if is_taken { AfterGuiInput::STOP } else { AfterGuiInput::PASS }.ord()
    }

    fn forward_3d_force_draw_over_viewport(&mut self, overlay: Option<Gd<Control>>) {
        self.call_tools("draw_over", vslice![overlay]);
    }

    fn exit_tree(&mut self) {
        if let Some(gizmo) = self.gizmo.take() {
            self.base_mut().remove_node_3d_gizmo_plugin(&gizmo);
        }
        self.tools.take().into_iter().for_each(Gd::free);
    }
}
