extends "res://tests/support/case.gd"
## Freeing a node that holds the last reference to its material logs nothing, however its effect ended.

const SLOTS := ["surface_material_override/0", "material_override", "material_overlay"]

## It outlives the nodes, as the mesh of an imported scene does.
var mesh := BoxMesh.new()


func _target(slot):
	var target = add(Make.instance(mesh))
	target.set(slot, Make.flat())
	return target


## Frees a target after `end`, at once and by the queue. The log's audit finds the errors.
func _check_ending(end):
	for slot in SLOTS:
		for method in ["free", "queue_free"]:
			var target = _target(slot)
			var controller = sim.play(target, Make.cut({duration = 0.1}))
			check((await grab()).covered() > 0, "it is drawn at first")
			await end.call(target, controller)
			if method == "free":
				target.free()
			else:
				target.queue_free()
			await frames()
			check_equal((await grab()).covered(), 0, "the pixels after %s(), with a %s" % [method, slot])


func test_midway():
	await _check_ending(func(_node, _controller): await frames())


func test_after_stop():
	await _check_ending(func(_node, controller): controller.stop())


func test_after_the_natural_end():
	await _check_ending(func(_node, controller): await controller.finished)


func test_after_restore():
	var end = func(target, controller):
		await controller.finished
		sim.restore(target)
	await _check_ending(end)


func test_after_assembling():
	await _check_ending(func(target, _controller): await sim.play_backwards(target, Make.cut()).finished)


func test_after_a_reveal():
	var petrify = Make.cut({reveal_material = Make.flat(Color.BLUE), duration = 0.05})
	await _check_ending(func(target, _controller): await sim.play(target, petrify).finished)


func test_by_a_one_liner():
	for slot in SLOTS:
		var target = _target(slot)
		await DissolveController.dissolve_object(target, 0.1).finished
		await frames(2)
		check(not is_instance_valid(target), "the target is freed")
		check_equal((await grab()).covered(), 0, "the pixels left, with a " + slot)


func test_under_a_volume():
	for slot in SLOTS:
		var target = _target(slot)
		var volume = add(Make.volume([], {radius = 0.3}), Vector3.BACK * 0.5)
		await frames(2)
		check_between((await grab()).covered(), 1, 64 * 64 - 100, "the pixels of the cut box")
		target.free()
		volume.free()
		await grab()
