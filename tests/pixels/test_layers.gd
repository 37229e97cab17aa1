extends "res://tests/support/dot_case.gd"
## Several kinds of dot from one effect, in every way of playing it.

const THIN := {edge_width = 0.001, edge_emission = 0.0}


func _ready():
	light_flatly()


## Red dots of its own that drift left, and a layer of green ones that drift right.
func _two_layers(settings = {}, extra = {}):
	var common = {scatter_speed = 0.0, dot_glow = 0.0, dot_lifetime = 1.0, max_points = 400}
	var green = common.merged({dot_tint = Color.GREEN, drift = Vector3.RIGHT}).merged(extra, true)
	var red = common.merged({dot_tint = Color.RED, drift = Vector3.LEFT, extra_layers = Make.layers([green])})
	return Make.effect(red.merged(THIN).merged(settings, true))


func _target(at = Vector3.ZERO):
	return add(Make.quad(Make.flat(Color.BLUE), 0.6), at)


## The mean column of the pixels of a `color`, from -1 to 1; NAN if there are hardly any.
func _middle_of(picture, color):
	var columns = []
	for index in picture.area():
		var pixel = Vector2i(index % SIDE, floori(float(index) / SIDE))
		if Picture.is_like(picture.color(pixel), color, 0.25):
			columns.append(2.0 * pixel.x / SIDE - 1.0)
	return columns.reduce(func(sum, x): return sum + x) / columns.size() if columns.size() > 15 else NAN


func _check_apart(what):
	var picture = await grab()
	var gap = _middle_of(picture, Color.GREEN) - _middle_of(picture, Color.RED)
	check_between(gap, 0.25, 2.0, "the gap between the layers " + what)


func test_layers_leave_together_and_the_longest_ends_the_effect():
	var controller = sim.play(_target(), _two_layers({dot_lifetime = 0.6}))
	await seconds(0.35)
	await _check_apart("going forwards")
	check_between(await until_finished(controller), 40, 56, "the frames left")
	check_equal([sim.get_live_dots(), (await grab()).covered()], [0, 0], "the dots and pixels left")


func test_layers_gather_going_backwards():
	var controller = sim.play_backwards(_target(), _two_layers({duration = 1.0}))
	await seconds(0.35)
	await _check_apart("going backwards")
	await until_finished(controller)
	var picture = await grab()
	check_equal(picture.count_like(Color.BLUE), picture.covered(), "the target's own pixels")


func test_layers_leave_and_come_home_under_erode():
	var controller = sim.erode(_target(), _two_layers({}, {dot_delay = 0.2}))
	controller.progress = 0.8
	await seconds(0.3)
	await _check_apart("under erode")
	controller.progress = 0.0
	await seconds(0.3)
	check_equal(controller.get_dot_positions().size(), 0, "the dots in the air")


func test_a_volume_sheds_every_layer():
	var effect = _two_layers({max_points = 3000}, {max_points = 3000})
	add(Make.volume([_target()], {effect = effect, radius = 0.25}))
	await seconds(0.3)
	await _check_apart("in a volume")


func test_every_layer_flies_in_a_morph():
	var effect = _two_layers({duration = 1.0, turbulence = 0.0, stagger = 0.0}, {dot_delay = 0.2})
	var controller = sim.morph(_target(Vector3.RIGHT * 0.65), _target(Vector3.LEFT * 0.65), effect)
	await seconds(0.58)
	await _check_apart("in a morph, where one lags")
	await until_finished(controller)
	check_near(_middle_of(await grab(), Color.BLUE), -0.65, 0.03, "the middle of what is left")


func test_layers_fall_from_voxels_and_chunks():
	for settings in [{surface_enabled = false}, {surface_enabled = false, dots_enabled = false}]:
		var target = _target()
		sim.play(target, _two_layers(settings.merged({chunks_enabled = true})))
		await seconds(0.35)
		check_between(_middle_of(await grab(), Color.GREEN), 0.15, 0.5, "the extra layer with %s" % settings)
		sim.stop_all()
		target.free()


func test_layers_share_one_sample_and_the_budget():
	var held = {scatter_speed = 0.0, drift = Vector3.ZERO, dot_lifetime = 3600.0}
	var layers = Make.layers([held.merged({max_points = 100}), held.merged({dot_size = 0.2})])
	var quad = add(Make.quad())
	var alone = (await still_dots(quad, {max_points = 5000})).positions
	var dots = (await still_dots(quad, {max_points = 5000, extra_layers = layers})).positions
	check_near(dots.size() - alone.size(), 200, 12, "the dots of layers of 100 and of 0.2 m")
	check_near(Make.furthest_stray(dots, alone), 0.0, 0.0001, "the farthest from the first layer's spots")
	sim.max_points = 1000
	var few = await still_dots(quad, {max_points = 5000, extra_layers = Make.layers([held])})
	check_between(few.positions.size(), 900, 1000, "the dots of two layers in a budget of 1000")


func test_a_layer_leads_or_lags_the_cut():
	var quad = add(Make.quad())
	for delay in [-0.2, 0.0, 0.2]:
		var controller = sim.erode(
			quad, Make.still({pattern = 1, pattern_roughness = 0.0, dot_delay = delay})
		)
		controller.progress = 0.5
		await until_shed(controller)
		check_near(Make.bounds(controller.get_dot_positions()).end.y, -2.0 * delay, 0.06, "the highest dot")
		controller.stop()


func test_empty_slots_are_passed_over_and_a_ninth_layer_is_refused():
	var layers = Make.layers([{max_points = 10}])
	layers.append_array([null, layers[0], layers[0], layers[0], layers[0], layers[0], layers[0], layers[0]])
	expect_message("more than 8 extra_layers")
	var quad = add(Make.quad())
	sim.erode(quad, Make.effect({max_points = 500, extra_layers = layers})).progress = 0.1
	await frames(3)
	var own = DissolveSim.sample(quad, 0.0, 500).positions.size()
	check_equal(sim.get_live_dots() - own, 70, "the dots of seven layers of ten")


func test_each_layer_goes_to_its_own_attractor():
	var target = _target()
	for side in [-1, 1]:
		target.add_child(
			Make.with(Node3D.new(), {name = "Side%d" % side, position = Vector3.RIGHT * 0.6 * side})
		)
		target.get_child(-1).add_to_group("dissolve_ignore")
	var pull = {drift = Vector3.ZERO, attraction_strength = 9.0, dot_lifetime_spread = 0.0, dot_scale = 3.0}
	sim.play(
		target,
		_two_layers(pull.merged({attraction_node = ^"Side-1"}), pull.merged({attraction_node = ^"Side1"}))
	)
	await seconds(0.75)
	var picture = await grab()
	check_near(_middle_of(picture, Color.RED), -0.55, 0.12, "the middle of the first")
	check_near(_middle_of(picture, Color.GREEN), 0.55, 0.12, "the middle of the second")


func test_the_sims_wind_blows_each_layer_by_its_influence():
	sim.wind = Vector3.RIGHT * 2.0
	sim.play(_target(), _two_layers({drift = Vector3.ZERO, wind_influence = 0.0}, {drift = Vector3.ZERO}))
	await seconds(0.4)
	var picture = await grab()
	check_near(_middle_of(picture, Color.RED), 0.0, 0.06, "the middle of the sheltered layer")
	check_near(_middle_of(picture, Color.GREEN), 0.58, 0.1, "the middle of the blown one")
