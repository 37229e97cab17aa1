@tool
extends EditorInspectorPlugin
## Puts the preset picker in the place of a player's `preset` row.

const PresetPicker := preload("preset_picker.gd")


class Row:
	extends EditorProperty

	var picker := PresetPicker.new()

	func _init() -> void:
		picker.preset_picked.connect(func(preset: String) -> void: emit_changed(get_edited_property(), preset))
		add_child(picker)

	# The row is not told when the effect is replaced.
	func _process(_delta: float) -> void:
		var player := get_edited_object() as DissolvePlayer
		picker.show_effect(player.effect if player else null)


func _can_handle(object: Object) -> bool:
	return object is DissolvePlayer


func _parse_property(
	_object: Object,
	_type: Variant.Type,
	property: String,
	_hint: PropertyHint,
	_hint_text: String,
	_usage: int,
	_is_wide: bool
) -> bool:
	if property == "preset":
		add_property_editor(property, Row.new())
	return property == "preset"
