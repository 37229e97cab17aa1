extends "res://tests/support/case.gd"
## Filaments, on a running character: the knight where the models are at hand, else the built-in figure.

const Models := preload("res://common/models.gd")


func _runner():
	var model = Models.stand(view, Models.load_scene(Models.available().get("knight", "")), 1.4)
	model.position.y = -0.9
	Models.animate(model)
	return model


func _derez(settings = {}):
	return Make.with(DissolveEffect.preset("filament_derez"), {seed = 3}.merged(settings, true))


func _is_glowing(color):
	return color.g > 0.45 and color.b > 0.6 and color.r < color.g * 0.75


func test_they_keep_the_look_at_first_and_leave_nothing():
	await check_cuts_cleanly(
		add(Make.ball()),
		"a ball in filaments",
		{filaments_enabled = true, filament_swell = 0.0, filament_distance = 0.1}
	)


func test_no_limb_vanishes_and_returns():
	var model = _runner()
	var player = Models.animate(model)
	var controller = sim.erode(
		model, _derez({filament_distance = 0.0, filament_crunch = 0.0, filament_ripple_height = 0.0})
	)
	var layout = (
		Make
		. shaded(
			"""shader_type spatial; render_mode unshaded, cull_disabled; instance uniform float row;
		void vertex() {
			POSITION = vec4(float(VERTEX_ID % 64) / 32.0 - 1.0, row + float(VERTEX_ID / 64) / 200.0, 0.5, 1);
		}"""
		)
	)
	var parts = model.find_children("*", "MeshInstance3D", true, false)
	for index in parts.size():
		parts[index].material_override = layout
		parts[index].set_instance_shader_parameter("row", -0.95 + 1.7 * index / parts.size())
	# With vertices laid out by index, a limb that came and went with its pose would change the picture.
	await frames(3)
	for progress in [0.25, 0.5, 0.7, 0.5, 0.25]:
		var first = await grab_at(controller, progress)
		check(first.covered() > 20, "something is left at %s" % progress)
		player.advance(0.23)
		check_equal(
			(await grab_at(controller, progress)).differences(first), 0, "the pixels that the pose changes"
		)


func test_they_run_forwards_and_backwards_alike():
	var model = _runner()
	var player = Models.animate(model)
	player.pause()
	var pictures = []
	for start in [sim.play, sim.play_backwards]:
		var controller = start.call(model, _derez())
		pictures.append(await grab_at(controller, 0.45))
		controller.stop()
	check(pictures[0].count(_is_glowing) > 200, "the flecks glow")
	check(pictures[0].count(func(color): return color.v < 0.3) > 20, "their centres are dark")
	check_equal(pictures[1].differences(pictures[0]), 0, "the pixels that differ")


func test_a_stream_from_off_screen_is_not_culled():
	var model = _runner()
	model.position.x = -2.6
	var sideways = {filament_direction = Vector3.RIGHT, filament_bend = 0.0, filament_distance = 3.0}
	var controller = sim.erode(model, _derez(sideways))
	check_equal((await grab_at(controller, 0.0)).covered(), 0, "the pixels at first")
	check((await grab_at(controller, 0.5)).count(_is_glowing) > 30, "the stream is drawn")


func test_flecks_read_at_20_metres():
	view.size = Vector2i(160, 160)
	# The middle of a 1080-line picture with a 75 degree field of view.
	camera.set_perspective(rad_to_deg(2.0 * atan(tan(deg_to_rad(37.5)) * 160.0 / 1080.0)), 0.1, 50.0)
	camera.position.z = 20.0
	var controller = sim.erode(_runner(), _derez())
	var sharp = (await grab_at(controller, 0.45)).count(_is_glowing)
	view.use_taa = RenderingServer.get_current_rendering_method() == "forward_plus"
	for frame in 16:
		await grab()
	var picture = await grab()
	var glowing = picture.count(_is_glowing)
	check(glowing > 60 and glowing > 0.4 * sharp, "%d of %d pixels still glow" % [glowing, sharp])
	check(picture.covered() > 1.3 * glowing, "they are flecks and not one smear")
	figure("at 20 m, %d pixels of flecks glow (%d in the first frame)" % [glowing, sharp])
