extends "res://tests/support/case.gd"
## Which parts of a surface go, and when.

const THIN := {edge_width = 0.001}


func _worst_miss(target, settings, what):
	var controller = sim.erode(target, Make.cut(THIN.merged(settings)))
	var worst = 0.0
	for progress in [0.1, 0.3, 0.5, 0.7, 0.9]:
		var gone = (await grab_at(controller, progress)).share_gone()
		check_near(gone, progress, 0.05, "the share of %s that is gone" % what)
		worst = maxf(worst, absf(gone - progress))
	controller.stop()
	return worst


func _half_gone(target, settings = {}):
	var controller = sim.erode(target, Make.cut(THIN.merged(settings)))
	var picture = await grab_at(controller, 0.5)
	controller.stop()
	return picture


func test_progress_is_the_area_gone_at_any_noise_scale():
	# Height and longitude keep a sphere's areas in proportion.
	var shapes = {quad = Make.quad(), sphere = Make.ball(Make.unwrapped("VERTEX.y / 0.8"))}
	shapes.coin = Make.quad(Make.unwrapped(), 0.05)
	shapes.hall = Make.quad(Make.unwrapped(), 30.0)
	var worst = 0.0
	for shape in shapes:
		add(shapes[shape])
		for scale in [0.5, 3.0, 8.0]:
			var what = "a %s at scale %s" % [shape, scale]
			worst = maxf(worst, await _worst_miss(shapes[shape], {noise_scale = scale}, what))
		shapes[shape].free()
	figure("with noise, the area gone is at most %.1f points from progress" % (100.0 * worst))


func test_progress_is_the_area_gone_in_every_pattern():
	var quad = add(Make.quad())
	var ramp = Make.texture(32, func(uv): return Color(uv.x * uv.x, 0, 0))
	var patterns = {
		axis = {pattern = DissolveEffect.PATTERN_AXIS, pattern_axis = Vector3(1, 2, 0)},
		face_on =
		{pattern = DissolveEffect.PATTERN_AXIS, pattern_axis = Vector3.BACK, pattern_roughness = 0.0},
		point = {pattern = DissolveEffect.PATTERN_POINT, pattern_point = Vector3(0.5, 0.2, 0)},
		ramp = {pattern = DissolveEffect.PATTERN_TEXTURE, pattern_texture = ramp},
		steps = {pattern = DissolveEffect.PATTERN_TEXTURE, pattern_texture = Make.quartered()},
		inverted = {pattern = DissolveEffect.PATTERN_POINT, invert = true},
		world = {use_object_space = false},
	}
	var worst = 0.0
	for pattern in patterns:
		worst = maxf(worst, await _worst_miss(quad, patterns[pattern], pattern))
	figure("with patterns, the area gone is at most %.1f points from progress" % (100.0 * worst))


func test_patterns_start_where_they_are_told():
	var quad = add(Make.quad())
	var ends = [pixel_of(Vector3(-0.8, 0, 0)), pixel_of(Vector3(0.8, 0, 0))]
	var axis = {pattern = DissolveEffect.PATTERN_AXIS, pattern_axis = Vector3.RIGHT}
	var ramp = Make.texture(32, func(uv): return Color(uv.x, 0, 0))
	var point = {pattern = DissolveEffect.PATTERN_POINT, pattern_point = Vector3.LEFT}
	for settings in [axis, point, {pattern = DissolveEffect.PATTERN_TEXTURE, pattern_texture = ramp}]:
		check_equal(ends.map((await _half_gone(quad, settings)).is_covered), [false, true], "what is left")
		var inverted = await _half_gone(quad, settings.merged({invert = true}))
		check_equal(ends.map(inverted.is_covered), [true, false], "what is left when inverted")


func test_a_call_aims_in_the_world_without_editing_the_effect():
	var strip = add(Make.rigged(Make.strip(), Make.flat()))
	strip.rotation.z = PI
	Make.bend(strip, 1.0)
	await frames(2)
	var effect = Make.cut(THIN)
	var tip = strip.to_global(Vector3(0, 0.7, 0).rotated(Vector3.BACK, 1.0))
	var ends = [pixel_of(tip), pixel_of(Vector3(0, 0.7, 0))]
	var controller = sim.erode(strip, effect).from_point(tip)
	check_equal(ends.map((await grab_at(controller, 0.2)).is_covered), [false, true], "what a hit leaves")
	controller.along(Vector3.DOWN)
	check_equal(ends.map((await grab_at(controller, 0.3)).is_covered), [true, false], "what a sweep leaves")
	check_equal(effect.pattern, DissolveEffect.PATTERN_NOISE, "the effect's pattern")


func _check_rides(target, move, what):
	var controller = sim.erode(add(target), Make.cut(THIN))
	var before = await grab_at(controller, 0.5)
	var home = DissolveSim.sample(target, 0.1, 1000).positions
	move.call()
	await frames(2)
	check_near(before.share_gone(), 0.5, 0.25, "the share of %s that is gone" % what)
	check(DissolveSim.sample(target, 0.1, 1000).positions != home, "%s has moved" % what)
	check_equal((await grab()).differences(before), 0, "the pixels that swim on %s" % what)
	target.free()


func test_the_pattern_rides_skin_blend_shapes_and_attachments():
	var tube = Make.with(CylinderMesh.new(), {height = 1.6, rings = 12, cap_top = false, cap_bottom = false})
	var cylinder = Make.rigged(tube, Make.unwrapped("UV.y * 4.0 - 1.0"))
	await _check_rides(cylinder, Make.bend.bind(cylinder, 1.2), "a bent cylinder")
	var leaning = Make.leaning(Make.unwrapped())
	await _check_rides(leaning, leaning.set_blend_shape_value.bind(0, 1.0), "a blend shape")
	var arm = Make.rigged(Make.strip(), Make.paint({transparency = 2, albedo_color = Color.TRANSPARENT}))
	arm.add_child(Make.with(BoneAttachment3D.new(), {name = "Grip", bone_name = "upper"}))
	arm.get_node("Grip").add_child(Make.quad(Make.unwrapped()))
	await _check_rides(arm, Make.bend.bind(arm, 0.7), "an attachment")


func test_world_space_noise_stays_put():
	var quad = add(Make.quad(Make.flat(), 8.0))
	var controller = sim.erode(quad, Make.cut(THIN.merged({use_object_space = false})))
	var before = await grab_at(controller, 0.5)
	quad.position.x = 0.4
	await frames(2)
	check_between((await grab()).differences(before), 0, 0.05 * before.area(), "the pixels that moved")


func test_a_held_cut_in_world_space_keeps_its_area_as_its_parts_move():
	var quad = Make.quad()
	var settings = THIN.merged({use_object_space = false, noise_scale = 0.5, seed = 1}, true)
	await grab_at(sim.erode(add(Make.group([quad])), Make.cut(settings)), 0.5)
	for move in 4:
		quad.position.z -= 1.3
		await frames(2)
		check_near((await grab()).share_gone(), 0.5, 0.05, "the share gone")


func test_the_pattern_ignores_units_and_parts():
	var metres = add(Make.quad())
	var expected = await _half_gone(metres)
	metres.free()
	var halves = [-100.0, 100.0].map(
		func(x): return Make.with(Make.quad(Make.flat(), 200.0), {position = Vector3(x / 2.0, 0, 0)})
	)
	for half in halves:
		half.scale.x = 0.5
	var centimetres = add(Make.with(Make.group(halves), {scale = Vector3.ONE * 0.01}))
	var differences = (await _half_gone(centimetres)).differences(expected)
	check_between(differences, 0, 0.03 * expected.area(), "the pixels that differ")


func test_seed_0_follows_the_node_path():
	var quad = add(Make.with(Make.quad(), {name = "First"}))
	var first = await _half_gone(quad, {seed = 0})
	var fixed = await _half_gone(quad, {seed = 5})
	check_equal((await _half_gone(quad, {seed = 0})).differences(first), 0, "the change on one path")
	quad.name = "Second"
	check(
		(await _half_gone(quad, {seed = 0})).differences(first) > 0.25 * first.area(), "another path differs"
	)
	check_equal((await _half_gone(quad, {seed = 5})).differences(fixed), 0, "the change with a fixed seed")
	var shifted = await _half_gone(quad, {seed = 5, noise_offset = Vector3.ONE})
	check(shifted.differences(fixed) > 0.25 * first.area(), "an offset shifts the noise")


func test_a_takeover_keeps_the_holes():
	var quad = add(Make.quad())
	var before = await grab_at(sim.erode(quad, Make.cut(THIN)), 0.5)
	var other_sim = DissolveSim.new()
	add_child(other_sim)
	for next_sim in [sim, other_sim]:
		await frames()
		var next = next_sim.erode(quad, Make.cut(THIN.merged({seed = 99, noise_scale = 9.0})))
		check_equal(next.progress, 0.5, "the progress taken over")
		check_equal((await grab()).differences(before), 0, "the pixels that pop")


func test_a_new_material_on_a_moved_part_keeps_the_holes():
	var part = Make.quad(Make.unwrapped())
	var before = await grab_at(sim.erode(add(Make.group([part])), Make.cut(THIN)), 0.5)
	part.position.x = 0.5
	part.material_override = Make.unwrapped()
	await frames(3)
	check_equal((await grab()).differences(before), 0, "the pixels that swim")
