extends "res://tests/support/case.gd"
## A GridMap dissolves with no change that the game can see.

const THIN := {edge_width = 0.001}
const LEFT := Rect2i(-2, -2, 2, 4)
const RIGHT := Rect2i(0, -2, 2, 4)


func _settled():
	await frames(3)
	return await grab()


## Calls, by name, that each remove some or all of `map`, and give a call that undoes it.
func _cuts(map):
	var erode = func():
		sim.erode(map, Make.cut(THIN)).progress = 0.5
		return sim.restore.bind(map)
	var dissolve = func():
		await until_finished(sim.play(map, Make.cut({duration = 0.05})))
		return sim.restore.bind(map)
	var overlap = func(listed): return add(Make.volume(listed, {radius = 0.7})).queue_free
	return {
		"an effect": erode,
		"a finished effect": dissolve,
		"a volume that lists it": overlap.bind([map]),
		"a volume that lists nothing": overlap.bind([]),
	}


func test_it_is_cut_and_its_copies_are_whole():
	var map = add(Make.grid_map())
	var material = map.mesh_library.get_item_mesh(0).material
	var cuts = _cuts(map)
	for title in cuts:
		var undo = await cuts[title].call()
		check((await _settled()).share_gone() > 0.3, "it is cut by " + title)
		check_equal(map.get("baked_meshes"), [], "its bake under " + title)
		check(map.mesh_library.get_item_mesh(0).material == material, "its library is as it was")
		var copies = [map.duplicate(), Make.repacked(map)]
		for copy in copies:
			check_equal(copy.get("baked_meshes"), [], "the bake of a copy under " + title)
		undo.call()
		check_equal((await _settled()).share_gone(), 0.0, "the share gone after " + title)
		map.hide()
		for copy in copies:
			add(copy)
			check_equal((await _settled()).share_gone(), 0.0, "the share gone of a copy under " + title)
			copy.free()
		map.show()


func test_its_collision_is_never_interrupted():
	var map = Make.grid_map()
	map.mesh_library.set_item_shapes(0, [Make.with(BoxShape3D.new(), {size = map.cell_size}), Transform3D()])
	add(map)
	var area = add(Area3D.new())
	area.add_child(Make.with(CollisionShape3D.new(), {shape = BoxShape3D.new()}))
	await frames(4)
	check(area.overlaps_body(map), "the area overlaps the map")
	var events = []
	area.body_entered.connect(func(_body): events.append("entered"))
	area.body_exited.connect(func(_body): events.append("exited"))
	var ray = PhysicsRayQueryParameters3D.create(Vector3(0.2, 0.2, 5), Vector3(0.2, 0.2, -5))
	var hits = []
	var cast = func(): hits.append(not map.get_world_3d().direct_space_state.intersect_ray(ray).is_empty())
	get_tree().physics_frame.connect(cast)
	var cuts = _cuts(map)
	for title in cuts:
		var undo = await cuts[title].call()
		await frames(4)
		undo.call()
		await frames(4)
		check(hits.size() > 4 and not false in hits, "each tick finds the wall under %s: %s" % [title, hits])
		check_equal(events, [], "the area's signals under " + title)
		hits.clear()
		events.clear()
	get_tree().physics_frame.disconnect(cast)


func test_a_hidden_map_stays_hidden():
	var map = Make.with(Make.grid_map(), {visible = false})
	var level = add(Make.group([map, Make.with(Make.quad(), {position = Vector3.RIGHT * 30.0})]))
	for target in [map, level]:
		var cuts = _cuts(target)
		for title in cuts:
			var undo = await cuts[title].call()
			check_equal((await _settled()).covered(), 0, "the pixels under " + title)
			undo.call()
			check_equal((await _settled()).covered(), 0, "the pixels after " + title)
	map.show()
	check_equal((await _settled()).share_gone(), 0.0, "the share gone once it is shown")


func test_cells_that_change_under_an_effect_are_cut_and_the_rest_keep_their_holes():
	var map = add(Make.grid_map(Make.tiles(), LEFT))
	var before = await grab_at(sim.erode(map, Make.cut(THIN.merged({noise_scale = 12.0}))), 0.5)
	for item in [0, GridMap.INVALID_CELL_ITEM]:
		await frames()
		for cell in 8:
			map.set_cell_item(Vector3i(cell % 2, (cell >> 1) - 2, 0), item)
		for moment in ["at once", "a frame later"]:
			var picture = await grab()
			var expected = 0.5 if item == 0 else 1.0
			check_near(picture.columns(64, SIDE).share_gone(), expected, 0.15, "the share gone " + moment)
			check_equal(picture.columns(0, 64).differences(before.columns(0, 64)), 0, "the other pixels")


func test_cells_that_change_once_it_has_dissolved_stay_hidden():
	var map = add(Make.grid_map(Make.tiles(), LEFT))
	await until_finished(sim.play(map, Make.cut()))
	var changes = {
		"a new cell": map.set_cell_item.bind(Vector3i.ZERO, 0),
		"a far cell": map.set_cell_item.bind(Vector3i(40, 0, 0), 0),
		"a cleared cell": map.set_cell_item.bind(Vector3i.LEFT, GridMap.INVALID_CELL_ITEM),
		"another library": map.set_mesh_library.bind(Make.tiles(Make.flat(Color.GREEN))),
	}
	for title in changes:
		changes[title].call()
		check_equal((await grab()).covered(), 0, "the pixels in the frame of " + title)
		check_equal((await _settled()).covered(), 0, "the pixels after " + title)
		await frames()
	sim.restore(map)
	check_equal((await _settled()).count_like(Color.GREEN), 8 * 32 * 32, "the pixels after restore()")


func test_others_that_share_its_library_or_mesh_are_untouched():
	var library = Make.tiles()
	var map = add(Make.grid_map(library, LEFT))
	add(Make.grid_map(library, Rect2i(0, -2, 2, 2)))
	add(Make.instance(library.get_item_mesh(0)), Vector3(0.25, 0.25, 0))
	var whole = await _settled()
	var cuts = _cuts(map)
	cuts.erase("a volume that lists nothing")
	for title in cuts:
		var undo = await cuts[title].call()
		var picture = await _settled()
		check(picture.columns(0, 64).share_gone() > 0.3, "the map is cut by " + title)
		var changed = picture.columns(64, SIDE).differences(whole.columns(64, SIDE))
		check_equal(changed, 0, "the pixels of the others under " + title)
		undo.call()
		await frames()


func test_two_maps_with_one_library_each_have_their_own_effect():
	var library = Make.tiles()
	var maps = [LEFT, RIGHT].map(func(cells): return add(Make.grid_map(library, cells)))
	var check_shares = func(left, right):
		var picture = await _settled()
		check_near(picture.columns(0, 64).share_gone(), left, 0.05, "the share gone of the left map")
		check_near(picture.columns(64, SIDE).share_gone(), right, 0.05, "the share gone of the right map")
	sim.erode(maps[0], Make.cut(THIN)).progress = 0.3
	sim.erode(maps[1], Make.cut(THIN)).progress = 0.7
	await check_shares.call(0.3, 0.7)
	await until_finished(sim.play(maps[0], Make.cut()))
	await check_shares.call(1.0, 0.7)
	sim.restore(maps[1])
	await check_shares.call(1.0, 0.0)
	sim.restore(maps[0])
	await check_shares.call(0.0, 0.0)


func test_the_holes_ride_a_moving_map():
	var map = add(Make.grid_map(Make.tiles(), LEFT))
	var controller = sim.erode(map, Make.cut(THIN))
	var before = (await grab_at(controller, 0.5)).columns(0, 64)
	check_near(before.share_gone(), 0.5, 0.05, "the share gone")
	await frames()
	map.position.x = 1.0
	var picture = await grab()
	check_equal(picture.columns(0, 64).covered(), 0, "the pixels where it was")
	check_between(picture.columns(64, SIDE).differences(before), 0, 20, "the pixels that differ where it is")
	await until_finished(sim.play(map, Make.cut()))
	map.position.x = 0.0
	check_equal((await grab()).covered(), 0, "the pixels as it moves once dissolved")


func test_a_volume_cuts_its_own_area_as_it_moves_and_as_cells_are_set():
	var map = add(Make.grid_map(Make.tiles(), LEFT))
	for listed in [[map], []]:
		var volume = add(Make.volume(listed, {radius = 0.4}), Vector3.LEFT * 0.5)
		var hole = PI * 0.16 / 2.0
		check_near((await _settled()).columns(0, 64).share_gone(), hole, 0.01, "the share gone")
		volume.position.x = 0.5
		check_equal((await _settled()).columns(0, 64).share_gone(), 0.0, "the share gone once it has left")
		for item in [0, GridMap.INVALID_CELL_ITEM]:
			for cell in 8:
				map.set_cell_item(Vector3i(cell % 2, (cell >> 1) - 2, 0), item)
			var gone = (await _settled()).columns(64, SIDE).share_gone()
			check_near(gone, hole if item == 0 else 1.0, 0.01, "the share gone of the changed cells")
		volume.free()


func test_items_that_only_cast_shadows_shed_no_dots():
	var map = Make.grid_map(Make.tiles(), LEFT)
	var library = map.mesh_library
	library.create_item(1)
	library.set_item_mesh(1, Make.with(BoxMesh.new(), {size = map.cell_size}))
	library.set_item_mesh_cast_shadow(1, RenderingServer.SHADOW_CASTING_SETTING_SHADOWS_ONLY)
	map.set_cell_item(Vector3i(1, 0, 0), 1)
	var controller = sim.erode(add(map), Make.still())
	var picture = await grab_at(controller, 0.7)
	var dots = controller.get_dot_positions()
	check(dots.size() > 100, "the other cells shed dots")
	check_between(Make.bounds(dots).end.x, -0.2, 0.01, "the x of the rightmost dot")
	check_equal(picture.columns(72, SIDE).covered(), 0, "the pixels of the unseen item")


func test_a_map_that_the_game_has_baked_keeps_its_bake():
	var map = add(Make.grid_map())
	map.make_baked_meshes()
	var bake = map.get("baked_meshes")
	check(not bake.is_empty(), "it is baked")
	await check_cuts_cleanly(map, "a baked map")
	var cuts = _cuts(map)
	for title in cuts:
		var undo = await cuts[title].call()
		check((await _settled()).share_gone() > 0.3, "it is cut by " + title)
		check_equal(map.get("baked_meshes"), bake, "its bake under " + title)
		undo.call()
		check_equal((await _settled()).share_gone(), 0.0, "the share gone after " + title)
		check_equal(map.get("baked_meshes"), bake, "its bake after " + title)
