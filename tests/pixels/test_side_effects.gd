extends "res://tests/support/case.gd"
## What a target does to the look of others goes with it, even where the engine takes no notice of layers.


## The probe takes a drawn frame to follow a light.
func _settled():
	await frames(2)
	await grab()
	return await grab()


func test_a_dissolved_light_leaves_a_voxel_gi():
	if skip_if(RenderingServer.get_current_rendering_method() != "forward_plus"):
		return
	view.size = Vector2i(32, 32)
	sun.hide()
	add(Make.box(Make.paint(), Vector3(2, 2, 0.2)), Vector3(0, 0, -0.5))
	add(Make.box(Make.paint(), Vector3(2, 0.2, 1)), Vector3(0, -0.8, 0))
	var lamp = Make.with(OmniLight3D.new(), {light_energy = 2.0, visible = false})
	var target = add(Make.group([lamp]))
	var probe = add(Make.with(VoxelGI.new(), {subdiv = VoxelGI.SUBDIV_64, size = Vector3(8, 3, 3)}))
	probe.bake(view)
	var dark = await _settled()
	lamp.show()
	var lit = await _settled()
	check(lit.differences(dark) > 100, "the lamp lights the room")
	await until_finished(sim.play(target, Make.cut({duration = 0.05})))
	check_equal((await _settled()).differences(dark, 3), 0, "the pixels that the dissolved lamp lights")
	sim.restore(target)
	check_equal((await _settled()).differences(lit, 3), 0, "the pixels that differ after restore()")


## Occlusion culling is not in every build, so this asks the server whether the instance is active.
func _is_active(instance):
	var found = RenderingServer.instances_cull_aabb(instance.get_aabb(), instance.get_world_3d().scenario)
	return instance.get_instance_id() in found


func test_a_dissolved_occluder_stops_culling():
	# A template may leave occluders out, and has no way to say so.
	if skip_if(OS.has_feature("template")):
		return
	var occluder = Make.with(OccluderInstance3D.new(), {occluder = BoxOccluder3D.new()})
	var target = add(Make.group([Make.box(), occluder]))
	# An occluder has no bounds of its own, and without any the server would never list it.
	RenderingServer.instance_set_extra_visibility_margin(occluder.get_instance(), 1.0)
	await frames(2)
	check(_is_active(occluder), "it culls at first")
	await until_finished(sim.play(target, Make.cut({duration = 0.05})))
	check(not _is_active(occluder), "it has gone with the target")
	target.hide()
	target.show()
	await grab()
	check(occluder.visible and not _is_active(occluder), "it stays gone when the game shows the target")
	sim.restore(target)
	await frames(2)
	check(_is_active(occluder), "it culls again after restore()")
