extends "res://tests/support/case.gd"
## Runs on every glTF file under DISSOLVE_MODELS.

const Models := preload("res://common/models.gd")

const LAYERS := """shader_type spatial;
render_mode unshaded, cull_disabled, blend_add, depth_test_disabled;
void fragment() { ALBEDO = vec3(OUTPUT_IS_SRGB ? 0.03 : 0.012); }"""


func skips_all():
	return is_short_run_in(VULKAN)


func _stand(path):
	var model = Models.stand(view, Models.load_scene(path), 1.5)
	model.position.y = -0.7
	model.rotation = Vector3(0.25, 0.4, 0.0)
	return model


## Held in a pose from its animation, and facing the camera.
func _pose(path):
	var model = _stand(path)
	var player = Models.animate(model)
	if player:
		player.advance(0.3)
		player.pause()
	# A single face may have its back to the camera.
	if (await grab()).covered() < 40:
		model.rotate_y(PI)
	return model


func test_each_keeps_its_look_and_comes_back():
	view.size = Vector2i(192, 192)
	var worst = 0.0
	var models = Models.available()
	for title in models:
		var model = await _pose(models[title])
		worst = maxf(worst, await check_cuts_cleanly(model, title))
		model.free()
	figure("at most %.2f%% of a model's pixels differ at progress 0.001" % (100.0 * worst))


## Adding up all layers from many sides measures area, whatever hides behind what.
func _area(model):
	var total = 0.0
	for axis in 6:
		var direction = [Vector3(0, 1, 1.618), Vector3(1, 1.618, 0), Vector3(1.618, 0, 1)][axis % 3]
		direction[(axis + 1) % 3 if axis % 3 == 0 else 0] *= 1.0 if axis < 3 else -1.0
		var centre = model.to_global(Vector3.UP * 0.7)
		camera.look_at_from_position(centre + direction * 4.0, centre)
		var bytes = (await grab()).image.get_data()
		var is_linear = RenderingServer.get_current_rendering_method() != "gl_compatibility"
		for at in range(0, bytes.size(), 3):
			if bytes[at] > 0:
				total += Color8(bytes[at], 0, 0).srgb_to_linear().r if is_linear else bytes[at] / 255.0
	return total


func test_progress_is_the_share_of_area_gone():
	environment.background_color = Color.BLACK
	camera.size = 2.6
	view.size = Vector2i(96, 96)
	var worst = 0.0
	var models = Models.available()
	var layers = Make.shaded(LAYERS)
	for title in models:
		var model = _stand(models[title])
		for part in model.find_children("*", "MeshInstance3D", true, false):
			part.material_override = layers
		var whole = await _area(model)
		for trial in [[0.5, 0.3], [3.0, 0.5], [8.0, 0.7]]:
			var controller = sim.erode(
				model, Make.cut({noise_scale = trial[0], edge_width = 0.001, edge_color = Color.BLACK})
			)
			controller.progress = trial[1]
			var gone = 1.0 - await _area(model) / whole
			check_near(gone, trial[1], 0.05, "the share of %s gone at noise scale %s" % [title, trial[0]])
			worst = maxf(worst, absf(gone - trial[1]))
			controller.stop()
		model.free()
	figure("the area gone of a model is at most %.1f points from progress" % (100.0 * worst))


func test_each_plays_through_with_dots_and_chunks():
	var models = Models.available()
	for title in models:
		var model = _stand(models[title])
		Models.animate(model)
		var count = DissolveSim.sample(model, 0.0, 3000).positions.size()
		check_between(count, 2400, 3000, "the dots of %s" % title)
		var controller = sim.play(model, Make.effect({chunks_enabled = true}))
		var results = record(controller)
		await until_finished(controller)
		check_equal(results, [true], "how %s finished" % title)
		check_equal((await grab()).covered(), 0, "the pixels left of %s" % title)
		model.free()


func test_each_morphs_into_the_next():
	var paths = Models.available().values()
	var worst = 0.0
	for index in paths.size():
		var source = _stand(paths[index])
		var destination = _stand(paths[(index + 1) % paths.size()])
		destination.scale *= 1.7
		destination.position.x = 3.0
		Models.animate(source)
		var cells = DissolveSim.sample(destination, 0.1, 4000).positions
		var controller = sim.morph(source, destination, Make.voxels({duration = 0.3}))
		var last = PackedVector3Array()
		while not controller.is_finished():
			last = controller.get_dot_positions()
			await frames()
		var stray = maxf(Make.furthest_stray(last, cells), Make.furthest_stray(cells, last))
		check_between(stray, 0.0, 0.001, "the furthest miss from %s" % paths[index].get_file())
		worst = maxf(worst, stray)
		source.free()
		destination.free()
	figure("a morph fills every cell, and lands within %.4f mm" % (1000.0 * worst))


func test_each_is_whole_before_it_breaks_and_after_it_closes():
	view.size = Vector2i(192, 192)
	var worst = [0.0, 0.0]
	var models = Models.available()
	for title in models:
		var model = await _pose(models[title])
		var whole = await grab()
		var effect = Make.shards({chunk_count = 48, burst_speed = 3.0, dot_lifetime = 0.5})
		sim.prewarm(model, effect)
		var controller = sim.erode(model, effect)
		# Just above 0, the shards are drawn in the model's place.
		await grab_at(controller, 1e-6)
		check_between(controller.get_chunk_positions().size(), 24, 96, "the shards of " + title)
		var changed = [(await grab()).differences(whole) / float(whole.covered())]
		controller.progress = 1.0
		await seconds(0.2)
		check((await grab()).differences(whole) > 0.3 * whole.covered(), "%s flies apart" % title)
		controller.progress = 1e-6
		await seconds(0.3)
		changed.append((await grab()).differences(whole) / float(whole.covered()))
		check_between(changed.max(), 0.0, 0.02, "the share of %s that its shards change" % title)
		worst = [maxf(worst[0], changed[0]), maxf(worst[1], changed[1])]
		model.free()
	figure(
		(
			"shards change at most %.2f%% of a model's pixels, and %.2f%% once back"
			% [100 * worst[0], 100 * worst[1]]
		)
	)
