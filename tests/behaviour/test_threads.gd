extends "res://tests/support/case.gd"
## Commands from other threads are carried out on the main thread, in order, with the next deferred calls.

const Threads := preload("res://tests/support/threads.gd")

const THIN := {edge_width = 0.001}

var threads = Threads.new()
## It belongs to the process group, as an enemy that dissolves itself would.
var quad = Make.quad()


func _ready():
	add(threads).add_child(quad)


func _check_gone(expected, what):
	check_equal(sim.is_dissolved(quad), expected == 1.0, "whether it is dissolved " + what)
	if draws:
		var tolerance = 0.0 if expected in [0.0, 1.0] else 0.05
		check_near((await grab()).share_gone(), expected, tolerance, "the share gone " + what)


func _check_completes(controller, what):
	var results = record(controller)
	await until_finished(controller, 90)
	check_equal(results, [true], "the signals " + what)


func skips_all():
	return not has_threads()


func test_shared_is_the_same_sim():
	var shared = DissolveSim.shared()
	for way in Threads.WAYS:
		check_equal(await threads.run(way, func(): return DissolveSim.shared()), shared, "that from " + way)


func test_shared_is_made_once_on_first_use():
	for way in Threads.WAYS:
		DissolveSim.shared().free()
		var made = await threads.run(way, func(): return [DissolveSim.shared(), DissolveSim.shared()])
		check_equal(made, [DissolveSim.shared(), DissolveSim.shared()], "the sims from " + way)
		await _check_completes(made[0].play(quad, Make.cut()), "of a sim made by " + way)
		sim.restore(quad)


func test_play_and_play_backwards():
	for way in Threads.WAYS:
		var controller = await threads.run(way, sim.play.bind(quad, Make.effect()))
		await frames(4)
		check(controller.get_dot_positions().size() > 0, "it sheds dots from " + way)
		await _check_completes(controller, "of play() from " + way)
		await _check_gone(1.0, "after play() from " + way)
		controller = await threads.run(way, sim.play_backwards.bind(quad, Make.effect()))
		await _check_completes(controller, "of play_backwards() from " + way)
		await _check_gone(0.0, "after play_backwards() from " + way)


func test_morph():
	var statue = add(Make.box(), Vector3.RIGHT * 30.0)
	for way in Threads.WAYS:
		await _check_completes(await threads.run(way, sim.morph.bind(quad, statue, Make.effect())), way)
		await _check_gone(1.0, "after a morph from " + way)
		check(not sim.is_dissolved(statue), "the destination shows")
		sim.restore(quad)


func test_erode_and_progress():
	for way in Threads.WAYS:
		var start = func(): return Make.with(sim.erode(quad, Make.cut(THIN)), {progress = 0.3})
		var controller = await threads.run(way, start)
		await _check_gone(0.3, "at the start from " + way)
		for progress in [0.7, 1.0]:
			await threads.run(way, func(): controller.progress = progress)
			check_near(controller.progress, progress, 1e-6, "the progress set from " + way)
			await _check_gone(progress, "as set from " + way)
		sim.restore(quad)
		await _check_gone(0.0, "after restore()")


func test_each_way_to_stop():
	for way in Threads.WAYS:
		for ending in ["stop", "stop_all", "restore"]:
			var controller = Make.with(sim.erode(quad, Make.effect()), {progress = 0.5})
			var results = record(controller)
			await frames(2)
			var calls = {stop = controller.stop, stop_all = sim.stop_all, restore = sim.restore.bind(quad)}
			await threads.run(way, calls[ending])
			await frames()
			check_equal([results, sim.get_live_dots()], [[false], 0], "%s() from %s" % [ending, way])
			await _check_gone(0.0, "after %s() from %s" % [ending, way])
		await until_finished(sim.play(quad, Make.cut({duration = 0.05})))
		await threads.run(way, sim.restore.bind(quad))
		await _check_gone(0.0, "once a dissolved target is restored from " + way)


func test_commands_keep_their_order():
	var commands = func():
		var first = sim.erode(quad, Make.cut(THIN))
		first.progress = 0.9
		sim.restore(quad)
		var second = sim.erode(quad, Make.cut(THIN))
		second.progress = 0.8
		second.progress = 0.4
		first.stop()
		return [first, second]
	for way in Threads.WAYS:
		var controllers = await threads.run(way, commands)
		check_equal(controllers.map(func(each): return each.is_finished()), [true, false], "which have ended")
		await _check_gone(0.4, "after commands from " + way)
		sim.restore(quad)


func test_aiming():
	var magnet = add(Node3D.new(), Vector3.BACK * 9.0)
	var effect = Make.still({pattern_roughness = 0.0, attraction_strength = 30.0, dot_lifetime = 2.0})
	var aims = {
		from_point = func(): return sim.erode(quad, effect).from_point(Vector3.LEFT).toward(magnet),
		along = func(): return sim.erode(quad, effect).along(Vector3.RIGHT).toward(magnet),
	}
	for way in Threads.WAYS:
		for aim in aims:
			var controller = await threads.run(way, aims[aim])
			controller.progress = 0.15
			await seconds(0.3)
			var dots = Make.bounds(controller.get_dot_positions())
			check(dots.has_volume() and dots.end.x < 0.0, "%s() from %s aims it: %s" % [aim, way, dots])
			check(dots.end.z > 0.3, "toward() from %s pulls the dots" % way)
			controller.stop()


func test_prewarm():
	for way in Threads.WAYS:
		var before = sim.get_statistics().meshes
		await threads.run(way, sim.prewarm.bind(add(Make.box(), Vector3.RIGHT * 30.0), Make.effect()))
		await frames(2)
		check_equal(sim.get_statistics().meshes, before + 1, "the meshes read after prewarm() from " + way)


func test_the_one_liners():
	for way in Threads.WAYS:
		var calls = {
			1.0: func(): return DissolveController.dissolve_object(quad, 0.1, Color.RED, 1.0, false),
			0.0: func(): return DissolveController.materialize_object(quad, 0.1),
		}
		for expected in calls:
			var tween = await threads.run(way, calls[expected])
			var endings = []
			tween.finished.connect(func(): endings.append(true))
			await seconds(0.2)
			check_equal(endings.size(), 1, "the signals of a Tween from " + way)
			await _check_gone(expected, "after a one-liner from " + way)
		var doomed = add(Make.box())
		await threads.run(way, func(): DissolveController.dissolve_object(doomed, 0.1))
		await seconds(0.2)
		check(not is_instance_valid(doomed), "the target is freed from " + way)


func test_a_player():
	var player = Make.with(DissolvePlayer.new(), {effect = Make.cut(THIN)})
	quad.add_child(player)
	var results = record(player)
	for way in Threads.WAYS:
		await _check_completes(await threads.run(way, player.play), "of play() from " + way)
		await _check_gone(1.0, "after play() from " + way)
		await threads.run(way, func(): player.progress = 0.4)
		await _check_gone(0.4, "at a progress from " + way)
		check_near(await threads.run(way, player.get_progress), 0.4, 1e-6, "the progress read from " + way)
		await threads.run(way, player.stop)
		await _check_gone(0.0, "after stop() from " + way)
	check_equal(results, [true, true, true], "the player's signals")


func test_a_volume_in_a_process_group():
	var effect = Make.effect(THIN.merged({dot_scale = 0.01}))
	var volume = Make.volume([], {effect = effect, position = Vector3.UP * 30.0, exclude_parent = false})
	threads.add_child(volume)
	var changes = [
		[PI / 16.0, func(): volume.position = Vector3.ZERO],
		[PI / 4.0, func(): volume.radius = 1.0],
		[0.0, func(): volume.cull_mask = 2],
		[PI / 4.0, func(): volume.cull_mask = 1],
		[0.0, func(): volume.position = Vector3.UP * 30.0],
	]
	for change in changes:
		await threads.run("a process group", change[1])
		await frames(2)
		await _check_gone(change[0], "at change %d" % changes.find(change))
		if draws and change[0] > 0.0:
			check(DissolveSim.shared().get_live_dots() > 0, "it has dots")


func test_state_can_be_read():
	var controller = sim.erode(quad, Make.effect({hibernate_seconds = 0.0}))
	var read = func():
		return [
			controller.is_finished(),
			controller.is_hibernating(),
			controller.progress,
			sim.is_dissolved(quad),
			sim.get_live_dots() > 0
		]
	var check_state = func(expected):
		await frames(3)
		for way in Threads.WAYS:
			check_equal(await threads.run(way, read), expected, "the state read from " + way)
	await check_state.call([false, true, 0.0, false, false])
	controller.progress = 0.5
	await check_state.call([false, false, 0.5, false, true])
	await until_finished(sim.play(quad, Make.effect()))
	await check_state.call([true, false, controller.progress, true, false])


func test_what_needs_the_main_thread_is_refused():
	var controller = Make.with(sim.erode(quad, Make.still()), {progress = 0.5})
	await frames(2)
	var reads = [
		controller.get_dot_positions,
		controller.get_dot_colors,
		controller.get_materials,
		sim.get_statistics,
		func(): return DissolveSim.sample(quad, 0.1, 100).get("positions", []),
	]
	for way in Threads.WAYS:
		for read in reads:
			expect_message("only on the main thread")
			check((await threads.run(way, read)).is_empty(), "%s gives nothing from %s" % [read, way])
	for read in reads.filter(func(each): return draws or each != controller.get_materials):
		check(not read.call().is_empty(), "%s still answers on the main thread" % read)
