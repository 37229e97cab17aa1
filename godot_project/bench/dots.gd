extends "res://bench/bench_case.gd"
## The whole-frame cost of a moving dot, upload included: a frame with the dots, less one without.

const COUNT := 100000

var _empty := 0.0
var _plain := 0.0


## Nanoseconds for each of `count` things that are there now, and are then removed by `remove`.
func _cost(count: int, remove: Callable, each_frame: Callable = Callable(), frames: int = 300) -> float:
	var full := await frame_time(each_frame, frames)
	remove.call()
	_empty = await frame_time()
	return 1000.0 * (full - _empty) / count


func _dot_cost(controller: DissolveController, each_frame: Callable = Callable()) -> float:
	await until_dots(controller)
	return await _cost(sim.get_live_dots(), sim.stop_all, each_frame)


## All dots leave only once they have joined, or they would be caught up to old age.
func _loose(effect: DissolveEffect, target: Node3D = null) -> DissolveController:
	var controller := sim.erode(target if target else ball(), effect)
	controller.progress = 0.001
	await until_dots(controller)
	controller.progress = 1.0
	return controller


func _plain_cost() -> float:
	return await _dot_cost(await _loose(lasting(COUNT)))


func _measure_plain() -> void:
	_plain = median([await _plain_cost(), await _plain_cost(), await _plain_cost()])


func _against_plain(title: String, cost: float) -> void:
	row(title, cost, "plain dots", _plain, "ns")


func bench_against_peers() -> void:
	var costs: Array[float] = []
	var particle_costs: Array[float] = []
	for repeat in 3:
		costs.append(await _plain_cost())
		var particles: CPUParticles3D = with(
			CPUParticles3D.new(), {amount = COUNT, mesh = BoxMesh.new(), lifetime = 600.0}
		)
		with(
			particles,
			{
				explosiveness = 1.0,
				initial_velocity_max = 2.0,
				visibility_aabb = AABB(-Vector3.ONE * 99, Vector3.ONE * 198)
			}
		)
		add_child(particles)
		particle_costs.append(await _cost(COUNT, particles.free, Callable(), 40))
	_plain = median(costs)
	row("A moving dot, of 100,000", _plain, "CPUParticles3D", median(particle_costs), "ns")

	var packed := _multimesh(MultiMesh.TRANSFORM_2D)
	var buffer := packed.multimesh.buffer
	var upload := func() -> void: packed.multimesh.buffer = buffer
	row("The same", _plain, "a bare set_buffer of that size", await _cost(COUNT, packed.free, upload), "ns")

	var scripted := _multimesh(MultiMesh.TRANSFORM_3D)
	var positions := DissolveSim.grid_points(Transform3D(), Vector3(10, 10, 1), 0.1, COUNT)
	var noise := FastNoiseLite.new()
	var step := func() -> void:
		for index in COUNT:
			var at := positions[index]
			at += (
				Vector3(
					noise.get_noise_3dv(at),
					noise.get_noise_3dv(at + Vector3.ONE * 9),
					noise.get_noise_3dv(-at)
				)
				/ 60.0
			)
			positions[index] = at
			scripted.multimesh.set_instance_transform(index, Transform3D(Basis(), at))
	row("The same", _plain, "GDScript with FastNoiseLite", await _cost(COUNT, scripted.free, step, 10), "ns")


func _multimesh(format: MultiMesh.TransformFormat) -> MultiMeshInstance3D:
	var multimesh: MultiMesh = with(MultiMesh.new(), {transform_format = format, mesh = BoxMesh.new()})
	with(multimesh, {custom_aabb = AABB(-Vector3.ONE * 99, Vector3.ONE * 198), instance_count = COUNT})
	var node: MultiMeshInstance3D = with(MultiMeshInstance3D.new(), {multimesh = multimesh})
	add_child(node)
	return node


func bench_features() -> void:
	await _measure_plain()
	var forces := {
		gravity = Vector3.DOWN,
		floor_mode = 2,
		floor_height = -3.0,
		vortex_speed = 1.0,
		attraction_strength = 1.0
	}
	var variants := {
		"Spin": {spin = true},
		"All forces": forces,
		"A dot_material": {dot_material = StandardMaterial3D.new()}
	}
	for title: String in variants:
		_against_plain(title, await _dot_cost(await _loose(lasting(COUNT, variants[title]))))

	var homing := await _loose(lasting(COUNT, {return_speed = 0.01}))
	Engine.time_scale = 100.0
	await frame_times(20)
	Engine.time_scale = 1.0
	homing.progress = 0.0
	_against_plain("Homing", await _dot_cost(homing))
	_against_plain(
		"Gathering", await _dot_cost(sim.play_backwards(ball(), lasting(COUNT, {duration = 1000.0})))
	)

	var target := ball()
	var volume: DissolveVolume3D = with(DissolveVolume3D.new(), {radius = 3.0, effect = lasting(COUNT)})
	volume.targets = [target.get_path()]
	var cut := sim.erode(target, lasting(COUNT))
	add_child(volume)
	await until_dots(cut)
	_against_plain(
		"In a moving volume",
		await _cost(sim.get_live_dots(), func() -> void: _remove(volume), volume.rotate_y.bind(0.01))
	)

	var morph := sim.morph(ball(), ball(BoxMesh.new()), lasting(COUNT))
	morph.progress = 0.5
	_against_plain("Morph", await _dot_cost(morph))

	var drifting := ball()
	var world := await _loose(lasting(COUNT, {use_object_space = false}), drifting)
	_against_plain(
		"World-space noise on a moving target", await _dot_cost(world, drifting.rotate_y.bind(0.01))
	)


func _remove(volume: DissolveVolume3D) -> void:
	volume.free()
	sim.stop_all()


func bench_skinned() -> void:
	await _measure_plain()
	var runners: Array[Node3D] = [model("knight"), model("mannequiny")]
	runners.map(Models.animate)
	_against_plain(
		"Voxels riding a running knight",
		await _dot_cost(sim.erode(runners[0], lasting(COUNT, {surface_enabled = false})))
	)
	_against_plain(
		"Gathering on a running knight",
		await _dot_cost(sim.play_backwards(runners[0], lasting(COUNT, {duration = 1000.0})))
	)
	var morph := sim.morph(runners[0], runners[1], lasting(COUNT))
	morph.progress = 0.5
	_against_plain("Morph between two runners", await _dot_cost(morph))


func bench_sizes() -> void:
	await _measure_plain()
	var mesh := SphereMesh.new()
	for index in 200:
		sim.erode(ball(mesh), lasting(500)).progress = 1.0
	_against_plain("200 effects of 500", await _cost(sim.get_live_dots(), sim.stop_all))
	_against_plain("One effect of 1,000,000", await _dot_cost(await _loose(lasting(10 * COUNT))))


func bench_chunks() -> void:
	for runner in 20:
		sim.erode(model("mannequiny"), lasting(0, {chunks_enabled = true})).progress = 0.999
	var flying := await _cost(20000, sim.stop_all)
	var copies: Array[MeshInstance3D] = []
	var mesh := BoxMesh.new()
	for bone in 20 * 45:
		copies.append(ball(mesh))
	var move := func() -> void: copies.map(func(copy: Node3D) -> void: copy.rotate_y(0.01))
	var moving := await _cost(20000, func() -> void: pass, move)
	row("A character in chunks, a frame", flying, "turning a node for each of its 45 bones", moving, "µs")
