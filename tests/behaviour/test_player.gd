extends "res://tests/support/case.gd"
## DissolvePlayer in a running game.

var quad = Make.quad()
var player = Make.with(
	DissolvePlayer.new(), {name = "Player", effect = Make.effect({edge_width = 0.001, dot_scale = 0.01})}
)


func _enter(properties = {}):
	quad.add_child(Make.with(player, properties))
	add(quad)


func _check_gone(expected):
	check_near(player.progress, expected, 0.05, "the progress")
	if draws:
		check_near((await grab()).share_gone(), expected, 0.05, "the share gone")


func test_it_plays_both_ways_and_stops():
	_enter()
	var results = record(player)
	await until_finished(player.play())
	await _check_gone(1.0)
	await until_finished(player.play_backwards())
	await _check_gone(0.0)
	player.play()
	await frames(6)
	check_between(player.progress, 0.3, 0.6, "the progress while it plays")
	player.stop()
	await frames()
	await _check_gone(0.0)
	check_equal(results, [true, true, false], "the signals")


func test_autoplay_frees_the_target():
	_enter({autoplay = true, free_when_done = true})
	check_equal(await player.finished, true, "the signal")
	await frames(2)
	check(not is_instance_valid(quad), "the target is freed")


func test_autoplay_at_progress_1_assembles():
	player.effect.duration = 1.0
	_enter({autoplay = true, progress = 1.0, free_when_done = true})
	await _check_gone(1.0)
	await player.finished
	await _check_gone(0.0)


func test_a_stored_progress_shows_and_survives_pooling():
	_enter({progress = 0.4})
	await _check_gone(0.4)
	view.remove_child(quad)
	await frames(2)
	add(quad)
	await _check_gone(0.4)


func test_progress_can_be_keyed():
	_enter()
	var animation = Animation.new()
	animation.track_set_path(animation.add_track(Animation.TYPE_VALUE), "Player:progress")
	animation.track_insert_key(0, 0.0, 0.0)
	animation.track_insert_key(0, 1.0, 1.0)
	Make.animator(quad, animation)
	await seconds(0.5)
	await _check_gone(0.5)
	check(DissolveSim.shared().get_live_dots() > 0, "it has dots")


func test_edits_show_at_once_without_ending_it():
	_enter({progress = 0.5})
	var results = record(player)
	await frames(2)
	Make.with(
		player.effect,
		{pattern = DissolveEffect.PATTERN_AXIS, pattern_axis = Vector3.RIGHT, dots_enabled = false}
	)
	await frames()
	check_equal(DissolveSim.shared().get_live_dots(), 0, "the dots")
	if draws:
		var picture = await grab()
		check(
			not picture.is_covered(Vector2i(10, 64)) and picture.is_covered(Vector2i(118, 64)),
			"the new pattern shows"
		)
	var controller = player.play()
	player.effect.edge_color = Color.RED
	await until_finished(controller)
	check_equal(results, [true], "the signals")


func test_it_takes_a_target_a_preset_and_a_morph():
	add_child(player)
	Make.with(player, {target = add(quad), preset = "voxel drift"})
	check_equal([player.effect.surface_enabled, player.preset], [false, ""], "the preset")
	await until_finished(player.morph_to(add(Make.ball())))
	check(sim.is_dissolved(quad), "the target has gone")
	player.stop()
	check(not sim.is_dissolved(quad), "stop() brings it back")


func test_freeing_a_scrubbing_player_restores_its_target():
	_enter({progress = 1.0})
	await frames()
	check(sim.is_dissolved(quad), "the target is gone")
	player.free()
	check(not sim.is_dissolved(quad), "the target is back")


func test_progress_resets_a_pooled_target():
	_enter()
	await until_finished(player.play())
	view.remove_child(quad)
	player.progress = 0.0
	add(quad)
	await frames()
	check(not sim.is_dissolved(quad), "the target is back")
	await _check_gone(0.0)
	await until_finished(player.play())
	sim.restore(quad)
	await _check_gone(0.0)


func test_an_edit_keeps_the_aim_of_the_effect_that_plays():
	var pulled = {duration = 2.0, pattern_roughness = 0.0, attraction_strength = 30.0, dot_lifetime = 2.0}
	player.effect = Make.still(pulled)
	_enter()
	var controller = player.play().from_point(Vector3.LEFT).toward(add(Node3D.new(), Vector3.BACK * 9.0))
	await frames(3)
	player.effect.edge_color = Color.RED
	await seconds(0.3)
	var dots = Make.bounds(controller.get_dot_positions())
	check(dots.has_volume() and dots.end.x < 0.0, "dots leave from the point alone, not %s" % dots)
	check(dots.end.z > 0.3, "they fly toward the node")


## Checks a duplicate and a packed copy of the quad, each in its place.
func _check_copies(expected):
	var copies = [quad.duplicate(), Make.repacked(quad)]
	var original = player
	quad.hide()
	for copy in copies:
		player = add(copy).get_node("Player")
		await frames(2)
		await _check_gone(expected)
		check_equal(DissolveSim.shared().is_dissolved(copy), expected == 1.0, "whether the copy is dissolved")
		copy.free()
	quad.show()
	player = original


func test_a_copy_made_while_it_plays_is_whole():
	player.effect = Make.cut({duration = 10.0})
	_enter()
	var statue = add(Make.box(), Vector3.RIGHT * 30.0)
	for start in [player.play, player.play_backwards, player.morph_to.bind(statue)]:
		start.call().progress = 0.5
		await frames(2)
		check_near(player.progress, 0.5, 0.05, "the progress of the original")
		await _check_copies(0.0)
		player.stop()


func test_a_copy_keeps_a_progress_that_was_set():
	player.effect = Make.cut({edge_width = 0.001, duration = 10.0})
	_enter({progress = 0.4})
	await _check_copies(0.4)
	player.play()
	await frames(2)
	player.progress = 0.7
	await _check_copies(0.7)
	await create_tween().tween_property(player, "progress", 1.0, 0.05).finished
	await _check_copies(1.0)
