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


func bench_first_effect() -> void:
	camera.cull_mask = 1
	add_child(DirectionalLight3D.new())
	for is_prewarmed: bool in [false, true]:
		var knight := model("knight")
		_make_unique(knight)
		var effect := lasting(5000, {duration = 1.0})
		await frame_times(30)
		if is_prewarmed:
			sim.prewarm(knight, effect)
			await frame_times(120)
		var times := await _first_frames(func() -> void: sim.play(knight, effect))
		var title := "Worst frame of a first effect, " + ("prewarmed" if is_prewarmed else "cold")
		row(title, times.max() / 1000.0, "its steady frame", median(times.slice(20)) / 1000.0, "ms")
		knight.free()
		sim.stop_all()


func bench_repeat() -> void:
	var original := model("knight")
	for node in original.find_children("*", "", true, false):
		node.owner = original
	var scene := PackedScene.new()
	scene.pack(original)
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
	var calls: Array[float] = []
	var worst: Array[float] = []
	var whole: Array[float] = []
	for repeat in 3:
		var board := model("chess_board")
		var idle := await frame_time(Callable(), 10)
		var start := func() -> void: calls.append(call_time(sim.play.bind(board, lasting(5000)), 1))
		worst.append((await _first_frames(start)).max() - idle)
		board.free()
		board = model("chess_board")
		whole.append(call_time(func() -> void: DissolveSim.sample(board, 0.0, 5000), 1))
		board.free()
	row(
		"A first play() on 178,000 triangles",
		median(calls) / 1000.0,
		"sampling them at once",
		median(whole) / 1000.0,
		"ms"
	)
	row(
		"The most that it adds to a frame",
		median(worst) / 1000.0,
		"sampling them at once",
		median(whole) / 1000.0,
		"ms"
	)
