extends "res://bench/bench_case.gd"
## The whole-frame cost of a moving dot, upload included: a frame with the dots, less one without.
##
## A case is a function that sets dots going. The cases of one table take turns for several rounds, so that a
## machine whose speed drifts slows them all alike.

const Stairs := preload("res://common/stairs.gd")

const COUNT := 100000
const ROUNDS := 9
const FRAMES := 60
const EVERYWHERE := AABB(-Vector3.ONE * 99, Vector3.ONE * 198)

## What the present case has set up, and how it is timed.
var _props: Array[Node] = []
var _each_frame: Callable
var _frames: int


## The nanoseconds that each case adds to a frame, for each of its dots.
func _costs(cases: Array[Callable]) -> Array[float]:
	var rounds := cases.map(func(_case: Callable) -> Array: return [])
	for repeat in ROUNDS:
		for index in cases.size():
			_each_frame = Callable()
			_frames = FRAMES
			await cases[index].call()
			var count := sim.get_live_dots() if sim.get_live_dots() > 0 else COUNT
			var full := await frame_time(_each_frame, _frames)
			sim.stop_all()
			while _props:
				_props.pop_back().free()
			rounds[index].append(1000.0 * (full - await frame_time(Callable(), FRAMES)) / count)
	return Array(rounds.map(median), TYPE_FLOAT, "", null)


func _against_plain(cases: Dictionary[String, Callable]) -> void:
	var all: Array[Callable] = [_loose.bind(lasting(COUNT))]
	all.append_array(cases.values())
	var costs := await _costs(all)
	for index in cases.size():
		row(cases.keys()[index], costs[index + 1], "plain dots", costs[0], "ns")


func _prop(node: Node) -> Node:
	_props.append(node)
	if not node.is_inside_tree():
		add_child(node)
	return node


## All dots leave only once they have joined, or they would be caught up to old age.
func _loose(effect: DissolveEffect) -> DissolveController:
	var controller := sim.erode(_prop(ball()), effect)
	controller.progress = 0.001
	await until_dots(controller)
	controller.progress = 1.0
	return controller


func _multimesh(format: MultiMesh.TransformFormat, count: int) -> MultiMesh:
	var multimesh: MultiMesh = with(MultiMesh.new(), {transform_format = format, mesh = BoxMesh.new()})
	with(multimesh, {custom_aabb = EVERYWHERE, instance_count = count})
	_prop(with(MultiMeshInstance3D.new(), {multimesh = multimesh}))
	return multimesh


func _particles(emitters: int) -> void:
	var settings := {lifetime = 600.0, explosiveness = 1.0, initial_velocity_max = 2.0, mesh = BoxMesh.new()}
	settings.merge({amount = roundi(COUNT / float(emitters)), visibility_aabb = EVERYWHERE})
	for index in emitters:
		_prop(with(CPUParticles3D.new(), settings))
	_frames = 10


## What the engine alone charges for dots in so many `buffers`: new bounds and an upload for each.
func _uploads(buffers: int) -> void:
	var all: Array[MultiMesh] = []
	for index in buffers:
		all.append(_multimesh(MultiMesh.TRANSFORM_2D, roundi(COUNT / float(buffers))))
	var floats := PackedFloat32Array()
	floats.resize(8 * all[0].instance_count)
	_each_frame = func() -> void:
		var bounds := EVERYWHERE.grow(randf())
		for multimesh in all:
			multimesh.custom_aabb = bounds
			multimesh.buffer = floats


func _scripted() -> void:
	var multimesh := _multimesh(MultiMesh.TRANSFORM_3D, COUNT)
	var positions := DissolveSim.grid_points(Transform3D(), Vector3(10, 10, 1), 0.1, COUNT)
	var noise := FastNoiseLite.new()
	_frames = 3
	_each_frame = func() -> void:
		for index in COUNT:
			var at := positions[index]
			var across := noise.get_noise_3dv(at + Vector3.ONE * 9)
			positions[index] += Vector3(noise.get_noise_3dv(at), across, noise.get_noise_3dv(-at)) / 60.0
			multimesh.set_instance_transform(index, Transform3D(Basis(), positions[index]))


func bench_against_peers() -> void:
	var costs := await _costs([_loose.bind(lasting(COUNT)), _particles.bind(1), _uploads.bind(1), _scripted])
	row("A moving dot, of 100,000", costs[0], "CPUParticles3D", costs[1], "ns")
	row("The same", costs[0], "a bare set_buffer of that size", costs[2], "ns")
	row("The same", costs[0], "GDScript with FastNoiseLite", costs[3], "ns")


func _homing() -> void:
	var controller := await _loose(lasting(COUNT, {return_speed = 0.01}))
	Engine.time_scale = 100.0
	await frame_times(10)
	Engine.time_scale = 1.0
	controller.progress = 0.0


func _gathering(target: Node3D = null) -> void:
	var effect := lasting(COUNT, {duration = 1000.0})
	await until_dots(sim.play_backwards(target if target else _prop(ball()), effect))


func _in_volume() -> void:
	var target := _prop(ball())
	var controller := sim.erode(target, lasting(COUNT))
	var settings := {radius = 3.0, effect = lasting(COUNT), targets = [target.get_path()] as Array[NodePath]}
	_each_frame = _prop(with(DissolveVolume3D.new(), settings)).rotate_y.bind(0.01)
	await until_dots(controller)


func _morph(ends: Array[Node3D] = []) -> void:
	if ends.is_empty():
		ends = [_prop(ball()), _prop(ball(BoxMesh.new()))]
	var controller := sim.morph(ends[0], ends[1], lasting(COUNT))
	controller.progress = 0.5
	await until_dots(controller)


func _in_world_space() -> void:
	await _loose(lasting(COUNT, {use_object_space = false}))
	_each_frame = _props[0].rotate_y.bind(0.01)


func bench_features() -> void:
	var forces := {gravity = Vector3.DOWN, floor_mode = 2, floor_height = -3.0}
	forces.merge({vortex_speed = 1.0, attraction_strength = 1.0})
	await _against_plain(
		{
			"Spin": _loose.bind(lasting(COUNT, {spin = true})),
			"All forces": _loose.bind(lasting(COUNT, forces)),
			"Homing": _homing,
			"Gathering": _gathering,
			"In a moving volume": _in_volume,
			"Morph": _morph,
			"A dot_material": _loose.bind(lasting(COUNT, {dot_material = StandardMaterial3D.new()})),
			"World-space noise on a moving target": _in_world_space,
		}
	)


func _with_curves() -> Dictionary:
	var curve := Curve.new()
	curve.add_point(Vector2(0, 1))
	var curves := {size_over_life = curve, alpha_over_life = curve}
	return curves.merged({color_over_life = Gradient.new(), glow_over_life = Gradient.new()})


func _layered() -> void:
	var count := roundi(COUNT / 3.0)
	var layer: DissolveLayer = with(DissolveLayer.new(), {max_points = count, dot_lifetime = 3600.0})
	await _loose(lasting(count, {extra_layers = [layer, layer] as Array[DissolveLayer]}))


func bench_layers() -> void:
	var sparks := {dot_shape = DissolveEffect.DOT_SPARK, drag = 1.0, gravity = Vector3.DOWN}
	var custom := _with_curves().merged({dot_material = StandardMaterial3D.new()})
	await _against_plain(
		{
			"All four curves": _loose.bind(lasting(COUNT, _with_curves())),
			"The same with a dot_material": _loose.bind(lasting(COUNT, custom)),
			"Curl noise": _loose.bind(lasting(COUNT, {flow = DissolveEffect.FLOW_CURL})),
			"Sparks with drag": _loose.bind(lasting(COUNT, sparks)),
			"Three layers": _layered,
		}
	)


func _on_level(has_stairs: bool) -> void:
	var stairs: Stairs = _prop(Stairs.new())
	stairs.position = Vector3.DOWN * 0.5 + (-Stairs.TOP if has_stairs else Vector3.RIGHT * 10.0)
	var falling := {gravity = Vector3.DOWN * 9.8, burst_speed = 3.0, floor_mode = DissolveEffect.FLOOR_LEVEL}
	await _loose(lasting(COUNT, falling))
	while sim.get_statistics().level_queries > 0:
		await get_tree().physics_frame


func bench_level() -> void:
	await _against_plain(
		{"Landing on flat ground": _on_level.bind(false), "Landing on stairs": _on_level.bind(true)}
	)


func _voxels(target: Node3D) -> void:
	await until_dots(sim.erode(target, lasting(COUNT, {surface_enabled = false})))


func bench_skinned() -> void:
	var runners: Array[Node3D] = [model("knight"), model("mannequiny")]
	runners.map(Models.animate)
	await _against_plain(
		{
			"Voxels riding a running knight": _voxels.bind(runners[0]),
			"Gathering on a running knight": _gathering.bind(runners[0]),
			"Morph between two runners": _morph.bind(runners),
		}
	)


func _many() -> void:
	var mesh := SphereMesh.new()
	for index in 200:
		var target := _prop(with(ball(mesh), {position = Vector3(index % 15, 0.0, index / 15.0) * 3.0}))
		sim.erode(target, lasting(500)).progress = 1.0


func bench_sizes() -> void:
	var costs := await _costs(
		[
			_loose.bind(lasting(COUNT)),
			_loose.bind(lasting(10 * COUNT)),
			_many,
			_uploads.bind(200),
			_particles.bind(200)
		]
	)
	row("One effect of 1,000,000", costs[1], "plain dots", costs[0], "ns")
	row("200 effects of 500", costs[2], "plain dots", costs[0], "ns")
	row("The same", costs[2], "200 bare set_buffers with new bounds", costs[3], "ns")
	row("The same", costs[2], "200 CPUParticles3D", costs[4], "ns")
