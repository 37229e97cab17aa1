extends "res://bench/bench_case.gd"
## What it costs to cut a target into shards, and to keep them falling.

const Stairs := preload("res://common/stairs.gd")

const CELLS := 64


func _shards(count: int, settings: Dictionary = {}) -> DissolveEffect:
	return lasting(0, {chunks_enabled = true, chunk_count = count, dots_enabled = false}.merged(settings))


## The space around `mesh` that is nearer to `point` than to any of the `others`.
func _cell(point: Vector3, mesh: Mesh, others: PackedVector3Array) -> Mesh:
	var planes := Geometry3D.build_box_planes(mesh.get_aabb().size)
	for other in others:
		if other != point:
			planes.append(Plane((other - point).normalized(), (other + point) / 2.0))
	var solid := ArrayMesh.new()
	solid.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, _hull_arrays(planes))
	return solid


## The engine builds them at the end of the frame.
func _intersect(mesh: Mesh, cells: Array) -> void:
	for cell: Mesh in cells:
		var whole: CSGMesh3D = with(CSGMesh3D.new(), {mesh = mesh})
		whole.add_child(with(CSGMesh3D.new(), {mesh = cell, operation = CSGShape3D.OPERATION_INTERSECTION}))
		add_child(whole)


## A fan of triangles on each face of the solid within `planes`.
func _hull_arrays(planes: Array[Plane]) -> Array:
	var points := Geometry3D.compute_convex_mesh_points(planes)
	var corners := PackedVector3Array()
	for plane in planes:
		var ring: Array[Vector3] = []
		var middle := Vector3.ZERO
		for point in points:
			if plane.has_point(point, 0.00001):
				ring.append(point)
				middle += point
		if ring.size() >= 3:
			middle /= ring.size()
			var first := ring[0] - middle
			var angle := func(point: Vector3) -> float:
				return first.signed_angle_to(point - middle, plane.normal)
			ring.sort_custom(func(a: Vector3, b: Vector3) -> bool: return angle.call(a) > angle.call(b))
			for index in range(2, ring.size()):
				corners.append_array([ring[0], ring[index - 1], ring[index]])
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = corners
	return arrays


func bench_against_csg() -> void:
	var effect := _shards(CELLS)
	var times: Array[float] = []
	for repeat in 9:
		var torus := ball(TorusMesh.new())
		await frame_times(2)
		times.append(call_time(sim.prewarm.bind(torus, effect), 1) / 1000.0)
		torus.free()
	var target := ball(TorusMesh.new())
	sim.prewarm(target, effect)
	var controller := sim.erode(target, effect)
	controller.progress = 0.001
	var idle := (await frame_times(3))[2]
	var middles := controller.get_chunk_positions()
	controller.stop()
	var cells := Array(middles).map(_cell.bind(target.mesh, middles))
	var frames := await frame_times(1, _intersect.bind(target.mesh, cells))
	for cell: CSGMesh3D in find_children("*", "CSGMesh3D", false, false):
		if cell.get_meshes()[1].get_surface_count() == 0:
			push_error("CSG has made an empty cell")
	var peer := "CSG, for the cells around their middles"
	row(
		"%d shards of a torus of 4,096 triangles" % middles.size(),
		median(times),
		peer,
		(frames.max() - idle) / 1000.0,
		"ms"
	)


## The median microseconds that starting `effect` on a fresh copy of `original` adds to its frame.
func _start_cost(original: Node3D, effect: DissolveEffect) -> float:
	var scene := packed(original)
	sim.prewarm(original, effect)
	await frame_times(10)
	var times: Array[float] = []
	for repeat in 21:
		var copy: Node3D = scene.instantiate()
		add_child(copy)
		var idle := (await frame_times(3))[2]
		times.append((await frame_times(1, sim.play.bind(copy, effect)))[0] - idle)
		copy.free()
		sim.stop_all()
	return median(times)


func bench_cached() -> void:
	var targets := {"torus": ball(TorusMesh.new()), "knight": model("knight")}
	for title: String in targets:
		var plain := await _start_cost(targets[title], DissolveEffect.new())
		var cached := await _start_cost(targets[title], _shards(CELLS, {duration = 1.2}))
		row("A cached break of a %s, in its frame" % title, cached, "a plain play()", plain, "µs")
		var preset := await _start_cost(targets[title], DissolveEffect.preset("shatter"))
		row("The same with the shatter preset", preset, "a plain play()", plain, "µs")


func bench_dense_model() -> void:
	var effect := _shards(CELLS, {duration = 0.4, dot_lifetime = 9.0})
	var times: Array[Array] = [[], [], []]
	for repeat in 5:
		var board := model("chess_board")
		times[0].append(call_time(sim.prewarm.bind(board, effect), 1) / 1000.0)
		board.free()
		board = model("chess_board")
		var idle := await frame_time(Callable(), 30)
		var started := Time.get_ticks_usec()
		var controller := sim.play(board, effect)
		var worst := 0.0
		var last := started
		while controller.get_chunk_positions().is_empty():
			await get_tree().process_frame
			worst = maxf(worst, Time.get_ticks_usec() - last - idle)
			last = Time.get_ticks_usec()
		times[1].append(worst / 1000.0)
		times[2].append((last - started) / 1000.0)
		board.free()
	var peer := "doing it all at once"
	row(
		"The most that breaking 178,000 triangles adds to a frame",
		median(times[1]),
		peer,
		median(times[0]),
		"ms"
	)
	row("The time until they break", median(times[2]), peer, median(times[0]), "ms")


## The microseconds that `start` adds to each frame of the next two seconds.
func _falling_cost(start: Callable) -> float:
	var idle := await frame_time(Callable(), 60)
	start.call()
	var times := await frame_times(120)
	return times.reduce(func(sum: float, time: float) -> float: return sum + time) / times.size() - idle


func _drop_bodies(parent: Node, places: PackedVector3Array) -> void:
	var rock: SphereMesh = with(
		SphereMesh.new(), {radius = 0.11, height = 0.22, radial_segments = 5, rings = 2}
	)
	var shape := rock.create_convex_shape()
	for place in places:
		var velocity := (place - Stairs.TOP).normalized() * 2.0
		var body: RigidBody3D = with(
			RigidBody3D.new(), {position = place, linear_velocity = velocity, continuous_cd = true}
		)
		body.add_child(with(CollisionShape3D.new(), {shape = shape}))
		body.add_child(with(MeshInstance3D.new(), {mesh = rock}))
		parent.add_child(body)


func bench_falling() -> void:
	add_child(Stairs.new())
	var effect := DissolveEffect.preset("shatter")
	effect.extra_layers = []
	var costs: Array[Array] = [[], []]
	for repeat in 5:
		var crate := Stairs.crate()
		add_child(crate)
		sim.prewarm(crate, effect)
		var controller := sim.erode(crate, effect)
		controller.progress = 0.001
		await frame_times(2)
		var places := controller.get_chunk_positions()
		controller.stop()
		costs[0].append(await _falling_cost(sim.play.bind(crate, effect)))
		sim.stop_all()
		crate.free()
		var pile := Node3D.new()
		add_child(pile)
		costs[1].append(await _falling_cost(_drop_bodies.bind(pile, places)))
		pile.free()
	row(
		"A frame of a crate's shards on stairs",
		median(costs[0]),
		"as many RigidBody3Ds",
		median(costs[1]),
		"µs"
	)
