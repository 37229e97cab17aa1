extends "res://tests/support/dot_case.gd"
## What happens to the surface ahead of the cut, and to the face that the cut leaves.

const THIN := {edge_width = 0.001, edge_emission = 0.0}
const UPWARD := {pattern = 1, pattern_roughness = 0.0, edge_width = 0.001, edge_emission = 0.0}
const MELTING := {pattern_axis = Vector3.DOWN, melt = 0.9, melt_pool = 0.8, warp_width = 1.0}


func _ready():
	light_flatly()


func _sheet(size = Vector2(0.6, 1.2)):
	var shape = {size = size, subdivide_width = 15, subdivide_depth = 47}
	var paint = Make.with(Make.flat(Color.GREEN), {cull_mode = BaseMaterial3D.CULL_DISABLED})
	return add(Make.instance(Make.with(QuadMesh.new(), shape), paint))


func _cut_at(target, settings, progress):
	var controller = sim.erode(target, Make.cut(settings))
	var picture = await grab_at(controller, progress)
	controller.stop()
	return picture


## How often a pixel differs from the next in whether it is covered.
func _outline(picture):
	var changes = 0
	for index in picture.area() - SIDE:
		var pixel = Vector2i(index % SIDE, floori(float(index) / SIDE))
		changes += int(picture.is_covered(pixel) != picture.is_covered(pixel + Vector2i.DOWN))
	return changes


func _bounds(picture):
	var pixels = range(picture.area()).map(func(at): return Vector2i(at % SIDE, floori(float(at) / SIDE)))
	return Make.bounds(pixels.filter(picture.is_covered).map(func(at): return camera.project_position(at, 10.0)))


func test_fraying_tears_the_edge_and_keeps_the_area():
	var quad = add(Make.quad())
	var clean = await _cut_at(quad, {edge_width = 0.1}, 0.5)
	var frayed = await _cut_at(quad, {edge_width = 0.1, edge_fray = 1.5}, 0.5)
	check_between(_outline(frayed), 1.5 * _outline(clean), INF, "the length of the edge")
	check_near(frayed.share_gone(), 0.5, 0.05, "the share gone")


func test_a_scorch_stains_and_then_chars_its_share_ahead_of_the_edge():
	var scorch = UPWARD.merged({scorch_width = 0.3, scorch_color = Color.RED, char_color = Color.BLUE})
	var quad = add(Make.quad(Make.flat(Color.YELLOW)))
	var picture = await _cut_at(quad, scorch, 0.25)
	for band in [[-0.47, Color.BLUE], [0.2, Color.YELLOW]]:
		check(Picture.is_like(picture.color(pixel_of(Vector3.UP * band[0])), band[1], 0.15), "at %s" % band[0])
	var stained = picture.color(pixel_of(Vector3.DOWN * 0.14))
	check(stained.r > 0.9 and stained.g < 0.7 and stained.b < 0.2, "between them, %s is stained" % stained)
	add(Make.volume([quad], {effect = Make.cut(scorch)}))
	await frames(3)
	picture = await grab()
	check(Picture.is_like(picture.color(pixel_of(Vector3.UP * 0.52)), Color.BLUE, 0.15), "a volume chars too")
	check(Picture.is_like(picture.color(pixel_of(Vector3.UP * 0.85)), Color.YELLOW, 0.1), "for 0.3 m")


func test_a_frayed_edge_leaves_no_scraps_at_the_end_and_no_gaps_beside_a_revealed_material():
	var quad = add(Make.quad())
	var torn = {pattern = 1, edge_width = 0.05, edge_fray = 2.0, scorch_width = 0.3}
	check_between((await _cut_at(quad, torn, 0.9995)).share_gone(), 0.997, 1.0, "the share gone at the end")
	var turning = await _cut_at(quad, torn.merged({reveal_material = Make.flat(Color.GREEN)}), 0.5)
	check_equal(turning.covered(), turning.area(), "the pixels that one of the two covers")


func test_char_is_matte_unless_it_is_wet():
	sun.show()
	sun.rotation = Vector3.ZERO
	var quad = add(Make.quad(Make.paint({roughness = 0.4})))
	var shines = []
	for roughness in [1.0, 0.4]:
		var picture = await _cut_at(quad, UPWARD.merged({scorch_width = 0.4, char_roughness = roughness}), 0.47)
		shines.append(picture.color(pixel_of(Vector3.ZERO)).g)
	check(shines[0] < 0.2 and shines[1] > shines[0] + 0.1, "the highlights are %s" % [shines])


func test_stretched_noise_cuts_slices():
	var quad = add(Make.quad())
	var tall = await _cut_at(quad, THIN.merged({noise_stretch = Vector3(1, 20, 1)}), 0.5)
	var wide = await _cut_at(quad, THIN.merged({noise_stretch = Vector3(20, 1, 1)}), 0.5)
	check(_outline(wide) > 3 * _outline(tall), "edges run across: %d, %d" % [_outline(wide), _outline(tall)])


func test_a_lit_interior_is_shaded_as_the_face_of_the_cut():
	camera.look_at_from_position(Vector3(0, 7, 7), Vector3.ZERO)
	environment.ambient_light_energy = 0.0
	sun.show()
	var ball = add(Make.ball(Make.paint({albedo_color = Color.BLUE})))
	var solid = {pattern_axis = Vector3.DOWN, interior_enabled = true, interior_lit = true}
	var reds = []
	for pitch in [-90.0, -20.0]:
		sun.rotation_degrees = Vector3(pitch, 0, 0)
		var picture = await _cut_at(ball, UPWARD.merged(solid).merged({interior_color = Color.RED}), 0.5)
		var spots = [Vector3.ZERO, Vector3.LEFT * 0.5, Vector3.FORWARD * 0.5, Vector3.BACK * 0.5]
		var shades = spots.map(func(spot): return picture.color(pixel_of(spot)).r)
		check_near(shades.max(), shades.min(), 0.06, "the brightest spot of a flat face")
		reds.append(shades[0])
	check(reds[0] > 0.9 and reds[1] < 0.75, "it is brightest under a sun above it: %s" % [reds])


func test_melting_sinks_the_surface_into_a_pool_on_the_floor():
	var sheet = _sheet()
	var whole = await grab()
	check_between((await _cut_at(sheet, UPWARD.merged(MELTING), 0.001)).differences(whole), 0, 60, "the change")
	var bounds = _bounds(await _cut_at(sheet, UPWARD.merged(MELTING), 0.25))
	check_between(bounds.end.y, -0.6, -0.2, "the top, which the cut alone leaves at 0.3")
	check_near(bounds.position.y, -0.58, 0.04, "the bottom")
	check_between(bounds.size.x, 0.8, 1.6, "the width of the pool")
	var narrow = _bounds(await _cut_at(sheet, UPWARD.merged(MELTING).merged({melt_pool = 0.0}, true), 0.25))
	check_near(narrow.size.x, 0.6, 0.05, "the width with no pool")


func test_drips_make_it_sink_unevenly():
	var sheet = _sheet(Vector2(1.8, 1.2))
	var tops = []
	for drips in [0.0, 2.0]:
		var picture = await _cut_at(sheet, UPWARD.merged(MELTING).merged({melt_drips = drips}), 0.08)
		var top_of = func(x): return range(SIDE).filter(func(y): return picture.is_covered(Vector2i(x, y)))[0]
		var rows = range(12, SIDE - 12).map(top_of)
		tops.append(rows.max() - rows.min())
	check(tops[0] <= 2 and tops[1] > 8, "the top is uneven by %s pixels" % [tops])


func test_curling_lifts_only_what_is_near_the_front():
	camera.look_at_from_position(Vector3(10, 0, 0.5), Vector3.ZERO)
	var picture = await _cut_at(_sheet(), UPWARD.merged({curl = 0.3, warp_width = 0.25}), 0.5)
	check_between(_bounds(picture).end.z, 0.25, 0.6, "the farthest that it lifts")
	check(picture.is_covered(pixel_of(Vector3.UP * 0.5)), "the far end lies flat")


## Checks that in each frame, the newest dots lie at the top of what is left of a melting sheet.
func _check_dots_leave_from_the_surface(controller, what):
	var gaps = []
	for progress in [0.05, 0.1, 0.2]:
		var top = _bounds(await grab_at(controller, progress)).end.y
		await frames(2)
		gaps.append(absf(Make.bounds(controller.get_dot_positions()).position.y - top))
	check_between(gaps.max(), 0.0, 0.06, "the gaps %s between the dots and the surface %s" % [gaps, what])


func test_dots_leave_from_the_melted_or_curled_surface():
	var even = UPWARD.merged(MELTING).merged({melt_drips = 0.0, dot_scale = 0.01, max_points = 4000})
	var sheet = _sheet()
	await _check_dots_leave_from_the_surface(sim.erode(sheet, Make.still(even)), "that melts")
	sim.restore(sheet)
	var curled = (await still_dots(sheet, UPWARD.merged({curl = 0.2}))).positions
	check_near(Make.mean(curled).z, 0.2 * 1.2, 0.05, "how far curled dots are lifted")


func test_dots_melt_downward_from_a_target_that_has_toppled():
	var sheet = _sheet()
	var even = UPWARD.merged(MELTING).merged({melt_drips = 0.0, melt_pool = 0.0}, true)
	var controller = sim.erode(sheet, Make.still(even))
	await frames(4)
	sheet.rotation.z = PI / 2.0
	controller.progress = 1.0
	await until_shed(controller)
	var bounds = Make.bounds(controller.get_dot_positions())
	check_near(bounds.size.x, 1.2, 0.06, "the length of the row of dots")
	check_near(Make.mean(controller.get_dot_positions()).y, -0.25, 0.08, "their height")


func test_a_volume_sheds_from_where_an_unmelted_surface_is():
	var sheet = _sheet()
	var controller = sim.erode(sheet, Make.still(UPWARD.merged(MELTING)))
	add(Make.volume([sheet], {radius = 0.2}), Vector3.UP * 0.3)
	await until_shed(controller)
	check_near(Make.mean(controller.get_dot_positions()), Vector3.UP * 0.3, 0.03, "the middle of the dots")


func test_a_melt_runs_backwards_and_in_a_morph():
	var sheet = _sheet()
	var effect = Make.effect(UPWARD.merged(MELTING).merged({duration = 1.0, dot_scale = 0.01}))
	var whole = await grab()
	var rising = sim.play_backwards(sheet, effect)
	await seconds(0.75)
	check_between(_bounds(await grab()).end.y, -0.6, -0.2, "the top as it rises")
	await until_finished(rising)
	check_equal((await grab()).differences(whole, exactly), 0, "the pixels that differ once it has risen")
	var other = Make.with(_sheet(), {position = Vector3.RIGHT * 30.0})
	var morph = sim.morph(sheet, other, Make.with(effect, {turbulence = 0.0}))
	await seconds(0.15)
	check_between(_bounds(await grab()).end.y, -0.6, 0.1, "the top of the source")
	check_equal(await morph.finished, true, "how the morph ends")
