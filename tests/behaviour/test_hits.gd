extends "res://tests/support/case.gd"
## Hits as a script sees them. They work alike on a headless server.

const FRONT := Vector3(0, 0, 0.5)


func _dusty(settings = {}):
	return Make.still({max_points = 3000, dot_lifetime = 0.3}.merged(settings, true))


func test_a_hit_sheds_dots_from_its_hole_alone():
	var controller = sim.hit(add(Make.box()), FRONT + Vector3(0.2, 0, 0.4), 0.2, _dusty())
	await frames(4)
	var dots = Array(controller.get_dot_positions())
	check_between(dots.size(), 30, 90, "the dots of a fiftieth of the surface")
	check(
		dots.all(func(dot): return dot.distance_to(FRONT + Vector3.RIGHT * 0.2) < 0.27), "all are at the hole"
	)
	check_near(controller.get_front_position(), FRONT + Vector3.RIGHT * 0.2, 0.001, "the front")
	check_equal(controller.progress, 0.0, "progress")


func test_a_shot_lands_along_its_direction_or_else_at_the_nearest_spot():
	var box = add(Make.box())
	var point = Vector3(0.4, 0, 1.5)
	var controller = sim.hit(box, point, 0.05, _dusty(), Vector3(-7, 0, -10))
	check_near(controller.get_front_position(), Vector3(-0.3, 0, 0.5), 0.001, "where it lands")
	sim.hit(box, Vector3(0.45, 0, 0.4), 0.05, null, Vector3.FORWARD)
	check_near(controller.get_front_position(), Vector3(0.45, 0, 0.5), 0.001, "from a collider within")
	sim.hit(box, point, 0.05, null, Vector3.UP)
	check_near(controller.get_front_position(), Vector3(0.4, 0, 0.5), 0.001, "where a miss lands")
	expect_message("a direction of")
	sim.hit(box, point, 0.05, null, Vector3.INF)
	check_equal(controller.get_hits().size(), 3, "the hits")


func test_a_target_has_a_controller_until_its_effect_is_over():
	var box = add(Make.box())
	check_equal([box, null, 7].map(sim.get_controller), [null, null, null], "the controllers at first")
	var controller = sim.hit(box, FRONT, 0.1, _dusty())
	var saved = controller.get_hits()
	check_equal(DissolveSim.shared().get_controller(box), controller, "the controller")
	sim.restore(box)
	check_equal(sim.get_controller(box), null, "the controller afterwards")
	expect_message("effect is over")
	controller.set_hits(saved)


func test_hits_add_up_on_one_controller_and_then_cost_no_step():
	var box = add(Make.box())
	var controller = sim.hit(box, FRONT, 0.1, _dusty({hibernate_seconds = 0.0}))
	check_equal(DissolveSim.shared().hit(box, -FRONT, 0.1, null), controller, "the second's controller")
	await seconds(1.0)
	check(sim.is_processing(), "it is cooling")
	await seconds(0.7)
	for frame in 5:
		box.position.x += 0.1
		await frames()
		check(not sim.is_processing() and not controller.is_hibernating(), "cooled hits are not stepped")
	var gone = [FRONT, -FRONT, Vector3.UP * 0.5].map(
		func(at): return controller.is_gone_at(box.position + at)
	)
	check_equal(gone, [true, true, false], "what is gone")


func test_holes_heal_and_the_effect_hibernates():
	var controller = sim.hit(
		add(Make.box()), FRONT, 0.2, _dusty({heal_seconds = 1.0, hibernate_seconds = 0.1})
	)
	var rim = FRONT + Vector3.RIGHT * 0.14
	await seconds(0.2)
	check_equal([FRONT, rim].map(controller.is_gone_at), [true, true], "what is open at first")
	await seconds(0.66)
	check_equal([FRONT, rim].map(controller.is_gone_at), [true, false], "what is open later")
	await seconds(0.6)
	check_equal(
		[controller.get_hits(), controller.is_hibernating(), sim.get_live_dots()], [[], true, 0], "the end"
	)


func test_a_later_play_keeps_the_holes_and_sheds_nothing_from_them():
	var box = add(Make.box())
	var first = sim.hit(box, FRONT, 0.35, _dusty())
	await seconds(1.0)
	var death = sim.play(box, Make.still({max_points = 2000}))
	check(first.is_finished() and death.is_gone_at(FRONT), "the hole is there at once")
	check_equal(sim.hit(box, -FRONT, 0.1, null), death, "the controller of a hit meanwhile")
	await seconds(0.4)
	var dots = Array(death.get_dot_positions())
	check(dots.size() > 1500, "the rest has left")
	check_equal(
		dots.filter(func(dot): return dot.distance_to(FRONT) < 0.25).size(), 0, "the dots in the hole"
	)


func test_playing_backwards_and_being_morphed_into_close_them():
	for method in ["play_backwards", "morph"]:
		var box = add(Make.box())
		sim.hit(box, FRONT, 0.3, _dusty())
		var effect = Make.effect({duration = 0.5})
		var controller = (
			sim.morph(add(Make.box()), box, effect) if method == "morph" else sim.play_backwards(box, effect)
		)
		check_between(await until_finished(controller), 28, 34, "the frames that %s takes" % method)
		check_equal(sim.erode(box, null).get_hits(), [], "the hits after " + method)


func test_voxels_and_shards_are_knocked_out():
	var falling = {
		gravity = Vector3.DOWN * 9.8, dot_lifetime = 2.0, scatter_speed = 0.0, drift = Vector3.ZERO
	}
	for effect in [Make.voxels(falling), Make.shards(falling.merged({chunk_count = 60}))]:
		var box = add(Make.box())
		sim.prewarm(box, effect)
		var controller = sim.hit(box, FRONT, 0.4, effect)
		await seconds(0.6)
		var pieces = Array(controller.get_dot_positions() + controller.get_chunk_positions())
		var fallen = pieces.filter(func(piece): return piece.y < -0.7).size()
		check_between(fallen / float(pieces.size()), 0.02, 0.2, "the share that has fallen")
		box.free()


func test_hits_pass_through_json_onto_a_copy_in_another_pose():
	var copies = range(2).map(func(_copy): return add(Make.group([Make.with(Make.box(), {name = "Türm ü"})])))
	copies[1].position.x = 5.0
	copies[1].get_child(0).rotation.y = PI / 2.0
	var original = sim.hit(copies[0], FRONT, 0.1, _dusty())
	await seconds(1.6)
	var loaded = sim.erode(copies[1], _dusty())
	loaded.set_hits(JSON.parse_string(JSON.stringify(original.get_hits())))
	await frames(4)
	check_equal(
		[Vector3(5.5, 0, 0), Vector3(5, 0, 0.5)].map(loaded.is_gone_at), [true, false], "what is gone"
	)
	check_equal(loaded.get_dot_positions().size(), 0, "the dots that old holes shed")
	check_equal(loaded.get_hits()[0].part, "Türm ü", "the part")
	loaded.set_hits([])
	check(not loaded.is_gone_at(Vector3(5.5, 0, 0)), "an empty list closes them")


func test_bad_hits_change_nothing():
	var box = add(Make.box())
	var controller = sim.hit(box, FRONT, 0.1, _dusty())
	var before = controller.get_hits()
	var good = before[0]
	var bad = {
		"not an array": "text",
		"hit 1 has no dictionary": [good, 7],
		'no "part"': [good.merged({part = 1}, true)],
		'no "position"': [good.merged({position = [0, NAN, 0]}, true)],
		"three finite numbers": [good.merged({position = "(0, 0, 0)"}, true)],
		"a radius of 0": [good.merged({radius = 0}, true)],
		'an "age"': [good.merged({age = -1}, true)],
		'"Nowhere", which is no part': [good, good.merged({part = "Nowhere"}, true)],
		"the most is 1024": range(1025).map(func(_index): return good),
	}
	for cause in bad:
		expect_message(cause)
		controller.set_hits(bad[cause])
	for radius in [0.0, -1.0, NAN, INF]:
		expect_message("a hit has a radius of")
		check_equal(sim.hit(box, FRONT, radius, null), controller, "the controller")
	expect_message("not finite")
	check(sim.hit(add(Make.box()), Vector3.INF, 0.1, null).is_finished(), "it starts nothing")
	expect_message("the target is null")
	check(sim.hit(null, FRONT, 0.1, null).is_finished(), "nor with no target")
	check_equal(controller.get_hits(), before, "the hits")


func test_the_oldest_closes_beyond_the_limit():
	var box = add(Make.box())
	var controller = sim.hit(box, -FRONT, 0.1, Make.cut())
	for index in 1023:
		sim.hit(box, FRONT, 0.1, null)
	check(controller.is_gone_at(-FRONT), "the first of 1,024 is open")
	sim.hit(box, FRONT, 0.1, null)
	check_equal([controller.is_gone_at(-FRONT), controller.get_hits().size()], [false, 1024], "one more")


func test_hits_from_a_thread_share_a_controller():
	if skip_if(not has_threads()):
		return
	var box = add(Make.box())
	var thread = Thread.new()
	thread.start(func(): return [FRONT, -FRONT].map(func(at): return sim.hit(box, at, 0.1, null)))
	var controllers = thread.wait_to_finish()
	await frames(2)
	check_equal([controllers[1], controllers[0].get_hits().size()], [controllers[0], 2], "the result")


func test_a_player_keeps_its_wounds_until_it_stops():
	var player = Make.with(DissolvePlayer.new(), {effect = _dusty()})
	add(Make.box()).add_child(player)
	await frames()
	var controller = player.hit(FRONT, 0.1)
	check_equal(player.hit(-FRONT, 0.1), controller, "the second's controller")
	player.effect.edge_width = 0.1
	await frames(2)
	check_equal(player.play().get_hits().size(), 2, "the hits that an edit and a play keep")
	player.stop()
	check_equal(player.hit(FRONT, 0.1).get_hits().size(), 1, "the hits after stop()")
