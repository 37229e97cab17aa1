extends "res://tests/support/dot_case.gd"
## The shapes of dots, and how they change over their lives.

const ONE_SECOND := {dot_lifetime = 1.0, dot_lifetime_spread = 0.0, dot_size_spread = 0.0, duration = 0.001}


func skips_all():
	return is_short_run_in(["mobile"])


func _ready():
	light_flatly()


func _curve(from, to):
	var curve = Make.with(Curve.new(), {max_value = 4.0})
	curve.add_point(Vector2(0, from), 0, 0, Curve.TANGENT_LINEAR, Curve.TANGENT_LINEAR)
	curve.add_point(Vector2(1, to), 0, 0, Curve.TANGENT_LINEAR, Curve.TANGENT_LINEAR)
	return curve


func _halves(first, second):
	var stops = {offsets = [0.0, 0.5], colors = [first, second]}
	return Make.with(
		Gradient.new(), stops.merged({interpolation_mode = Gradient.GRADIENT_INTERPOLATE_CONSTANT})
	)


## The pictures of one green dot, 0.5 m wide in the middle of the view, at each of some `ages`.
func _one_dot(settings, ages = [0.25]):
	var speck = add(Make.instance(PointMesh.new(), Make.flat(Color.GREEN)))
	var own = {dot_size = 0.5, size_over_life = _curve(1, 1), edge_width = 0.001}
	var controller = sim.play(speck, Make.still(ONE_SECOND.merged(own).merged(settings, true)))
	var pictures = []
	for index in ages.size():
		await seconds(ages[index] - (ages[index - 1] if index > 0 else 0.0))
		pictures.append(await grab())
	controller.stop()
	speck.free()
	return pictures


func _middle(picture):
	return picture.color(Vector2i.ONE * (SIDE >> 1))


## The pixels that the covered ones span, across and down.
func _span(picture):
	var covered = range(picture.area()).map(func(at): return Vector2i(at % SIDE, floori(float(at) / SIDE)))
	var bounds = Make.bounds(covered.filter(picture.is_covered).map(func(at): return Vector3(at.x, at.y, 0)))
	return Vector2(bounds.size.x, bounds.size.y)


func _materials():
	return [null, Make.paint({transparency = BaseMaterial3D.TRANSPARENCY_ALPHA})]


func test_size_follows_its_curve():
	for material in _materials():
		var pictures = await _one_dot({size_over_life = _curve(0, 2), dot_material = material}, [0.25, 0.75])
		check_near(pictures[1].covered() / float(pictures[0].covered()), 8.3, 1.5, "the growth in area")


func test_colour_follows_its_gradient():
	for material in _materials():
		var settings = {color_over_life = _halves(Color(Color.RED, 0.0), Color.RED), dot_material = material}
		settings.alpha_over_life = _curve(1, 1)
		var colors = (await _one_dot(settings, [0.25, 0.75])).map(_middle)
		check(colors[0].g > 0.7 and colors[0].r < 0.2, "a young dot, %s, has its own colour" % colors[0])
		check(colors[1].r > 0.7 and colors[1].g < 0.2, "an old one, %s, has the gradient's" % colors[1])


func test_alpha_follows_its_curve_in_every_shape():
	var variants = range(5).map(func(shape): return {dot_shape = shape}) + [{dot_material = _materials()[1]}]
	for variant in variants:
		var pictures = await _one_dot(variant.merged({alpha_over_life = _curve(1, 0)}), [0.1, 0.95])
		var greens = pictures.map(func(picture): return picture.count(func(color): return color.g > 0.45))
		check(greens[0] > 20 and greens[1] == 0, "%s fades: %s" % [variant, greens])


func test_glow_follows_its_gradient():
	environment.ambient_light_energy = 0.0
	var settings = {glow_over_life = _halves(Color.RED, Color.BLUE), dot_glow = 3.0}
	var colors = (await _one_dot(settings, [0.25, 0.75])).map(_middle)
	check(Picture.is_like(colors[0], Color.RED, 0.15), "a young dot, %s, glows red" % colors[0])
	check(Picture.is_like(colors[1], Color.BLUE, 0.15), "an old one, %s, glows blue" % colors[1])


func test_a_flipbook_plays_once_over_a_life():
	var flipbook = {
		dot_texture = Make.quartered(), dot_h_frames = 2, dot_v_frames = 2, dot_tint = Color.WHITE
	}
	for shape in [DissolveEffect.DOT_CUBE, DissolveEffect.DOT_SPRITE, DissolveEffect.DOT_FLAKE]:
		var pictures = await _one_dot(flipbook.merged({dot_shape = shape}), [0.1, 0.35, 0.6, 0.85])
		for frame in 4:
			check(
				pictures[frame].count_like(Make.QUARTERS[frame], 0.3) > 50,
				"shape %d, frame %d" % [shape, frame]
			)


func test_a_texture_gives_a_flake_its_outline():
	var areas = []
	for texture in [Make.quartered(), Make.disc()]:
		areas.append(
			(await _one_dot({dot_shape = DissolveEffect.DOT_FLAKE, dot_texture = texture}))[0].covered()
		)
	check_near(areas[1] / float(areas[0]), PI * 0.45 * 0.45, 0.06, "the disc's share of the square")


func test_a_flake_tumbles_and_shows_from_both_sides():
	var settings = {dot_shape = DissolveEffect.DOT_FLAKE, spin = true}
	var areas = (await _one_dot(settings, [0.1, 0.25, 0.4, 0.55])).map(
		func(picture): return picture.covered()
	)
	check(areas.max() > 1.3 * areas.min(), "its area changes: %s" % [areas])
	var front = (await _one_dot({dot_shape = DissolveEffect.DOT_FLAKE}))[0].covered()
	camera.look_at_from_position(Vector3.FORWARD * 10.0, Vector3.ZERO)
	check_near(
		(await _one_dot({dot_shape = DissolveEffect.DOT_FLAKE}))[0].covered(), front, 0.05 * front, "its back"
	)


func test_a_spark_stretches_along_its_velocity():
	var spark = {dot_shape = DissolveEffect.DOT_SPARK, dot_scale = 0.2, dot_stretch = 0.4}
	for drift in [Vector3.RIGHT * 2.0, Vector3.DOWN]:
		var span = _span((await _one_dot(spark.merged({drift = drift})))[0]) * 2.0 / SIDE
		var wanted = Vector2(drift.x, drift.y).abs() * 0.4 + Vector2.ONE * 0.07
		check_near(span, wanted, 0.14, "its metres at %s" % drift)


func test_smoke_swells_and_fades_into_a_wall():
	var smoke = {dot_shape = DissolveEffect.DOT_SMOKE, size_over_life = null, alpha_over_life = _curve(1, 1)}
	var pictures = await _one_dot(smoke, [0.05, 0.8])
	check(pictures[1].covered() > 2 * pictures[0].covered(), "it swells")
	var wall = add(Make.quad(Make.flat(Color.BLACK)))
	for samples in [Viewport.MSAA_DISABLED, Viewport.MSAA_4X]:
		view.msaa_3d = samples
		var amounts = []
		for gap in [0.02, 3.0]:
			wall.position.z = -gap
			amounts.append((await _one_dot(smoke))[0].count(func(color): return color.g > 0.3))
		check(amounts[0] == 0 and amounts[1] > 200, "it shows only away from the wall: %s" % [amounts])


func test_spreads_vary_sizes_and_lives():
	var quad = add(Make.quad())
	var areas = []
	var counts = []
	for spread in [0.0, 0.9]:
		var spreads = {dot_size_spread = spread, dot_lifetime_spread = spread, dot_scale = 0.6}
		var controller = sim.play(quad, Make.still(ONE_SECOND.merged(spreads, true)))
		await seconds(0.05)
		areas.append((await grab()).covered())
		await seconds(0.5)
		counts.append(controller.get_dot_positions().size())
		controller.stop()
	check_between(areas[1] / float(areas[0]), 0.05, 0.3, "the area that spread sizes cover")
	check_near(counts[1] / float(counts[0]), 0.48, 0.08, "the share of spread lives that reach the middle")


func test_drag_stops_a_burst():
	var quad = add(Make.quad(Make.flat(), 0.2))
	sim.play(quad, Make.still({burst_speed = 6.0, drag = 10.0, duration = 0.001, dot_scale = 4.0}))
	await seconds(1.0)
	check_near(_span(await grab()).x * 2.0 / SIDE, 1.4, 0.15, "the width of the ring")


func test_curl_noise_keeps_neighbours_together_where_noise_scatters_them():
	var quad = add(Make.quad(Make.flat(), 0.02))
	var sizes = []
	for flow in [DissolveEffect.FLOW_NOISE, DissolveEffect.FLOW_CURL]:
		var controller = sim.play(quad, Make.still({flow = flow, scatter_speed = 1.0, duration = 0.001}))
		await seconds(0.7)
		var bounds = Make.bounds(controller.get_dot_positions())
		check(bounds.get_center().length() > 0.05, "flow %d carries them" % flow)
		sizes.append(bounds.size.length())
		controller.stop()
	check_between(sizes[1], 0.0, 0.5 * sizes[0], "the cloud under curl noise")


func test_only_solids_cast_shadows_unless_asked():
	sun.show()
	Make.with(sun, {shadow_enabled = true, rotation_degrees = Vector3(0, 45, 0)})
	environment.ambient_light_energy = 0.0
	add(Make.quad(Make.paint(), 3.0), Vector3.FORWARD * 0.7)
	# Mobile draws no shadows in a viewport's first frame.
	await grab()
	var cases = [[0, 0, true], [0, 2, false], [2, 0, false], [2, 1, true]]
	for case in cases:
		var picture = (await _one_dot({dot_shape = case[0], dot_shadows = case[1]}))[0]
		var is_shadowed = picture.color(pixel_of(Vector3(-0.7, 0, -0.7))).r < 0.2
		check_equal(is_shadowed, case[2], "the shadow of shape %d with dot_shadows %d" % case.slice(0, 2))


func test_fine_dots_are_two_triangles():
	for shape in range(DissolveEffect.DOT_SPRITE, DissolveEffect.DOT_SMOKE + 1):
		sim.erode(add(Make.quad()), Make.still({dot_shape = shape})).progress = 1.0
		await frames(4)
		var drawn = sim.get_children(true).filter(
			func(node): return node.multimesh.visible_instance_count > 0
		)
		check_equal(drawn.map(func(node): return node.multimesh.mesh.get_faces().size()), [6], "the corners")
		sim.stop_all()
