extends "res://bench/bench_case.gd"
## What a part that changes, or a second effect on the same parts, adds to an effect's cost in each frame.

const ROUNDS := 7
const FRAMES := 30


## The microseconds that effects on each of `targets` add to a frame that calls `each_frame`.
func _added_time(targets: Array[Node3D], each_frame: Callable = Callable()) -> float:
	var added: Array[float] = []
	for repeat in ROUNDS:
		var without := await frame_time(each_frame, FRAMES)
		for target in targets:
			var controller := sim.play(target, lasting(5000, {duration = 4.0}))
			controller.progress = 0.4
			await until_dots(controller)
		added.append(await frame_time(each_frame, FRAMES) - without)
		targets.map(sim.restore)
	return median(added)


func _draw_trail(mesh: ImmediateMesh) -> void:
	var length := 0.5 + 0.01 * (Engine.get_process_frames() % 20)
	mesh.clear_surfaces()
	mesh.surface_begin(Mesh.PRIMITIVE_TRIANGLE_STRIP)
	for corner in 16:
		mesh.surface_add_vertex(Vector3((corner >> 1) * length / 7.0, 1.0 + corner % 2 * 0.05, 0.0))
	mesh.surface_end()


func bench_trail() -> void:
	var knight := model("knight")
	Models.animate(knight)
	var alone := await _added_time([knight])
	var trail := ImmediateMesh.new()
	_draw_trail(trail)
	ball(trail).reparent(knight)
	var cost := await _added_time([knight], _draw_trail.bind(trail))
	row("A knight burning, with a trail redrawn in each frame", cost, "with no trail", alone, "µs")


func bench_nested() -> void:
	var knight := model("knight")
	Models.animate(knight)
	var holder := Node3D.new()
	add_child(holder)
	knight.reparent(holder)
	var alone := await _added_time([knight])
	row("A knight under two nested effects", await _added_time([knight, holder]), "under one", alone, "µs")
