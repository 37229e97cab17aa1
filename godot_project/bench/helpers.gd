extends "res://bench/bench_case.gd"
## The pure helpers, beside the GDScript that one would write for each.


func _scatter(count: int) -> PackedVector3Array:
	var points := PackedVector3Array()
	for index in count:
		points.append(Vector3(randf(), randf(), randf()))
	return points


func _compare(title: String, count: int, helper: Callable, script: Callable) -> void:
	var repeats := maxi(20000 / count, 1)
	var each := func(work: Callable) -> float:
		var many := func() -> void:
			for repeat in repeats:
				work.call()
		return 1000.0 * call_time(many, 3) / (count * repeats)
	row("%s, a point of %d" % [title, count], each.call(helper), "GDScript", each.call(script), "ns")


func _script_snap(points: PackedVector3Array, size: float) -> PackedVector3Array:
	var cells: Dictionary[Vector3i, Vector3] = {}
	for point in points:
		cells.get_or_add(
			Vector3i((point / size).floor()), (point / size).floor() * size + Vector3.ONE * size / 2.0
		)
	return PackedVector3Array(cells.values())


func _script_order(points: PackedVector3Array) -> Array[Vector4]:
	var ranked: Array[Vector4] = []
	for index in points.size():
		ranked.append(Vector4(points[index].y, points[index].x, points[index].z, index))
	ranked.sort()
	return ranked


func _script_grid(side: int, is_shell: bool) -> PackedVector3Array:
	var points := PackedVector3Array()
	for x in side:
		for y in side:
			var is_inner := is_shell and x % (side - 1) != 0 and y % (side - 1) != 0
			for z in range(0, side, side - 1 if is_inner else 1):
				points.append(transform * (Vector3(x, y, z) - Vector3.ONE * (side - 1) / 2.0))
	return points


func bench_arrays() -> void:
	for side: int in [5, 50]:
		var count := side * side * side
		var points := _scatter(count)
		var size := Vector3.ONE * side
		_compare(
			"snap", count, func() -> void: DissolveSim.snap(points, [], 0.05), _script_snap.bind(points, 0.05)
		)
		var pair := func() -> void: [points, points].map(_script_order)
		_compare("pair_points", count, func() -> void: DissolveSim.pair_points(points, points), pair)
		var grid := func() -> void: DissolveSim.grid_points(transform, size, 1.0, count)
		_compare("grid_points", count, grid, _script_grid.bind(side, false))
		var shell := func() -> void:
			DissolveSim.surface_points(transform, size, DissolveSim.SHAPE_BOX, 1.0, count)
		_compare("surface_points", _script_grid(side, true).size(), shell, _script_grid.bind(side, true))


func bench_single_values() -> void:
	var points := _scatter(20000)
	var noise := FastNoiseLite.new()
	var velocities := func() -> void:
		for at in points:
			DissolveSim.noise_velocity(at, 1.0, 0.29, 3.9, Vector3.UP)
	var scripted_velocities := func() -> void:
		for at in points:
			var cell := at * 0.29 + Vector3.ONE
			at = (
				Vector3(noise.get_noise_3dv(cell), noise.get_noise_3dv(cell * 2), noise.get_noise_3dv(-cell))
				* 3.9
			)
	_compare("noise_velocity", points.size(), velocities, scripted_velocities)
	var alphas := func() -> void:
		for at in points:
			DissolveSim.morph_alpha(at.x, at.y, 0.35)
	var scripted_alphas := func() -> void:
		for at in points:
			at.z = clampf((at.x - at.y * 0.35) / 0.65, 0.0, 1.0)
	_compare("morph_alpha", points.size(), alphas, scripted_alphas)
