extends "res://bench/bench_case.gd"
## Ten times the input beside ten times the cost of the smaller one, from a cold start to the first dots.


func _start_time(make: Callable, count: int) -> float:
	var times: Array[float] = []
	for repeat in 5:
		var target: Node3D = make.call()
		await frame_times(2)
		var start := func() -> void:
			sim.prewarm(target, lasting(count))
			sim.stop_all()
			sim.play(target, lasting(count))
		times.append_array(await frame_times(1, start))
		target.free()
		sim.stop_all()
	return median(times) / 1000.0


func _sphere(rings: int) -> Node3D:
	var shape: SphereMesh = with(SphereMesh.new(), {rings = rings, radial_segments = 500})
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, shape.get_mesh_arrays())
	return ball(mesh)


func _crates(count: int) -> Node3D:
	var mesh := BoxMesh.new()
	var pile := ball(mesh)
	for index in count - 1:
		pile.add_child(
			with(MeshInstance3D.new(), {mesh = mesh, position = Vector3(index % 40, 0, index * 0.025) * 1.5})
		)
	return pile


func bench_tenfold() -> void:
	var trials := {
		"Starting on 1,000,000 triangles": [_sphere.bind(100), 5000, _sphere.bind(1000), 5000],
		"Starting on 2,000 parts": [_crates.bind(200), 5000, _crates.bind(2000), 5000],
		"Starting with 1,000,000 dots": [_sphere.bind(8), 100000, _sphere.bind(8), 1000000],
	}
	for title: String in trials:
		var trial: Array = trials[title]
		var tenth := await _start_time(trial[0], trial[1])
		row(title, await _start_time(trial[2], trial[3]), "ten times a tenth of it", 10.0 * tenth, "ms")
