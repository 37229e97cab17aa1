extends "res://tests/support/case.gd"
## When and where a target's shards leave.

const SWEEP := {pattern = DissolveEffect.PATTERN_AXIS, pattern_axis = Vector3.RIGHT, pattern_roughness = 0.0}


func _pane():
	return add(Make.box(Make.paint(), Vector3(2, 2, 0.05)))


func _shards_at(controller, progress):
	controller.progress = progress
	await frames(2)
	return Array(controller.get_chunk_positions())


func test_they_leave_in_the_order_of_the_field_and_shed_dust_as_they_do():
	var lasting = {chunk_count = 60, drift = Vector3.BACK * 6.0, dot_lifetime = 9.0}
	var effect = Make.shards(SWEEP.merged(lasting).merged({dots_enabled = true, max_points = 3000}))
	var controller = sim.erode(_pane(), effect)
	check_equal((await _shards_at(controller, 0.0)).size(), 0, "the shards of a whole target")
	var homes = await _shards_at(controller, 0.04)
	check_near(homes.size(), 60, 6, "the shards")
	check_equal(controller.get_dot_positions().size(), 0, "the dust while there are only cracks")
	controller.progress = 0.5
	await seconds(0.2)
	var shards = Array(controller.get_chunk_positions())
	var loose = shards.filter(func(at): return at.z > 0.5)
	check_near(loose.size(), homes.size() / 2.0, 8, "the loose shards")
	check(loose.all(func(at): return at.x < 0.15), "those on the left have gone")
	var nearest = func(dot):
		return homes.reduce(
			func(a, b):
				return (
					a
					if (a - dot).slide(Vector3.BACK).length() < (b - dot).slide(Vector3.BACK).length()
					else b
				)
		)
	var dust = Array(controller.get_dot_positions())
	var from_loose = dust.filter(func(dot): return shards[homes.find(nearest.call(dot))].z > 0.5)
	check(dust.size() > 1000 and from_loose.size() > 0.9 * dust.size(), "their dust has gone with them")


func test_they_are_smaller_near_the_point_of_a_hit():
	var controller = sim.erode(_pane(), Make.shards({chunk_count = 60})).from_point(Vector3(0.6, 0.6, 0))
	var shards = await _shards_at(controller, 0.001)
	var near = func(point): return shards.filter(func(at): return at.distance_to(point) < 0.4).size()
	check(near.call(Vector3(0.6, 0.6, 0)) > 4 * near.call(Vector3(-0.6, -0.6, 0)), "more are near the hit")


func test_each_way_of_playing_ends_once_and_takes_over():
	var box = add(Make.box())
	var other = add(Make.ball(), Vector3.RIGHT * 3)
	var effect = Make.shards({burst_speed = 2.0})
	for start in [
		sim.play.bind(box, effect), sim.play_backwards.bind(box, effect), sim.morph.bind(box, other, effect)
	]:
		var controller = start.call()
		var results = record(controller)
		await frames(6)
		check(controller.get_chunk_positions().size() > 10, "%s has shards" % start.get_method())
		await until_finished(controller)
		check_equal(results, [true], "how %s ends" % start.get_method())
	var first = sim.play(other, Make.shards({burst_speed = 2.0, duration = 1.0, dot_lifetime = 5.0}))
	await seconds(0.5)
	var before = first.get_chunk_positions()
	var second = sim.erode(other, Make.shards({burst_speed = 2.0, dot_lifetime = 5.0}))
	check_equal(second.get_chunk_positions(), before, "the shards that an erode takes over")


func test_a_mesh_with_no_area_breaks_by_part():
	var points = {Mesh.ARRAY_VERTEX: PackedVector3Array([Vector3.ZERO, Vector3.UP])}
	var controller = sim.play(
		add(Make.instance(Make.from_arrays(points, Mesh.PRIMITIVE_LINES))), Make.shards()
	)
	var results = record(controller)
	await until_finished(controller)
	check_equal(results, [true], "how it ends")


func test_a_count_past_the_limit_is_refused():
	expect_message("chunk_count of 100000, and the most is 512")
	var effect = Make.shards({chunk_count = 100000, duration = 0.05, dot_lifetime = 1.0})
	var controller = sim.play(add(Make.box()), effect)
	await seconds(0.1)
	check_near(controller.get_chunk_positions().size(), 512, 20, "the shards")
