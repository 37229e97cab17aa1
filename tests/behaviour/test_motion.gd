extends "res://tests/support/case.gd"
## Where dots go.

const CALM := {scatter_speed = 0.0, drift = Vector3.ZERO, dot_lifetime = 10.0}


## The dots of a small box, `time` after they have all left.
func _dots_after(time, settings, prepare = func(_controller): pass):
	var box = add(Make.box(Make.paint(), Vector3.ONE * 0.4), Vector3.UP)
	var controller = sim.erode(box, Make.voxels(CALM.merged(settings, true)))
	prepare.call(controller)
	controller.progress = 1.0
	await seconds(time)
	var dots = controller.get_dot_positions()
	controller.stop()
	box.free()
	return dots


func test_drift_gravity_and_burst():
	check_near(
		Make.mean(await _dots_after(0.5, {drift = Vector3(2, 0, 0)})),
		Vector3(1, 1, 0),
		0.06,
		"the drifted middle"
	)
	check_near(
		Make.mean(await _dots_after(0.5, {gravity = Vector3(0, -8, 0)})),
		Vector3.ZERO,
		0.11,
		"the fallen middle"
	)
	var burst = Array(await _dots_after(0.5, {burst_speed = 4.0})).map(
		func(dot): return dot.distance_to(Vector3.UP)
	)
	check(burst.min() > 1.0 and burst.max() < 2.3, "dots fly outward at half to all of the speed")
	var eased = Make.mean(await _dots_after(0.5, {drift = Vector3(2, 0, 0), dot_ease_in = 0.5}))
	check_near(eased.x, 0.5, 0.06, "the drift while easing in")


func test_dots_follow_noise_velocity():
	var wind = {scatter_speed = 1.0, field_scale = 0.05, drift = Vector3(0.2, 0, 0)}
	var moved = Make.mean(await _dots_after(0.25, wind)) - Vector3.UP
	check_near(
		moved,
		DissolveSim.noise_velocity(Vector3.UP, 0.11, 0.05, 1.0, wind.drift) * 0.23,
		0.025,
		"the way travelled"
	)


func test_dots_bounce_and_pile_on_a_floor():
	var falling = {
		gravity = Vector3(0, -10, 0), floor_mode = DissolveEffect.FLOOR_WORLD, floor_height = -0.25
	}
	var flat = Make.bounds(await _dots_after(2.0, falling))
	check(absf(flat.position.y + 0.25) < 0.001 and flat.size.y < 0.005, "they lie on the floor: %s" % flat)
	check(Make.mean(await _dots_after(0.85, falling.merged({floor_bounce = 0.8}))).y > 0.3, "they bounce")
	var heap = falling.merged({floor_mode = DissolveEffect.FLOOR_TARGET, floor_pile = 1.0}, true)
	var piled = Make.bounds(await _dots_after(2.0, heap))
	check(
		absf(piled.position.y - 0.55) < 0.01 and piled.size.y > 0.1,
		"they pile up under the target: %s" % piled
	)


func test_a_vortex_turns_dots_without_flinging_them():
	var before = await _dots_after(0.1, {})
	var after = await _dots_after(0.5, {vortex_speed = PI})
	var turned = Array(before).map(func(dot): return dot.rotated(Vector3.UP, PI * 0.48))
	check(
		range(before.size()).all(func(index): return turned[index].distance_to(after[index]) < 0.02),
		"a quarter turn"
	)


func test_attraction_to_a_point_or_a_node():
	var pulled = {attraction_strength = 200.0, attraction_point = Vector3(1, 0, 0)}
	check_near(Make.mean(await _dots_after(1.0, pulled)), Vector3(1, 1.2, 0), 0.02, "the gathering point")
	var magnet = add(Make.with(Node3D.new(), {name = "Magnet"}), Vector3(0, 0, 3))
	check_near(
		Make.mean(await _dots_after(1.0, pulled.merged({attraction_node = ^"../Magnet"}))),
		Vector3(1, 0, 3),
		0.02,
		"by path"
	)
	var dots = await _dots_after(1.0, pulled, func(controller): controller.toward(magnet))
	check_near(Make.mean(dots), Vector3(1, 0, 3), 0.02, "by call")


func test_loose_dots_stay_behind_unless_they_inherit_velocity():
	for inherited in [0.0, 1.0]:
		var box = add(Make.box(Make.paint(), Vector3.ONE * 0.4))
		var controller = sim.erode(box, Make.voxels(CALM.merged({inherit_velocity = inherited})))
		for frame in 60:
			box.position.x += 0.05
			controller.progress = 1.0 if frame >= 30 else 0.0
			await frames()
		check_near(
			Make.mean(controller.get_dot_positions()).x, 1.55 + 1.45 * inherited, 0.08, "where the dots are"
		)


func test_a_character_that_walks_off_reforms_where_it_is_in_its_pose():
	for method in ["erode", "play_backwards"]:
		var walker = add(Make.rigged(Make.strip(), Make.paint()))
		var controller = sim.call(
			method, walker, Make.voxels({duration = 0.5, dot_size = 0.05, dot_lifetime = 0.6})
		)
		controller.progress = 1.0
		var last
		for frame in 45:
			if frame < 22:
				walker.position.x += 0.2
				Make.bend(walker, frame * 0.05)
			if method == "erode" and frame == 15:
				controller.progress = 0.0
			if method == "play_backwards" and frame == 29:
				sim.erode(walker, Make.voxels({dot_size = 0.05, dot_lifetime = 0.6})).progress = 0.0
			await frames()
			last = last if controller.is_finished() else controller.get_dot_positions()
		var expected = Make.bounds(DissolveSim.sample(walker, 0.05, 4000).positions)
		check_near(Make.bounds(last).position, expected.position, 0.08, "the low corner after " + method)
		check_near(Make.bounds(last).end, expected.end, 0.08, "the high corner after " + method)
		walker.free()


func test_dots_gather_out_of_the_air_and_land_as_the_surface_closes():
	var controller = sim.play_backwards(
		add(Make.quad()), Make.effect({duration = 1.0, dot_lifetime = 1.0, drift = Vector3.BACK * 2.0})
	)
	var heights = []
	var counts = []
	for moment in 4:
		await seconds(0.24)
		heights.append(Make.mean(controller.get_dot_positions()).z)
		counts.append(controller.get_dot_positions().size())
		check_between(
			counts[-1],
			0.45 * controller.progress * 600,
			1.15 * controller.progress * 600 + 10,
			"the dots in the air"
		)
	check(
		heights[0] > 0.2 and heights[1] < heights[0] and absf(heights[3]) < 0.05,
		"they close in: %s" % [heights]
	)


func test_a_takeover_keeps_the_dots_in_the_air():
	var box = add(Make.box())
	var effect = Make.voxels({duration = 1.0, dot_lifetime = 1.0})
	var first = sim.play(box, effect)
	await seconds(0.4)
	var before = first.get_dot_positions()
	var second = sim.play_backwards(box, effect)
	await frames()
	var after = second.get_dot_positions()
	check_equal(after.size(), before.size(), "the number of dots")
	check(
		range(before.size()).all(func(index): return before[index].distance_to(after[index]) < 0.25),
		"no dot jumps"
	)


func test_homes_follow_skeleton_modifiers():
	var strip = add(Make.rigged(Make.strip(), Make.paint()))
	var controller = sim.erode(strip, Make.voxels({hibernate_seconds = 10.0}))
	var goal = add(Node3D.new(), Vector3(5, 0, 0))
	var aim = Make.with(
		LookAtModifier3D.new(), {forward_axis = 2, primary_rotation_axis = 2, use_secondary_rotation = false}
	)
	strip.add_child(aim)
	Make.with(aim, {bone = 1, target_node = goal.get_path()})
	await frames(4)
	check_near(Make.bounds(controller.get_dot_positions()).end.x, 0.8, 0.06, "the reach of the turned half")


func test_homes_follow_a_soft_body():
	var cloth = add(Make.with(SoftBody3D.new(), {mesh = Make.with(QuadMesh.new(), {subdivide_width = 2})}))
	if skip_if(not draws):
		return
	await frames(3)
	var controller = sim.erode(cloth, Make.voxels())
	await seconds(0.5)
	check_near(
		Make.mean(controller.get_dot_positions()).y, cloth.get_point_transform(0).y, 0.7, "the dots' height"
	)
	check(Make.mean(controller.get_dot_positions()).y < -0.7, "they have fallen with it")
	cloth.process_mode = Node.PROCESS_MODE_DISABLED
	await frames(3)
	check(Make.mean(controller.get_dot_positions()).y < -0.7, "they stay once it is disabled")


func test_a_change_to_the_target_does_not_cut_its_dots_short():
	var changes = [
		func(part): part.material_override = Make.flat(Color.RED), func(part): part.mesh = SphereMesh.new()
	]
	for change in changes:
		var part = Make.box()
		var target = add(Make.group([part, Make.with(Label3D.new(), {text = "10"})]))
		await frames(2)
		var controller = sim.play(target, Make.effect({dot_lifetime = 1.0}))
		await frames(11)
		change.call(part)
		check_between(await until_finished(controller), 50, 65, "the frames until the last dot has faded")


func test_dots_do_not_keep_the_flash_of_the_killing_blow():
	if skip_if(not draws):
		return
	for settings in [{}, {surface_enabled = false}]:
		for is_override in [true, false]:
			var box = add(Make.box(Make.paint({albedo_color = Color.GREEN if is_override else Color.RED})))
			box.material_override = Make.flat(Color.RED) if is_override else null
			var controller = sim.erode(box, Make.still(settings))
			controller.progress = 0.2
			await frames(3)
			box.material_override = null
			box.mesh.material.albedo_color = Color.GREEN
			await frames(3)
			controller.progress = 1.0
			await frames(3)
			var colors = controller.get_dot_colors()
			check_near(
				colors.count(Color.GREEN) / float(colors.size()), 0.8, 0.07, "the share that left green"
			)


func test_the_floor_is_where_the_target_is_when_its_dots_leave():
	var box = add(Make.box())
	var falling = {gravity = Vector3(0, -10, 0), floor_mode = DissolveEffect.FLOOR_TARGET}
	var controller = sim.erode(box, Make.still(falling))
	for frame in 10:
		box.position.y -= 0.5
		await frames()
	controller.progress = 1.0
	await seconds(1.0)
	check_near(Make.bounds(controller.get_dot_positions()).end.y, -5.5, 0.02, "the height of the dots")


func test_voxels_gather_where_a_spawner_puts_their_target():
	var box = add(Make.box())
	var controller = sim.play_backwards(box, Make.voxels({duration = 0.5, drift = Vector3.ZERO}))
	box.position.x = 100.0
	await seconds(0.2)
	check_near(Make.mean(controller.get_dot_positions()), box.position, 3.0, "the middle of the dots")
