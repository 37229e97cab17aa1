extends "res://tests/support/case.gd"
## Morphs, dot by dot.


## The visible dots and their colours in each frame of a morph.
func _film(controller, each_frame = func(): pass):
	var film = []
	await frames()
	while not controller.is_finished():
		film.append([controller.get_dot_positions(), controller.get_dot_colors()])
		each_frame.call()
		await frames()
	return film


func _largest_jump(from, to):
	return range(from.size()).map(func(index): return from[index].distance_to(to[index])).max()


func test_every_cell_is_filled_with_no_pop_at_either_end():
	var small = add(Make.ball(Make.paint({albedo_color = Color.RED}), 0.3), Vector3.LEFT * 2.0)
	var large = add(Make.box(Make.paint({albedo_color = Color.BLUE}), Vector3(1, 2, 0.5)), Vector3.RIGHT)
	large.rotation.y = 0.7
	for ends in [[small, large], [large, small]]:
		var cells = ends.map(func(end): return DissolveSim.sample(end, 0.1, 4000))
		var controller = sim.morph(ends[0], ends[1], Make.voxels({duration = 1.5}))
		# Setting it holds the first frame at 0.
		controller.progress = 0.0
		var film = await _film(controller)
		check_equal(
			film[0][0].size(),
			maxi(cells[0].positions.size(), cells[1].positions.size()),
			"the number of dots"
		)
		for end in 2:
			var dots = film[-end][0]
			var stray = maxf(
				Make.furthest_stray(dots, cells[end].positions),
				Make.furthest_stray(cells[end].positions, dots)
			)
			check_between(stray, 0.0, 0.001, "the furthest miss")
			check(
				Array(film[-end][1]).all(
					func(color): return Picture.is_like(color, cells[end].colors[0], 0.01)
				),
				"the colours"
			)
		var middle = film[45][1][film[0][0].size() >> 1]
		check(middle.r > 0.1 and middle.b > 0.1, "colours blend on the way")
		check_between(
			range(1, film.size()).map(func(at): return _largest_jump(film[at - 1][0], film[at][0])).max(),
			0.0,
			0.2,
			"the largest step"
		)


func test_both_ends_may_move_and_bend():
	var source = add(Make.rigged(Make.strip(), Make.paint()))
	var destination = add(Make.rigged(Make.strip(), Make.paint()), Vector3.RIGHT * 2.0)
	var controller = sim.morph(source, destination, Make.voxels({duration = 0.5, dot_size = 0.05}))
	var wander = func():
		source.position.z += 0.1
		if controller.progress < 0.9:
			destination.position.y += 0.1
			Make.bend(destination, controller.progress)
	var landed = Make.bounds((await _film(controller, wander))[-1][0])
	var expected = Make.bounds(DissolveSim.sample(destination, 0.05, 4000).positions)
	check(
		landed.position.distance_to(expected.position) < 0.1 and landed.end.distance_to(expected.end) < 0.1,
		"they land on the bent strip"
	)


func test_turbulence_bends_flights_and_stagger_spreads_them():
	var ends = [add(Make.quad(Make.flat(), 1.0)), add(Make.quad(Make.flat(), 1.0), Vector3.BACK * 4.0)]
	var spreads = []
	for settings in [
		{turbulence = 0.0, stagger = 0.0},
		{turbulence = 0.0, stagger = 0.6},
		{turbulence = 2.0, stagger = 0.0}
	]:
		var controller = sim.morph(ends[0], ends[1], Make.voxels(settings))
		controller.progress = 0.5
		await frames()
		spreads.append(Make.bounds(controller.get_dot_positions()))
		controller.stop()
	check(
		spreads[0].size.z < 0.001 and absf(spreads[0].position.z - 1.95) < 0.01, "a plain morph moves as one"
	)
	check(spreads[1].size.z > 3.0 and spreads[2].size.z > 0.2, "stagger and turbulence spread it")


func test_a_destination_with_nothing_to_sample_is_one_point():
	var film = await _film(sim.morph(add(Make.box()), add(Node3D.new(), Vector3(3, 1, 0)), Make.voxels()))
	check_between(
		Make.furthest_stray(film[-1][0], [Vector3(3, 1, 0)]), 0.0, 0.001, "the furthest dot from its origin"
	)


func test_with_the_surface_on_one_end_burns_as_the_other_closes():
	var ends = [
		add(Make.quad(Make.flat(Color.RED), 1.0), Vector3.LEFT * 0.5),
		add(Make.quad(Make.flat(Color.GREEN), 1.0), Vector3.RIGHT * 0.5)
	]
	var controller = sim.morph(
		ends[0], ends[1], Make.effect({duration = 100.0, stagger = 0.4, edge_width = 0.001, dot_scale = 0.01})
	)
	for moment in [[0.0, 1.0, 0.0], [0.2, 0.5, 0.0], [0.5, 0.0, 0.0], [0.8, 0.0, 0.5], [0.99, 0.0, 0.975]]:
		controller.progress = moment[0]
		if draws:
			var picture = await grab()
			check_near(
				picture.count_like(Color.RED) / 4096.0, moment[1], 0.05, "the source at %s" % moment[0]
			)
			check_near(
				picture.count_like(Color.GREEN) / 4096.0, moment[2], 0.05, "the destination at %s" % moment[0]
			)
		await frames()
		var flying = controller.get_dot_positions().size() / float(sim.get_live_dots())
		check_near(
			flying, 1.0 - moment[1] - moment[2], 0.08, "the share of dots in the air at %s" % moment[0]
		)


func test_a_morph_turns_around_in_mid_flight():
	var ends = [add(Make.box()), add(Make.ball(), Vector3.RIGHT * 3.0)]
	var there = sim.morph(ends[0], ends[1], Make.voxels({duration = 1.0}))
	await seconds(0.3)
	var before = there.get_dot_positions()
	var back = sim.morph(ends[1], ends[0], Make.voxels({duration = 1.0}))
	check_near(back.progress, 1.0 - there.progress, 0.001, "the progress back")
	var film = await _film(back)
	check_between(_largest_jump(before, film[0][0]), 0.0, 0.2, "the largest jump")
	check_equal(ends.map(sim.is_dissolved), [false, true], "what is dissolved")


func test_voxels_that_are_still_home_stay_as_a_morph_takes_over():
	if skip_if(not draws):
		return
	var quad = add(Make.quad())
	var effect = Make.voxels({duration = 3600.0})
	sim.erode(quad, effect).progress = 0.2
	await seconds(0.5)
	var before = await grab()
	await frames()
	sim.morph(quad, add(Make.box(), Vector3.UP * 9.0), effect)
	check_near((await grab()).covered(), before.covered(), 0.1 * before.area(), "the pixels covered")
