extends "res://tests/support/case.gd"
## Reading from the RenderingServer makes the main thread wait for the render thread, so it is done once.

const CountingMesh := preload("res://tests/support/counting_mesh.gd")

## The engine warns after six frames in a row that wait.
const FRAMES := 32


## The calls that the engine warns of, over some frames that each call `each_frame`.
func _stalls(each_frame):
	await frames(4)
	# Loaded here, as Godot 4.4 has no Logger.
	var stall_log = load("res://tests/support/stall_log.gd").new()
	OS.call("add_logger", stall_log)
	for frame in FRAMES:
		each_frame.call()
		await frames()
	OS.call("remove_logger", stall_log)
	return stall_log.calls.keys()


func _check_no_stall(parts, change):
	for part in parts:
		var target = add(Make.group([Make.box(), part]))
		var each_frame = change.bind(part)
		check_equal(await _stalls(each_frame), [], "the stalls of a %s alone" % part.get_class())
		var controller = sim.play(target, Make.effect({duration = 2.0, chunks_enabled = true}))
		check_equal(await _stalls(each_frame), [], "the stalls of a %s under an effect" % part.get_class())
		check_between(controller.progress, 0.2, 0.8, "the progress")
		controller.stop()
		var volume = add(Make.volume([target]))
		check_equal(await _stalls(each_frame), [], "the stalls of a %s under a volume" % part.get_class())
		volume.free()
		target.free()


func _can_stall():
	var has_thread = ProjectSettings.get_setting("rendering/driver/threads/thread_model") == 2
	return has_thread and ClassDB.class_exists("Logger")


func _flat_parts():
	return [Make.with(Label3D.new(), {text = "WM"}), Make.with(Sprite3D.new(), {texture = Make.disc()})]


func test_no_kind_of_part_stalls_a_render_thread():
	if skip_if(not _can_stall()):
		return
	var parts = [
		Make.with(CPUParticles3D.new(), {mesh = QuadMesh.new()}),
		Make.rigged(Make.strip(), Make.paint()),
		Make.grid_map(),
	]
	await _check_no_stall(_flat_parts() + parts, func(part): part.rotate_y(0.01))


func test_a_label_or_sprite_that_changes_color_does_not_stall_it():
	if skip_if(not _can_stall()):
		return
	await _check_no_stall(_flat_parts(), func(part): part.modulate.g *= 0.99)


func test_a_repeat_play_with_chunks_reads_no_mesh():
	var skeleton = Make.rigged(Make.strip(), Make.flat())
	var skin = skeleton.get_node("Skin")
	var mesh = CountingMesh.new(skin.mesh)
	skin.mesh = mesh
	add(skeleton)
	var effect = Make.effect({chunks_enabled = true})
	await until_finished(sim.play(skeleton, effect))
	check(mesh.reads > 0, "the first play reads the mesh")
	mesh.reads = 0
	for angle in [0.0, 0.5]:
		sim.restore(skeleton)
		Make.bend(skeleton, angle)
		await until_finished(sim.play(skeleton, effect))
		check_equal(mesh.reads, 0, "the reads of a repeat play, bent by %s" % angle)
