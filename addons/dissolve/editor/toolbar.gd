@tool
extends HBoxContainer
## Play and scrub controls under the 3D view, which stay there however far the inspector is scrolled.

const PresetPicker := preload("preset_picker.gd")

## For each of the player's previews, its icon and its tooltip.
const PREVIEWS: Dictionary[String, Array] = {
	preview_play = ["Play", "Play"],
	preview_backwards = ["PlayBackwards", "Play backwards"],
	preview_ping_pong = ["PingPongLoop", "Play there and back until stopped"],
	preview_stop = ["Stop", "Stop"],
}

var picker := PresetPicker.new()
var slider := HSlider.new()
var _readout := Label.new()
var _player: DissolvePlayer


func _init() -> void:
	name = "DissolveToolbar"
	picker.preset_picked.connect(func(preset: String) -> void: _change(&"effect", DissolveEffect.preset(preset)))
	add_child(picker)
	for preview in PREVIEWS:
		var button := Button.new()
		button.name = preview
		button.flat = true
		button.icon = EditorInterface.get_editor_theme().get_icon(PREVIEWS[preview][0], &"EditorIcons")
		button.tooltip_text = PREVIEWS[preview][1]
		button.pressed.connect(func() -> void: _player.get(preview).call())
		add_child(button)
	slider.max_value = 1.0
	slider.step = 0.001
	slider.tooltip_text = "Progress"
	slider.size_flags_horizontal = SIZE_EXPAND_FILL
	slider.size_flags_vertical = SIZE_SHRINK_CENTER
	slider.value_changed.connect(func(value: float) -> void: _change(&"progress", value))
	add_child(slider)
	add_child(_readout)


func _process(_delta: float) -> void:
	visible = get_player() != null
	if visible:
		picker.show_effect(_player.effect)
		slider.set_value_no_signal(_player.progress)
		_readout.text = "%.3f" % _player.progress


func edit(player: DissolvePlayer) -> void:
	_player = player


## Null once it has been deleted, or its scene is not the open one.
func get_player() -> DissolvePlayer:
	return _player if is_instance_valid(_player) and _player.is_inside_tree() else null


func _change(property: StringName, value: Variant) -> void:
	var history := EditorInterface.get_editor_undo_redo()
	var merging := UndoRedo.MERGE_ENDS if property == &"progress" else UndoRedo.MERGE_DISABLE
	history.create_action("Set %s" % property, merging, _player)
	history.add_do_property(_player, property, value)
	history.add_undo_property(_player, property, _player.get(property))
	history.commit_action()
