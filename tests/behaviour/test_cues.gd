extends "res://tests/support/case.gd"
## The surface's signal, marks, the front's position, sounds and collision.

const SLAB := AABB(Vector3(-1, -0.2, -1), Vector3(2, 0.2, 2))


func _solid(body = StaticBody3D.new()):
	Make.block(SLAB, body).add_child(Make.box(Make.paint(), SLAB.size))
	return add(body)


func _is_solid():
	await get_tree().physics_frame
	await get_tree().physics_frame
	var ray = PhysicsRayQueryParameters3D.create(Vector3(0.1, 3, 0.1), Vector3(0.1, -3, 0.1))
	ray.collide_with_areas = true
	return not view.find_world_3d().direct_space_state.intersect_ray(ray).is_empty()


func _players():
	return view.get_children(true).filter(func(child): return child is AudioStreamPlayer3D)


func test_the_surface_finishes_on_time_and_long_before_the_dots():
	var controller = sim.play(add(Make.box()), Make.still({duration = 0.5}))
	var first = Engine.get_process_frames()
	check_equal(await controller.surface_finished, true, "how it finishes")
	check_between(Engine.get_process_frames() - first, 29, 31, "the frames that half a second takes")
	check(controller.is_surface_finished() and not controller.is_finished(), "its dots fly on")


func test_an_erode_finishes_its_surface_once():
	var controller = sim.erode(add(Make.box()), Make.cut())
	var results = []
	controller.surface_finished.connect(results.append)
	for progress in [0.9, 1.0, 0.0, 1.0]:
		controller.progress = progress
		await frames()
		check_equal(results, [] if progress == 0.9 else [true], "the signals at %s" % progress)


func test_a_player_passes_the_signal_on():
	var player = Make.with(DissolvePlayer.new(), {effect = Make.effect()})
	var results = []
	add(Make.box()).add_child(player)
	player.surface_finished.connect(func(completed): results.append(["surface", completed]))
	player.finished.connect(func(completed): results.append(["all", completed]))
	await until_finished(player.play())
	check_equal(results, [["surface", true], ["all", true]], "the signals")


func test_marks_are_called_in_order_on_one_long_frame():
	var box = add(Make.box())
	Engine.time_scale = 1000.0
	for method in ["play", "play_backwards"]:
		var calls = []
		var controller = sim.call(method, box, Make.effect())
		for mark in [0.5, 1.0, 0.0, 0.25]:
			controller = controller.on_progress(mark, func(): calls.append(mark))
		controller.surface_finished.connect(func(_completed): calls.append("surface"))
		await until_finished(controller)
		var marks = [0.0, 0.25, 0.5, 1.0] if method == "play" else [1.0, 0.5, 0.25, 0.0]
		check_equal(calls, marks + ["surface"], "the calls of " + method)


func test_a_mark_is_called_at_each_crossing_and_bad_ones_are_refused():
	var calls = []
	var listener = Node.new()
	var controller = sim.erode(add(Make.box()), Make.cut())
	controller.on_progress(0.5, func(): calls.append(controller.progress)).on_progress(0.5, listener.get_name)
	listener.free()
	for mark in [NAN, 50.0]:
		expect_message("not from 0 to 1")
		controller.on_progress(mark, calls.clear)
	expect_message("is not valid")
	controller.on_progress(0.5, Callable())
	for progress in [0.25, 0.5, 0.75, 0.125, 0.25, 1.0]:
		controller.progress = progress
		await frames()
	check_equal(calls, [0.5, 0.125, 1.0], "the progress at each call")


func test_the_front_travels_with_the_sweep_and_the_target():
	var column = add(Make.box(Make.paint(), Vector3(0.1, 4, 0.1)))
	var controller = sim.erode(column, Make.cut({pattern = 1, pattern_roughness = 0.0}))
	for progress in [0.25, 0.75]:
		controller.progress = progress
		column.position.x += 1.0
		check_near(
			controller.get_front_position(),
			column.position + Vector3.UP * (4 * progress - 2),
			0.05,
			"the front"
		)
	controller.stop()
	check_equal(controller.get_front_position(), column.position, "the front after the end")
	check(not controller.is_gone_at(column.position), "a restored target is there")
	controller = sim.play(column, Make.cut())
	await until_finished(controller)
	check(controller.is_gone_at(column.position), "a dissolved one is not")


func test_a_point_is_gone_under_an_ancestors_effect():
	var box = Make.box()
	var outer = sim.erode(add(Make.group([box])), Make.cut({pattern = 1, pattern_roughness = 0.0}))
	var inner = sim.erode(box, Make.cut())
	outer.progress = 0.5
	check_equal([Vector3.DOWN, Vector3.UP].map(inner.is_gone_at), [true, false], "what is gone")


func test_a_sound_follows_its_target_and_outlasts_it():
	var box = add(Make.box(), Vector3(3, 0, 0))
	var effect = Make.cut({duration = 5.0, sound = Make.sound(), sound_volume_db = -6.0})
	sim.play(box, effect)
	await frames(2)
	check_equal(_players().size(), 1 if draws else 0, "the sounds")
	if not draws:
		return
	box.position.y = 2.0
	await frames(2)
	var player = _players()[0]
	check_equal([player.playing, player.stream, player.volume_db], [true, effect.sound, -6.0], "the player")
	check_near(player.global_position, box.position, 0.5, "its place")
	box.free()
	await frames(2)
	check(player.playing, "it plays on")
	await seconds(0.7)
	check_equal(_players(), [], "what is left of a loop")


func test_a_long_loop_ends_with_its_effect_and_a_long_sound_plays_out():
	for loop_mode in [AudioStreamWAV.LOOP_FORWARD, AudioStreamWAV.LOOP_DISABLED]:
		var long = Make.with(Make.sound(), {mix_rate = 50, loop_mode = loop_mode})
		await sim.play(add(Make.box()), Make.cut({duration = 0.1, sound = long})).finished
	await seconds(0.5)
	var left = _players().map(func(player): return player.stream.loop_mode)
	check_equal(left, [AudioStreamWAV.LOOP_DISABLED] if draws else [], "what still plays")
	_players().map(func(player): player.free())


func test_lights_and_sounds_are_capped():
	var effect = Make.cut({duration = 0.5, light_enabled = true, sound = Make.sound()})
	range(20).map(func(_index): sim.play(add(Make.box()), effect))
	await frames(6)
	var counts = sim.get_statistics()
	check_equal(
		[counts.lights, counts.sounds, _players().size()], [4, 16, 16] if draws else [0, 0, 0], "the cues"
	)
	await seconds(1.2)
	counts = sim.get_statistics()
	check_equal([counts.lights, counts.sounds], [0, 0], "the cues afterwards")


func test_each_kind_of_collider_is_out_of_play_while_it_is_gone():
	if skip_if(not has_physics()):
		return
	var library = Make.tiles()
	library.set_item_shapes(0, [BoxShape3D.new(), Transform3D()])
	var builders = {
		body = _solid,
		area = func(): return _solid(Area3D.new()),
		mesh_of_a_body = func(): return _solid().get_child(1),
		csg = func(): return add(Make.with(CSGBox3D.new(), {use_collision = true})),
		grid_map = func(): return add(Make.grid_map(library)),
	}
	for kind in builders:
		var target = builders[kind].call()
		await frames(2)
		var controller = sim.erode(target, Make.cut({disable_collision = true}))
		var solid = []
		for progress in [0.9, 1.0, 0.9]:
			controller.progress = progress
			solid.append(await _is_solid())
		await until_finished(sim.play(target, Make.cut({disable_collision = true})))
		var top = target.get_parent() if kind == "mesh_of_a_body" else target
		view.remove_child(top)
		await frames(2)
		add(top)
		await frames(2)
		solid.append(await _is_solid())
		check_equal(top.collision_layer, 1, "the property of " + kind)
		sim.restore(target)
		solid.append(await _is_solid())
		check_equal(solid, [true, false, true, false, true], "whether a %s is solid" % kind)
		top.free()


func test_nested_effects_and_the_games_own_layers_are_kept():
	if skip_if(not has_physics()):
		return
	var body = _solid()
	var effect = Make.cut({disable_collision = true})
	var controllers = [body, body.get_child(1)].map(func(target): return sim.erode(target, effect))
	controllers.map(func(controller): controller.progress = 1.0)
	controllers[0].stop()
	check(not await _is_solid(), "the other effect still has it")
	body.collision_layer = 6
	controllers[1].stop()
	check_equal(PhysicsServer3D.body_get_collision_layer(body.get_rid()), 6, "the layer on the server")
	body.add_child(Make.box())
	sim.erode(body.get_child(1), effect).progress = 1.0
	check(await _is_solid(), "a body that draws something else stays")


func test_what_sleeps_on_a_floor_falls_when_it_goes():
	if skip_if(not has_physics()):
		return
	var ground = _solid()
	var crate = add(Make.block(AABB(Vector3.ZERO, Vector3.ONE * 0.5), RigidBody3D.new()))
	await seconds(1.5)
	check(crate.sleeping, "it sleeps")
	sim.play(ground, Make.cut({disable_collision = true}))
	await seconds(1.0)
	check_between(crate.position.y, -10.0, -1.0, "its height")
