extends "res://bench/bench_case.gd"
## What it costs to start an effect.


## A frame that starts an effect and those after it, with drawing on, as shaders are compiled for that.
func _first_frames(start: Callable) -> Array[float]:
	var calls: Array[Callable] = [start]
	return await frame_times(30, func() -> void: (calls.pop_back() if calls else is_inside_tree).call())


## Makes a model's shaders unlike any that are cached, on disk too.
func _make_unique(target: Node3D) -> void:
	var shader := Shader.new()
	shader.code = "shader_type spatial; uniform sampler2D skin : source_color;"
	shader.code += "void fragment() { ALBEDO = texture(skin, UV).rgb * %f; }" % randf()
	var material: ShaderMaterial = with(ShaderMaterial.new(), {shader = shader})
	for part: MeshInstance3D in target.find_children("*", "MeshInstance3D", true, false):
		material.set_shader_parameter(&"skin", part.get_active_material(0).get(&"albedo_texture"))
		part.material_override = material


## The median over `repeats` of each frame of a first effect, which takes out what the machine adds at random.
func _first_effect(is_prewarmed: bool, repeats: int) -> Array:
	var runs: Array[Array] = []
	for repeat in repeats:
		var knight := model("knight")
		_make_unique(knight)
		var effect := lasting(5000, {duration = 1.0})
		await frame_times(30)
		if is_prewarmed:
			sim.prewarm(knight, effect)
			await frame_times(120)
		runs.append(await _first_frames(func() -> void: sim.play(knight, effect)))
		knight.free()
		sim.stop_all()
	return _median_frames(runs)


func _median_frames(runs: Array[Array]) -> Array:
	var of_frame := func(frame: int) -> float:
		return median(runs.map(func(times: Array) -> float: return times[frame])) / 1000.0
	return range(runs[0].size()).map(of_frame)


func bench_first_effect() -> void:
	camera.cull_mask = 1
	add_child(DirectionalLight3D.new())
	var cold := await _first_effect(false, 1)
	var warm := await _first_effect(true, 5)
	var steady := median(warm.slice(20))
	row("Worst frame of a first effect, cold", cold.max(), "its steady frame", steady, "ms")
	row("Worst frame of a first effect, prewarmed", warm.max(), "its steady frame", steady, "ms")


func bench_repeat() -> void:
	var scene := packed(model("knight"))
	var effect := DissolveEffect.new()
	var starts := {
		"A repeat play() on a character": func(target: Node3D) -> void: sim.play(target, effect),
		"A repeat play_backwards()": func(target: Node3D) -> void: sim.play_backwards(target, effect),
		"A repeat dissolve_object()":
		func(target: Node3D) -> void: DissolveController.dissolve_object(target).kill(),
		"A repeat DissolvePlayer.play()": func(target: Node3D) -> void: target.get_child(-1).play(),
	}
	for title: String in starts:
		var times: Array[Array] = [[], [], [], []]
		for repeat in 41:
			var copies: Array[Node3D] = []
			var idle := await frame_times(2)
			var spawn := func() -> void:
				times[0].append(call_time(func() -> void: copies.append(scene.instantiate()), 1))
				add_child(copies[0])
			times[1].append((await frame_times(1, spawn))[0] - idle[1])
			copies[0].add_child(DissolvePlayer.new())
			idle = await frame_times(2)
			var start := func() -> void: times[2].append(call_time(starts[title].bind(copies[0]), 1))
			times[3].append((await frame_times(1, start))[0] - idle[1])
			copies[0].free()
			sim.stop_all()
		var medians := times.map(median)
		row(title, medians[2], "instantiating its scene", medians[0], "µs")
		if title == starts.keys()[0]:
			row(
				"The same, with all that it adds to its frame",
				medians[3],
				"spawning, likewise",
				medians[1],
				"µs"
			)


func bench_dense_model() -> void:
	var starts := {
		"play()": sim.play.bind(lasting(5000)),
		"voxel play()": sim.play.bind(lasting(5000, {surface_enabled = false})),
		"morph()": sim.morph.bind(ball(), lasting(5000)),
	}
	var whole: Array[float] = []
	for repeat in 3:
		var board := model("chess_board")
		whole.append(call_time(func() -> void: DissolveSim.sample(board, 0.0, 5000), 1) / 1000.0)
		board.free()
	for title: String in starts:
		var calls: Array[float] = []
		var runs: Array[Array] = []
		for repeat in 5:
			var board := model("chess_board")
			var idle := await frame_time(Callable(), 30)
			var begin := func() -> void: starts[title].call(board)
			var start := func() -> void: calls.append(call_time(begin, 1) / 1000.0)
			runs.append((await _first_frames(start)).map(func(time: float) -> float: return time - idle))
			sim.stop_all()
			board.free()
		var peer := "sampling them at once"
		row("A first %s on 178,000 triangles" % title, median(calls), peer, median(whole), "ms")
		row("The most that it adds to a frame", _median_frames(runs).max(), peer, median(whole), "ms")
