extends "res://tests/support/case.gd"
## How Voronoi shards are drawn.

const JUST_OPEN := 1e-6
const SWEEP := {
	pattern = DissolveEffect.PATTERN_AXIS, pattern_axis = Vector3.FORWARD, pattern_roughness = 0.0
}
## Unshaded, and coloured by where a vertex is in its mesh.
const BY_PLACE := """shader_type spatial; render_mode unshaded%s; varying vec3 place;
void vertex() { place = VERTEX; %s }
void fragment() { ALBEDO = place.x > 0.0 ? vec3(1, 0, 0) : vec3(0, 1, 0); }"""


func _check_alike(picture, whole, what):
	check_between(picture.differences(whole), 0, 0.01 * whole.covered(), "the pixels that differ " + what)


func _draw_calls():
	await grab()
	return view.get_render_info(Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME)


func test_they_keep_textures_normals_vertex_colours_and_pose():
	var bumps = Make.texture(16, func(uv): return Color(uv.x, uv.y, 1.0))
	var ball = Make.ball(
		Make.paint({albedo_texture = Make.quartered(), normal_enabled = true, normal_texture = bumps}), 0.4
	)
	var tinted = Make.from_arrays(
		{
			Mesh.ARRAY_VERTEX:
			PackedVector3Array([Vector3(0.4, -0.9, 0), Vector3(0.7, -0.2, 0), Vector3(1, -0.9, 0)]),
			Mesh.ARRAY_COLOR: PackedColorArray([Color.RED, Color.GREEN, Color.BLUE])
		}
	)
	var strip = Make.rigged(Make.strip(), Make.paint({albedo_texture = Make.quartered(), cull_mode = 2}))
	Make.bend(strip, 0.5)
	var target = add(
		Make.group(
			[
				Make.with(ball, {position = Vector3(-0.55, -0.5, 0.5), scale = Vector3(-1, 1.1, 1)}),
				Make.instance(tinted, Make.with(Make.flat(), {vertex_color_use_as_albedo = true})),
				Make.with(Sprite3D.new(), {texture = Make.disc(), position = Vector3(0.6, 0.6, 0.5)}),
				strip
			]
		)
	)
	await frames(2)
	var whole = await grab()
	var controller = sim.erode(target, Make.shards({burst_speed = 2.0, dot_lifetime = 2.0}))
	_check_alike(await grab_at(controller, JUST_OPEN), whole, "at first")
	check(controller.get_chunk_positions().size() > 15, "the shards are drawn")
	controller.progress = 1.0
	await seconds(0.3)
	check((await grab()).differences(whole) > 0.5 * whole.covered(), "they fly apart")
	controller.progress = JUST_OPEN
	await seconds(0.3)
	_check_alike(await grab(), whole, "once they are back")


func test_a_character_breaks_in_the_pose_that_it_has_then():
	var strip = add(Make.rigged(Make.strip(), Make.with(Make.flat(), {albedo_texture = Make.quartered()})))
	var controller = sim.erode(strip, Make.shards())
	await frames(3)
	Make.bend(strip, 1.0)
	await frames(2)
	var bent = await grab()
	_check_alike(await grab_at(controller, JUST_OPEN), bent, "from the bent strip")
	check(controller.get_chunk_positions().size() > 15, "the shards are drawn")


func test_a_petrified_target_shatters_as_stone():
	var ball = add(Make.ball(Make.flat(Color.GREEN)))
	await until_finished(sim.play(ball, Make.cut({reveal_material = Make.flat(Color.BLUE)})))
	var controller = sim.play(ball, Make.shards({dot_lifetime = 5.0}))
	await seconds(0.3)
	var picture = await grab()
	check(controller.get_chunk_positions().size() > 15, "it has broken")
	check(picture.count_like(Color.BLUE) > 0.7 * picture.covered(), "the shards are stone")
	check_equal(picture.count_like(Color.GREEN), 0, "the pixels of its first material")


func test_cracks_glow_before_any_shard_leaves():
	var box = add(Make.box(Make.flat(Color.BLUE), Vector3.ONE * 1.8))
	var glowing = {edge_color = Color.RED, edge_emission = 8.0, drift = Vector3.UP * 9.0}
	var controller = sim.erode(box, Make.shards(SWEEP.merged(glowing)))
	var is_hot = func(color): return color.r > 0.7 and color.b < 0.4
	check_equal((await grab_at(controller, JUST_OPEN)).count(is_hot), 0, "the pixels of cracks at first")
	var homes = controller.get_chunk_positions()
	check_between((await grab_at(controller, 0.05)).count(is_hot), 100, 2000, "the pixels of cracks")
	check_equal(controller.get_chunk_positions(), homes, "where the shards are")


func test_broken_faces_take_the_interior_colour_or_material():
	light_flatly()
	var is_cyan = func(color): return color.r < 0.1 and color.g > 0.5 and color.b > 0.5
	var box = add(Make.box(Make.flat(Color.GREEN), Vector3.ONE * 0.8))
	for material in [null, Make.flat(Color.RED)]:
		var apart = {
			chunk_interior_material = material, burst_speed = 2.0, dot_lifetime = 2.0, duration = 0.01
		}
		var controller = sim.play(box, Make.shards(apart))
		await seconds(0.4)
		var picture = await grab()
		var inside = picture.count_like(Color.RED) if material else picture.count(is_cyan)
		check(inside > 0.25 * picture.covered(), "the inside shows in %d pixels" % inside)
		controller.stop()


func test_a_thin_shell_shows_the_interior_colour_on_its_back():
	light_flatly()
	var sheet = add(Make.with(Make.quad(Make.flat(Color.GREEN), 1.5), {rotation = Vector3(0, PI, 0)}))
	var picture = await grab_at(sim.erode(sheet, Make.shards({dot_lifetime = 9.0})), 1.0)
	check(
		picture.covered() > 6000 and picture.count_like(Color.GREEN) == 0,
		"its back is drawn, and is not its front"
	)


func test_they_burn_away_at_the_end_and_close_backwards():
	var box = add(Make.box(Make.flat(Color.BLUE), Vector3.ONE * 1.5))
	var whole = await grab()
	var burning = {dot_lifetime = 1.0, dot_lifetime_spread = 0.0, edge_color = Color.RED, edge_emission = 8.0}
	var effect = Make.shards(burning.merged({duration = 0.01, chunk_count = 1}))
	var controller = sim.play(box, effect)
	await seconds(0.89)
	var picture = await grab()
	check(
		picture.count_like(Color.RED, 0.3) > 100 and picture.count_like(Color.BLUE) < 0.7 * whole.covered(),
		"it burns"
	)
	await until_finished(controller)
	check_equal((await grab()).covered(), 0, "the pixels at the end")
	controller = sim.play_backwards(box, Make.shards({duration = 0.6, burst_speed = 2.0, dot_lifetime = 2.0}))
	check_between((await grab()).covered(), 0, 0.03 * whole.covered(), "the pixels as it starts backwards")
	await seconds(0.3)
	check((await grab()).covered_beyond(whole) > 100, "shards are on their way in")
	await seconds(0.25)
	_check_alike(await grab_at(controller, JUST_OPEN), whole, "just before the end")


func test_they_move_whatever_a_shader_does_with_its_vertices():
	var ways = {
		"": "",
		", world_vertex_coords": "",
		", skip_vertex_transform": "VERTEX = (MODELVIEW_MATRIX * vec4(VERTEX, 1.0)).xyz;",
		", cull_back": "POSITION = PROJECTION_MATRIX * MODELVIEW_MATRIX * vec4(VERTEX, 1.0);",
	}
	for mode in ways:
		var ball = add(Make.ball(Make.shaded(BY_PLACE % [mode, ways[mode]]), 0.25))
		var controller = sim.play(
			ball,
			Make.shards({duration = 0.01, drift = Vector3.RIGHT * 2.0, dot_lifetime = 9.0, chunk_count = 1})
		)
		await seconds(0.3)
		var picture = await grab()
		check_equal(picture.columns(0, 68).covered(), 0, "the pixels left behind with '%s'" % mode)
		check(
			picture.count_like(Color.GREEN) > 20 and picture.count_like(Color.RED) > 20,
			"it keeps its colours"
		)
		controller.stop()
		ball.free()


func test_draw_calls_do_not_grow_with_their_number():
	var box = add(Make.box())
	var calls = []
	for count in [4, 40]:
		var controller = sim.erode(box, Make.shards({chunk_count = count, dot_lifetime = 9.0}))
		await grab_at(controller, 0.5)
		calls.append(await _draw_calls())
		controller.stop()
	check(calls[0] > 0 and calls[0] == calls[1], "the draw calls are %s" % [calls])


func test_a_volume_knocks_out_the_shards_in_it():
	var wall = add(Make.box(Make.flat(Color.GREEN), Vector3(2, 2, 0.05)))
	var whole = await grab()
	var volume = add(Make.volume([wall], {effect = Make.shards({chunk_count = 60})}))
	await seconds(0.4)
	var picture = await grab()
	check(not picture.is_covered(pixel_of(Vector3.ZERO)), "there is a hole")
	check_near(picture.share_gone(), PI / 16.0, 0.08, "the share that has gone")
	volume.free()
	await seconds(0.3)
	check_equal((await grab()).differences(whole, exactly), 0, "the pixels that differ once it has healed")


func test_they_cross_over_in_a_morph():
	var source = add(Make.ball(Make.flat(Color.GREEN), 0.25), Vector3.LEFT * 0.7)
	var destination = add(Make.ball(Make.flat(Color.RED), 0.25), Vector3.RIGHT * 0.7)
	var controller = sim.morph(source, destination, Make.shards({turbulence = 0.0}))
	check(
		(await grab_at(controller, 0.5)).columns(40, 88).count_like(Color.GREEN) > 50,
		"shards are between the ends"
	)
	await until_finished(controller)
	var picture = await grab()
	check_equal(picture.count_like(Color.RED), picture.covered(), "the pixels of the destination")


func test_they_keep_the_holes_of_another_effect_and_the_copies_of_a_multimesh():
	var multimesh = Make.with(MultiMesh.new(), {transform_format = 1, use_colors = true, instance_count = 2})
	var paint = Make.with(Make.flat(), {vertex_color_use_as_albedo = true, cull_mode = 2})
	multimesh.mesh = Make.with(QuadMesh.new(), {size = Vector2.ONE * 0.9, material = paint})
	for index in 2:
		multimesh.set_instance_transform(index, Transform3D(Basis(), Vector3(index - 0.5, 0, 0)))
		multimesh.set_instance_color(index, [Color.RED, Color.BLUE][index])
	var part = Make.with(MultiMeshInstance3D.new(), {multimesh = multimesh})
	var target = add(Make.group([part]))
	var holed = await grab_at(sim.erode(part, Make.cut({edge_width = 0.001})), 0.4)
	var controller = sim.erode(target, Make.shards())
	await grab_at(controller, JUST_OPEN)
	check(controller.get_chunk_positions().size() > 15, "the shards are drawn")
	_check_alike(await grab(), holed, "from the holed part")
