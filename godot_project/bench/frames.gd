extends "res://bench/bench_case.gd"
## Whole frames, with drawing and a shadowed sun.

const ROUNDS := 5
## About two pixels.
const DOT_SIZE := 0.02
## A timing ends at either of these, so that the clouds stay in view and software rendering is soon done.
const MOST_FRAMES := 120
const MOST_MICROSECONDS := 500000

var _view: SubViewport = with(SubViewport.new(), {size = Vector2i(640, 360), own_world_3d = true})


func _ready() -> void:
	super()
	_view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var lens: Camera3D = with(Camera3D.new(), {fov = 40.0})
	lens.look_at_from_position(Vector3(0, 2, 5), Vector3.UP)
	var sun: DirectionalLight3D = with(DirectionalLight3D.new(), {shadow_enabled = true})
	sun.rotation_degrees = Vector3(-50, 30, 0)
	var ground: PlaneMesh = with(PlaneMesh.new(), {size = Vector2(6, 6)})
	for node: Node in [lens, sun, with(MeshInstance3D.new(), {mesh = ground})]:
		_view.add_child(node)
	add_child(_view)


## The time in microseconds, once the GPU has done all that it was given: reading the picture waits for that.
func _finish_drawing() -> int:
	_view.get_texture().get_image()
	return Time.get_ticks_usec()


## The mean milliseconds of a frame. Single frames would not tell, as a driver may queue several.
func _drawn_frame_time() -> float:
	await frame_times(3)
	var start := _finish_drawing()
	var frames := 0
	while frames < MOST_FRAMES and Time.get_ticks_usec() - start < MOST_MICROSECONDS:
		await get_tree().process_frame
		frames += 1
	return (_finish_drawing() - start) / 1000.0 / frames


## A ball of about `count` loose dots.
func _dots(count: int, is_soft: bool) -> Node3D:
	var source := ball(with(SphereMesh.new(), {radius = 1.0, height = 2.0}))
	source.reparent(_view)
	source.position.y = 1.2
	# The ball has about a fifth more dots than would tile it.
	var spacing := sqrt(1.22 * 4.0 * PI / count)
	# As a multiple of its size: a sprite's quad, or a square that covers as much as a tumbling flake does.
	var width := 1.9 if is_soft else 1.05
	var effect := lasting(2 * count, {dot_size = spacing, dot_scale = DOT_SIZE / spacing / width})
	effect.dot_shape = DissolveEffect.DOT_SPRITE if is_soft else DissolveEffect.DOT_FLAKE
	with(effect, {flow = DissolveEffect.FLOW_CURL, scatter_speed = 0.1, drift = Vector3.ZERO})
	with(effect, {dot_size_spread = 0.0, dot_glow = 0.0, spin = not is_soft})
	var controller := sim.erode(source, effect)
	# All leave only once the first has joined. Where the cut first meets a dot depends on the noise.
	while controller.get_dot_positions().is_empty():
		controller.progress = minf(controller.progress + 0.001, 0.02)
		await get_tree().process_frame
	controller.progress = 1.0
	return source


## The like of `_dots`: lit, stepped in every frame, and casting no shadow.
func _particles(count: int, is_soft: bool) -> Node3D:
	var paint: StandardMaterial3D = with(StandardMaterial3D.new(), {vertex_color_use_as_albedo = true})
	paint.billboard_mode = BaseMaterial3D.BILLBOARD_PARTICLES
	paint.specular_mode = BaseMaterial3D.SPECULAR_DISABLED
	if is_soft:
		paint.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	var process := ParticleProcessMaterial.new()
	with(process, {turbulence_enabled = true, gravity = Vector3.ZERO, emission_sphere_radius = 1.0})
	with(process, {initial_velocity_min = 0.1, initial_velocity_max = 0.1})
	process.emission_shape = ParticleProcessMaterial.EMISSION_SHAPE_SPHERE_SURFACE
	var emitter := GPUParticles3D.new()
	with(emitter, {amount = count, lifetime = 600.0, explosiveness = 1.0, process_material = process})
	with(emitter, {fixed_fps = 0, cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF})
	emitter.draw_pass_1 = with(QuadMesh.new(), {size = Vector2.ONE * DOT_SIZE, material = paint})
	emitter.position.y = 1.2
	_view.add_child(emitter)
	return emitter


func bench_whole_frame() -> void:
	for wanted: int in [20000, 200000]:
		for is_soft: bool in [true, false]:
			var times: Array[Array] = [[], []]
			var count := 0
			for repeat in ROUNDS:
				var source := await _dots(wanted, is_soft)
				times[0].append(await _drawn_frame_time())
				count = sim.get_live_dots()
				sim.stop_all()
				source.free()
				var emitter := _particles(count, is_soft)
				times[1].append(await _drawn_frame_time())
				emitter.free()
			var title := "A drawn frame of %d %s" % [count, "sprites" if is_soft else "flakes"]
			var peer := "as many GPUParticles3D, %s" % ("blended" if is_soft else "opaque")
			row(title, median(times[0]), peer, median(times[1]), "ms")
	print("BENCH: | A drawn frame of neither | %.2f ms | | | |" % await _drawn_frame_time())


## Prints what a frame draws, shadows included.
func _count_row(title: String, controller: DissolveController = null) -> void:
	_view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	await frame_times(1)
	var cells: Array = [title]
	for info: int in [Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME]:
		var seen := _view.get_render_info(Viewport.RENDER_INFO_TYPE_VISIBLE, info)
		cells.append(seen + _view.get_render_info(Viewport.RENDER_INFO_TYPE_SHADOW, info))
	cells.append(controller.get_dot_positions().size() if controller else 0)
	print("BENCH: | %s | %d triangles | %d draw calls | %d dots | |" % cells)
	_view.render_target_update_mode = SubViewport.UPDATE_DISABLED


## Each preset half way through, on the built-in figure. Such counts hold on any GPU.
func bench_presets() -> void:
	var figure := Models.stand(_view, Models.load_scene(""))
	await _count_row("The figure alone")
	for title in DissolveEffect.get_preset_names():
		var effect: DissolveEffect = with(DissolveEffect.preset(title), {seed = 4})
		sim.prewarm(figure, effect)
		# Other threads sample and fracture in real time, however quick the frames are.
		var deadline := Time.get_ticks_usec() + MOST_MICROSECONDS
		while Time.get_ticks_usec() < deadline:
			await frame_times(5)
		var controller := sim.play(figure, effect)
		while controller.progress < 0.5:
			await get_tree().process_frame
		await _count_row(title, controller)
		controller.stop()
