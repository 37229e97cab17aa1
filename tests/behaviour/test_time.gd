extends "res://tests/support/case.gd"
## Clocks, pausing and rest.


func test_signals_come_at_the_same_times_with_or_without_a_screen():
	var effect = Make.effect({duration = 0.5, dot_lifetime = 0.25})
	var box = add(Make.box())
	check_near(await until_finished(sim.play(box, effect)), 44, 1, "the frames of play")
	check_near(await until_finished(sim.play_backwards(box, effect)), 30, 1, "the frames backwards")
	check_near(await until_finished(sim.morph(box, add(Make.ball()), effect)), 30, 1, "the frames of a morph")


func test_a_server_does_no_drawing_work():
	var controller = sim.play(add(Make.box()), Make.effect({chunks_enabled = true}))
	await frames(6)
	check_equal(controller.get_materials().is_empty(), not draws, "whether there are no materials")
	check_equal(sim.get_child_count(true) == 0, not draws, "whether there are no nodes")


func test_pause_process_mode_and_time_scale():
	var controller = sim.play(add(Make.box()), Make.effect({duration = 1.0}))
	await frames(6)
	get_tree().paused = true
	var held = [controller.progress, controller.get_dot_positions()]
	await frames(10)
	check_equal([controller.progress, controller.get_dot_positions()], held, "the paused state")
	sim.process_mode = Node.PROCESS_MODE_ALWAYS
	await frames(12)
	check_near(controller.progress - held[0], 0.2, 0.02, "the progress made while always processing")
	for scale in [0.0, 0.5]:
		Engine.time_scale = scale
		await frames()
		var before = controller.progress
		await frames(12)
		check_near(controller.progress - before, 0.2 * scale, 0.001, "the progress at time scale %s" % scale)


func test_an_effect_starts_and_scrubs_while_paused():
	get_tree().paused = true
	var controller = sim.erode(add(Make.quad()), Make.cut({edge_width = 0.001}))
	controller.progress = 0.5
	check_equal(controller.progress, 0.5, "the progress")
	if draws:
		check_near((await grab()).share_gone(), 0.5, 0.05, "the share gone")


func test_a_curve_shapes_progress_and_setting_it_seeks():
	var curve = Curve.new()
	curve.add_point(Vector2.ZERO)
	curve.add_point(Vector2.ONE, 2.0)
	var controller = sim.play(add(Make.box()), Make.cut({duration = 1.0, progress_curve = curve}))
	await frames(30)
	check_near(controller.progress, 0.25, 0.02, "the progress half way through a square")
	controller.progress = 0.81
	check_near(await until_finished(controller), 7, 1, "the frames left from 0.81")


func test_progress_can_be_tweened():
	var controller = sim.erode(add(Make.box()), Make.effect())
	await create_tween().tween_property(controller, "progress", 0.75, 0.2).finished
	check_equal(controller.progress, 0.75, "the progress")
	check(controller.get_dot_positions().size() > 100, "dots have left")


func test_a_ward_opens_reseals_and_hibernates():
	var wall = add(Make.box(Make.flat(), Vector3(2, 2, 0.2)))
	var ward = sim.erode(wall, Make.voxels({hibernate_seconds = 0.5, dot_lifetime = 0.6}))
	await frames()
	var homes = ward.get_dot_positions()
	sim.pool_keep = 0
	for visit in 2:
		for distance in [3.0, 2.0, 1.0, 0.5]:
			ward.progress = 1.0 - distance / 3.0
			await frames(5)
		check(
			not ward.is_hibernating() and Make.furthest_stray(ward.get_dot_positions(), homes) > 0.005,
			"it is open"
		)
		ward.progress = 0.0
		await seconds(0.3)
		check_between(
			Make.furthest_stray(homes, ward.get_dot_positions()), 0.0, 0.0001, "the furthest dot from home"
		)
		check(sim.is_processing() and not ward.is_hibernating(), "it waits before hibernating")
		await seconds(0.5)
		check_equal(
			[ward.is_hibernating(), sim.get_live_dots(), sim.is_processing()], [true, 0, false], "the rest"
		)
		check_equal([sim.get_child_count(true), sim.get_statistics().idle_dots], [0, 0], "the pool")
		if draws:
			check_equal(
				(await grab()).count_like(Color.WHITE, 0.0), SIDE * SIDE, "the pixels of the real wall"
			)


func test_a_moving_target_or_infinite_patience_does_not_hibernate():
	var box = add(Make.box())
	var moving = sim.erode(box, Make.voxels({hibernate_seconds = 0.1}))
	var patient = sim.erode(add(Make.box()), Make.voxels({hibernate_seconds = INF}))
	for frame in 30:
		box.position.x += 0.01
		await frames()
	check(not moving.is_hibernating(), "the moving one is awake")
	await seconds(0.3)
	check_equal(
		[moving.is_hibernating(), patient.is_hibernating(), sim.is_processing()],
		[true, false, false],
		"the rest"
	)


func test_a_hibernated_effect_finishes_when_its_target_is_freed():
	var box = add(Make.box())
	var controller = sim.erode(box, Make.voxels({hibernate_seconds = 0.0}))
	var results = record(controller)
	await frames(3)
	check(controller.is_hibernating(), "it hibernates")
	box.queue_free()
	await frames(3)
	check_equal([results, sim.get_statistics().effects], [[false], 0], "the end")


func test_the_pool_keeps_and_reuses_nodes():
	if skip_if(not draws):
		return
	var box = add(Make.box())
	var nodes = []
	for repeat in 2:
		await until_finished(sim.play(box, Make.effect()))
		sim.restore(box)
		nodes.append(sim.get_children(true))
	check(
		nodes[0].size() == 1 and nodes[0] == nodes[1] and nodes[0][0] is MultiMeshInstance3D,
		"one node serves both"
	)
	check_between(sim.get_statistics().idle_dots, 480, sim.pool_keep, "the idle capacity")


func test_a_hit_flash_reaches_a_resting_cut():
	if skip_if(not draws):
		return
	var quad = add(Make.quad())
	await grab_at(sim.erode(quad, Make.cut({edge_width = 0.001})), 0.5)
	await frames(20)
	quad.mesh.material.albedo_color = Color.RED
	check_near((await grab()).count_like(Color.RED) / 16384.0, 0.5, 0.05, "the share that flashes")
	check(not sim.is_processing(), "the sim still rests")


func test_a_servers_stripped_mesh_takes_as_long_as_the_real_one():
	var real = add(Make.box())
	var stripped = add(Make.instance(real.mesh.create_placeholder()))
	var lengths = []
	for target in [real, stripped]:
		await frames()
		lengths.append(await until_finished(sim.play(target, Make.effect())))
		sim.restore(target)
	check_near(lengths[1], lengths[0], 1, "the frames of a play")
	DissolveController.dissolve_object(stripped, 0.2)
	await seconds(0.1)
	check(is_instance_valid(stripped), "a one-liner runs on")
	await seconds(0.2)
	check(not is_instance_valid(stripped), "and then frees it")
