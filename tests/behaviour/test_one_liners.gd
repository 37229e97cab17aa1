extends "res://tests/support/case.gd"
## DissolveController.dissolve_object and materialize_object.


func _frames_until(tween):
	var start = Engine.get_process_frames()
	await tween.finished
	return Engine.get_process_frames() - start


func test_dissolve_object_burns_and_frees():
	var quad = add(Make.quad())
	var tween = DissolveController.dissolve_object(quad)
	await seconds(0.3)
	if draws:
		check_near(
			(await grab()).share_gone(), 0.5 - 0.5 * cos(PI / 4.0), 0.05, "the share gone on a sine in-out"
		)
	check_equal(DissolveSim.shared().get_live_dots(), 0, "the dots")
	check_near(await _frames_until(tween), 54, 2, "the frames left")
	await frames(2)
	check(not is_instance_valid(quad), "the target is freed")


func test_it_can_keep_the_target_and_be_chained():
	var quad = add(Make.quad())
	var seen = []
	var tween = DissolveController.dissolve_object(quad, 0.1, Color.RED, 2.0, false)
	tween.tween_callback(func(): seen.append(sim.is_dissolved(quad)))
	await tween.finished
	check_equal(seen, [true], "what the next step saw")
	tween = DissolveController.materialize_object(quad)
	await seconds(0.5)
	if draws:
		check_near((await grab()).share_gone(), 1.0 - sin(PI / 4.0), 0.05, "the share gone on a sine out")
	await tween.finished
	await frames()
	check_equal(
		[sim.is_dissolved(quad), DissolveSim.shared().get_statistics().effects], [false, 0], "the end"
	)


func test_killing_the_tween_restores_the_target():
	var quad = add(Make.quad())
	var tween = DissolveController.dissolve_object(quad, 0.3)
	await frames(10)
	tween.kill()
	await frames(30)
	check_equal(
		[is_instance_valid(quad), DissolveSim.shared().get_statistics().effects], [true, 0], "the state"
	)
	if draws:
		check_equal((await grab()).share_gone(), 0.0, "the share gone")


func test_a_takeover_or_a_freed_target_never_hangs_or_frees():
	var quad = add(Make.quad())
	var tween = DissolveController.dissolve_object(quad, 0.3)
	await frames(5)
	DissolveController.materialize_object(quad, 0.1)
	await tween.finished
	await frames(2)
	check(is_instance_valid(quad) and not sim.is_dissolved(quad), "the target is back")
	tween = DissolveController.dissolve_object(quad, 0.2)
	quad.free()
	check_between(await _frames_until(tween), 1, 14, "the frames until the tween ends")


func test_nothing_to_draw_ends_at_once():
	var empty = add(Node3D.new())
	expect_message("has nothing to draw")
	check_between(await _frames_until(DissolveController.dissolve_object(empty)), 0, 2, "the frames it takes")
	await frames(2)
	check(not is_instance_valid(empty), "the target is freed")
	expect_message("the target is null")
	check_between(
		await _frames_until(DissolveController.materialize_object(null)), 0, 2, "the frames for null"
	)


func test_the_shared_sim_is_made_in_ready_and_made_again():
	DissolveSim.shared().free()
	var box = Make.box()
	var controllers = []
	box.ready.connect(func(): controllers.append(DissolveSim.shared().play(box, null)))
	add(box)
	check_near(await until_finished(controllers[0]), 140, 6, "the frames of the default effect")
	check(sim.is_dissolved(box) and DissolveSim.shared() == DissolveSim.shared(), "it ran on one sim")
