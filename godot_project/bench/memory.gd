extends "res://bench/bench_case.gd"
## What a dot adds to the whole process: Dissolve's share, the engine's, and a software driver's.

const Memory := preload("res://common/memory.gd")


func bench_resident() -> void:
	await frame_times(10)
	var before := Memory.resident_bytes()
	var controller := sim.erode(ball(), lasting(3000000))
	controller.progress = 0.001
	await until_dots(controller)
	controller.progress = 1.0
	await frame_times(20)
	var each := (Memory.resident_bytes() - before) / sim.get_live_dots()
	row("Resident memory for a dot", each, "the goal", 200.0, "B")
