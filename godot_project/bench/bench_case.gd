extends Node3D
## Timing, and the things that are timed. The camera draws no layer, so a frame is all work but drawing.

const Models := preload("res://common/models.gd")

var sim := DissolveSim.shared()
var camera := Camera3D.new()


func _ready() -> void:
	sim.max_points = 4000000
	camera.cull_mask = 0
	camera.position.z = 4.0
	add_child(camera)


func _exit_tree() -> void:
	sim.stop_all()


func row(title: String, cost: float, peer: String, peer_cost: float, unit: String) -> void:
	var ratio := "%.2f" % (peer_cost / cost) if cost > 0.0 else "-"
	print("BENCH: | %s | %.2f %s | %s | %.2f %s | %s |" % [title, cost, unit, peer, peer_cost, unit, ratio])


func median(values: Array) -> float:
	var ordered := values.duplicate()
	ordered.sort()
	return ordered[ordered.size() >> 1]


## The wall-clock microseconds of each of `count` frames, with `each_frame` called at the start of each.
func frame_times(count: int, each_frame: Callable = Callable()) -> Array[float]:
	var times: Array[float] = []
	await get_tree().process_frame
	for frame in count:
		var start := Time.get_ticks_usec()
		if each_frame:
			each_frame.call()
		await get_tree().process_frame
		times.append(Time.get_ticks_usec() - start)
	return times


## The microseconds of a settled frame that a tenth of `count` beat. A busy machine only ever adds time.
func frame_time(each_frame: Callable = Callable(), count: int = 300) -> float:
	await frame_times(10, each_frame)
	var times := await frame_times(count, each_frame)
	times.sort()
	return times[floori(count / 10.0)]


## The median microseconds of `work`.
func call_time(work: Callable, count: int = 9) -> float:
	var times: Array[float] = []
	for repeat in count:
		var start := Time.get_ticks_usec()
		work.call()
		times.append(Time.get_ticks_usec() - start)
	return median(times)


func with(object: Object, properties: Dictionary) -> Object:
	for property: String in properties:
		object.set(property, properties[property])
	return object


## Dots that neither fade nor finish while they are timed.
func lasting(count: int, settings: Dictionary = {}) -> DissolveEffect:
	var endless := {max_points = count, dot_lifetime = 3600.0, duration = 3600.0, hibernate_seconds = INF}
	return with(DissolveEffect.new(), endless.merged(settings, true))


func ball(mesh: Mesh = SphereMesh.new()) -> MeshInstance3D:
	var node: MeshInstance3D = with(MeshInstance3D.new(), {mesh = mesh})
	add_child(node)
	return node


## A model from the `--models` folder, or else the built-in figure.
func model(title: String) -> Node3D:
	var scene := Models.load_scene(Models.available().get(title, ""))
	add_child(scene)
	return scene


func packed(original: Node) -> PackedScene:
	for node in original.find_children("*", "", true, false):
		node.owner = original
	var scene := PackedScene.new()
	scene.pack(original)
	return scene


## Waits for a sample that is being made on another thread.
func until_dots(controller: DissolveController) -> void:
	while controller.get_dot_positions().is_empty():
		await get_tree().process_frame
