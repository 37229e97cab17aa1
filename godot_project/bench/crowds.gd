extends "res://bench/bench_case.gd"
## What an effect on a whole character adds to each frame, in a crowd.

const CROWD := 20
const ROUNDS := 7


## The microseconds that `start` adds to a frame for each of a running crowd, and those of the runners alone.
func _costs(title: String, start: Callable) -> Array[float]:
	var empty := await frame_time()
	var original := model(title)
	var runners: Array[Node3D] = [original]
	for index in CROWD - 1:
		runners.append(with(original.duplicate(), {position = Vector3(2.0 * index + 2.0, 0.0, 0.0)}))
		add_child(runners[-1])
	runners.map(Models.animate)
	var added: Array[float] = []
	var running: Array[float] = []
	for repeat in ROUNDS:
		running.append(await frame_time(Callable(), 40) - empty)
		runners.map(start)
		added.append(await frame_time(Callable(), 40) - empty - running[-1])
		sim.stop_all()
	return [median(added) / CROWD, median(running) / CROWD]


func bench_burning() -> void:
	var burn := func(runner: Node3D) -> void: sim.play(runner, lasting(5000, {duration = 4.0})).progress = 0.4
	var costs := await _costs("knight", burn)
	row("A knight burning into 5,000 dots", costs[0], "animating it", costs[1], "µs")


func bench_chunks() -> void:
	var effect := lasting(0, {chunks_enabled = true})
	var shatter := func(runner: Node3D) -> void: sim.erode(runner, effect).progress = 0.999
	var costs := await _costs("mannequiny", shatter)
	row("A character in chunks", costs[0], "animating it", costs[1], "µs")


## The milliseconds that `start` on each of `targets` adds to the next four frames.
func _start_cost(targets: Array[Node3D], start: Callable) -> float:
	var costs: Array[float] = []
	for repeat in ROUNDS:
		var idle := await frame_time(Callable(), 20)
		var calls: Array[Callable] = [func() -> void: targets.map(start)]
		var times := await frame_times(4, func() -> void: (calls.pop_back() if calls else is_inside_tree).call())
		costs.append((times[0] + times[1] + times[2] + times[3] - 4.0 * idle) / 1000.0)
		sim.stop_all()
	return median(costs)


func bench_sharing() -> void:
	var mesh := CapsuleMesh.new()
	var crowd: Array[Node3D] = []
	for index in 50:
		crowd.append(ball(mesh))
	sim.max_points = 20000
	var shared := await _start_cost(crowd, sim.play.bind(lasting(14000)))
	var planned := await _start_cost(crowd, sim.play.bind(lasting(400)))
	row("Fifty deaths that share 20,000 dots", shared, "asking for 400 each", planned, "ms")


func bench_asking_a_shader() -> void:
	var knight: Array[Node3D] = [model("knight")]
	var plain := await _start_cost(knight, sim.play.bind(lasting(5000)))
	var material: ShaderMaterial = with(ShaderMaterial.new(), {shader = preload("res://bench/plain.gdshader")})
	for part: MeshInstance3D in knight[0].find_children("*", "MeshInstance3D", true, false):
		part.material_override = material
	var asked := await _start_cost(knight, sim.play.bind(lasting(5000)))
	row("Starting 5,000 dots on a ShaderMaterial", asked, "on a plain material", plain, "ms")
