extends Node
## Renders the manual's pictures: each method named `_shoot_<name>` gives the frames of `<name>.webp`.

const Arguments := preload("res://common/arguments.gd")
const Models := preload("res://common/models.gd")
const Studio := preload("res://shots/studio.gd")

const COLUMNS := 5
const SHEET_MODELS: Array[String] = ["knight", "mannequiny", "portal_frame"]

var _studio: Studio


func _ready() -> void:
	get_window().size = Vector2i(64, 64)
	for method in get_method_list():
		var title: String = method.name.trim_prefix("_shoot_")
		if title != method.name and title.match("*%s*" % Arguments.value_of("filter")):
			_save(title, await call(method.name), 3 * COLUMNS if title.begins_with("presets") else COLUMNS)
	get_tree().quit()


func _save(title: String, frames: Array[Image], columns: int) -> void:
	var cell := frames[0].get_size()
	var rows := ceili(float(frames.size()) / columns)
	var sheet := Image.create_empty(cell.x * columns, cell.y * rows, false, frames[0].get_format())
	for index in frames.size():
		var place := Vector2i(index % columns, floori(float(index) / columns))
		sheet.blit_rect(frames[index], Rect2i(Vector2i.ZERO, cell), place * cell)
	sheet.save_webp(Arguments.value_of("out").path_join(title + ".webp"), true, 0.85)


func _open(frame_size: Vector2i) -> void:
	if _studio:
		_studio.free()
	_studio = Studio.new(frame_size)
	add_child(_studio)


## Five frames of a preset on `model`, which is restored afterwards.
func _strip(model: Node3D, preset: String, caption: String, backwards: bool = false) -> Array[Image]:
	var effect := DissolveEffect.preset(preset) if preset else DissolveEffect.new()
	effect.seed = 4
	var tail := effect.dot_lifetime if effect.dots_enabled and not backwards else 0.0
	var moments: Array[float] = []
	for share: float in [0.15, 0.35, 0.6, 0.85]:
		moments.append(share * effect.duration)
	moments.append(effect.duration + 0.3 * tail if tail > 0.0 else 0.95 * effect.duration)
	_studio.sim.prewarm(model, effect)
	await _studio.film([0.1])
	var controller := (
		_studio.sim.play_backwards(model, effect) if backwards else _studio.sim.play(model, effect)
	)
	var frames := await _studio.film(moments, caption)
	controller.stop()
	return frames


func _shoot_knight() -> Array[Image]:
	_open(Vector2i(360, 480))
	var knight := _studio.cast("knight")
	var frames: Array[Image] = []
	for preset: String in ["enemy_burn_death", "thanos_snap", "filament_derez"]:
		frames.append_array(await _strip(knight, preset, preset))
	return frames


func _shoot_defaults() -> Array[Image]:
	_open(Vector2i(360, 480))
	var figure := _studio.cast("")
	var frames := await _strip(figure, "", "play(figure, null)")
	frames.append_array(await _strip(figure, "", "play_backwards(figure, null)", true))
	return frames


func _shoot_morph() -> Array[Image]:
	_open(Vector2i(400, 300))
	_studio.camera.look_at_from_position(Vector3(0.6, 2.2, 7.0), Vector3(0, 1.5, 0))
	var knight := _studio.cast("knight", 1.7)
	var tree := _studio.cast("tree_low_poly", 3.2)
	knight.position.x = -1.7
	tree.position.x = 1.3
	var frames: Array[Image] = []
	for preset: String in ["voxel_drift", "summon_arrival"]:
		var effect := DissolveEffect.preset(preset)
		effect.duration = 2.0
		var controller := _studio.sim.morph(knight, tree, effect)
		frames.append_array(await _studio.film([0.1, 0.55, 1.0, 1.55, 1.9], "morph: " + preset))
		controller.stop()
	return frames


func _shoot_sizes() -> Array[Image]:
	var frames: Array[Image] = []
	for height: float in [0.05, 2.0, 30.0]:
		_open(Vector2i(270, 360))
		var factor := height / Models.HEIGHT
		_studio.stage.scale = Vector3.ONE * factor
		_studio.stage.environment.fog_enabled = false
		for sun: DirectionalLight3D in _studio.stage.find_children("*", "DirectionalLight3D", false, false):
			sun.directional_shadow_max_distance *= factor
		_studio.camera.position *= factor
		_studio.camera.set_perspective(_studio.camera.fov, 0.05 * factor, 200.0 * factor)
		frames.append_array(await _strip(_studio.cast("knight", height), "thanos_snap", "%s m" % height))
	return frames


func _shoot_presets() -> Array[Image]:
	return await _contact_sheet(true)


func _shoot_presets_without_glow() -> Array[Image]:
	return await _contact_sheet(false)


## A row for each preset, with five moments on each of three models.
func _contact_sheet(has_glow: bool) -> Array[Image]:
	_open(Vector2i(180, 240))
	_studio.stage.environment.glow_enabled = has_glow
	var models: Array[Node3D] = []
	for title in SHEET_MODELS:
		models.append(_studio.cast(title))
		models[-1].hide()
	var frames: Array[Image] = []
	for preset in DissolveEffect.get_preset_names():
		for model in models:
			model.show()
			frames.append_array(
				await _strip(model, preset, preset if model == models[0] else "", preset == "summon_arrival")
			)
			model.hide()
	return frames
