extends "res://tests/support/dot_shader_case.gd"
## Dots leave with the colour, place and presence that their surface has by then.

const GREEN := "void fragment() { ALBEDO = vec3(0.0, 1.0, 0.0); }"


## Checks the dots that `target` sheds once `change` has been called, some time into an effect.
func _check_dots_after(target, change, what):
	add(target)
	var controller = sim.erode(target, Make.still({hibernate_seconds = INF, edge_width = 0.001}))
	await frames(10)
	change.call()
	await frames(20)
	var whole = await grab()
	controller.progress = 1.0
	await until_shed(controller)
	var dots = {positions = controller.get_dot_positions(), colors = controller.get_dot_colors()}
	var result = compare(dots, whole, whole)
	check(is_right(result), "the dots match %s: %s" % [what, describe(result)])
	controller.stop()
	target.free()


func test_dots_follow_a_surface_that_a_uniform_moves_or_cuts():
	var code = """uniform float lift; uniform float side = 1.0; void vertex() { VERTEX.y += lift; }
		void fragment() { if (side * (UV.x - 0.5) < 0.0) { discard; } ALBEDO = vec3(0.0, 1.0, 0.0); }"""
	for change in [["lift", 0.6], ["side", -1.0]]:
		var material = _shaded(code)
		var call = func(): material.set_shader_parameter(change[0], change[1])
		await _check_dots_after(Make.quad(material, 0.7), call, "a new " + change[0])


func test_dots_follow_a_global_uniform():
	RenderingServer.global_shader_parameter_add("gust", RenderingServer.GLOBAL_VAR_TYPE_FLOAT, 0.0)
	var material = _shaded("global uniform float gust; void vertex() { VERTEX.x += gust; }" + GREEN)
	var blow = func(): RenderingServer.global_shader_parameter_set("gust", 0.6)
	await _check_dots_after(Make.quad(material, 0.7), blow, "a gust")


func test_dots_follow_a_billboard_as_the_camera_turns():
	var banner = Make.quad(Make.paint({billboard_mode = BaseMaterial3D.BILLBOARD_ENABLED}))
	banner.mesh.size = Vector2(0.5, 1.8)
	banner.rotation.z = 0.7
	await _check_dots_after(banner, func(): camera.rotation.z = PI / 2.0, "a billboard")


func test_dots_of_a_timed_effect_leave_from_where_time_has_moved_the_surface():
	var quad = add(Make.quad(_shaded("void vertex() { VERTEX.x += 2.0 * TIME; }"), 0.1))
	var controller = sim.play(quad, Make.still({duration = 1.0}))
	await seconds(0.9)
	check_between(Make.bounds(controller.get_dot_positions()).size.x, 1.3, 2.1, "the length of their trail")


func test_dots_have_the_frame_that_a_sprite_shows():
	var paint = func(uv): return Color(Make.quarter_at(uv), float(uv.y < 0.25 or uv.y > 0.75))
	var sheet = {texture = Make.texture(64, paint), hframes = 2, vframes = 2, pixel_size = 0.04}
	var sprite = Make.with(Sprite3D.new(), sheet)
	await _check_dots_after(sprite, func(): sprite.frame = 3, "another frame of a sheet")

	var clip = SpriteFrames.new()
	for top in [true, false]:
		var color = Color.RED if top else Color.GREEN
		clip.add_frame("default", Make.texture(32, func(uv): return Color(color, float((uv.y < 0.5) == top))))
	var animated = Make.with(AnimatedSprite3D.new(), {sprite_frames = clip, pixel_size = 0.04, billboard = 1})
	animated.rotation.y = 1.0
	await _check_dots_after(animated, func(): animated.frame = 1, "another frame of an animation")


func test_voxels_of_a_shader_stay_in_view_when_they_are_aimed_or_retuned():
	var quad = add(Make.quad(_shaded(GREEN), 1.5))
	var player = Make.with(DissolvePlayer.new(), {effect = Make.voxels({scatter_speed = 0.0})})
	quad.add_child(player)
	player.progress = 0.01
	await frames(10)
	var whole = (await grab()).covered()
	player.effect.dot_size = 0.11
	for frame in 5:
		check_near((await grab()).covered(), whole, 0.2 * whole, "the pixels in frame %d of a retune" % frame)
	var controller = sim.erode(quad, Make.voxels({scatter_speed = 0.0}))
	await frames(10)
	controller.along(Vector3.RIGHT)
	for frame in 5:
		check_near((await grab()).covered(), whole, 0.2 * whole, "the pixels in frame %d of an aim" % frame)


func test_dots_follow_an_overlay_that_comes_and_goes():
	var flash = Make.paint({transparency = 1, albedo_color = Color(1, 0, 0, 0.6)})
	var quad = Make.quad(Make.flat(Color.BLUE), 1.2)
	await _check_dots_after(quad, func(): quad.material_overlay = flash, "a new overlay")
	var flashed = Make.with(Make.quad(Make.flat(Color.BLUE), 1.2), {material_overlay = flash})
	await _check_dots_after(flashed, func(): flashed.material_overlay = null, "what was under an overlay")
