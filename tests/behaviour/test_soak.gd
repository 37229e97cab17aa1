extends "res://tests/support/case.gd"
## Effect after effect on fresh targets leaves nothing behind.

const Memory := preload("res://common/memory.gd")

var most_bodies = 0


func _resident_megabytes():
	return Memory.resident_bytes() / 1e6


func _levels():
	return {
		# Every buffer and texture RID counts here.
		video_bytes = RenderingServer.get_rendering_info(RenderingServer.RENDERING_INFO_VIDEO_MEM_USED),
		caches = sim.get_statistics(),
	}


func _churn(count):
	for wave in count / 20:
		var targets = []
		for index in 20:
			var material = Make.paint({albedo_texture = Make.texture(2, Make.quarter_at)})
			targets.append(add(Make.rigged(Make.strip(), material) if index % 4 == 0 else Make.box(material)))
			var effect = Make.effect(
				{duration = 0.05, dot_lifetime = 0.03, max_points = 100, chunks_enabled = index % 5 == 0}
			)
			effect.surface_enabled = index % 3 > 0
			if index % 10 == 0:
				Make.with(
					effect, {chunk_count = 6, floor_mode = DissolveEffect.FLOOR_LEVEL, dot_lifetime = 0.1}
				)
			if index % 6 == 1:
				Make.with(effect, {light_enabled = true, sound = Make.sound(), disable_collision = true})
				targets[-1].add_child(StaticBody3D.new())
				sim.hit(targets[-1], Vector3.ONE, 0.2, effect)
			if index % 7 == 6:
				sim.morph(targets[-1], targets[-2], effect)
			else:
				sim.call(["play", "play_backwards", "erode"][index % 3], targets[-1], effect)
		await frames(3 + wave % 5)
		most_bodies = maxi(most_bodies, sim.get_statistics().bodies)
		targets.map(func(target): target.queue_free())
	await seconds(0.6)
	# The mixer lets go of a sound in real time.
	OS.delay_msec(300)
	sim.pool_keep = 0
	await frames(8)
	sim.pool_keep = 4096


func test_everything_levels_off():
	var half = 5000 if Arguments.value_of("long") else 200
	add(Make.block(AABB(Vector3(-2, -1.5, -2), Vector3(4, 1, 4))))
	await _churn(half)
	var levels = _levels()
	var resident = _resident_megabytes()
	var objects = Performance.get_monitor(Performance.OBJECT_COUNT)
	await _churn(half)
	# The test's own coroutines are objects too.
	check_near(Performance.get_monitor(Performance.OBJECT_COUNT), objects, 2, "the number of objects")
	check_equal(_levels(), levels, "the levels after as many effects again")
	check(most_bodies > 0 or not has_physics(), "some shards were rigid bodies")
	check_equal(sim.get_statistics().bodies, 0, "the bodies that are left")
	check_between(_resident_megabytes() - resident, -INF, 20.0, "the growth of resident memory in MB")
	figure(
		(
			"over effects %d to %d, resident memory went from %.1f to %.1f MB"
			% [half, 2 * half, resident, _resident_megabytes()]
		)
	)
