extends "res://tests/support/case.gd"
## What hits look like, what `is_gone_at` says of the picture, and the effect's light.

const CLEAN := {edge_width = 0.001, edge_color = Color.BLACK, edge_emission = 0.0}


func _strip():
	var shape = Make.with(
		QuadMesh.new(), {size = Vector2(0.9, 1.6), subdivide_width = 6, subdivide_depth = 16}
	)
	return add(Make.rigged(shape, Make.flat()))


func _point_at(pixel):
	return camera.project_position(Vector2(pixel) + Vector2.ONE / 2.0, 10.0)


func test_a_hole_glows_cools_and_stays():
	light_flatly()
	var wall = add(Make.quad(Make.paint({albedo_color = Color.GREEN})))
	sim.hit(wall, Vector3.ZERO, 0.4, Make.cut({edge_color = Color.RED}))
	await seconds(0.2)
	var hot = await grab()
	check_near(hot.share_gone(), PI * 0.16 / 4.0, 0.015, "the share that is gone")
	check(hot.count_like(Color.RED, 0.2) > 200, "its rim glows")
	await seconds(1.5)
	var cold = await grab()
	check_equal([cold.covered(), cold.count_like(Color.RED, 0.5)], [hot.covered(), 0], "the cold hole")
	check(cold.count_like(Color.BLACK) > 200, "its rim is charred")
	sim.erode(wall, Make.cut({edge_color = Color.RED}))
	check_equal((await grab()).differences(cold), 0, "the pixels that a takeover changes")


func test_two_hundred_hits_ride_the_skin():
	view.size = Vector2i(256, 256)
	var skeleton = _strip()
	var points = range(200).map(
		func(index): return Vector3(index % 10 * 0.08 - 0.36, index / 10 * 0.075 - 0.71, 0)
	)
	var posed = func(point, angle):
		return point.lerp(point.rotated(Vector3.BACK, angle), smoothstep(-0.2, 0.2, point.y))
	for index in points.size():
		var angle = 0.3 * sin(floori(index / 10.0))
		Make.bend(skeleton, angle)
		if index % 10 == 0:
			await frames(2)
		sim.hit(skeleton, posed.call(points[index], angle), 0.022, Make.cut(CLEAN))
	await seconds(0.2)
	for angle in [0.0, 0.3, -0.3]:
		Make.bend(skeleton, angle)
		await frames(2)
		var picture = await grab()
		var is_covered = func(point): return picture.is_covered(pixel_of(posed.call(point, angle)))
		check_equal(points.filter(is_covered), [], "the hits with no hole at %s" % angle)
		var between = points.map(func(point): return point + Vector3(0.04, 0.037, 0))
		check_equal(between.filter(is_covered).size(), 200, "the whole points between them at %s" % angle)


func test_is_gone_at_agrees_with_the_picture():
	var skeleton = _strip()
	Make.bend(skeleton, 0.4)
	await frames(2)
	var whole = await grab()
	var pixels = range(0, SIDE * SIDE, 5).map(func(index): return Vector2i(index % SIDE, index / SIDE))
	pixels = pixels.filter(whole.is_covered)
	add(Make.volume([skeleton], {radius = 0.3, roughness = 0.3}), Vector3(0.3, 0.2, 0))
	var ramp = Make.texture(16, func(uv): return Color(uv.x * uv.y, 0, 0))
	var worst = 1.0
	for settings in [
		{}, {pattern = 1}, {pattern = 2}, {pattern = 3, pattern_texture = ramp}, {use_object_space = false}
	]:
		var controller = sim.erode(skeleton, Make.cut(CLEAN.merged(settings)))
		for index in 12:
			sim.hit(skeleton, _point_at(pixels[index * 83]), 0.03 + 0.01 * index, null)
		await seconds(0.2)
		var picture = await grab_at(controller, 0.35)
		var gone = pixels.filter(func(pixel): return controller.is_gone_at(_point_at(pixel)))
		var wrong = pixels.filter(func(pixel): return picture.is_covered(pixel) == (pixel in gone))
		worst = minf(worst, 1.0 - wrong.size() / float(pixels.size()))
		check_between(gone.size() / float(pixels.size()), 0.45, 0.8, "the share gone with %s" % settings)
		controller.stop()
	check_between(worst, 0.97, 1.0, "the share of points that agree")
	figure("is_gone_at agrees with at least %.1f%% of %d points" % [100.0 * worst, pixels.size()])


func test_small_hits_keep_their_holes_beside_a_large_one():
	var wall = add(Make.quad(Make.flat(), 20.0))
	sim.hit(wall, Vector3(6, 0, 0), 4.5, Make.cut(CLEAN))
	var points = range(49).map(func(index): return Vector3(index % 7 - 3, index / 7 - 3, 0) * 0.2)
	points.map(func(point): sim.hit(wall, point, 0.05, null))
	await seconds(0.2)
	var picture = await grab()
	check_equal(
		points.filter(func(point): return picture.is_covered(pixel_of(point))), [], "the hits with no hole"
	)


func test_holes_stay_in_shards_and_under_an_ancestors_effect():
	var wall = Make.quad()
	var group = add(Make.group([wall]))
	var wounds = sim.hit(wall, Vector3.ZERO, 0.4, Make.cut(CLEAN))
	await seconds(0.7)
	var holed = await grab()
	var outer = sim.erode(group, Make.still({max_points = 2000}))
	await grab_at(outer, 1.0)
	var dots = Array(outer.get_dot_positions())
	check(
		dots.size() > 1000 and not dots.any(func(dot): return dot.length() < 0.28), "the hole sheds nothing"
	)
	outer.stop()
	check(not wounds.is_finished(), "the wounds go on")
	var shards = sim.erode(wall, Make.shards(CLEAN))
	await seconds(0.3)
	check(shards.get_chunk_positions().size() > 10, "shards stand in")
	check_near((await grab()).covered(), holed.covered(), 40, "the pixels of the shards")


func test_a_light_rides_the_front_in_the_edges_colour():
	sun.hide()
	environment.ambient_light_energy = 0.0
	add(Make.quad(Make.paint()), Vector3.FORWARD * 0.3)
	var rod = add(Make.box(Make.paint(), Vector3(0.02, 2, 0.02)))
	var dark = await grab()
	var lit = {
		pattern = 1,
		pattern_roughness = 0.0,
		edge_color = Color.GREEN,
		light_enabled = true,
		light_range = 0.8
	}
	var controller = sim.erode(rod, Make.cut(lit))
	for progress in [0.2, 0.8]:
		var picture = await grab_at(controller, progress)
		var near = picture.color(pixel_of(Vector3(0.1, 2 * progress - 1, 0)))
		check(near.g > 0.6 and near.r < 0.1, "the wall by the front is %s" % near)
		check_equal(
			picture.color(pixel_of(Vector3(0.1, 1 - 2 * progress, 0))).g, 0.0, "the light far from it"
		)
	controller.stop()
	check_equal((await grab()).differences(dark), 0, "the pixels changed afterwards")
