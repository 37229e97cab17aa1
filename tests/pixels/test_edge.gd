extends "res://tests/support/case.gd"
## The look of the cut: its edge, its interior and what it reveals.

const SWEEP := {pattern = DissolveEffect.PATTERN_AXIS, pattern_axis = Vector3.RIGHT, pattern_roughness = 0.0}


func _at(picture, x):
	return picture.color(pixel_of(Vector3(x, 0, 0)))


func test_the_edge_glows_on_lit_and_unshaded_materials():
	sun.hide()
	for material in [Make.flat(Color.BLUE), Make.paint({albedo_color = Color.BLUE})]:
		var quad = add(Make.quad(material))
		var whole = await grab()
		var controller = sim.erode(quad, Make.cut(SWEEP.merged({edge_width = 0.2, edge_color = Color.GREEN})))
		var picture = await grab_at(controller, 0.5)
		check(_at(picture, 0.05).g > 0.95 and _at(picture, 0.05).b < 0.2, "the edge is green and glows")
		check_near(picture.differences(whole) / float(whole.area()), 0.7, 0.03, "the holes and the edge")
		quad.free()


func test_the_edge_is_as_bright_in_every_renderer():
	var quad = add(Make.quad(Make.flat(Color.BLACK)))
	var dim = {edge_width = 0.3, edge_color = Color(0.4, 0.2, 0.0), edge_emission = 4.0}
	var picture = await grab_at(sim.erode(quad, Make.cut(SWEEP.merged(dim))), 0.5)
	var expected = (Color(0.4, 0.2, 0.0).srgb_to_linear() * 4.85).linear_to_srgb()
	check(Picture.is_like(_at(picture, 0.01), expected, 0.04), "%s is %s" % [_at(picture, 0.01), expected])


func test_the_widest_edge_has_no_glow_at_0_and_no_residue_at_1():
	var ball = add(Make.ball())
	var whole = await grab()
	var controller = sim.erode(ball, Make.cut({edge_width = 0.3, edge_emission = 16.0}))
	var untouched = await grab_at(controller, 0.0)
	check_equal(untouched.differences(whole, maxi(exactly, 1)), 0, "the pixels changed at 0")
	var early = (await grab_at(controller, 0.002)).differences(whole)
	check_between(early, 0, 0.05 * whole.covered(), "the pixels changed at 0.002")
	check_equal((await grab_at(controller, 1.0)).covered(), 0, "the pixels left at 1")


func test_a_gradient_paints_the_edge():
	var gradient = Make.with(Gradient.new(), {offsets = [0.0, 0.7], colors = [Color.BLUE, Color.RED]})
	gradient.interpolation_mode = Gradient.GRADIENT_INTERPOLATE_CONSTANT
	var settings = SWEEP.merged({edge_width = 0.3, edge_gradient = gradient, edge_emission = 0.0})
	var picture = await grab_at(sim.erode(add(Make.quad()), Make.cut(settings)), 0.5)
	for stop in [[0.05, Color.RED], [0.35, Color.BLUE], [0.7, Color.WHITE]]:
		check(Picture.is_like(_at(picture, stop[0]), stop[1], 0.05), "the colour at %s" % stop[0])


func test_an_interior_fills_the_holes():
	var ball = add(Make.ball())
	var settings = {interior_enabled = true, interior_color = Color.CYAN, edge_width = 0.001}
	await check_cuts_cleanly(ball, "a filled ball", settings)
	var hollow = await grab_at(sim.erode(ball, Make.cut({edge_width = 0.001})), 0.4)
	var solid = await grab_at(sim.erode(ball, Make.cut(settings)), 0.4)
	check_equal(hollow.count_like(Color.CYAN), 0, "the interior without one")
	check_near(solid.count_like(Color.CYAN), solid.covered() - hollow.covered(), 60, "the interior's pixels")
	check(solid.count_like(Color.CYAN) > 500, "the interior shows")


func test_a_mirrored_part_with_an_interior_keeps_its_look():
	var bumps = Make.texture(16, func(uv): return Color(0.2 + 0.6 * uv.x, 0.3, 1.0))
	var settings = {interior_enabled = true, interior_color = Color.CYAN}
	for cull_mode in 3:
		var material = Make.paint({normal_enabled = true, normal_texture = bumps, cull_mode = cull_mode})
		var ball = add(Make.with(Make.ball(material), {scale = Vector3(-1, 1, 1)}))
		await check_cuts_cleanly(ball, "a mirrored ball culled by %d" % cull_mode, settings)
		var picture = await grab_at(sim.erode(ball, Make.cut(settings.merged({edge_width = 0.001}))), 0.3)
		# With the front culled, the near side is the inside.
		var most = picture.covered() * (1.0 if cull_mode == BaseMaterial3D.CULL_FRONT else 0.4)
		check_between(picture.count_like(Color.CYAN), 500, most, "the interior's pixels")
		ball.free()


func test_a_reveal_material_leaves_no_hole_and_stays():
	var quad = add(Make.quad(Make.flat(Color.BLUE)))
	var effect = Make.cut({reveal_material = Make.flat(Color.GREEN), edge_width = 0.001})
	var half = await grab_at(sim.erode(quad, effect), 0.5)
	check_equal(half.covered(), half.area(), "the pixels covered")
	check_near(half.count_like(Color.GREEN) / float(half.area()), 0.5, 0.05, "the share revealed")
	await until_finished(sim.play(quad, effect))
	await frames(3)
	check_equal((await grab()).count_like(Color.GREEN), half.area(), "the pixels revealed at the end")
	check(not sim.is_processing() and not sim.is_dissolved(quad), "the sim rests, with the statue there")

	var burning = await grab_at(sim.erode(quad, Make.cut({edge_width = 0.001})), 0.5)
	check_near(burning.count_like(Color.GREEN) / float(half.area()), 0.5, 0.05, "what is left of the statue")
	sim.restore(quad)
	check_equal((await grab()).count_like(Color.BLUE), half.area(), "the pixels restored")


func test_a_mipmapped_checker_has_no_noise_at_the_cut():
	var checker = func(uv): return Color.WHITE if (int(uv.x * 64) + int(uv.y * 64)) % 2 else Color.BLACK
	var material = Make.with(Make.flat(), {albedo_texture = Make.texture(64, checker, true)})
	material.uv1_scale = Vector3.ONE * 6.0
	var quad = add(Make.quad(material, 3.0))
	quad.rotation.x = -1.2
	var whole = await grab()
	var picture = await grab_at(sim.erode(quad, Make.cut({edge_width = 0.001, noise_scale = 8.0})), 0.5)
	var changed = picture.differences(whole) - (whole.covered() - picture.covered())
	check_between(changed, 0, 0.005 * whole.covered(), "the pixels changed outside the holes")


func _code_of(settings):
	var controller = sim.erode(add(Make.box(Make.flat())), Make.cut(settings))
	await grab_at(controller, 0.5)
	return RenderingServer.shader_get_code(controller.get_materials()[0].shader.get_rid())


func test_what_is_off_is_not_in_the_shader():
	var plain = await _code_of({})
	var features = {
		fleck = {filaments_enabled = true},
		gradient = {edge_gradient = Gradient.new()},
		interior = {interior_enabled = true},
		dissolve_order = {pattern = DissolveEffect.PATTERN_AXIS},
		dissolve_pattern = {pattern = DissolveEffect.PATTERN_TEXTURE, pattern_texture = Make.quartered()},
	}
	for word in features:
		check(not word in plain and word in await _code_of(features[word]), "only one variant has " + word)
	check(not "volume" in plain and not "ALPHA" in plain, "it has no volumes, and stays opaque")


func test_a_takeover_turns_the_edge_over_to_its_own():
	var quad = add(Make.quad(Make.flat(Color.BLUE)))
	var red = Make.cut({edge_color = Color.RED, edge_emission = 1.0, edge_width = 0.25, seed = 3})
	var green = Make.cut({edge_color = Color.GREEN, edge_emission = 1.0, edge_width = 0.1, seed = 3})
	var wanted = await grab_at(sim.erode(quad, green), 0.4)
	sim.restore(quad)
	var before = await grab_at(sim.erode(quad, red), 0.4)
	Engine.time_scale = 0.0
	await frames(2)
	sim.erode(quad, green)
	check(before.differences(wanted) > 1000, "the two edges differ")
	check_equal((await grab()).differences(before, exactly), 0, "the pixels that change at once")
	Engine.time_scale = 1.0
	await seconds(0.3)
	check_equal((await grab()).differences(wanted, exactly), 0, "the pixels that are not its own")
