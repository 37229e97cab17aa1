extends "res://bench/bench_case.gd"
## What hits, queries, cues and sight lines cost.

const ROUNDS := 5


## A view that draws the world, in which a character of 2 m is 700 pixels high.
func _watch() -> void:
	var view: SubViewport = with(SubViewport.new(), {size = Vector2i(720, 720)})
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var lens: Camera3D = with(Camera3D.new(), {fov = 30.0, position = Vector3(0, 1, 4)})
	view.add_child(lens)
	view.add_child(DirectionalLight3D.new())
	add_child(view)


func _runner() -> Node3D:
	var runner := Models.stand(self, Models.load_scene(Models.available().get("knight", "")))
	Models.animate(runner)
	return runner


func _shoot(target: Node3D) -> DissolveController:
	var point := Vector3(randf_range(-0.5, 0.5), randf_range(0.2, 1.9), randf_range(-0.5, 0.5))
	return sim.hit(target, point, randf_range(0.02, 0.04), null)


func bench_hits() -> void:
	_watch()
	await _compare_hits("A drawn frame of a runner with 200 hits", DissolveEffect.new())
	await _compare_hits("The same with the wound preset", DissolveEffect.preset("wound"))


func _compare_hits(title: String, effect: DissolveEffect) -> void:
	var runner := _runner()
	var times: Array[Array] = [[], []]
	for repeat in ROUNDS:
		for index in 2:
			var controller := sim.erode(runner, effect)
			for shot: int in [1, 200][index]:
				_shoot(runner)
			controller.set_hits(controller.get_hits().map(_cooled))
			await frame_times(20)
			times[index].append(await frame_time(Callable(), 20) / 1000.0)
			controller.stop()
	row(title, median(times[1]), "with one", median(times[0]), "ms")
	runner.free()


func _cooled(hit: Dictionary) -> Dictionary:
	return hit.merged({age = 9.0}, true)


func bench_calls() -> void:
	var runner := _runner()
	var animating := await frame_time()
	var controller := sim.erode(runner, DissolveEffect.preset("wound"))
	for shot in 200:
		_shoot(runner)
	await frame_times(100)
	row("A frame of a runner with 200 cooled hits", await frame_time(), "with no effect", animating, "µs")
	var hitting := await frame_time(_shoot.bind(runner), 60)
	row("The same with a further hit in each", hitting, "with no effect", animating, "µs")
	controller.set_hits([])
	await frame_times(100)
	var ask := controller.is_gone_at.bind(Vector3.UP)
	row("The same with an is_gone_at() in each", await frame_time(ask), "with no effect", animating, "µs")


func bench_cues() -> void:
	var runner := _runner()
	var costs: Array[float] = []
	for has_cues: bool in [false, true]:
		var effect := lasting(5000, {light_enabled = has_cues, disable_collision = has_cues})
		var controller := sim.play(runner, effect)
		controller.progress = 0.5
		costs.append(await frame_time())
		controller.stop()
	row("A frame of a burning runner with a light", costs[1], "with none", costs[0], "µs")


func bench_sight_line() -> void:
	_watch()
	var wall := ball(with(BoxMesh.new(), {size = Vector3(9, 9, 0.2)}))
	wall.position.z = 1.0
	var costs: Array[float] = []
	for shape: int in [DissolveVolume3D.SHAPE_CAPSULE, DissolveVolume3D.SHAPE_SIGHT_LINE]:
		var volume: DissolveVolume3D = with(
			DissolveVolume3D.new(), {shape = shape, radius = 0.2, height = 1.0}
		)
		volume.effect = DissolveEffect.preset("see_through")
		volume.position = Vector3(0, 0.5, 1.0 if shape == DissolveVolume3D.SHAPE_CAPSULE else 0.0)
		volume.targets = [wall.get_path()]
		add_child(volume)
		costs.append(await frame_time(Callable(), 30) / 1000.0)
		volume.free()
	row("A drawn frame of a wall under a sight line", costs[1], "under a capsule", costs[0], "ms")
