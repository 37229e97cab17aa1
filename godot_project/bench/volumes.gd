extends "res://bench/bench_case.gd"
## What a small volume adds to a frame in a large level, against the same in a tenth of that level.

const ROUNDS := 5
const FRAMES := 60
const SPACING := 2.0


func _meshes(count: int) -> Node3D:
	var level := Node3D.new()
	var mesh := BoxMesh.new()
	var side := ceili(sqrt(count))
	for index in count:
		var place := Vector3(index % side, 0.0, floori(float(index) / side)) * SPACING
		level.add_child(with(MeshInstance3D.new(), {mesh = mesh, position = place}))
	return level


func _grid_map(side: int) -> GridMap:
	var library := MeshLibrary.new()
	library.create_item(0)
	library.set_item_mesh(0, with(BoxMesh.new(), {size = Vector3.ONE * SPACING}))
	var map: GridMap = with(GridMap.new(), {mesh_library = library})
	for x in side:
		for z in side:
			map.set_cell_item(Vector3i(x, -1, z), 0)
	return map


## Adds a node, or a cell on top of the floor, away from the volume.
func _grow(level: Node3D, frame: int) -> void:
	if level is GridMap:
		(level as GridMap).set_cell_item(Vector3i(16 + frame % 16, frame >> 8, 16 + (frame >> 4) % 16), 0)
	else:
		level.add_child(Node3D.new())


## Frames that draw nothing are so short that they would all be timed before a sample arrived from its thread.
func _settle() -> void:
	var start := Time.get_ticks_msec()
	while Time.get_ticks_msec() - start < 200:
		await get_tree().process_frame


## The microseconds that a volume which lists `level` adds to a frame, as it moves or as the level grows.
func _added_time(level: Node3D, is_growing: bool) -> float:
	add_child(level)
	var properties := {radius = 0.5, targets = [level.get_path()] as Array[NodePath]}
	var volume: DissolveVolume3D = with(DissolveVolume3D.new(), properties)
	volume.position = Vector3(4.0, 0.3, 4.0)
	var frame: Array[int] = [0]
	var change := func() -> void:
		frame[0] += 1
		if is_growing:
			_grow(level, frame[0])
		else:
			volume.position.x = 4.0 + 2.0 * sin(frame[0] * TAU / FRAMES)
	var added: Array[float] = []
	for repeat in ROUNDS:
		var without := await frame_time(change, FRAMES)
		add_child(volume)
		await _settle()
		added.append(await frame_time(change, FRAMES) - without)
		remove_child(volume)
		sim.stop_all()
		await frame_times(3)
	volume.free()
	level.free()
	return median(added)


func _rows(build: Callable, sizes: Array[int], titles: Array[String], peer: String) -> void:
	for index in titles.size():
		var tenth := await _added_time(build.call(sizes[1]), index == 1)
		row(titles[index], await _added_time(build.call(sizes[0]), index == 1), peer, tenth, "µs")


func bench_meshes() -> void:
	var titles: Array[String] = [
		"A 1 m volume moving among 5,000 meshes", "The same at rest, with a node added in each frame"
	]
	await _rows(_meshes, [5000, 500], titles, "500 meshes")


func bench_grid_map() -> void:
	var titles: Array[String] = [
		"A 1 m volume moving on a GridMap of 100 by 100", "The same at rest, with a cell set in each frame"
	]
	await _rows(_grid_map, [100, 32], titles, "32 by 32")
