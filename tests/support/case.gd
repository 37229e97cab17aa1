extends "res://tests/support/checks.gd"
## A test with a sim, and a small world of its own that it can take pictures of.
##
## The camera is orthogonal and sees x and y from -1 to 1. Frames are drawn only for pictures.

const Make := preload("res://tests/support/make.gd")
const Picture := preload("res://tests/support/picture.gd")

const SIDE := 128

var draws = DisplayServer.get_name() != "headless"
## The tolerance for an identical frame, out of 255. The Vulkan renderers swap in faster pipelines when they
## are ready, which round differently.
var exactly = {mobile = 3, forward_plus = 1}.get(RenderingServer.get_current_rendering_method(), 0)
var view := SubViewport.new()
var camera := Camera3D.new()
var sun := DirectionalLight3D.new()
var environment := Environment.new()
var sim := DissolveSim.new()


func _init():
	view.size = Vector2i(SIDE, SIDE)
	view.own_world_3d = true
	view.render_target_update_mode = SubViewport.UPDATE_DISABLED
	environment.background_mode = Environment.BG_COLOR
	environment.background_color = Picture.BACKGROUND
	environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	environment.ambient_light_color = Color.WHITE
	environment.ambient_light_energy = 0.4
	environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	camera.environment = environment
	camera.set_orthogonal(2.0, 0.1, 50.0)
	camera.position.z = 10.0
	sun.rotation_degrees = Vector3(-35, 25, 0)
	sim.max_points = 50000
	view.add_child(camera)
	view.add_child(sun)
	add_child(view)
	add_child(sim)


func add(node, at = null):
	if at != null:
		node.position = at
	view.add_child(node, true)
	return node


## Lights every surface to exactly its albedo.
func light_flatly():
	sun.hide()
	environment.ambient_light_energy = 1.0


## The frame that is about to be drawn.
func grab(viewport = view):
	viewport.render_target_update_mode = SubViewport.UPDATE_ONCE
	# With a render thread, the signal of an earlier frame may still be on its way.
	await RenderingServer.frame_pre_draw
	await RenderingServer.frame_post_draw
	return Picture.new(viewport.get_texture().get_image())


## Sets the progress, and gives the picture once the dots have been stepped too.
func grab_at(controller, progress):
	controller.progress = progress
	await frames()
	# Again, to hold an effect that is on a timer.
	controller.progress = progress
	return await grab()


## The pixel that shows a point.
func pixel_of(point):
	return Vector2i(camera.unproject_position(point).floor())


## Each value that `source` finishes with, as they come.
func record(source):
	var results = []
	source.finished.connect(func(completed): results.append(completed))
	return results


## Waits for the end, and gives the number of frames that took.
func until_finished(controller, most_frames = 1200):
	for frame in most_frames:
		if controller.is_finished():
			await frames()
			return frame
		await frames()
	check(false, "the effect never finishes")
	return most_frames


## Checks the life of a cut: the look at first, holes that grow, nothing at 1, and all as it was after.
## Returns the share of pixels that differed at first.
func check_cuts_cleanly(target, what, settings = {}):
	await frames(2)
	var whole = await grab()
	if not check(whole.covered() > 40, "%s is in view" % what):
		return 1.0
	var controller = sim.erode(
		target, Make.cut({edge_width = 0.001, noise_scale = 6.0}.merged(settings, true))
	)
	var changed = (await grab_at(controller, 0.001)).differences(whole) / float(whole.covered())
	check_between(changed, 0.0, 0.02, "the share of %s that changes at 0.001" % what)
	var earlier = await grab_at(controller, 0.45)
	var later = await grab_at(controller, 0.85)
	check(earlier.covered() < whole.covered(), "%s has holes at 0.45" % what)
	check_between(later.covered(), 1, earlier.covered() - 1, "the pixels of %s at 0.85" % what)
	var last = (await grab_at(controller, 0.9995)).covered()
	check_between(last, 0, 0.02 * whole.covered(), "the pixels of %s just before the end" % what)
	check_equal((await grab_at(controller, 1.0)).covered(), 0, "the pixels of %s at 1" % what)
	controller.stop()
	await frames(2)
	check_equal(
		(await grab()).differences(whole, exactly), 0, "the pixels of %s that stop() leaves changed" % what
	)
	return changed


func clean_up():
	get_tree().paused = false
	Engine.time_scale = 1.0
	view.queue_free()
	await frames()
	DissolveSim.shared().stop_all()
	await frames()
