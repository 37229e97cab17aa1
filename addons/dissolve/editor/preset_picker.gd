@tool
extends OptionButton
## A list of the presets with their thumbnails, which shows the one that an effect was copied from.

signal preset_picked(preset: String)

var _presets := DissolveEffect.get_preset_names()


func _init() -> void:
	fit_to_longest_item = false
	allow_reselect = true
	tooltip_text = "Replaces the effect with a fresh copy of a preset."
	add_theme_constant_override(&"icon_max_width", roundi(24 * EditorInterface.get_editor_scale()))
	for preset in _presets:
		add_icon_item(_thumbnail(preset), preset)
	item_selected.connect(func(index: int) -> void: preset_picked.emit(_presets[index]))


func show_effect(effect: DissolveEffect) -> void:
	var index := _presets.find(effect.resource_name) if effect else -1
	if index != selected:
		select(index)
	if index < 0:
		text = "Custom" if effect else "Pick a preset"


## Null for a preset that the user has added.
func _thumbnail(preset: String) -> Texture2D:
	var path: String = get_script().resource_path.get_base_dir().path_join("thumbnails/%s.webp" % preset)
	var image := Image.new()
	if not FileAccess.file_exists(path) or image.load_webp_from_buffer(FileAccess.get_file_as_bytes(path)) != OK:
		return null
	var texture := ImageTexture.create_from_image(image)
	texture.set_size_override(Vector2i.ONE * roundi(48 * EditorInterface.get_editor_scale()))
	return texture
