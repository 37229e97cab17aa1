extends "res://tests/support/case.gd"
## Where dots are drawn, and in what colour.


## The shares of the dots that are in holes, and that are drawn in the colour that the surface had there.
## The dots are made while the target is moved `aside`.
func _shares(target, settings, aside = Vector3.ZERO):
	var whole = await grab()
	var thin = settings.merged({edge_width = 0.001, max_points = 500, dot_scale = 0.9})
	var controller = sim.erode(target, Make.cut(thin))
	var holes = await grab_at(controller, 0.5)
	controller.stop()
	target.position += aside
	controller = sim.erode(target, Make.still(thin))
	await frames(2)
	target.position -= aside
	controller.progress = 0.5
	await seconds(0.1)
	var picture = await grab()
	var dots = Array(controller.get_dot_positions()).map(pixel_of)
	controller.stop()
	check_between(dots.size(), 150, 300, "the number of loose dots")
	var in_holes = dots.filter(func(dot): return not holes.is_covered(dot))
	var colored = dots.filter(func(dot): return Picture.is_like(picture.color(dot), whole.color(dot), 0.1))
	return Vector2(in_holes.size(), colored.size()) / dots.size()


func test_still_dots_lie_in_the_holes_in_the_colour_of_the_texture():
	light_flatly()
	view.size = Vector2i(512, 512)
	var material = Make.paint(
		{albedo_texture = Make.quartered(), albedo_color = Color(0.9, 0.7, 0.8), texture_repeat = false}
	)
	var worst = Vector2.ONE
	var ramp = Make.texture(32, func(uv): return Color(uv.y, 0, 0))
	var quad = add(Make.quad(material, 1.9))
	for settings in [
		{},
		{pattern = 1},
		{pattern = 2},
		{pattern = 3, pattern_texture = ramp},
		{use_object_space = false, invert = true}
	]:
		worst = worst.min(await _shares(quad, settings))
	for pattern in 2:
		var in_world = {use_object_space = false, pattern = pattern}
		worst = worst.min(await _shares(quad, in_world, Vector3(0.7, 0.2, 0.4)))
	quad.free()
	var strip = add(Make.rigged(Make.strip(), material))
	Make.bend(strip, 0.4)
	await frames(2)
	worst = worst.min(await _shares(strip, {}))
	strip.free()
	var leaning = add(Make.leaning(material))
	leaning.set_blend_shape_value(0, 1.0)
	worst = worst.min(await _shares(leaning, {}))
	check(worst.x >= 0.95 and worst.y >= 0.95, "the shares in holes and in colour, %s, reach 95%%" % worst)
	figure(
		(
			"at least %.1f%% of still dots lie in holes, and %.1f%% have the texture's colour"
			% [100 * worst.x, 100 * worst.y]
		)
	)


func test_voxels_stand_in_for_the_whole_target():
	light_flatly()
	var material = Make.paint({albedo_texture = Make.quartered(), texture_filter = 0})
	var quad = add(Make.quad(material))
	var whole = await grab()
	var sized = {dot_size = 0.25}
	var unshaded = "shader_type spatial; render_mode unshaded; void fragment() { ALBEDO = COLOR.rgb; }"
	var billboard = Make.with(Make.flat(), {billboard_mode = BaseMaterial3D.BILLBOARD_ENABLED})
	for look in [
		{},
		{dot_material = Make.flat()},
		{dot_material = Make.shaded(unshaded)},
		{dot_mesh = QuadMesh.new()},
		{dot_mesh = QuadMesh.new(), dot_material = billboard},
	]:
		var controller = sim.erode(quad, Make.voxels(sized.merged(look)))
		check_equal((await grab()).differences(whole, 16), 0, "the pixels that differ with %s" % [look])
		check_equal(controller.get_dot_positions().size(), 64, "the number of voxels")
		controller.stop()


func test_dots_tumble_alike_with_and_without_a_dot_material():
	light_flatly()
	var quad = add(Make.quad(Make.flat(), 1.5))
	var pictures = []
	for look in [{}, {dot_material = Make.flat()}, {spin = false}]:
		var settings = {surface_enabled = false, dot_size = 0.25, dot_scale = 0.6, spin = true, seed = 1}
		# Each starts at the same point of a frame, to be of the same age.
		await frames()
		var controller = sim.erode(quad, Make.still(settings.merged(look, true)))
		controller.progress = 1.0
		await seconds(0.2)
		pictures.append(await grab())
		controller.stop()
	var covered = pictures[0].covered()
	check_between(pictures[1].differences(pictures[0], 16), 0, 0.01 * covered, "the pixels that differ")
	check(pictures[2].differences(pictures[0], 16) > 0.2 * covered, "the dots have tumbled")


func test_voxels_line_up_with_a_turned_target():
	var box = add(Make.box(Make.paint(), Vector3(1.5, 0.5, 0.5)))
	var controller = sim.erode(box, Make.voxels({dot_size = 0.25, hibernate_seconds = INF}))
	await frames(3)
	box.rotation.z = 0.5
	var voxels = await grab()
	controller.stop()
	check_between(voxels.differences(await grab(), 30), 0, 40, "the pixels that differ")


func test_dots_glow_take_a_tint_and_can_be_soft():
	light_flatly()
	var quad = add(Make.quad(Make.flat(Color.BLUE)))
	var looks = {Color.GREEN: {dot_glow = 2.0, edge_color = Color.GREEN}, Color.RED: {dot_tint = Color.RED}}
	looks[Color.BLUE] = {dot_shape = DissolveEffect.DOT_SPRITE}
	for color in looks:
		var controller = sim.erode(quad, Make.still(looks[color].merged({max_points = 100})))
		controller.progress = 1.0
		await seconds(0.1)
		var picture = await grab()
		var solid = picture.count_like(color, 0.2) / float(picture.covered())
		check_between(
			solid,
			0.03 if color == Color.BLUE else 0.95,
			0.5 if color == Color.BLUE else 1.0,
			"the share that is %s" % color
		)
		controller.stop()


func test_dots_of_a_target_off_screen_drift_into_view():
	var box = add(Make.box(), Vector3(4, 0, 0))
	sim.play(box, Make.still({drift = Vector3(-8, 0, 0)}))
	check_equal((await grab()).covered(), 0, "the pixels at first")
	await seconds(0.55)
	check((await grab()).covered() > 500, "the dots are drawn")


func test_dots_are_on_the_targets_layers_and_in_its_world():
	var box = add(Make.with(Make.box(), {layers = 4}))
	var controller = sim.erode(box, Make.voxels())
	check((await grab()).covered() > 3000, "the voxels are drawn in the target's own world")
	camera.cull_mask = 3
	check_equal((await grab()).covered(), 0, "the pixels on other layers")
	camera.cull_mask = 4
	controller.stop()
	sim.dot_parent = add(Make.with(Node3D.new(), {scale = Vector3.ONE * 3.0}), Vector3(9, 9, 9))
	sim.erode(box, Make.voxels())
	check_near((await grab()).covered(), 64 * 64, 200, "the pixels drawn under a parent")
	sim.dot_parent.hide()
	check_equal((await grab()).covered(), 0, "the pixels under a hidden parent")


func test_a_morph_far_from_the_origin_does_not_jitter():
	var pictures = []
	for origin in [Vector3.ZERO, Vector3(2048, 0, -1024)]:
		camera.position = origin + Vector3(0, 0, 10)
		var ends = [
			add(Make.ball(Make.paint(), 0.4), origin + Vector3.LEFT * 0.5),
			add(Make.box(), origin + Vector3.RIGHT * 0.5)
		]
		var controller = sim.morph(ends[0], ends[1], Make.voxels({turbulence = 0.0}))
		pictures.append(await grab_at(controller, 0.5))
		controller.stop()
		ends.map(func(end): end.free())
	check_between(
		pictures[1].differences(pictures[0]), 0, 0.03 * pictures[0].covered(), "the pixels that differ"
	)


func test_moving_dots_do_not_smear_under_temporal_antialiasing():
	if skip_if(RenderingServer.get_current_rendering_method() != "forward_plus"):
		return
	light_flatly()
	camera.set_perspective(11.4, 0.1, 50.0)
	var covered = []
	for mode in [{}, {use_taa = true}, {use_taa = false, scaling_3d_mode = Viewport.SCALING_3D_MODE_FSR2}]:
		Make.with(view, mode)
		var box = add(Make.quad(Make.flat(), 0.5), Vector3.LEFT * 0.7)
		var moving = {scatter_speed = 0.0, drift = Vector3(3, 0, 0), dot_lifetime = 100.0, dot_size = 0.125}
		var controller = sim.erode(box, Make.voxels(moving))
		controller.progress = 1.0
		for frame in 20:
			await grab()
		covered.append((await grab()).count(func(color): return color.g > 0.25))
		controller.stop()
		box.free()
	for index in [1, 2]:
		check_near(covered[index], covered[0], 0.2 * covered[0], "the pixels that the dots cover")


func test_playing_backwards_never_flashes_whole():
	var quad = add(Make.quad())
	for start in [
		sim.play_backwards.bind(quad, Make.effect({duration = 2.0})),
		func(): DissolveController.materialize_object(quad)
	]:
		await frames()
		start.call()
		check_between((await grab()).share_gone(), 0.9, 1.0, "the share gone in the first frame")
		sim.restore(quad)


func test_prewarming_draws_nothing_and_leaves_nothing_to_compile():
	var strip = add(Make.rigged(Make.strip(), Make.paint({rim_enabled = true, backlight_enabled = true})))
	var whole = await grab()
	var effect = Make.effect({dot_material = Make.paint({clearcoat_enabled = true})})
	sim.prewarm(strip, Make.effect())
	sim.prewarm(strip, effect)
	# The end of an effect clears the caches of what other tests have left.
	sim.erode(add(Node3D.new()), null).stop()
	for frame in 8:
		check_equal((await grab()).differences(whole, exactly), 0, "the pixels changed")
	var before = sim.get_statistics()
	var compiled = RenderingServer.get_rendering_info(
		RenderingServer.RENDERING_INFO_PIPELINE_COMPILATIONS_SURFACE
	)
	for each in [Make.effect(), effect]:
		await grab_at(sim.erode(strip, each), 0.5)
		sim.restore(strip)
	for kind in ["shaders", "meshes", "surveys"]:
		check_equal(sim.get_statistics()[kind], before[kind], "the number of " + kind)
	check_equal(
		RenderingServer.get_rendering_info(RenderingServer.RENDERING_INFO_PIPELINE_COMPILATIONS_SURFACE),
		compiled,
		"the pipelines"
	)


func test_voxels_of_a_mesh_with_no_material_keep_its_grey():
	light_flatly()
	var quad = add(Make.quad(null))
	var whole = await grab()
	sim.erode(quad, Make.voxels({dot_size = 0.25}))
	check_equal((await grab()).differences(whole, 16), 0, "the pixels that differ")


func test_voxels_have_the_colour_that_vertex_colours_and_literals_are_drawn_in():
	light_flatly()
	var arrays = Make.with(QuadMesh.new(), {size = Vector2(2, 2)}).get_mesh_arrays()
	arrays[Mesh.ARRAY_COLOR] = PackedColorArray(range(4).map(func(_corner): return Color(0.5, 0.3, 0.1)))
	var mesh = ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	var code = "shader_type spatial; void fragment() { ALBEDO = %s; }"
	for material in [
		Make.paint({vertex_color_use_as_albedo = true}),
		Make.paint({vertex_color_use_as_albedo = true, vertex_color_is_srgb = true}),
		Make.shaded(code % "COLOR.rgb"),
		Make.shaded(code % "vec3(0.5, 0.3, 0.1)"),
	]:
		var quad = add(Make.instance(mesh, material))
		var drawn = (await grab()).color(pixel_of(Vector3.ZERO))
		var sampled = DissolveSim.sample(quad, 0.5, 100).colors[0]
		check(Picture.is_like(sampled, drawn, 0.03), "%s is %s" % [sampled, drawn])
		quad.free()


## One tetrahedron of probes, which give an even, green light.
func _lightmap():
	var points = [Vector3(-9, -9, -9), Vector3(40, -9, -9), Vector3(-9, 40, -9), Vector3(-9, -9, 40)]
	var harmonics = range(36).map(func(index): return Color.GREEN if index % 9 == 0 else Color.BLACK)
	var probes = {
		bounds = AABB(-Vector3.ONE * 9, Vector3.ONE * 18),
		points = PackedVector3Array(points),
		tetrahedra = PackedInt32Array([0, 1, 2, 3]),
		bsp = PackedInt32Array([0, 0, 0, 0, -1, -1]),
		sh = PackedColorArray(harmonics),
		interior = true,
		baked_exposure = 1.0,
		lightprobe_hash = 0,
	}
	return Make.with(LightmapGI.new(), {light_data = Make.with(LightmapGIData.new(), {probe_data = probes})})


func test_voxels_and_chunks_are_lit_by_the_probes_that_light_their_target():
	sun.hide()
	environment.ambient_light_energy = 0.0
	add(_lightmap())
	var quad = add(Make.with(Make.quad(Make.paint()), {gi_mode = GeometryInstance3D.GI_MODE_DYNAMIC}))
	await grab()
	var lit = (await grab()).color(pixel_of(Vector3.ZERO))
	check(lit.g > 0.3, "the probes light the target")
	for effect in [Make.voxels(), Make.cut({surface_enabled = false, chunks_enabled = true})]:
		var picture = await grab_at(sim.erode(quad, effect), 0.0001)
		check(picture.count_like(lit) > 0.9 * picture.area(), "its stand-ins are as bright")
		sim.restore(quad)
