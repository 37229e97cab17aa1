extends "res://tests/support/case.gd"
## DissolveVolume3D.


func _volume(properties, at = Vector3.ZERO):
	var clean = {roughness = 0.0, radius = 0.5, effect = Make.cut({edge_width = 0.001})}
	return add(Make.with(DissolveVolume3D.new(), clean.merged(properties, true)), at)


func _gone():
	await frames(2)
	return (await grab()).share_gone()


func test_each_shape_cuts_its_own_area():
	add(Make.quad())
	var shapes = {
		PI / 16.0: {},
		0.125: {shape = DissolveVolume3D.SHAPE_BOX, size = Vector3(1, 0.5, 1), rotation = Vector3(0, 0, 0.5)},
		(PI / 4.0 + 0.6) / 4.0: {shape = DissolveVolume3D.SHAPE_CAPSULE, height = 1.6},
		0.5: {shape = DissolveVolume3D.SHAPE_PLANE},
		1.0 - PI / 16.0: {invert = true},
		PI / 8.0: {scale = Vector3(2, 1, 1)},
	}
	for area in shapes:
		var volume = _volume(shapes[area])
		check_near(await _gone(), area, 0.01, "the share that %s cuts" % [shapes[area]])
		volume.free()
		check_equal(await _gone(), 0.0, "the share gone after it is freed")


func test_eight_cut_together_and_a_ninth_is_refused():
	var wall = add(Make.quad())
	var volumes = []
	expect_message("has 8 volumes already")
	for index in 9:
		var place = Vector3(index % 3 - 1, floori(index / 3.0) - 1, 0) * 0.6
		volumes.append(_volume({radius = 0.25, targets = [wall.get_path()] as Array[NodePath]}, place))
	check_near(await _gone(), 8.0 * PI / 64.0, 0.01, "the share gone")
	volumes[0].hide()
	volumes[1].hide()
	check_near(await _gone(), 7.0 * PI / 64.0, 0.01, "the share gone once two are off")


func test_a_moving_volume_glows_sheds_dots_and_heals():
	add(Make.quad(Make.flat(Color.BLUE)))
	var whole = await grab()
	var shared = DissolveSim.shared()
	var effect = Make.still(
		{edge_color = Color.GREEN, edge_width = 0.1, hibernate_seconds = 0.1, dot_tint = Color.RED}
	)
	var volume = _volume({radius = 0.4, effect = effect, roughness = 0.3}, Vector3.LEFT * 0.5)
	light_flatly()
	for side in [-0.5, 0.5]:
		volume.position.x = side
		await seconds(0.4)
		var picture = await grab()
		var halves = [0, 64].map(
			func(x): return Picture.new(picture.image.get_region(Rect2i(x, 0, 64, SIDE)))
		)
		var open = halves[0 if side < 0.0 else 1]
		check(open.count_like(Color.GREEN, 0.3) > 100, "the edge glows")
		check(open.count_like(Color.RED, 0.2) > 200, "there are dots in the hole")
		check(
			halves[1 if side < 0.0 else 0].count_like(Color.BLUE) > 0.98 * 64 * SIDE,
			"the other half is whole"
		)
	volume.position.z = 20.0
	await seconds(0.6)
	check_equal((await grab()).differences(whole, exactly), 0, "the pixels changed once it has left")
	check_equal([shared.get_live_dots(), shared.get_statistics().effects], [0, 0], "the dots and effects")


func test_a_listed_target_hibernates_while_the_volume_is_far():
	var wall = add(Make.quad())
	var effect = Make.effect({hibernate_seconds = 0.1, edge_width = 0.001, dot_lifetime = 0.3})
	var volume = _volume({effect = effect, targets = [wall.get_path()] as Array[NodePath]}, Vector3(30, 0, 0))
	await seconds(0.3)
	check_equal(
		[DissolveSim.shared().get_live_dots(), DissolveSim.shared().is_processing()], [0, false], "the sim"
	)
	volume.position.x = 0.0
	await seconds(0.1)
	check_near(await _gone(), PI / 16.0, 0.01, "the share gone")
	check(DissolveSim.shared().get_live_dots() > 0, "it has dots again")


func test_it_spares_other_layers_ignored_nodes_and_its_own_body():
	var body = add(CharacterBody3D.new())
	var quad = Make.quad()
	body.add_child(quad)
	var volume = _volume({cull_mask = 2})
	check_equal(await _gone(), 0.0, "the share gone on another layer")
	volume.cull_mask = 1
	body.add_to_group("dissolve_ignore")
	check_equal(await _gone(), 0.0, "the share gone of an ignored node")
	body.remove_from_group("dissolve_ignore")
	volume.reparent(body)
	check_equal(await _gone(), 0.0, "the share gone of its own body")
	volume.exclude_parent = false
	check_near(await _gone(), PI / 16.0, 0.01, "the share gone otherwise")


func test_it_combines_with_a_playing_effect():
	var quad = add(Make.quad())
	var sweep = {pattern = DissolveEffect.PATTERN_AXIS, pattern_roughness = 0.0, edge_width = 0.001}
	sim.erode(quad, Make.cut(sweep)).progress = 0.5
	_volume({})
	check_near(await _gone(), 0.5 + PI / 32.0, 0.015, "the share gone")
	sim.restore(quad)
	check_near(await _gone(), PI / 16.0, 0.01, "the share gone once the effect has stopped")


func test_a_wrong_target_path_is_reported_once():
	expect_message('"Wall" leads to no Node3D from the volume')
	add(Make.with(Make.quad(), {name = "Wall"}))
	_volume({targets = [^"Wall"] as Array[NodePath]})
	check_equal(await _gone(), 0.0, "the share gone")


func test_it_combines_with_an_effect_on_a_scenes_root():
	var root = add(Make.group([Make.quad()]))
	var sweep = {pattern = DissolveEffect.PATTERN_AXIS, pattern_roughness = 0.0, edge_width = 0.001}
	for is_volume_first in [false, true]:
		var volume = _volume({visible = is_volume_first})
		await frames(2)
		sim.erode(root, Make.cut(sweep)).progress = 0.5
		await frames(2)
		volume.show()
		check_near(await _gone(), 0.5 + PI / 32.0, 0.015, "the share gone")
		sim.restore(root)
		check_near(await _gone(), PI / 16.0, 0.01, "the share gone once the effect has stopped")
		volume.free()


func test_it_cuts_from_its_first_frame_and_as_another_effect_ends():
	var quad = add(Make.quad())
	await frames()
	get_tree().paused = true
	_volume({})
	check_near((await grab()).share_gone(), PI / 16.0, 0.01, "the share gone while it has never processed")
	get_tree().paused = false
	await frames(2)
	var controller = sim.play_backwards(quad, Make.cut({edge_width = 0.001}))
	check_equal(controller.progress, 1.0, "where assembling starts")
	for frame in 16:
		check((await grab()).share_gone() > 0.9 * PI / 16.0, "the hole is there in frame %d" % frame)
	check(controller.is_finished(), "the effect has ended")


func test_it_lets_go_of_a_moving_target_that_it_has_left():
	var quad = add(Make.quad())
	var volume = _volume({effect = Make.effect({hibernate_seconds = 0.1})})
	await frames(3)
	check(DissolveSim.shared().get_live_dots() > 0, "it has dots")
	volume.position.z = 20.0
	for frame in 40:
		quad.rotate_z(0.01)
		await frames()
	check_equal(DissolveSim.shared().get_statistics().effects, 0, "the effects left")


func test_it_narrows_to_a_part_of_its_last_target():
	var halves = [-0.5, 0.5].map(
		func(x): return Make.with(Make.quad(), {position = Vector3.RIGHT * x, scale = Vector3(0.5, 1, 1)})
	)
	var level = add(Make.group(halves))
	var volume = _volume({targets = [level.get_path()] as Array[NodePath]})
	check_near(await _gone(), PI / 16.0, 0.01, "the share gone of both halves")
	volume.targets = [halves[0].get_path()] as Array[NodePath]
	check_near(await _gone(), PI / 32.0, 0.01, "the share gone of one")


func test_it_cuts_a_part_that_has_moved_far_from_its_listed_root():
	var quad = Make.quad()
	var root = add(Make.group([Make.group([quad])]), Vector3.LEFT * 12.0)
	var volume = add(Make.volume([root], {effect = Make.cut({edge_width = 0.001, hibernate_seconds = 0.0})}))
	for mover in [quad, quad.get_parent()]:
		await frames(5)
		for step in 12:
			mover.position.x += 1.0
			await frames()
		check_near(await _gone(), PI / 16.0, 0.01, "the share gone of a part that has walked in")
		mover.position.x = 0.0
	await frames(5)
	Make.with(quad, {top_level = true, global_position = Vector3.ZERO})
	check_near(await _gone(), PI / 16.0, 0.01, "the share gone of a top-level part that has jumped in")
	volume.free()


func test_it_cuts_a_skin_that_its_bones_have_carried_far_off():
	for is_listed in [true, false]:
		var sheet = Make.with(QuadMesh.new(), {size = Vector2(2, 2)})
		var skeleton = add(Make.rigged(sheet, Make.flat()), Vector3.UP * 12.0)
		var volume = add(Make.volume([skeleton] if is_listed else []))
		await frames(5)
		for step in 12:
			skeleton.set_bone_pose_position(0, Vector3.DOWN * (step + 1))
			await frames()
		check_near(await _gone(), PI / 16.0, 0.01, "the share gone (listed: %s)" % is_listed)
		volume.free()
		skeleton.free()


func test_it_cuts_a_ragdoll_that_falls_into_it():
	var skeleton = add(Make.rigged(Make.strip(), Make.flat()), Vector3.UP * 12.0)
	var simulator = PhysicalBoneSimulator3D.new()
	skeleton.add_child(simulator)
	var bone = Make.with(PhysicalBone3D.new(), {gravity_scale = 10.0})
	simulator.add_child(bone)
	bone.set("bone_name", "lower")
	bone.add_child(Make.with(CollisionShape3D.new(), {shape = SphereShape3D.new()}))
	var volume = add(Make.volume([skeleton], {shape = DissolveVolume3D.SHAPE_PLANE}), Vector3.UP * 4.0)
	await frames(3)
	simulator.physical_bones_start_simulation()
	await seconds(0.5)
	Make.with(bone, {gravity_scale = 0.0, linear_velocity = Vector3.ZERO})
	await frames(3)
	camera.position.y = bone.global_position.y
	check(camera.position.y < 2.0, "it has fallen through the plane")
	check_equal(await _gone(), 1.0, "the share gone")
	volume.free()
	check(await _gone() < 0.8, "it shows there without the volume")
