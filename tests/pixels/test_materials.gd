extends "res://tests/support/case.gd"
## Standard materials keep their look, feature by feature, and follow the game's changes.

## Their textures are filled in by the test.
const FEATURES := [
	{transparency = 1, albedo_color = Color(1, 1, 1, 0.6)},
	{transparency = 2, albedo_texture = null},
	{transparency = 2, alpha_antialiasing_mode = 1, albedo_texture = null},
	{transparency = 2, alpha_antialiasing_mode = 2, albedo_texture = null},
	{transparency = 3, albedo_color = Color(1, 1, 1, 0.6)},
	{transparency = 4, albedo_texture = null},
	{blend_mode = 1},
	{blend_mode = 2},
	{blend_mode = 3, albedo_color = Color.GRAY},
	{blend_mode = 4},
	{cull_mode = 1},
	{cull_mode = 2},
	{depth_draw_mode = 1},
	{depth_draw_mode = 2},
	{no_depth_test = true},
	{shading_mode = 0},
	{shading_mode = 2},
	{diffuse_mode = 1},
	{diffuse_mode = 2},
	{diffuse_mode = 3},
	{specular_mode = 1, roughness = 0.3},
	{specular_mode = 2},
	{disable_ambient_light = true},
	{disable_fog = true},
	{disable_specular_occlusion = true},
	{vertex_color_use_as_albedo = true},
	{vertex_color_use_as_albedo = true, vertex_color_is_srgb = true},
	{albedo_texture = null, albedo_texture_force_srgb = true},
	{albedo_texture = null, albedo_texture_msdf = true, transparency = 1},
	{metallic = 0.7, metallic_texture = null, metallic_texture_channel = 1},
	{roughness = 0.5, roughness_texture = null, roughness_texture_channel = 4},
	{emission_enabled = true, emission = Color.DARK_GREEN},
	{emission_enabled = true, emission = Color.GRAY, emission_operator = 1, emission_texture = null},
	{emission_enabled = true, emission_texture = null, emission_on_uv2 = true},
	{normal_enabled = true, normal_texture = null},
	{bent_normal_enabled = true, bent_normal_texture = null},
	{rim_enabled = true},
	{clearcoat_enabled = true},
	{anisotropy_enabled = true, anisotropy = 0.8, roughness = 0.4},
	{ao_enabled = true, ao_texture = null, ao_light_affect = 0.5},
	{heightmap_enabled = true, heightmap_texture = null, albedo_texture = null},
	{
		heightmap_enabled = true,
		heightmap_deep_parallax = true,
		heightmap_texture = null,
		albedo_texture = null
	},
	{backlight_enabled = true, backlight = Color.RED},
	{detail_enabled = true, detail_albedo = null, detail_blend_mode = 3},
	{detail_enabled = true, detail_albedo = null, detail_uv_layer = 1, uv2_triplanar = true},
	{albedo_texture = null, uv1_scale = Vector3(3, 2, 1), uv1_offset = Vector3(0.2, 0, 0)},
	{albedo_texture = null, uv1_triplanar = true},
	{albedo_texture = null, uv1_triplanar = true, uv1_world_triplanar = true},
	{albedo_texture = null, texture_filter = 0},
	{albedo_texture = null, texture_filter = 5},
	{albedo_texture = null, texture_repeat = false, uv1_scale = Vector3(2, 2, 1)},
	{disable_receive_shadows = true},
	{billboard_mode = 1, billboard_keep_scale = true},
	{billboard_mode = 2},
	{billboard_mode = 3},
	{grow = true, grow_amount = 0.1},
	{fixed_size = true},
	{use_point_size = true},
	{use_z_clip_scale = true, z_clip_scale = 0.9},
	{use_fov_override = true},
	{proximity_fade_enabled = true},
	{distance_fade_mode = 1, distance_fade_max_distance = 14.0},
	{distance_fade_mode = 2, distance_fade_max_distance = 14.0},
	{distance_fade_mode = 3, distance_fade_max_distance = 14.0},
	{stencil_mode = 1, stencil_color = Color.GREEN, stencil_outline_thickness = 0.1},
	{stencil_mode = 2, stencil_color = Color.GREEN},
]
const FORWARD_PLUS_FEATURES := [
	{subsurf_scatter_enabled = true, subsurf_scatter_strength = 0.5},
	{subsurf_scatter_transmittance_enabled = true},
]


func _check_keeps_look(ball, what):
	var whole = await grab()
	var controller = sim.erode(ball, Make.cut({edge_width = 0.001, noise_scale = 6.0}))
	var changed = (await grab_at(controller, 0.001)).differences(whole)
	check_between(changed, 0, 0.02 * whole.covered(), "the pixels changed by %s" % [what])
	check((await grab_at(controller, 0.8)).differences(whole) > 0.2 * whole.covered(), "%s is cut" % [what])
	controller.stop()


func test_every_feature_keeps_its_look():
	if skip_if(is_short_run_in(VULKAN)):
		return
	view.size = Vector2i(64, 64)
	var arrays = (
		Make.with(SphereMesh.new(), {radius = 0.8, height = 1.6, rings = 8, add_uv2 = true}).get_mesh_arrays()
	)
	arrays[Mesh.ARRAY_COLOR] = PackedColorArray(
		Array(arrays[Mesh.ARRAY_TEX_UV]).map(func(uv): return Color(uv.x, 0.5, uv.y))
	)
	var ball = add(Make.instance(ArrayMesh.new()))
	ball.mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	var texture = Make.disc()
	var is_forward_plus = RenderingServer.get_current_rendering_method() == "forward_plus"
	var features = FEATURES
	# Software Vulkan takes seconds over each shader, and Compatibility splices the same code.
	if RenderingServer.get_rendering_device() and not Arguments.value_of("long"):
		features = FEATURES.slice(0 if is_forward_plus else 4, FEATURES.size(), 8)
	for feature in features + (FORWARD_PLUS_FEATURES if is_forward_plus else []):
		var material = Make.paint()
		# Older engines lack some of these.
		for property in feature.keys().filter(func(property): return property in material):
			material.set(property, texture if feature[property] == null else feature[property])
		ball.material_override = material
		await _check_keeps_look(ball, feature)
	ball.material_override = Make.with(ORMMaterial3D.new(), {orm_texture = texture, ao_enabled = true})
	await _check_keeps_look(ball, "an ORM material")
	ball.material_override = Make.paint({refraction_enabled = true, albedo_color = Color(0, 1, 0, 0.5)})
	await _check_keeps_look(ball, "refraction")


func test_outlines_and_overlays_go_with_the_body():
	var outline = Make.with(Make.flat(Color.BLACK), {grow = true, grow_amount = 0.1, cull_mode = 1})
	var overlay = Make.with(Make.flat(Color(0, 1, 0, 0.4)), {transparency = 1})
	var strip = add(Make.rigged(CapsuleMesh.new(), Make.paint({next_pass = outline})))
	strip.get_node("Skin").material_overlay = overlay
	strip.scale = Vector3.ONE * 0.8
	Make.bend(strip, 0.6)
	await check_cuts_cleanly(strip, "an outlined, overlaid capsule")


func test_blended_parts_keep_their_sorting():
	var glass = func(color, priority):
		return Make.paint({transparency = 1, albedo_color = color, render_priority = priority})
	var parts = [Make.box(Make.paint(), Vector3.ONE * 0.6), Make.ball(glass.call(Color(1, 0, 0, 0.5), 0))]
	parts.append(
		Make.with(Make.quad(glass.call(Color(0, 1, 0, 0.7), 1), 1.2), {position = Vector3(0.2, 0, -1)})
	)
	parts.append(Make.instance(Make.with(TorusMesh.new(), {material = glass.call(Color(0, 0, 1, 0.5), 0)})))
	parts[-1].rotation.x = 0.4
	await check_cuts_cleanly(add(Make.group(parts)), "glass around a box")


func test_a_shared_material_is_untouched():
	var material = Make.paint({albedo_color = Color.RED})
	var one = add(Make.ball(material, 0.45), Vector3.LEFT * 0.5)
	var other = add(Make.instance(one.mesh), Vector3.RIGHT * 0.5)
	var right_half = Rect2i(64, 0, 64, SIDE)
	var before = (await grab()).image.get_region(right_half)
	var picture = await grab_at(sim.erode(one, Make.cut()), 0.5)
	var changed = Picture.new(picture.image.get_region(right_half)).differences(Picture.new(before), exactly)
	check_equal(changed, 0, "the other's changed pixels")
	check(
		not one.material_override and not one.get_surface_override_material(0) and other.layers == 1,
		"so are the nodes"
	)


func test_the_hundredth_enemy_compiles_nothing():
	var shaders = {}
	for enemy in 100:
		var controller = sim.erode(add(Make.box(Make.paint({roughness = enemy / 100.0}))), Make.cut())
		controller.progress = 0.5
		await RenderingServer.frame_post_draw
		shaders[controller.get_materials()[0].shader] = true
	check_equal(shaders.size(), 1, "the number of shaders")
	check(shaders.keys()[0] != null, "there is a shader")
