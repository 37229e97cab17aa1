extends Node
## Renders the manual's pictures: each method named `_shoot_<name>` gives the frames of `<name>.webp`, and
## each named `_film_<name>` saves its own.

const Arguments := preload("res://common/arguments.gd")
const Models := preload("res://common/models.gd")
const Props := preload("res://gallery/playground/props.gd")
const Stairs := preload("res://common/stairs.gd")
const Studio := preload("res://shots/studio.gd")

const COLUMNS := 5
const SHEET_MODELS: Array[String] = ["knight", "mannequiny"]
const SHARES: Array[float] = [0.15, 0.35, 0.6, 0.85, 1.3]
const SHOWCASE: Array[String] = ["enemy_burn_death", "filament_derez", "ash_to_wind"]

var _studio: Studio


func _ready() -> void:
	get_window().size = Vector2i(64, 64)
	for method in get_method_list():
		var title: String = method.name.get_slice("_shoot_", 1).get_slice("_film_", 1)
		if title == method.name or not title.match("*%s*" % Arguments.value_of("filter")):
			continue
		if method.name.begins_with("_film_"):
			await call(method.name)
		else:
			_save(title, await call(method.name), 2 * COLUMNS if title.begins_with("presets") else COLUMNS)
	get_tree().quit()


func _save(title: String, frames: Array[Image], columns: int) -> void:
	var cell := frames[0].get_size()
	var rows := ceili(float(frames.size()) / columns)
	var sheet := Image.create_empty(cell.x * columns, cell.y * rows, false, frames[0].get_format())
	for index in frames.size():
		var place := Vector2i(index % columns, floori(float(index) / columns))
		sheet.blit_rect(frames[index], Rect2i(Vector2i.ZERO, cell), place * cell)
	sheet.save_webp(Arguments.value_of("out").path_join(title + ".webp"), true, 0.75)


func _open(frame_size: Vector2i) -> void:
	if _studio:
		_studio.free()
	_studio = Studio.new(frame_size)
	add_child(_studio)


## Frames of a preset on `model`, which is restored afterwards, at some `shares` of its duration.
func _strip(
	model: Node3D, preset: String, caption: String, backwards: bool = false, shares: Array[float] = SHARES
) -> Array[Image]:
	var effect := DissolveEffect.preset(preset) if preset else DissolveEffect.new()
	effect.seed = 4
	var has_tail := (effect.dots_enabled or effect.chunks_enabled) and not backwards
	var moments: Array[float] = []
	for share in shares:
		moments.append(effect.duration * (share if has_tail else minf(share, 0.93)))
	_studio.sim.prewarm(model, effect)
	await _studio.film([0.1])
	var controller := (
		_studio.sim.play_backwards(model, effect) if backwards else _studio.sim.play(model, effect)
	)
	var frames := await _studio.film(moments, caption)
	controller.stop()
	return frames


## Numbered frames of three effects side by side, which xtask joins into an animation.
func _film_showcase() -> void:
	_open(Vector2i(720, 300))
	_studio.camera.fov = 21.0
	_studio.camera.look_at_from_position(Vector3(0.4, 2.6, 8.8), Vector3(0.4, 1.35, 0))
	var starts: Array[Callable] = []
	for index in SHOWCASE.size():
		var knight := _studio.cast("knight")
		var effect := DissolveEffect.preset(SHOWCASE[index])
		knight.position.x = 2.4 * (index - 1)
		knight.rotation.y = -0.4
		effect.seed = 4
		effect.duration = 2.2
		_studio.sim.prewarm(knight, effect)
		starts.append(_studio.sim.play.bind(knight, effect))
	await _studio.film([0.1])
	for frame in 56:
		if frame == 5:
			starts.map(func(start: Callable) -> void: start.call())
		var image: Image = (await _studio.film([0.06]))[0]
		image.save_png(Arguments.value_of("frames").path_join("%03d.png" % frame))


## A small picture of each preset on the built-in figure, for the editor's picker.
func _film_thumbnails() -> void:
	_open(Vector2i(192, 192))
	_studio.camera.look_at_from_position(Vector3(1.5, 1.9, 3.7), Vector3(0, 1.15, 0))
	var figure := _studio.cast("")
	for preset in DissolveEffect.get_preset_names():
		var share: float = {shatter = 1.2, wound = 0.0}.get(preset, 0.55)
		if preset == "wound":
			for point: Vector3 in [Vector3(-0.1, 1.7, 1), Vector3(0.15, 1.2, 1), Vector3(-0.15, 0.7, 1)]:
				_studio.sim.hit(figure, point, 0.14, DissolveEffect.preset(preset))
		var image: Image = (await _strip(figure, preset, "", preset == "summon_arrival", [share]))[0]
		image.resize(96, 96, Image.INTERPOLATE_LANCZOS)
		image.save_webp(Arguments.value_of("thumbnails").path_join(preset + ".webp"), true, 0.8)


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


func _shoot_level() -> Array[Image]:
	var frames: Array[Image] = []
	for preset: String in ["shatter", "stone_crumble"]:
		_open(Vector2i(360, 300))
		_studio.camera.look_at_from_position(Vector3(2.3, 3.3, 4.7), Vector3(-0.1, 1.0, 0.4))
		_studio.add_child(Stairs.new())
		var target: Node3D = Stairs.crate() if preset == "shatter" else _studio.cast("knight", 1.4)
		if preset == "shatter":
			_studio.add_child(target)
		else:
			target.position = Stairs.TOP + Vector3(0.4, 0, 0.4)
		var duration := DissolveEffect.preset(preset).duration
		var shares: Array[float] = [0.27, 0.75, 1.0 + 0.25 / duration, 1.0 + 0.7 / duration, 3.0 / duration]
		frames.append_array(await _strip(target, preset, preset, false, shares))
	return frames


func _shoot_gameplay() -> Array[Image]:
	_open(Vector2i(300, 360))
	_studio.camera.look_at_from_position(Vector3(1.1, 1.7, 3.4), Vector3(0, 1.0, 0))
	var knight := _studio.cast("knight")
	var frames: Array[Image] = []
	var random := RandomNumberGenerator.new()
	random.seed = 4
	for shot in 24:
		var point := Vector3(random.randf_range(-0.45, 0.55), random.randf_range(0.5, 1.9), 0.7)
		_studio.sim.hit(knight, point, random.randf_range(0.06, 0.1), DissolveEffect.preset("wound"))
		var frame := await _studio.film([0.13], "hit()" if shot == 1 else "")
		if shot in [1, 8, 23]:
			frames.append_array(frame)
	frames.append_array(await _studio.film([2.0], "cooled"))
	var burn := DissolveEffect.preset("enemy_burn_death")
	burn.light_enabled = true
	_studio.sim.play(knight, burn)
	frames.append_array(await _studio.film([0.4], "play(), with a light"))
	frames.append_array(await _behind_a_wall())
	return frames


func _behind_a_wall() -> Array[Image]:
	_open(Vector2i(300, 360))
	var knight := _studio.cast("knight", 1.6)
	var volume := DissolveVolume3D.new()
	volume.shape = DissolveVolume3D.SHAPE_SIGHT_LINE
	knight.add_child(volume)
	for z: float in [1.3, -1.2]:
		var wall := Props.wall()
		wall.position = Vector3(0, 1.2, z)
		_studio.add_child(wall)
	var frames: Array[Image] = []
	for eye: Vector3 in [
		Vector3(0, 1.5, 7),
		Vector3(2, 2.5, 6.5),
		Vector3(-2, 4.5, 5.5),
		Vector3(0.5, 6.5, 4),
		Vector3(6, 3, 3.5)
	]:
		_studio.camera.look_at_from_position(eye, Vector3(0, 0.9, 0))
		await _studio.film([0.1])
		frames.append_array(await _studio.film([0.1], "" if frames else "a sight line"))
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


## A row for each preset: a strip and a close-up at night, and the same in daylight on another model.
func _contact_sheet(has_glow: bool) -> Array[Image]:
	var frames: Array[Image] = []
	for preset in DissolveEffect.get_preset_names():
		for title in SHEET_MODELS:
			_open(Vector2i(150, 200))
			_studio.stage.environment.glow_enabled = has_glow
			if title != SHEET_MODELS[0]:
				_studio.stage.use_daylight()
			var model := _studio.cast(title)
			var backwards := preset == "summon_arrival"
			var caption := preset if title == SHEET_MODELS[0] else ""
			frames.append_array(await _strip(model, preset, caption, backwards, [0.25, 0.5, 0.75, 1.15]))
			_studio.camera.look_at_from_position(Vector3(0.9, 1.6, 2.3), Vector3(0, 0.95, 0))
			frames.append_array(await _strip(model, preset, "", backwards, [0.4]))
	return frames
