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
	var added: Array[Array] = [[], [], []]
	for repeat in 3:
		wall.material_override = plain
		var untouched := await _drawing_time()
		# With next to nothing gone, every pixel is shaded in full.
		for index in 2:
			var controller := sim.erode(
				wall, lasting(0, {filaments_enabled = index == 1, filament_distance = 0.0})
			)
			controller.progress = 0.02 if index == 0 else 0.3
			added[index].append(await _drawing_time() - untouched)
			controller.stop()
		wall.material_override = recipe
		added[2].append(await _drawing_time() - untouched)
	var medians := added.map(func(list: Array) -> float: return median(Array(list, TYPE_FLOAT, "", null)))
	row("The cut on 1280 by 720 pixels", medians[0], "the usual recipe", medians[2], "ms")
	row("Filaments on the same, at progress 0.3", medians[1], "the usual recipe", medians[2], "ms")
