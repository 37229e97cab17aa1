extends "res://bench/bench_case.gd"
## What stillness costs.


func bench_mostly_settled() -> void:
	var empty := await frame_time()
	var costs: Array[float] = []
	for share: float in [1.0, 0.1, 0.01]:
		var controller := sim.erode(ball(), lasting(1000000, {surface_enabled = false}))
		await until_dots(controller)
		controller.progress = share
		costs.append(await frame_time() - empty)
		controller.stop()
	row("1,000,000 voxels, a tenth moving", costs[1], "all moving", costs[0], "µs")
	row("1,000,000 voxels, a hundredth moving", costs[2], "all moving", costs[0], "µs")


func bench_hibernating() -> void:
	var mesh := BoxMesh.new()
	var walls: Array[MeshInstance3D] = []
	for index in 1000:
		walls.append(ball(mesh))
	var without: Array[float] = []
	var asleep: Array[float] = []
	for repeat in 15:
		without.append(await frame_time())
		for wall in walls:
			sim.erode(wall, lasting(50, {hibernate_seconds = 0.0}))
		asleep.append(await frame_time())
		sim.stop_all()
	row("A frame with 1,000 hibernating effects", median(asleep), "with none", median(without), "µs")
	for wall in walls:
		sim.erode(wall, lasting(0)).progress = 0.5
	row("A frame with 1,000 cuts held half open", await frame_time(), "with none", median(without), "µs")
