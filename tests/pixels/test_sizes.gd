extends "res://tests/support/dot_case.gd"
## An effect gives the same picture on a target of any size, and keeps its weight in a crowd.

const HEIGHTS := [0.05, 30.0]
## The frames of an effect that are compared, as shares of its duration.
const MOMENTS := [0.3, 0.7, 1.2]


## A figure of three parts. Its meshes have the size; its nodes are not scaled. No face lies on a
## round number, where rounding would decide which voxel holds it.
func _model(height):
	var unit = height / 2.0
	var body = Make.box(Make.paint({albedo_texture = Make.quartered()}), Vector3(0.713, 1.387, 0.431) * unit)
	var head = Make.ball(Make.paint({albedo_color = Color.WHEAT}), 0.293 * unit)
	var arm = Make.box(Make.paint({albedo_color = Color.TEAL}), Vector3(0.593, 0.217, 0.187) * unit)
	body.position = Vector3(0, -0.306, 0) * unit
	head.position = Vector3(0, 0.687, 0) * unit
	arm.position = Vector3(0.641, 0.223, 0) * unit
	return add(Make.group([body, head, arm]))


func _aim_at(height):
	camera.set_perspective(40.0, 0.05 * height, 25.0 * height)
	camera.look_at_from_position(Vector3(0.7, 0.5, 2.4) * height, Vector3.ZERO)


## Pictures of `effect` on the model, from a camera that is scaled with it.
func _film(effect, height):
	_aim_at(height)
	var model = _model(height)
	await frames(2)
	var controller = sim.erode(model, effect)
	# Dots may join a few frames late. The clock starts after that, to be the same at each size.
	await frames(10)
	var length = roundi(60.0 * effect.duration)
	var wanted = MOMENTS.map(func(moment): return roundi(moment * length))
	var pictures = []
	for frame in wanted[-1] + 1:
		controller.progress = minf(float(frame) / length, 1.0)
		if frame in wanted:
			pictures.append(await grab())
		await frames()
	controller.stop()
	model.free()
	return pictures


## The share of what is drawn that differs, in blocks of four pixels a side, so that single dots do not count.
func _unlikeness(pictures, others):
	var differing = 0
	var covered = 0
	for index in pictures.size():
		var pair = [pictures[index], others[index]].map(_blurred)
		differing += pair[0].differences(pair[1], 32)
		covered += maxi(pair[0].covered(), pair[1].covered())
	return differing / maxf(covered, 1.0)


func _blurred(picture):
	var image = picture.image.duplicate()
	image.shrink_x2()
	image.shrink_x2()
	return Picture.new(image)


func _seeded(effect):
	return Make.with(effect.duplicate(), {seed = 4, max_points = mini(effect.max_points, 4000)})


func test_every_preset_gives_the_same_picture_on_a_coin_and_a_tower():
	if skip_if(is_short_run_in(VULKAN)):
		return
	var worst = 0.0
	for preset in DissolveEffect.get_preset_names():
		var effect = _seeded(DissolveEffect.preset(preset))
		# Rigid bodies fall at their own speed, whatever their size.
		if effect.chunk_count > 0:
			effect.floor_mode = DissolveEffect.FLOOR_TARGET
		var usual = await _film(effect, 2.0)
		check(usual[0].covered() > 200, "%s is in view" % preset)
		for height in HEIGHTS:
			var unlike = _unlikeness(await _film(effect, height), usual)
			check_between(unlike, 0.0, 0.1, "the share of %s that differs at %s m" % [preset, height])
			worst = maxf(worst, unlike)
	figure("at 5 cm and 30 m, at most %.1f%% of a preset's picture differs from 2 m" % (100.0 * worst))


func test_presets_fit_their_target_and_a_new_effect_does_not():
	check_equal(DissolveEffect.new().get("fit_to_target"), false, "fit_to_target of a new effect")
	for preset in DissolveEffect.get_preset_names():
		check_equal(DissolveEffect.preset(preset).get("fit_to_target"), true, "fit_to_target of " + preset)


## What is drawn after `start` has run on the model for 0.6 s: its number of pixels, and of separate runs
## of them along the rows. Such effects have no seed, so only the grain of their pictures can be compared.
func _grain(start, height):
	_aim_at(height)
	var model = _model(height)
	await frames(2)
	start.call(model)
	await seconds(0.6)
	var picture = await grab()
	var runs = 0
	for y in SIDE:
		for x in range(1, SIDE):
			runs += int(picture.is_covered(Vector2i(x, y)) and not picture.is_covered(Vector2i(x - 1, y)))
	sim.stop_all()
	DissolveSim.shared().stop_all()
	model.free()
	return Vector2(picture.covered(), runs)


func test_the_one_liner_and_the_null_effect_fit_their_target():
	var starts = {
		"the null effect": func(model): sim.play(model, null),
		"the one-liner": func(model): DissolveController.dissolve_object(model),
	}
	for what in starts:
		var grains = {}
		for height in [2.0] + HEIGHTS:
			grains[height] = Vector2.ZERO
			for repeat in 4:
				grains[height] += await _grain(starts[what], height)
		for height in HEIGHTS:
			var ratios = grains[height] / grains[2.0]
			check_near(ratios, Vector2.ONE, 0.3, "the grain of %s at %s m, against 2 m," % [what, height])


func test_a_spawn_that_grows_from_nothing_assembles_as_at_its_full_size():
	var counts = []
	for start in [1.0, 0.0]:
		var model = Make.with(_model(2.0), {scale = Vector3.ONE * start})
		var controller = sim.play_backwards(model, _seeded(DissolveEffect.preset("summon_arrival")))
		model.create_tween().tween_property(model, "scale", Vector3.ONE, 0.2)
		await seconds(0.5)
		counts.append(controller.get_dot_positions().size())
		model.free()
	check_between(counts[1], maxf(0.8 * counts[0], 100), 1.2 * counts[0], "its dots")


func test_an_effect_that_does_not_fit_keeps_its_metres():
	for height in HEIGHTS:
		var controller = sim.erode(_model(height), Make.still({drift = Vector3.RIGHT}))
		controller.progress = 1.0
		await until_shed(controller)
		await seconds(1.0)
		var start = Make.mean(controller.get_dot_positions())
		await seconds(0.5)
		var moved = Make.mean(controller.get_dot_positions()) - start
		check_near(moved, Vector3.RIGHT * 0.5, 0.05, "the drift at %s m" % height)
		controller.stop()


func test_noise_scale_may_leave_its_sliders_range():
	for size in [0.02, 200.0]:
		var pictures = []
		for side in [2.0, size]:
			camera.size = side
			var quad = add(Make.quad(Make.flat(), side))
			var effect = Make.cut({noise_scale = 6.0 / side, edge_width = 0.001})
			check_near(effect.noise_scale, 6.0 / side, 0.0001, "noise_scale")
			pictures.append(await grab_at(sim.erode(quad, effect), 0.5))
			quad.free()
		var changed = pictures[1].differences(pictures[0])
		check_between(changed, 0, 0.03 * pictures[0].area(), "the pixels that differ at %s m" % size)


func test_a_cloud_keeps_its_weight_and_does_not_pop_as_a_crowd_takes_its_dots():
	view.size = Vector2i(256, 256)
	sim.max_points = 4000
	var greedy = Make.still({max_points = 4000, dot_scale = 0.7})
	var first = sim.erode(add(Make.quad(Make.flat(), 0.9), Vector3.LEFT * 0.5), greedy)
	first.progress = 1.0
	await until_shed(first)
	await seconds(0.5)
	var left = Rect2i(0, 0, 128, 256)
	var alone = Picture.new((await grab()).image.get_region(left)).covered()
	var dots = first.get_dot_positions().size()
	for other in 3:
		sim.erode(add(Make.quad(Make.flat(), 0.9), Vector3.RIGHT * 0.5), greedy).progress = 1.0
	for frame in 30:
		var covered = Picture.new((await grab()).image.get_region(left)).covered()
		check_near(covered, alone, 0.25 * alone, "the pixels of the first cloud in frame %d" % (2 * frame))
		await frames(2)
	check_between(first.get_dot_positions().size(), 1, 0.4 * dots, "the dots that it keeps")
