@tool
extends EditorPlugin
## The editor's tools for a DissolvePlayer. The library adds this to the editor, so there is nothing to enable.

const AimHandles := preload("aim_handles.gd")
const PresetInspector := preload("preset_inspector.gd")
const Toolbar := preload("toolbar.gd")

var handles := AimHandles.new()
var toolbar := Toolbar.new()
var _inspector := PresetInspector.new()


func _enter_tree() -> void:
	add_inspector_plugin(_inspector)
	add_control_to_container(CONTAINER_SPATIAL_EDITOR_BOTTOM, toolbar)
	# The inspector may be showing the effect or a layer, so these cannot wait for the player to be the edited object.
	set_input_event_forwarding_always_enabled()
	set_force_draw_over_forwarding_enabled()
	EditorInterface.get_selection().selection_changed.connect(_follow_selection)
	_follow_selection()


func _exit_tree() -> void:
	remove_inspector_plugin(_inspector)
	remove_control_from_container(CONTAINER_SPATIAL_EDITOR_BOTTOM, toolbar)
	toolbar.free()


func _process(_delta: float) -> void:
	if handles.follow(toolbar.get_player()):
		update_overlays()


func _forward_3d_gui_input(camera: Camera3D, event: InputEvent) -> int:
	return AFTER_GUI_INPUT_STOP if handles.take_input(camera, event) else AFTER_GUI_INPUT_PASS


func _forward_3d_force_draw_over_viewport(overlay: Control) -> void:
	handles.draw(overlay)


## Opening a resource empties the selection, so the player is kept until another node is selected.
func _follow_selection() -> void:
	var selected := EditorInterface.get_selection().get_selected_nodes()
	if not selected.is_empty():
		toolbar.edit(selected[0] as DissolvePlayer)
