extends "res://tests/support/case.gd"
## Named to run last: it leaves effects running, and the log must stay clean as the engine quits.


func test_quitting_in_mid_effect():
	var level = Node3D.new()
	get_tree().root.add_child(level)
	var targets = range(7).map(func(_index): return Make.rigged(Make.strip(), Make.paint()))
	targets.map(level.add_child)
	var own = DissolveSim.new()
	level.add_child(own)
	own.max_points = 1000000
	var slow = Make.effect({duration = 100.0, chunks_enabled = true})
	var controllers = [own.play(targets[0], slow), own.morph(targets[1], targets[2], slow)]
	controllers.append(own.erode(targets[3], Make.effect({max_points = 900000})))
	DissolveController.dissolve_object(targets[4], 100.0)
	targets[5].add_child(Make.with(DissolvePlayer.new(), {autoplay = true, effect = slow}))
	targets[6].add_child(DissolveVolume3D.new())
	await frames(3)
	check(not controllers.any(func(controller): return controller.is_finished()), "they are running")


func clean_up():
	pass
