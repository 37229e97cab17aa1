extends "res://tests/support/case.gd"
## Dots and shards that land on the scene's colliders.

const Stairs := preload("res://common/stairs.gd")

const FLOOR := AABB(Vector3(-20, -3, -20), Vector3(40, 1, 40))
const SHARDS := {chunks_enabled = true, chunk_count = 16, dots_enabled = false, floor_bounce = 0.0}


func skips_all():
	return not has_physics()


func _heights(points):
	var bounds = Make.bounds(points)
	return Vector2(bounds.position.y, bounds.end.y)


func _dots_after_falling(target, settings = {}):
	var controller = sim.play(target, Make.falling(settings))
	await seconds(2.0)
	return controller.get_dot_positions()


func _check_crate_on_stairs(is_hollow):
	var stairs = add(Stairs.new(is_hollow))
	var crate = add(Stairs.crate())
	var effect = DissolveEffect.preset("shatter")
	effect.seed = 3
	var controller = sim.play(crate.get_child(0), effect)
	var most_queries = 0
	for frame in 180:
		await frames()
		most_queries = maxi(most_queries, sim.get_statistics().level_queries)
	check_between(most_queries, 1, 440, "the most queries in a tick")
	var dots = controller.get_dot_positions()
	var shards = controller.get_chunk_positions()
	var clearance = func(point): return point.y - stairs.height_under(point)
	var astray = Array(dots).filter(func(dot): return absf(clearance.call(dot)) > 0.02).size()
	# A shard may lie on others, or over an edge.
	var is_held = func(shard):
		var has_under = func(other): return other.y < shard.y and other.distance_to(shard) < 0.4
		return (
			stairs.boxes.any(func(box): return box.grow(0.25).has_point(shard))
			or Array(shards).any(has_under)
		)
	var lost = Array(shards).filter(
		func(shard): return clearance.call(shard) < 0.0 or not is_held.call(shard)
	)
	check(dots.size() > 500 and shards.size() > 24, "dots and shards are left")
	check_between(astray, 0, 0.01 * dots.size(), "the dots in the level or in the air")
	check_equal(lost, [], "the shards in the level or in the air")
	for points in [Array(dots), Array(shards)]:
		check(points.any(func(at): return at.y < 0.3 and at.z > 1.0), "some have fallen off the ledge")
		check(
			points.any(func(at): return at.x > 0.0 and at.z < 1.0 and at.y < 1.2),
			"some have taken the stairs"
		)
		check(points.any(func(at): return at.y > 1.2), "some are on the landing")
		check(points.all(func(at): return at.z > -1.0 or absf(at.x) > 3.0), "none has passed the wall")
	figure(
		(
			"of a crate on stairs, %d of %d dots and %d of %d shards are astray"
			% [astray, dots.size(), lost.size(), shards.size()]
		)
	)


func test_shards_come_through_a_time_scale_of_zero():
	add(Make.block(FLOOR))
	var controller = sim.play(add(Make.box()), Make.falling(SHARDS))
	await seconds(0.8)
	Engine.time_scale = 0.0
	await frames(3)
	var held = controller.get_chunk_positions()
	await frames(5)
	check_equal(controller.get_chunk_positions(), held, "the shards while time stands")
	Engine.time_scale = 1.0
	await seconds(1.2)
	check(controller.get_chunk_positions() != held, "they move on")
	check_between(_heights(controller.get_chunk_positions()).x, -2.0, -1.7, "the lowest")


func test_a_crate_breaks_down_stairs_and_off_a_ledge():
	await _check_crate_on_stairs(false)


func test_the_level_may_be_triangle_meshes():
	await _check_crate_on_stairs(true)


func test_with_no_collider_below_the_targets_floor_serves():
	check_near(_heights(await _dots_after_falling(add(Make.box()))), Vector2(-0.5, -0.5), 0.001, "the dots")
	var controller = sim.play(add(Make.box()), Make.falling(SHARDS))
	await seconds(2.0)
	check_near(_heights(controller.get_chunk_positions()).x, -0.35, 0.15, "the lowest shard")


func test_a_wall_with_one_side_stops_dots():
	add(Make.block(FLOOR))
	for distance in [1.1, 1.53, 2.4]:
		var shape = Make.with(QuadMesh.new(), {size = Vector2(20, 20)}).create_trimesh_shape()
		var wall = add(StaticBody3D.new(), Vector3.FORWARD * distance)
		wall.add_child(Make.with(CollisionShape3D.new(), {shape = shape}))
		var dots = await _dots_after_falling(
			add(Make.box()), {drift = Vector3.FORWARD * 4.0, dot_ease_in = 0.2}
		)
		check_between(Make.bounds(dots).position.z, -distance, 0.1 - distance, "the furthest dot")
		wall.free()


func test_only_colliders_in_the_mask_count():
	add(Make.block(FLOOR)).collision_layer = 4
	add(Make.block(AABB(FLOOR.position + Vector3.UP, FLOOR.size)))
	check_near(
		_heights(await _dots_after_falling(add(Make.box()))), Vector2(-1, -1), 0.001, "the dots on layer 1"
	)
	var dots = await _dots_after_falling(add(Make.box()), {collision_mask = 4})
	check_near(_heights(dots), Vector2(-2, -2), 0.001, "the dots on layer 3")


func test_the_targets_own_colliders_do_not_count():
	var level = add(Make.block(FLOOR))
	level.add_child(Make.with(Make.box(), {position = Vector3.RIGHT * 9.0}))
	var own = AABB(-Vector3.ONE / 2.0, Vector3.ONE)
	var targets = {}
	for body in [StaticBody3D.new(), CharacterBody3D.new()]:
		targets["the mesh of a " + body.get_class()] = Make.box()
		Make.block(own, body).add_child(targets.values()[-1])
	targets["a mesh over its body"] = Make.box()
	targets.values()[-1].add_child(Make.block(own))
	for title in targets:
		var root = add(targets[title].get_parent() if targets[title].get_parent() else targets[title])
		check_near(_heights(await _dots_after_falling(targets[title])), Vector2(-2, -2), 0.001, title)
		root.free()
	var prop = Make.with(Make.box(), {position = -level.position})
	level.add_child(prop)
	level.add_child(Make.with(CollisionShape3D.new(), {shape = BoxShape3D.new(), position = prop.position}))
	check_near(
		_heights(await _dots_after_falling(prop)), Vector2(-2, -2), 0.001, "a prop in the level's body"
	)


func test_shards_stack_come_to_rest_and_follow_a_floor_that_goes():
	add(Make.block(FLOOR))
	var shelf = add(Make.block(AABB(Vector3(-3, -0.7, -3), Vector3(6, 0.2, 6))))
	var controller = sim.play(add(Make.box()), Make.falling(SHARDS))
	await seconds(5.0)
	var resting = controller.get_chunk_positions()
	check_equal(sim.get_statistics().bodies, resting.size(), "the bodies")
	check(
		_heights(resting).x > -0.5 and _heights(resting).y > -0.15, "they lie on the shelf and on each other"
	)
	await seconds(0.5)
	check_between(
		Make.furthest_stray(controller.get_chunk_positions(), resting), 0.0, 0.009, "how far any moves"
	)
	shelf.free()
	await seconds(2.0)
	check_near(Make.mean(controller.get_chunk_positions()).y, -1.7, 0.3, "their mean height on the floor")
	controller.stop()
	check_equal(sim.get_statistics().bodies, 0, "the bodies after stop()")


func test_the_game_never_meets_a_shard():
	add(Make.block(FLOOR))
	var everything = {collision_mask = 0xffffffff, gravity_scale = 0.0}
	var floating = add(Make.block(AABB(Vector3(-1, -1.2, -1), Vector3(2, 0.3, 2)), RigidBody3D.new()))
	var place = Make.with(floating, everything).position
	var controller = sim.play(add(Make.box()), Make.falling(SHARDS))
	await seconds(2.0)
	check_near(floating.position, place, 1e-4, "the place of a body that they have landed on")
	var highest = Array(controller.get_chunk_positions()).reduce(func(a, b): return a if a.y > b.y else b)
	check(highest.y > -0.9, "they lie on it")
	await get_tree().physics_frame
	var ray = PhysicsRayQueryParameters3D.create(highest + Vector3.UP, highest)
	check_equal(view.find_world_3d().direct_space_state.intersect_ray(ray), {}, "what a ray at a shard hits")


func test_landed_shards_come_home_and_fall_again():
	add(Make.block(FLOOR))
	var controller = sim.erode(add(Make.box()), Make.falling(SHARDS))
	controller.progress = 0.001
	await frames(2)
	var homes = controller.get_chunk_positions()
	for repeat in 2:
		controller.progress = 1.0
		await seconds(1.5)
		check(_heights(controller.get_chunk_positions()).y < -1.0, "they have fallen")
		controller.progress = 0.001
		await seconds(0.25)
		check_between(
			Make.mean(controller.get_chunk_positions()).y, -1.5, -0.05, "their height on the way back"
		)
		check_equal(sim.get_statistics().bodies, 0, "the bodies on the way back")
		await seconds(0.4)
		check_between(
			Make.furthest_stray(controller.get_chunk_positions(), homes),
			0.0,
			0.001,
			"how far any is from home"
		)


func test_bodies_end_with_their_shards_when_the_target_is_freed():
	add(Make.block(FLOOR))
	var box = add(Make.box())
	sim.play(box, Make.falling(SHARDS.merged({dot_lifetime = 1.0})))
	await seconds(0.3)
	box.free()
	await seconds(0.1)
	check(sim.get_statistics().bodies > 8, "they go on falling")
	await seconds(1.0)
	check_equal(sim.get_statistics().bodies, 0, "the bodies at the end")


func test_a_volume_drops_dots_and_shards_on_the_level():
	if skip_if(not draws):
		return
	add(Make.block(FLOOR))
	var wall = add(Make.box(Make.paint(), Vector3(6, 2, 0.2)))
	add(
		Make.volume([wall], {effect = Make.falling(SHARDS.merged({chunk_count = 80}, true))}),
		Vector3.RIGHT * 2
	)
	await seconds(1.0)
	check_between(sim.get_statistics().bodies, 1, 16, "the shards that it has knocked out")


func test_shards_beyond_the_limit_of_bodies_land_as_dots():
	add(Make.block(FLOOR))
	expect_message("at most 1024 shards, of 31 effects")
	var effect = Make.falling(SHARDS.merged({chunk_count = 2}, true))
	var controllers = range(33).map(
		func(index): return sim.play(add(Make.box(), Vector3(index % 6, 0, index / 6) * 2), effect)
	)
	await seconds(2.0)
	check_equal(sim.get_statistics().bodies, 62, "the bodies")
	for controller in controllers:
		check_near(_heights(controller.get_chunk_positions()).x, -1.75, 0.26, "the lowest shard")
