extends "res://tests/support/case.gd"
## The table of method by way of ending: what is on screen afterwards, how the signals fired, and
## what is left of the cues.

const METHODS := ["play", "play_backwards", "erode", "morph"]
const ENDS := [Vector3(-0.5, 0, 0), Vector3(0.5, 0, 0)]
const INTANGIBLE := {disable_collision = true}

var source
var destination
var controller
var results
## What `surface_finished` gave, each with the number of times that `finished` had fired.
var surface_results
var marks


func _start(method, effect):
	source = add(Make.box(Make.flat(Color.RED), Vector3.ONE * 0.6), ENDS[0])
	destination = add(Make.box(Make.flat(Color.GREEN), Vector3.ONE * 0.6), ENDS[1])
	for end in [source, destination]:
		end.add_child(Make.block(AABB(Vector3.ONE * -0.3, Vector3.ONE * 0.6)))
	controller = (
		sim.morph(source, destination, effect) if method == "morph" else sim.call(method, source, effect)
	)
	results = record(controller)
	surface_results = []
	marks = []
	controller.surface_finished.connect(func(completed): surface_results.append([completed, results.size()]))
	for mark in [0.1, 0.9]:
		controller.on_progress(mark, marks.append.bind(mark))
	if method == "erode":
		controller.progress = 0.5
	await frames(6)
	check_between(controller.progress, 0.2, 0.8, "the progress half way")
	check(not controller.is_finished() and sim.get_live_dots() > 0, "%s is running" % method)


## Runs `end` on each method in each style. `shown` gives, by method, whether each box is whole afterwards.
func _check_row(end, completed, shown, methods = METHODS):
	for method in methods:
		for effect in [Make.effect({chunks_enabled = true}), Make.voxels({hibernate_seconds = 0.05})]:
			Make.with(effect, {light_enabled = true, sound = Make.sound(), disable_collision = true})
			var what = "%s with%s a surface" % [method, "" if effect.surface_enabled else "out"]
			await _start(method, effect)
			var counts = sim.get_statistics()
			check_equal([counts.lights, counts.sounds], [int(draws), int(draws)], "the cues of " + what)
			end.call()
			check_equal(results, [], "the signals of %s before the frame's end" % what)
			await seconds(0.8)
			check_equal(results, [completed], "the signals of " + what)
			check(controller.is_finished() and not controller.is_hibernating(), what + " is finished")
			check_equal(
				controller.get_dot_positions().size() + controller.get_materials().size(),
				0,
				"what is left of " + what
			)
			if is_instance_valid(sim):
				check_equal([sim.get_live_dots(), sim.is_processing()], [0, false], "the sim after " + what)
			await _check_screen(shown.get(method, shown.other), what)
			_check_cues(completed, shown.get(method, shown.other), what)
			controller.progress = 0.3
			controller.stop()
			for node in [source, destination, sim]:
				if is_instance_valid(node):
					node.free()
			sim = DissolveSim.new()
			add_child(sim)
			await frames()
			check_equal(results.size(), 1, "the number of signals of " + what)


func _check_cues(completed, shown, what):
	check_equal(surface_results, [[completed, 0]], "the surface's signals of " + what)
	check_equal(marks.size(), 2 if completed else 1, "the marks called by " + what)
	var counts = DissolveSim.shared().get_statistics()
	check_equal([counts.lights, counts.sounds], [0, 0], "the cues after " + what)
	for index in 2:
		var end = [source, destination][index]
		if is_instance_valid(end) and has_physics():
			var layer = PhysicsServer3D.body_get_collision_layer(end.get_child(0).get_rid())
			check_equal(layer, int(shown[index]), "the collision layer after " + what)


func _check_screen(shown, what):
	if draws:
		var picture = await grab()
		var boxes = [picture.count_like(Color.RED, 0.02), picture.count_like(Color.GREEN, 0.02)]
		check_equal(
			boxes, shown.map(func(is_shown): return 38 * 38 if is_shown else 0), "the boxes after " + what
		)
		check_equal(picture.covered(), boxes[0] + boxes[1], "the pixels after " + what)


func test_the_natural_end():
	await _check_row(
		func(): pass,
		true,
		{play_backwards = [true, true], other = [false, true]},
		["play", "play_backwards", "morph"]
	)


func test_erode_has_no_natural_end():
	await _start("erode", Make.effect())
	controller.progress = 1.0
	await seconds(0.6)
	check_equal([results, sim.is_dissolved(source), sim.is_processing()], [[], true, false], "the state")
	await _check_screen([false, true], "erode")


func test_stop():
	await _check_row(func(): controller.stop(), false, {other = [true, true]})


func test_stop_all():
	await _check_row(func(): sim.stop_all(), false, {other = [true, true]})


func test_restore():
	await _check_row(func(): sim.restore(source), false, {other = [true, true]})


func test_a_takeover_forwards():
	await _check_row(func(): sim.play(source, Make.effect(INTANGIBLE)), false, {other = [false, true]})


func test_a_takeover_backwards():
	await _check_row(func(): sim.play_backwards(source, Make.voxels()), false, {other = [true, true]})


func test_a_takeover_by_another_sim():
	await _check_row(
		func(): DissolveSim.shared().play(source, Make.effect(INTANGIBLE)), false, {other = [false, true]}
	)


func test_a_takeover_by_a_morph_the_other_way():
	await _check_row(
		func(): sim.morph(destination, source, Make.effect(INTANGIBLE)), false, {other = [true, false]}
	)


func test_a_freed_target():
	await _check_row(func(): source.free(), false, {other = [false, true]})


func test_a_freed_destination():
	await _check_row(func(): destination.queue_free(), false, {other = [true, false]}, ["morph"])


func test_a_target_taken_out_and_put_back():
	var pool = func():
		view.remove_child(source)
		await frames(2)
		view.add_child(source)
	await _check_row(pool, false, {other = [true, true]})


func test_a_freed_sim():
	await _check_row(func(): sim.free(), false, {other = [true, true]})


func test_a_sim_taken_out_of_the_tree():
	await _check_row(func(): remove_child(sim), false, {other = [true, true]})


func test_a_freed_target_leaves_its_loose_dots_to_fade():
	await _start("play", Make.still({dot_lifetime = 0.5}))
	source.free()
	destination.free()
	await frames(3)
	check(results == [false] and sim.get_live_dots() > 0, "the effect is over, but not its dots")
	if draws:
		check((await grab()).covered() > 100, "they are drawn")
	await seconds(0.6)
	check_equal([sim.get_live_dots(), sim.get_statistics().effects], [0, 0], "what is remembered")


func test_chains_restore_the_state_from_before_the_first():
	await _start("morph", Make.voxels())
	await until_finished(controller)
	check_equal([source, destination].map(sim.is_dissolved), [true, false], "what is dissolved")
	await until_finished(sim.morph(destination, source, Make.effect()))
	await _check_screen([true, false], "a morph there and back")
	controller.stop()
	await _check_screen([true, false], "stopping a morph that was taken over")
	await until_finished(sim.play_backwards(destination, Make.effect()))
	await _check_screen([true, true], "reassembling")
	var last = sim.play(source, Make.effect())
	await until_finished(last)
	sim.stop_all()
	await _check_screen([false, true], "stop_all(), which leaves what has dissolved")
	last.stop()
	await _check_screen([true, true], "stop() after the end")


func test_a_morph_without_reveal_leaves_both_hidden():
	await _start("morph", Make.voxels({reveal = false}))
	await seconds(0.6)
	await _check_screen([false, false], "the morph")
	sim.restore(destination)
	await _check_screen([false, true], "restoring one end")


func test_a_dissolved_target_stays_hidden_through_pooling():
	await _start("play", Make.effect())
	await until_finished(controller)
	view.remove_child(source)
	await frames(2)
	add(source).hide()
	source.show()
	await _check_screen([false, true], "coming back from the pool")
	source.free()
	await frames(2)
	check_equal(sim.get_statistics().dissolved, 0, "the targets remembered")


func test_reparenting_does_not_end_an_effect():
	await _start("play", Make.effect())
	source.reparent(add(Node3D.new()))
	sim.reparent(view)
	await until_finished(controller)
	check_equal(results, [true], "the signals")
