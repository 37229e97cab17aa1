extends "res://tests/support/case.gd"
## Dots that join an effect late, as reading or sampling its target takes too long for one frame.


## Sampling on a thread takes any number of frames.
func _until_joined(controller):
	var deadline = Time.get_ticks_msec() + 60000
	while controller.get_dot_positions().is_empty() and Time.get_ticks_msec() < deadline:
		await frames()


func test_large_samples_join_later_without_holding_up_the_cut():
	# The library starts no threads in a browser.
	if skip_if(OS.has_feature("web")):
		return
	var controller = sim.erode(
		add(Make.quad()), Make.still({max_points = 45000, dot_scale = 0.01, edge_width = 0.001})
	)
	controller.progress = 0.5
	check_equal(sim.get_live_dots(), 45000, "the dots held for it")
	if draws:
		check_near((await grab()).share_gone(), 0.5, 0.05, "the share gone in the first frame")
	await _until_joined(controller)
	check_near(
		controller.get_dot_positions().size() / float(sim.get_live_dots()),
		0.5,
		0.05,
		"the share that is loose"
	)


func _grid(cuts):
	var grid = Make.with(
		QuadMesh.new(), {size = Vector2(2, 2), subdivide_width = cuts, subdivide_depth = cuts}
	)
	var mesh = ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, grid.get_mesh_arrays())
	return mesh


func _dense_quad():
	return add(Make.instance(_grid(199), Make.paint({albedo_texture = Make.quartered()})))


func _quad_with_a_large_texture():
	var image = Make.image(4, Make.quarter_at)
	image.resize(2048, 1024, Image.INTERPOLATE_NEAREST)
	return Make.quad(Make.paint({albedo_texture = ImageTexture.create_from_image(image)}))


func test_a_dense_model_is_cut_at_once_and_read_over_the_next_frames():
	var settings = {edge_width = 0.001, dot_scale = 0.01, duration = 3600.0}
	var starts = {
		dots = sim.erode.bind(Make.still(settings)),
		voxels = sim.erode.bind(Make.still({surface_enabled = false})),
		morph = sim.morph.bind(add(Make.group([])), Make.still(settings)),
	}
	for kind in starts:
		var target = _dense_quad()
		var before = sim.get_statistics()
		var controller = starts[kind].call(target)
		controller.progress = 0.5
		var after = sim.get_statistics()
		check(
			after.meshes <= before.meshes and after.textures <= before.textures, "%s: nothing is read" % kind
		)
		if draws and kind != "morph":
			# Voxels that have joined already fill the holes.
			var least = 0.0 if kind == "voxels" else 0.45
			check_between((await grab()).share_gone(), least, 0.55, "%s: the share gone at first" % kind)
		await _until_joined(controller)
		check(Color.RED in controller.get_dot_colors(), "%s: the dots have the texture's colours" % kind)
		controller.stop()
		target.free()


func test_a_large_texture_is_read_after_the_call():
	var target = add(_quad_with_a_large_texture())
	var before = sim.get_statistics().textures
	var controller = sim.erode(target, Make.still())
	controller.progress = 0.5
	check(sim.get_statistics().textures <= before, "it is not read in the call")
	await _until_joined(controller)
	check(Color.RED in controller.get_dot_colors(), "the dots have its colours")


func test_a_target_that_changes_while_it_is_read_still_gets_its_dots():
	var target = add(Make.group(range(3).map(func(_index): return _quad_with_a_large_texture())))
	var controller = sim.erode(target, Make.still({max_points = 500}))
	controller.progress = 0.5
	target.add_child(Node.new())
	await frames(10)
	check(Color.RED in controller.get_dot_colors(), "it has dots in its textures' colours")


func test_many_parts_are_read_in_few_frames():
	var shared = _grid(15)
	for mesh_of in [func(): return shared, _grid.bind(15)]:
		var parts = range(100).map(func(_index): return Make.instance(mesh_of.call()))
		sim.erode(add(Make.group(parts)), Make.still({max_points = 500}))
		await frames(10)
		check(sim.get_live_dots() > 0, "its dots are being made")
		sim.stop_all()


func test_a_short_effect_waits_for_all_that_is_unread():
	var effect = Make.still({max_points = 500, duration = 0.15})
	for start in [sim.play.bind(effect), sim.morph.bind(add(Make.box()), effect)]:
		var parts = range(12).map(func(_index): return _quad_with_a_large_texture())
		var controller = start.call(add(Make.group(parts)))
		while controller.progress < 0.8:
			await frames()
		check(not controller.get_dot_positions().is_empty(), "it has dots before the end")
		sim.stop_all()


func test_voxels_never_blink_out_when_they_are_sampled_again():
	var settings = {surface_enabled = false, max_points = 40000, duration = 3600.0, hibernate_seconds = INF}
	var boxes = [add(Make.box()), add(Make.box()), add(Make.box())]
	sim.max_points = 1000000
	var controllers = [
		sim.erode(boxes[0], Make.still(settings)), sim.morph(boxes[1], boxes[2], Make.still(settings))
	]
	for index in 2:
		await _until_joined(controllers[index])
		boxes[index].mesh = SphereMesh.new()
		for frame in 3:
			await frames()
			check(not controllers[index].get_dot_positions().is_empty(), "effect %d keeps its voxels" % index)
	var heir = sim.erode(boxes[0], Make.still(settings.merged({max_points = 41000}, true)))
	await frames()
	check(not heir.get_dot_positions().is_empty(), "an effect that takes over has voxels at once")
