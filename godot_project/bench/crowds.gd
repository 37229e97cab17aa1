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
