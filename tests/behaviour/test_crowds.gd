extends "res://tests/support/dot_case.gd"
## Many effects at once share the dots fairly, and dots that are sent somewhere arrive.

const BUDGET := 20000
const GREEDY := {max_points = BUDGET}


func _ready():
	sim.max_points = BUDGET
	camera.set_perspective(70.0, 0.1, 200.0)
	camera.position = Vector3.ZERO


## Like enemies on a ring in front of the camera, all at one distance from it.
func _enemies(count, distance = 12.0):
	var mesh = Make.with(CapsuleMesh.new(), {radial_segments = 12, rings = 4})
	var place = Vector3(0.4, 0, -1).normalized() * distance
	return range(count).map(
		func(index): return add(Make.instance(mesh), place.rotated(Vector3.BACK, TAU * index / count))
	)


## Turns all of `target` into still dots.
func _shed(target):
	var controller = sim.erode(target, Make.still(GREEDY))
	controller.progress = 1.0
	return controller


func _count(controller):
	return controller.get_dot_positions().size()


## Lets `time` pass in the game once each of `controllers` has dots.
func _settle(controllers, time = 1.0):
	for controller in controllers:
		await until_shed(controller, 1000)
	await seconds(time)


## Lets a frame pass, and enough real time for workers to keep up with it.
func _paced_frame():
	OS.delay_msec(4)
	await frames()


func _check_like_deaths(number):
	var effect = DissolveEffect.preset("thanos_snap")
	var controllers = _enemies(number).map(func(enemy): return sim.play(enemy, effect))
	var most_live = 0
	for frame in 55:
		await _paced_frame()
		most_live = maxi(most_live, sim.get_live_dots())
	var counts = controllers.map(_count)
	var total = counts.reduce(func(sum, count): return sum + count)
	check_between(counts.min(), maxf(0.7 * counts.max(), 1.0), INF, "the fewest dots of %s" % [counts])
	check_between(total, 0.5 * BUDGET, BUDGET, "the dots shed")
	check_between(most_live, 0, BUDGET, "the most dots in use")
	figure("%d deaths in one frame get from %d to %d dots" % [number, counts.min(), counts.max()])


func test_eight_like_deaths_in_one_frame_look_alike():
	await _check_like_deaths(8)


func test_fifty_like_deaths_in_one_frame_all_shed_dots_alike():
	await _check_like_deaths(50)


func test_every_death_of_a_steady_stream_sheds_dots():
	sim.max_points = 6000
	for preset in ["enemy_burn_death", "voxel_drift"]:
		var enemies = _enemies(15)
		var most = {}
		for frame in 140:
			if frame % 6 == 0 and enemies:
				most[sim.play(enemies.pop_back(), DissolveEffect.preset(preset))] = 0
			await _paced_frame()
			check_between(sim.get_live_dots(), 0, 6000, "the dots in use")
			for controller in most:
				most[controller] = maxi(most[controller], _count(controller))
		check_between(most.values().min(), 100, INF, "the fewest dots of %s" % [most.values()])
		sim.stop_all()


func test_what_is_larger_on_screen_gets_more_whichever_starts_first():
	for distances in [[5.0, 20.0], [20.0, 5.0]]:
		var controllers = {}
		for distance in distances:
			controllers[distance] = _shed(_enemies(1, distance)[0])
		await _settle(controllers.values())
		check_between(_count(controllers[20.0]), 1, _count(controllers[5.0]) / 3.0, "the dots of the far one")
		sim.stop_all()


func test_an_earlier_effect_makes_room_and_stays_evenly_covered():
	var enemies = _enemies(8)
	var first = _shed(enemies[0])
	await _settle([first])
	var before = first.get_dot_positions()
	var controllers = enemies.slice(1).map(_shed)
	for frame in 90:
		await _paced_frame()
		check_between(sim.get_live_dots(), 0, BUDGET, "the dots in use")
	var counts = (controllers + [first]).map(_count)
	check_between(counts.min(), maxf(0.7 * counts.max(), 1.0), INF, "the fewest dots of %s" % [counts])
	var after = first.get_dot_positions()
	check_near(Make.mean(after), Make.mean(before), 0.05, "the middle of the dots that it keeps")
	check_near(Make.bounds(after).size, Make.bounds(before).size, 0.1, "their extent")


func test_effects_that_end_leave_their_share_to_the_next():
	var enemies = _enemies(9)
	var crowd = enemies.slice(1).map(_shed)
	await _settle(crowd.slice(0, 1))
	crowd.map(func(controller): controller.stop())
	var last = _shed(enemies[0])
	await _settle([last])
	check_between(_count(last), 0.7 * BUDGET, BUDGET, "the dots of the last")


func test_volumes_among_crates_do_not_starve_a_distant_death():
	# Volumes draw on the shared sim.
	var shared = DissolveSim.shared()
	var usual_budget = shared.max_points
	shared.max_points = BUDGET
	var enemy = _enemies(1)[0]
	var crate = BoxMesh.new()
	for index in 200:
		add(Make.instance(crate), Vector3(index % 20 * 2 - 20, -8, -12 - floori(index / 20.0) * 2))
	var alone = shared.play(enemy, DissolveEffect.new())
	for frame in 42:
		await _paced_frame()
	var usual = _count(alone)
	check(usual > 500, "a death among no volumes sheds dots")
	alone.stop()
	var volumes = add(Node3D.new(), Vector3(-20, -8, -13))
	for index in 5:
		volumes.add_child(
			Make.with(DissolveVolume3D.new(), {position = Vector3(index * 0.37, 0, -4 * index)})
		)
	for death in 4:
		var controller = null
		for frame in 102:
			volumes.position.x += 4.0 / 60.0
			controller = shared.play(enemy, DissolveEffect.new()) if frame == 60 else controller
			await _paced_frame()
		check_between(_count(controller), 0.7 * usual, INF, "the dots of death %d" % death)
		controller.stop()
	shared.max_points = usual_budget


func test_a_volume_holds_only_the_dots_that_it_sheds():
	if skip_if(not draws):
		return
	var shared = DissolveSim.shared()
	var usual_budget = shared.max_points
	shared.max_points = 2000
	while shared.get_live_dots() > 0:
		await frames()
	var wall = add(Make.quad(Make.flat(), 4.0))
	var effect = Make.effect({max_points = 2000, dot_lifetime = 0.5})
	var volume = add(Make.volume([wall], {effect = effect, radius = 0.7}))
	await seconds(0.2)
	# The ball covers 9.6% of the wall.
	check_between(shared.get_live_dots(), 130, 230, "the dots held while they are in the air")
	await seconds(0.5)
	check_equal(shared.get_live_dots(), 0, "the dots held by a still volume")

	var death = shared.play(_enemies(1)[0], Make.still({max_points = 2000, duration = 0.1}))
	await seconds(0.3)
	check_between(_count(death), 1600, 2000, "the dots of a death beside it")
	var most = 0
	for frame in 60:
		volume.radius += 0.04
		await frames()
		most = maxi(most, shared.get_live_dots())
	check_between(most, 1600, 2000, "the most dots that both hold as the volume grows")
	check_between(shared.get_live_dots() - _count(death), 200, 2000, "the dots that it gave up to the volume")
	shared.max_points = usual_budget


## Checks that, in some frame, a quarter of a drained coin's dots are at a hero who starts at `distance`.
func _check_arrival(distance, velocity, preset = "soul_drain"):
	var coin = add(Make.ball(Make.paint(), 0.2), Vector3.FORWARD * 5.0)
	var hero = add(Node3D.new(), coin.position + Vector3.RIGHT * distance)
	var effect = Make.with(DissolveEffect.preset(preset), {seed = 7, max_points = 300})
	var controller = sim.erode(coin, effect).toward(hero)
	await frames(10)
	# All leave at once, so that they arrive at about the same time.
	controller.progress = 1.0
	var most = 0
	var most_arrived = 0
	for frame in 600:
		hero.position += velocity / 60.0
		await frames()
		var dots = Array(controller.get_dot_positions())
		most = maxi(most, dots.size())
		var arrived = dots.filter(func(dot): return dot.distance_to(hero.position) < 0.3)
		most_arrived = maxi(most_arrived, arrived.size())
		if most > 0 and dots.is_empty():
			break
	var what = "the dots that reach a hero at %.1f m who moves at %s" % [distance, velocity]
	check_between(most_arrived, maxf(0.25 * most, 1.0), INF, what)
	controller.stop()
	coin.free()


func test_dots_sent_toward_a_node_arrive_near_or_far():
	for distance in [1.5, 4.0, 10.0, 40.0]:
		await _check_arrival(distance, Vector3.ZERO)


func test_dots_of_an_effect_with_no_attraction_arrive_too():
	await _check_arrival(8.0, Vector3.ZERO, "thanos_snap")


func test_dots_sent_toward_a_running_node_arrive():
	for velocity in [Vector3(6, 0, 0), Vector3(0, 0, -6)]:
		await _check_arrival(4.0, velocity)
