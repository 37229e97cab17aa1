extends "res://tests/support/case.gd"
## Voxels and chunks are drawn where their target would be: on its layers, and in its world.


func _styles():
	return {voxels = Make.voxels({hibernate_seconds = INF}), chunks = Make.chunks({hibernate_seconds = INF})}


func _covered(viewport = view):
	await frames(3)
	return (await grab(viewport)).covered()


func _check_layers(style):
	var box = add(Make.box(Make.flat()))
	camera.cull_mask = 1
	sim.erode(box, _styles()[style]).progress = 0.0001
	var before = await _covered()
	check(before > 3000, "the %s show" % style)
	box.layers = 2
	check_equal(await _covered(), 0, "the pixels on the layer that it has left")
	camera.cull_mask = 2
	check_near(await _covered(), before, 0.02 * before, "the pixels on its new layer")


func _check_world(style):
	var other = Make.with(SubViewport.new(), {size = view.size, own_world_3d = true})
	other.add_child(camera.duplicate())
	add(other)
	var box = add(Make.box(Make.flat()))
	var controller = sim.erode(box, _styles()[style])
	controller.progress = 0.0001
	var before = await _covered()
	check(before > 3000, "the %s show" % style)
	for move in [[view, other], [other, view]]:
		box.reparent(move[1])
		check_equal(await _covered(move[0]), 0, "the pixels in the world that it has left")
		check_near(await _covered(move[1]), before, 0.02 * before, "the pixels in its new world")
	check(not controller.is_finished(), "the effect runs on")


func test_voxels_follow_a_change_of_layers():
	await _check_layers("voxels")


func test_chunks_follow_a_change_of_layers():
	await _check_layers("chunks")


func test_voxels_follow_a_change_of_world():
	await _check_world("voxels")


func test_chunks_follow_a_change_of_world():
	await _check_world("chunks")
