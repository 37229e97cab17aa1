extends "res://tests/support/dot_case.gd"
## The budget, and the caches.

const Unreadable := preload("res://tests/support/unreadable_mesh.gd")


func test_effects_take_what_is_free_at_once_and_share_it_within_the_frame():
	sim.max_points = 10000
	var controllers = []
	for effect in 3:
		controllers.append(sim.erode(add(Make.ball()), Make.still({max_points = 6500})))
		controllers[-1].progress = 1.0
		check_between(sim.get_live_dots(), 5200, 10000, "the dots in use")
	for controller in controllers:
		await until_shed(controller)
		check_near(controller.get_dot_positions().size(), 3333, 10, "the dots of each")


func test_voxels_that_start_together_share_alike():
	sim.max_points = 3000
	var mesh = SphereMesh.new()
	var start = func(_index): return sim.erode(add(Make.instance(mesh)), Make.voxels({dot_size = 0.0}))
	for controller in range(6).map(start):
		await until_shed(controller)
		check_between(controller.get_dot_positions().size(), 350, 600, "the voxels of each")


func test_a_resting_effect_gets_its_dots_back_when_a_crowd_ends():
	sim.max_points = 2000
	var start = func(_index): return sim.erode(add(Make.ball()), Make.still({max_points = 2000}))
	var controllers = range(4).map(start)
	await frames(5)
	controllers.slice(1).map(func(controller): controller.stop())
	await frames(5)
	controllers[0].progress = 1.0
	await until_shed(controllers[0])
	check_between(controllers[0].get_dot_positions().size(), 1500, 2000, "its dots")


func test_dots_that_have_gone_do_not_return_with_a_larger_share():
	sim.max_points = 1000
	var effect = Make.effect({max_points = 1000, hibernate_seconds = INF})
	var held = [sim.erode(add(Make.ball()), effect), sim.erode(add(Make.ball()), effect)]
	held[0].progress = 0.6
	await seconds(1.0)
	held[1].stop()
	for frame in 10:
		await frames()
		check_equal(held[0].get_dot_positions().size(), 0, "the dots in the air")
	check_between(sim.get_live_dots(), 780, 1000, "the dots that it holds")


func test_a_morph_in_flight_makes_room_and_still_lands():
	sim.max_points = 2000
	var destination = add(Make.box(), Vector3.RIGHT * 0.5)
	var morph = sim.morph(add(Make.ball()), destination, Make.effect({max_points = 2000, duration = 1.5}))
	await seconds(0.6)
	var before = morph.get_dot_positions().size()
	var other = sim.erode(add(Make.ball()), Make.still({max_points = 2000}))
	other.progress = 1.0
	await until_shed(other)
	check_between(morph.get_dot_positions().size(), 0.3 * before, 0.8 * before, "the dots still in flight")
	check_between(other.get_dot_positions().size(), 600, 1200, "the dots of the newcomer")
	check_equal(await morph.finished, true, "how the morph ends")


func test_the_default_budget_comes_from_the_device():
	sim.max_points = 0
	check_between(sim.get_statistics().budget, 20000, 200000, "the budget")


func test_200_overlapping_effects_stay_within_it_and_all_dissolve():
	sim.max_points = 20000
	var mesh = Make.with(BoxMesh.new(), {size = Vector3.ONE * 0.3})
	var results = []
	var most = 0
	for index in 200:
		var box = add(
			Make.instance(mesh), Vector3(index % 15, floori(index / 15.0), 0) * 0.13 - Vector3.ONE * 0.9
		)
		var effect = Make.effect({max_points = 5000, duration = 0.5, surface_enabled = index % 2 == 0})
		results.append(record(sim.play(box, effect)))
		most = maxi(most, sim.get_live_dots())
		if index % 10 == 0:
			await frames()
	while sim.is_processing():
		most = maxi(most, sim.get_live_dots())
		await frames()
	await frames()
	check_between(most, 15000, 20000, "the most dots in use")
	check_equal(results.count([true]), 200, "the effects that completed")
	check_equal(
		[sim.get_live_dots(), sim.get_statistics().dissolved], [0, 200], "the dots and dissolved targets"
	)
	if draws:
		check_equal((await grab()).covered(), 0, "the pixels left")


func test_with_no_dots_to_be_had_the_surface_still_dissolves():
	sim.max_points = 20
	sim.erode(add(Make.box(), Vector3.UP * 9.0), Make.effect())
	var ward = sim.erode(add(Make.quad()), Make.voxels({edge_width = 0.001}))
	await frames()
	check(ward.is_hibernating() and ward.get_dot_positions().is_empty(), "it shows its real target at once")
	if draws:
		check_equal((await grab()).share_gone(), 0.0, "the share gone at 0")
		check_near((await grab_at(ward, 0.5)).share_gone(), 0.5, 0.05, "the share gone at 0.5")


func test_the_shaders_of_nested_effects_do_not_pile_up():
	var part = Make.box(Make.shaded("shader_type spatial; void fragment() { ALBEDO = vec3(0.25); }"))
	var whole = add(Make.group([part]))
	camera.cull_mask = 0
	var before = sim.get_statistics().shaders
	for mix in 36:
		for place in [[whole, mix % 6], [part, floori(mix / 6.0)]]:
			var look = {pattern = place[1] % 3, use_object_space = place[1] < 3}
			sim.erode(place[0], Make.cut(look)).progress = 0.5
		await frames(2)
		sim.stop_all()
	check_between(sim.get_statistics().shaders - before, 1 if draws else 0, 24, "the shaders that are kept")


func test_resources_are_read_once_and_dropped_when_freed():
	# The end of an effect drops what earlier tests have left in the caches.
	var other = add(Node3D.new())
	sim.erode(other, Make.cut()).stop()
	await frames(2)
	await frames(2)
	var before = sim.get_statistics()
	var first = add(Make.box(Make.paint({albedo_texture = Make.quartered()})))
	var boxes = [first, add(Make.instance(first.mesh), Vector3(5, 3, 1))]
	boxes[1].rotation.y = 1.0
	for box in boxes:
		await until_finished(sim.play(box, Make.effect()))
	for kind in ["meshes", "textures", "surveys"]:
		check_equal(sim.get_statistics()[kind], before[kind] + 1, "the cached " + kind)
	boxes.map(func(box): box.free())
	await frames(2)
	for kind in ["meshes", "textures", "surveys"]:
		check_equal(sim.get_statistics()[kind], before[kind], "the %s cached afterwards" % kind)


func _first_dots(target):
	var controller = sim.erode(target, Make.voxels())
	await frames()
	var dots = [controller.get_dot_positions(), controller.get_dot_colors()]
	controller.stop()
	return dots


func test_a_changed_resource_is_read_again():
	var texture = Make.texture(4, func(_uv): return Color.RED)
	var box = add(Make.box(Make.paint({albedo_texture = texture})))
	check_equal((await _first_dots(box))[1][0], Color.RED, "the first colour")
	box.mesh.size.x = 2.0
	box.mesh.material.albedo_texture = Make.texture(4, func(_uv): return Color.GREEN)
	var dots = await _first_dots(box)
	check_equal(dots[1][0], Color.GREEN, "the colour of a new texture")
	check_near(Make.bounds(dots[0]).size.x, 1.9, 0.001, "the width of the changed mesh")
	if draws:
		box.mesh.material.albedo_texture.update(Make.image(4, func(_uv): return Color.BLUE))
		check_equal((await _first_dots(box))[1][0], Color.BLUE, "the colour of an updated texture")


func test_a_texture_that_is_not_built_yet_is_tried_again():
	var ramp = Make.with(Gradient.new(), {colors = [Color.GREEN, Color.GREEN]})
	var noise = Make.with(
		NoiseTexture2D.new(), {noise = FastNoiseLite.new(), color_ramp = ramp, width = 16, height = 16}
	)
	var box = add(Make.box(Make.paint({albedo_texture = noise})))
	check_equal(DissolveSim.sample(box, 0.5, 100).colors[0], Color.WHITE, "the colour at first")
	while noise.get_image() == null:
		await frames()
	check_equal((await _first_dots(box))[1][0], Color.GREEN, "the colour once it is built")


func test_an_unreadable_mesh_is_its_bounds_and_is_reported_once():
	var target = add(Make.instance(Unreadable.new()))
	# Caches last only while some sim is in use.
	sim.get_statistics()
	expect_message("cannot be read, so its dots come from its bounds")
	for repeat in 2:
		check_equal(DissolveSim.sample(target, 1.0, 1000).positions.size(), 56, "the cells of its shell")
		sim.stop_all()


func test_an_effect_started_before_its_textures_are_built_gets_them():
	var ramp = Make.with(Gradient.new(), {colors = [Color.GREEN, Color.GREEN]})
	var noise = Make.with(NoiseTexture2D.new(), {noise = FastNoiseLite.new(), color_ramp = ramp, width = 16})
	var controller = sim.erode(add(Make.box(Make.paint({albedo_texture = noise}))), Make.voxels())
	await frames(2)
	check_equal(controller.get_dot_colors()[0], Color.GREEN, "the dots' colour")


func test_a_hibernated_effect_wakes_in_the_targets_present_colour():
	var box = add(Make.box())
	var controller = sim.erode(box, Make.voxels({hibernate_seconds = 0.0}))
	await frames(3)
	box.mesh.material.albedo_color = Color.RED
	controller.progress = 0.1
	await frames()
	check_equal(controller.get_dot_colors()[0], Color.RED, "the dots' colour")


func test_what_a_changing_target_leaves_in_the_caches_is_dropped_meanwhile():
	var label = add(Label3D.new())
	var before = sim.get_statistics().surveys
	sim.erode(label, Make.still({max_points = 100})).progress = 0.5
	for number in 100:
		label.text = str(number)
		await frames(2)
	check_between(sim.get_statistics().surveys - before, -INF, 20, "the surveys added")
