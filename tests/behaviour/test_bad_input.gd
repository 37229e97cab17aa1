extends "res://tests/support/case.gd"
## Bad input gets one error that names the cause, and leaves the scene as it was.

const CountingMesh := preload("res://tests/support/counting_mesh.gd")

const NUMBERS := [NAN, INF, -INF, 0.0, -1.0, 1e30, -1e30]
const INTEGERS := [0, -1, 1 << 62, -(1 << 62)]


func _freed():
	var node = Node3D.new()
	node.free()
	return node


func _check_refused(cause, start):
	expect_message(cause)
	var controller = start.call()
	var results = record(controller)
	check(controller.is_finished(), "the controller is finished at once")
	controller.progress = 0.5
	controller.along(Vector3.UP).stop()
	await frames()
	check_equal([results, sim.get_statistics().effects], [[false], 0], "the outcome of: " + cause)


func test_bad_targets():
	var outside = Make.with(Make.box(), {name = "Outside"})
	var box = add(Make.box())
	var bad = [null, _freed(), outside, self, 42]
	var causes = [
		"is null",
		"has been freed",
		'"Outside" is not in the scene tree',
		"is not a Node3D",
		"42 is not a Node3D"
	]
	for index in bad.size():
		for method in ["play", "play_backwards", "erode"]:
			await _check_refused(causes[index], func(): return sim.call(method, bad[index], null))
		await _check_refused(causes[index], func(): return sim.morph(bad[index], box, null))
		await _check_refused(causes[index], func(): return sim.morph(box, bad[index], null))
		for call in [
			func(x): sim.prewarm(x, null),
			func(x): DissolveSim.sample(x, 0.1, 10),
			func(x): DissolveController.dissolve_object(x)
		]:
			expect_message(causes[index])
			call.call(bad[index])
		check(not sim.is_dissolved(bad[index]), "a bad target is not dissolved")
	expect_message("has been freed, so nothing is restored")
	sim.restore(bad[1])
	expect_message("has been freed, so it is ignored")
	sim.erode(box, null).toward(bad[1])
	outside.free()


func test_a_typed_call_with_a_freed_target():
	var target: Node3D = Make.box()
	var typed: DissolveSim = sim
	target.free()
	expect_message("has been freed")
	check(typed.play(target, null).is_finished(), "it is refused")


func test_a_morph_onto_itself_leaves_a_running_effect_alone():
	var part = Make.box()
	var whole = add(Make.group([part]))
	await _check_refused("cannot morph into itself", sim.morph.bind(whole, whole, null))
	var running = sim.erode(whole, null)
	expect_message("cannot morph into itself")
	sim.morph(whole, part, null)
	check(not running.is_finished(), "the other effect runs on")


func test_a_sim_outside_the_tree():
	var stray = DissolveSim.new()
	expect_message("is not in the scene tree, so its effects end")
	var results = record(stray.play_backwards(add(Make.box()), null))
	await frames(2)
	check_equal(results, [false], "the signals")
	stray.free()


func _bad_values(type):
	match type:
		TYPE_FLOAT:
			return NUMBERS
		TYPE_INT:
			return INTEGERS
		TYPE_VECTOR3:
			return NUMBERS.map(func(number): return Vector3(number, number, 0))
		TYPE_COLOR:
			return NUMBERS.map(func(number): return Color(number, number, 0))
		TYPE_OBJECT:
			return [null]
	return []


func _is_finite(value):
	if value is Color:
		return is_finite(value.r)
	return value.is_finite() if value is Vector3 else not value is float or is_finite(value)


## Sets each property of a fresh `make()` to each bad value, and has `use` try it out.
func _try_properties(make, use):
	var example = make.call()
	var properties = ClassDB.class_get_property_list(example.get_class(), true)
	if example is Node:
		example.free()
	for property in properties:
		for value in _bad_values(property.type):
			var object = make.call()
			var before = object.get(property.name)
			var is_refused = (
				not _is_finite(value) and not (property.name == "hibernate_seconds" and value == INF)
			)
			if is_refused:
				expect_message(property.name + " of ")
			object.set(property.name, value)
			if is_refused:
				check_equal(object.get(property.name), before, property.name)
			else:
				await use.call(object, "%s = %s" % [property.name, value])
			if object is Node:
				object.free()


func test_every_setting_of_an_effect():
	sim.max_points = 300
	var ends = [add(Make.rigged(Make.strip(), Make.paint())), add(Make.box())]
	var everything = {
		chunks_enabled = true,
		filaments_enabled = true,
		floor_mode = 1,
		vortex_speed = 1.0,
		attraction_strength = 1.0
	}
	var use = func(effect, what):
		if effect.chunk_count > 512:
			# The dust of so many shards waits for a worker, unless they are cut beforehand.
			range(4).map(func(_call): expect_message("the most is 512"))
			sim.prewarm(ends[0], effect)
		for start in [
			sim.play, sim.play_backwards, func(source, settings): return sim.morph(source, ends[1], settings)
		]:
			var controller = start.call(ends[0], effect)
			controller.progress = 0.5
			await frames(2)
			var dots = Array(controller.get_dot_positions())
			check(dots.all(func(dot): return dot.is_finite()), "dots are finite with " + what)
			# At an extreme duration or delay, dots that are bound for a home have landed or have yet to set out.
			if start == sim.play or not (what.begins_with("duration") or what.begins_with("dot_delay")):
				check_equal(dots.is_empty(), effect.max_points == 0, "whether there are no dots with " + what)
			controller.stop()
	await _try_properties(Make.effect.bind(everything), use)
	var clamped = Make.effect({noise_scale = 1e9, edge_width = -1.0, edge_emission = 99.0, pattern = 9})
	check_equal(
		[clamped.noise_scale, clamped.edge_width, clamped.edge_emission, clamped.pattern],
		[10000.0, 0.001, 99.0, 3],
		"clamped values"
	)


func test_every_property_of_the_nodes():
	var box = add(Make.box())
	var use = func(node, _what):
		box.add_child(node)
		if node is DissolveSim:
			node.play(box, Make.effect())
		await frames(3)
		sim.restore(box)
	for kind in [DissolveVolume3D, DissolvePlayer, DissolveSim]:
		await _try_properties(func(): return kind.new(), use)


func test_freed_nodes_in_properties():
	var box = add(Make.box())
	var player = DissolvePlayer.new()
	add_child(player)
	sim.dot_parent = add(Node3D.new())
	player.target = sim.dot_parent
	var controller = sim.play(box, Make.effect())
	await frames(4)
	sim.dot_parent.free()
	check_equal([sim.dot_parent, player.target], [null, null], "the freed nodes")
	await until_finished(controller)
	check(sim.is_dissolved(box), "the effect ran on")
	await _check_refused("the target is null", player.play)


## Checks what a helper gives for 99 points at most and a bad `number`. If that is finite, it is clamped.
func _check_points(points, number):
	check_between(points.size(), 1 if is_finite(number) else 0, 99, "the points given for %s" % number)
	check(Array(points).all(func(point): return point.is_finite()), "they are finite for %s" % number)


func test_every_number_of_every_call():
	var box = add(Make.box())
	var controller = sim.erode(box, Make.effect())
	var calls = [
		func(x): controller.progress = x,
		func(x): controller.from_point(Vector3(x, 0, 0)),
		func(x): controller.along(Vector3(x, 0, 0)),
		func(x): DissolveController.dissolve_object(add(Make.box()), x).kill(),
		func(x): DissolveController.materialize_object(add(Make.box()), 1.0, Color(x, 0, 0)).kill(),
		func(x): DissolveController.materialize_object(add(Make.box()), 1.0, Color.RED, x).kill(),
		func(x):
			check(
				DissolveSim.noise_velocity(Vector3(x, 0, 0), x, x, x, Vector3.UP).is_finite(),
				"a finite velocity"
			),
		func(x): check_between(DissolveSim.morph_alpha(x, x, x), 0.0, 1.0, "alpha"),
		func(x): DissolveSim.snap([Vector3(x, 0, 0)], [], x),
		func(x): DissolveSim.pair_points([Vector3(x, 0, 0)], [Vector3.ONE]),
		func(x): _check_points(DissolveSim.surface_points(Transform3D(), Vector3(x, 1, x), 1, 0.1, 99), x),
		func(x): _check_points(DissolveSim.surface_points(Transform3D(), Vector3.ONE, 2, x, 99), x),
		func(x): _check_points(DissolveSim.grid_points(Transform3D(), Vector3(x, x, x), x, 99), x),
		func(x): _check_points(DissolveSim.sample(box, x, 99).positions, x),
	]
	for call in calls:
		for number in NUMBERS:
			if not is_finite(number):
				expect_message("not finite")
			call.call(number)
			await frames()
			check_between(controller.progress, 0.0, 1.0, "the progress")
	for count in INTEGERS:
		var sizes = [
			DissolveSim.grid_points(Transform3D(), Vector3.ONE, 0.25, count).size(),
			DissolveSim.surface_points(Transform3D(), Vector3.ONE, 0, 0.25, count).size(),
			DissolveSim.sample(box, 0.25, count).positions.size(),
		]
		check_equal(sizes, [64, 56, 56] if count > 0 else [0, 0, 0], "the sizes with %d points" % count)
		var shell = DissolveSim.surface_points(Transform3D(), Vector3.ONE, count, 0.25, 99)
		var nearest = DissolveSim.surface_points(Transform3D(), Vector3.ONE, clampi(count, 0, 2), 0.25, 99)
		check(shell.size() > 0 and shell == nearest, "shape %d is clamped" % count)


func test_limits_are_refused_before_anything_is_read():
	var mesh = CountingMesh.new(Make.from_arrays({Mesh.ARRAY_VERTEX: BoxMesh.new().get_faces()}))
	var deep = add(Make.instance(mesh))
	var tip = deep
	for level in 600:
		tip.add_child(Node3D.new())
		tip = tip.get_child(0)
	await _check_refused("more than 512 levels", sim.play.bind(deep, null))
	var crowd = Make.instance(mesh)
	for part in 20001:
		crowd.add_child(MeshInstance3D.new())
	add(crowd)
	await _check_refused("more than 20000 parts", sim.play.bind(crowd, null))
	var thicket = Make.instance(mesh)
	for branch in 500:
		thicket.add_child(Make.group(range(400).map(func(_twig): return Node.new())))
	await _check_refused("more than 200000 nodes", sim.play.bind(add(thicket), null))
	check_equal(mesh.reads, 0, "the reads of the refused targets' mesh")
	await until_finished(sim.play(add(Make.instance(mesh)), Make.effect()))
	check(mesh.reads > 0, "the same mesh is read in a target within the limits")
	check_equal(Make.effect({max_points = 1 << 40}).max_points, 4000000, "the most points")
	var vast = DissolveSim.surface_points(
		Transform3D(), Vector3.ONE * 1e9, DissolveSim.SHAPE_SPHERE, 0.0001, 1000
	)
	check_between(vast.size(), 100, 1000, "the shell of a vast sphere")


func test_an_unknown_preset_lists_the_known_ones():
	for wrong in ["fire", "../presets/thanos_snap", ""]:
		expect_message("enemy_burn_death, filament_derez, glass_shatter")
		check_equal(DissolveEffect.preset(wrong).duration, 1.2, "the default effect's duration")
