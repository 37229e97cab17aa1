@tool
extends Node
## The editor's tools for a DissolvePlayer. The library's own plugin adds this, so there is nothing to enable.

const AimHandles := preload("aim_handles.gd")
const HelpReloader := preload("help_reloader.gd")
const PresetInspector := preload("preset_inspector.gd")
const Toolbar := preload("toolbar.gd")

var _handles := AimHandles.new()
var _toolbar := Toolbar.new()
var _inspector := PresetInspector.new()

@onready var _plugin: EditorPlugin = get_parent()


func _ready() -> void:
	add_child(HelpReloader.new())
	_plugin.add_inspector_plugin(_inspector)
	_plugin.add_control_to_container(EditorPlugin.CONTAINER_SPATIAL_EDITOR_BOTTOM, _toolbar)
	# The inspector may be showing the effect or a layer, so these cannot wait for the player to be edited.
	_plugin.set_input_event_forwarding_always_enabled()
	_plugin.set_force_draw_over_forwarding_enabled()
	EditorInterface.get_selection().selection_changed.connect(_follow_selection)
	_follow_selection()


func _exit_tree() -> void:
	_plugin.remove_inspector_plugin(_inspector)
	_plugin.remove_control_from_container(EditorPlugin.CONTAINER_SPATIAL_EDITOR_BOTTOM, _toolbar)
	_toolbar.free()


func _process(_delta: float) -> void:
	if _handles.follow(_toolbar.get_player()):
		_plugin.update_overlays()


## Says whether the 3D view must not have `event` too.
func take_input(camera: Camera3D, event: InputEvent) -> bool:
	return _handles.take_input(camera, event)


func draw_over(overlay: Control) -> void:
	_handles.draw(overlay)


## Opening a resource empties the selection, so the player is kept until another node is selected.
func _follow_selection() -> void:
	var selected := EditorInterface.get_selection().get_selected_nodes()
	if not selected.is_empty():
		_toolbar.edit(selected[0] as DissolvePlayer)
