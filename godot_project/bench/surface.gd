extends "res://bench/bench_case.gd"
## The time that the cut adds to drawing a surface that fills the screen.


func _drawing_time() -> float:
	return await frame_time(Callable(), 15) / 1000.0


func bench_full_screen() -> void:
	var view: SubViewport = with(SubViewport.new(), {size = Vector2i(1280, 720), own_world_3d = true})
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var wall: MeshInstance3D = with(
		MeshInstance3D.new(), {mesh = with(QuadMesh.new(), {size = Vector2(3.6, 2)})}
	)
	var lens: Camera3D = with(Camera3D.new(), {projection = Camera3D.PROJECTION_ORTHOGONAL, size = 2.0})
	lens.position.z = 3.0
	for node: Node in [wall, lens, DirectionalLight3D.new()]:
		view.add_child(node)
	add_child(view)
	var plain: ShaderMaterial = with(ShaderMaterial.new(), {shader = load("res://bench/plain.gdshader")})
	var recipe: ShaderMaterial = with(ShaderMaterial.new(), {shader = load("res://bench/recipe.gdshader")})
	var cases: Array[Dictionary] = [
		{},
		{filaments_enabled = true, filament_distance = 0.0},
		{edge_fray = 1.0, scorch_width = 0.3},
		{melt = 0.01, curl = 0.01},
	]
	var added: Array[Array] = [[], [], [], [], []]
	for repeat in 3:
		wall.material_override = plain
		var untouched := await _drawing_time()
		for index in cases.size():
			var controller := sim.erode(wall, lasting(0, cases[index]))
			# With next to nothing gone, every pixel is shaded in full.
			controller.progress = 0.3 if index in [1, 2] else 0.02
			added[index].append(await _drawing_time() - untouched)
			controller.stop()
		wall.material_override = recipe
		added[-1].append(await _drawing_time() - untouched)
	var medians := added.map(func(list: Array) -> float: return median(Array(list, TYPE_FLOAT, "", null)))
	row("The cut on 1280 by 720 pixels", medians[0], "the usual recipe", medians[-1], "ms")
	row("Filaments on the same, at progress 0.3", medians[1], "the usual recipe", medians[-1], "ms")
	row("Fraying and a scorch, likewise", medians[2], "the usual recipe", medians[-1], "ms")
	row("Melting and curling", medians[3], "the usual recipe", medians[-1], "ms")
