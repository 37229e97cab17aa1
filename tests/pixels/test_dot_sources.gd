extends "res://tests/support/dot_shader_case.gd"
## Dots, voxels and chunks stand for what the camera sees: its colour, its place and its look.

const CHUNKS := {surface_enabled = false, dots_enabled = false, chunks_enabled = true, scatter_speed = 0.0}
const INTERIOR := {interior_enabled = true, interior_color = Color.CYAN, edge_width = 0.001}
const TEAM := "instance uniform vec4 team : source_color = vec4(1.0); void fragment() { ALBEDO = team.rgb; }"


func skips_all():
	return is_short_run_in(VULKAN)


func _halves(top, bottom):
	return Make.texture(32, func(uv): return top if uv.y < 0.5 else bottom)


func _see_in_perspective():
	camera.set_perspective(30.0, 0.1, 50.0)
	camera.position.z = 4.0


## Checks that hardly anything of `effect` is drawn where the camera saw nothing, in any of its first frames.
func _check_nothing_strays(target, effect, progress, what):
	await frames(2)
	var whole = await grab()
	var controller = sim.erode(target, effect)
	controller.progress = progress
	var most = 0
	for frame in 8:
		var picture = await grab()
		var strays = 0
		for index in range(0, picture.area(), 7):
			var pixel = Vector2i(index % view.size.x, floori(float(index) / view.size.x))
			strays += 7 if picture.is_covered(pixel) and not whole.is_covered(pixel) else 0
		most = maxi(most, strays)
	var drawn = (await grab()).covered()
	check_between(most, 0, 0.15 * drawn, "the pixels of %s where nothing was" % what)
	check(drawn >= 0.05 * whole.covered(), "%s are drawn" % what)
	controller.stop()


func _check_only_the_seen_is_shed(target, what):
	await _check_nothing_strays(target, Make.still({dot_scale = 0.6}), 1.0, "the dots of " + what)
	await _check_nothing_strays(target, Make.voxels({dot_size = 0.05}), 0.0, "the voxels of " + what)
	await _check_nothing_strays(target, Make.effect(CHUNKS), 0.0001, "the chunks of " + what)
	target.free()


## A small green square, and beside it a red one with `properties`.
func _pair(properties, material = Make.flat(Color.RED)):
	var seen = Make.with(Make.quad(Make.flat(Color.GREEN), 0.8), {position = Vector3.LEFT * 0.5})
	var unseen = Make.with(Make.quad(material, 0.8), properties.merged({position = Vector3.RIGHT * 0.5}))
	return add(Make.group([seen, unseen]))


func test_dots_have_the_colour_that_a_shader_works_out():
	var parameters = {
		skin = _halves(Color.FOREST_GREEN, Color.PERU),
		mask = _halves(Color.WHITE, Color.BLACK),
		grey = _halves(Color.GRAY, Color.DIM_GRAY),
		dye = Color.ORANGE,
	}
	var uniforms = """uniform sampler2D mask : source_color; uniform sampler2D grey;
		uniform sampler2D skin : source_color; uniform vec3 dye : source_color;
		uniform bool is_off = false; uniform float sheen = 0.0;"""
	var bodies = {
		"a side texture": """vec4 texel = texture(skin, UV); vec3 body = texel.rgb;
			vec3 extra = sheen * texture(mask, UV).rgb; ALBEDO = body + extra;""",
		"a branch": "if (is_off) { ALBEDO = texture(mask, UV).rgb; } else { ALBEDO = dye; }",
		"a tint mask": "ALBEDO = texture(skin, UV).rgb * mix(vec3(1.0), dye, texture(mask, UV).r);",
		"a blend": "ALBEDO = mix(texture(skin, UV).rgb, dye, UV.x);",
		"emission": "ALBEDO = vec3(0.0); EMISSION = dye;",
		"a linear sampler": "ALBEDO = texture(grey, UV).rgb;",
	}
	for what in bodies:
		var material = _shaded(uniforms + "void fragment() { %s }" % bodies[what], parameters)
		await check_dots(Make.quad(material, 1.5), what)


func test_dots_have_the_colour_of_standard_layers():
	var layers = {
		"a detail layer": {detail_enabled = true, detail_albedo = Make.quartered()},
		"emission": {albedo_color = Color.BLACK, emission_enabled = true, emission = Color.CYAN},
		"a triplanar texture": {albedo_texture = Make.quartered(), uv1_triplanar = true},
	}
	for what in layers:
		await check_dots(Make.quad(Make.paint(layers[what]), 1.5), what)


func test_dots_have_the_colour_of_next_passes_and_overlays():
	var base = {albedo_color = Color(0.3, 0.5, 0.7)}
	# Mobile halves all that it draws and doubles the picture, so there a multiplying pass comes out too dark.
	for blend in 3 if RenderingServer.get_current_rendering_method() == "mobile" else 4:
		var layer = Make.paint({transparency = 1, blend_mode = blend, albedo_color = Color(0.9, 0.3, 0.5, 0.6)})
		await check_dots(Make.with(Make.quad(Make.paint(base)), {material_overlay = layer}), "blend %d" % blend)
	var decal = Make.paint({transparency = 1, albedo_texture = Make.disc()})
	await check_dots(Make.quad(Make.paint(base.merged({next_pass = decal}))), "a next pass")
	var hull = _shaded("render_mode cull_front; void vertex() { VERTEX += NORMAL * 0.03; }")
	await check_dots(Make.ball(Make.paint(base.merged({next_pass = hull}))), "what an outline surrounds")


func test_glass_that_reads_the_screen_sheds_what_transparent_glass_does():
	var code = """uniform sampler2D behind : hint_screen_texture; uniform vec3 dye : source_color;
		void fragment() { vec3 screen = texture(behind, SCREEN_UV).rgb; ALBEDO = %s; }"""
	var dye = Color(0.1, 0.6, 0.8)
	var kinds = {
		mixed = _shaded(code % "mix(screen, dye, 0.3)", {dye = dye}),
		tinted = _shaded(code % "screen * dye", {dye = dye}),
		refracting = Make.paint({albedo_color = Color(dye, 0.3), refraction_enabled = true}),
		transparent = Make.paint({albedo_color = Color(dye, 0.3), transparency = 1}),
	}
	for kind in kinds:
		var color = (await still_dots(add(Make.quad(kinds[kind])))).colors[0]
		check(Picture.is_like(color, dye, 0.04), "%s glass sheds its dye, not %s" % [kind, color])


func test_lines_that_are_some_pixels_wide_shed_dots():
	var code = """varying vec2 place; void vertex() { place = VERTEX.xy; }
		float lines(vec2 p) { vec2 g = abs(fract(p) - 0.5) / fwidth(p); return min(g.x, g.y); }
		void fragment() { if (lines(%s * 4.0) > 4.0) { discard; } ALBEDO = vec3(0.0, 1.0, 1.0); }"""
	for source in ["UV", "place"]:
		await check_dots(Make.quad(_shaded(code % source), 1.5), "a grid on " + source)
		_see_in_perspective()


func test_parts_that_share_a_material_shed_their_own_instance_uniforms():
	var material = _shaded(TEAM)
	var pair = _pair({}, material)
	pair.get_child(0).material_override = material
	pair.get_child(0).set_instance_shader_parameter("team", Color.FOREST_GREEN)
	pair.get_child(1).set_instance_shader_parameter("team", Color.ORANGE)
	await check_dots(pair, "two teams")


func test_a_sprite_with_an_override_sheds_the_overrides_colour():
	var look = {texture = Make.quartered(), material_override = Make.flat(Color.TEAL)}
	await check_dots(Make.with(Sprite3D.new(), look), "the override")
	var tinted = {modulate = Color.RED, material_override = _shaded("void fragment() { ALBEDO = COLOR.rgb; }")}
	await check_dots(Make.with(Sprite3D.new(), look.merged(tinted, true)), "its tint")


func test_no_dot_has_a_wrong_colour_in_the_first_frames():
	var quad = add(Make.quad(_shaded("void fragment() { ALBEDO = vec3(0.0, step(0.0, UV.x), 0.0); }"), 1.5))
	var controller = sim.erode(quad, Make.still({edge_width = 0.001, edge_emission = 0.0}))
	controller.progress = 1.0
	var wrong = 0
	for frame in 10:
		var picture = await grab()
		wrong += picture.covered() - picture.count_like(Color.GREEN)
		for color in controller.get_dot_colors():
			wrong += 0 if Picture.is_like(color, Color.GREEN, 0.1) else 1
	check_equal(wrong, 0, "the pixels and dots of another colour")
	check(not controller.get_dot_colors().is_empty(), "there are dots")


func test_dots_take_on_a_shaders_new_values_and_sample_asks_it_too():
	var code = "uniform vec3 dye : source_color; void fragment() { ALBEDO = dye; }"
	var material = _shaded(code, {dye = Color.RED})
	var quad = add(Make.quad(material))
	check_near(DissolveSim.sample(quad, 0.0, 50).colors[0].r, 1.0, 0.01, "the red of a sample")
	check_near(DissolveSim.sample(quad, 0.0, 50).colors[0].g, 0.0, 0.01, "its green")
	var controller = sim.erode(quad, Make.still())
	await frames(6)
	material.set_shader_parameter("dye", Color.BLUE)
	await frames(6)
	controller.progress = 1.0
	await until_shed(controller)
	check(Picture.is_like(controller.get_dot_colors()[0], Color.BLUE, 0.02), "dots leave in the new colour")


func test_discarded_texels_shed_nothing():
	var codes = {
		"fragment()": "void fragment() { if (UV.x < 0.5) { discard; } }",
		"light()": "void light() { if (UV.x < 0.5) { discard; } DIFFUSE_LIGHT += vec3(0.5); }",
		"a scissor": "void fragment() { ALPHA = UV.x; ALPHA_SCISSOR_THRESHOLD = 0.5; }",
	}
	sun.show()
	for what in codes:
		await _check_only_the_seen_is_shed(add(Make.quad(_shaded(codes[what]), 1.8)), "what %s cuts" % what)


func test_stencilled_texels_shed_nothing():
	var writes = "render_mode depth_draw_never; stencil_mode write, compare_always, 3;"
	var window = Make.with(_shaded(writes + "void fragment() { ALPHA = 0.0; }"), {render_priority = -1})
	add(Make.quad(window, 1.0))
	var reads = _shaded("stencil_mode read, compare_equal, 3; void fragment() { ALPHA = 1.0; }")
	await _check_only_the_seen_is_shed(add(Make.quad(reads, 1.8), Vector3.FORWARD), "a stencilled square")


func test_other_levels_of_detail_shed_nothing():
	await _check_only_the_seen_is_shed(_pair({visibility_range_begin = 30.0}), "a far level")
	await _check_only_the_seen_is_shed(_pair({visibility_range_end = 3.0}), "a near level")


func test_culled_layers_shed_nothing():
	camera.cull_mask = 1
	await _check_only_the_seen_is_shed(_pair({layers = 2}), "a culled layer")


func test_faded_objects_shed_nothing():
	var clear = Make.paint({transparency = BaseMaterial3D.TRANSPARENCY_ALPHA, albedo_color = Color(1, 0, 0, 0)})
	await _check_only_the_seen_is_shed(_pair({}, clear), "a clear material")
	var far = {distance_fade_mode = 1, distance_fade_min_distance = 20.0, distance_fade_max_distance = 30.0}
	await _check_only_the_seen_is_shed(_pair({}, Make.paint(far)), "a distance fade")
	if RenderingServer.get_current_rendering_method() == "forward_plus":
		await _check_only_the_seen_is_shed(_pair({transparency = 1.0}), "a transparent instance")


func test_dots_start_where_a_material_moves_the_surface():
	await check_dots(Make.quad(_shaded("void vertex() { VERTEX.y += 0.5; }"), 0.8), "what vertex() lifts")
	var banner = Make.quad(Make.paint({billboard_mode = BaseMaterial3D.BILLBOARD_ENABLED}))
	banner.mesh.size = Vector2(1.8, 0.6)
	await check_dots(Make.with(banner, {rotation = Vector3(0, 0, PI / 2.0)}), "a billboard")
	_see_in_perspective()
	var weapon = Make.quad(Make.paint({use_fov_override = true, fov_override = 50.0}), 1.0)
	await check_dots(Make.with(weapon, {position = Vector3(0.9, -0.7, 0)}), "a first-person weapon")


func test_dots_lie_between_the_moved_vertices_of_a_coarse_mesh():
	for move in ["0.5 * pow(1.0 - UV.y, 3.0)", "VERTEX_ID % 2 == 0 ? 0.3 : -0.3"]:
		await check_dots(Make.quad(_shaded("void vertex() { VERTEX.x += %s; }" % move), 0.6), move)


func test_dots_are_displaced_along_the_tangents_of_a_bent_limb():
	# Compatibility's skinning decodes tangents wrongly: it turns this strip's 57 degrees out of its plane.
	if skip_if(RenderingServer.get_rendering_device() == null):
		return
	var limb = Make.rigged(Make.strip(), _shaded("void vertex() { VERTEX += TANGENT * 0.25; }"))
	Make.bend(limb, 1.4)
	await check_dots(limb, "the limb")


func test_a_local_of_light_may_share_its_name_with_a_later_uniform():
	var code = """void light() { float dye = 0.5; DIFFUSE_LIGHT += vec3(dye); }
		uniform vec3 dye : source_color; void fragment() { ALBEDO = dye; }"""
	await check_dots(Make.quad(_shaded(code, {dye = Color.TEAL}), 1.5), "the uniform")


func test_dots_leave_from_where_an_instance_has_moved_to():
	for surfaces in [1, 2]:
		var mesh = ArrayMesh.new()
		for surface in surfaces:
			mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, BoxMesh.new().get_mesh_arrays())
		var many = Make.with(MultiMesh.new(), {transform_format = 1, mesh = mesh, instance_count = 5000})
		many.visible_instance_count = 1
		many.set_instance_transform(0, Transform3D.IDENTITY)
		var target = add(Make.with(MultiMeshInstance3D.new(), {multimesh = many}))
		var controller = sim.erode(target, Make.still())
		await frames(5)
		many.set_instance_transform(0, Transform3D(Basis(), Vector3(50, 0, 0)))
		await frames(10)
		controller.progress = 1.0
		await until_shed(controller)
		var middle = Make.mean(controller.get_dot_positions())
		check_near(middle, Vector3(50, 0, 0), 0.2, "the middle of the dots of %d surfaces" % surfaces)
		check_equal((await grab()).covered(), 0, "the pixels left behind")
		controller.stop()
		target.free()


func _check_chunks_keep_the_look(target, what):
	await frames(2)
	var whole = await grab()
	var controller = sim.erode(target, Make.effect(CHUNKS))
	var changed = (await grab_at(controller, 0.0001)).differences(whole)
	check_between(changed, 0, 0.02 * whole.covered(), "the pixels of %s that chunks change" % what)


func test_chunks_keep_instance_uniforms():
	var pair = _pair({}, _shaded(TEAM))
	pair.get_child(1).set_instance_shader_parameter("team", Color.BLUE)
	await _check_chunks_keep_the_look(pair, "a team colour")


func test_chunks_of_a_skinned_mesh_keep_its_custom_channels():
	var code = "varying vec3 hue; void vertex() { hue = CUSTOM0.rgb; } void fragment() { ALBEDO = hue; }"
	var strip = add(Make.rigged(CapsuleMesh.new(), _shaded(code)))
	var skin = strip.get_node("Skin")
	var arrays = skin.mesh.surface_get_arrays(0)
	arrays[Mesh.ARRAY_CUSTOM0] = PackedFloat32Array()
	for vertex in arrays[Mesh.ARRAY_VERTEX]:
		arrays[Mesh.ARRAY_CUSTOM0].append_array([0.1, 0.9, 0.4])
	skin.mesh = ArrayMesh.new()
	var format = Mesh.ARRAY_CUSTOM_RGB_FLOAT << Mesh.ARRAY_FORMAT_CUSTOM0_SHIFT
	skin.mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [], {}, format)
	skin.material_override = _shaded(code)
	await _check_chunks_keep_the_look(strip, "a custom channel")


func test_chunks_keep_transparency():
	await _check_chunks_keep_the_look(_pair({transparency = 0.5}), "a half transparent part")


func test_chunks_keep_a_label():
	if skip_if(not has_fonts()):
		return
	var pair = _pair({})
	pair.add_child(Make.with(Label3D.new(), {text = "BOSS", font_size = 96, position = Vector3.UP * 0.7}))
	await _check_chunks_keep_the_look(pair, "a labelled target")


func test_sprites_and_labels_fly_off_as_chunks():
	if skip_if(not has_fonts()):
		return
	var label = Make.with(Label3D.new(), {text = "BOSS", font_size = 64})
	for flat in [Make.with(Sprite3D.new(), {texture = Make.quartered(), pixel_size = 0.004}), label]:
		add(flat, Vector3.DOWN * 0.6)
		await frames(2)
		var whole = await grab()
		var rising = {drift = Vector3.UP * 4.0, dot_lifetime = 3.0, duration = 0.05}
		sim.play(flat, Make.effect(CHUNKS.merged(rising)))
		await seconds(0.3)
		var risen = await grab()
		var upper = 0
		for index in risen.area() >> 1:
			upper += int(risen.is_covered(Vector2i(index % view.size.x, floori(float(index) / view.size.x))))
		check_between(upper, 0.1 * whole.covered(), INF, "the pixels of a %s that rose" % flat.get_class())
		flat.free()
		await seconds(3.0)


func test_an_interior_leaves_the_back_of_an_open_sheet_as_it_is():
	var two_sided = Make.with(Make.flat(Color.RED), {cull_mode = BaseMaterial3D.CULL_DISABLED})
	for material in [two_sided, Make.flat(Color.RED)]:
		var cape = add(Make.with(Make.quad(material), {rotation = Vector3(0, PI, 0)}))
		var picture = await grab_at(sim.erode(cape, Make.cut(INTERIOR)), 0.4)
		check_equal(picture.count_like(Color.CYAN), 0, "the pixels of the interior")
		cape.free()
	var ball = await grab_at(sim.erode(add(Make.ball(two_sided)), Make.cut(INTERIOR)), 0.4)
	check(ball.count_like(Color.CYAN) > 500, "a closed shape of the same material is filled")


func test_chunks_leave_the_game_its_instance_slots():
	# In a browser the wall alone has more instances than the engine has slots for.
	if skip_if(OS.has_feature("web")):
		return
	var material = _shaded(TEAM)
	var wall = add(Node3D.new())
	for index in 144:
		var brick = Make.quad(material, 0.11)
		brick.position = Vector3(index % 12 - 5.5, floori(index / 12.0) - 5.5, 0) * 0.125
		brick.set_instance_shader_parameter("team", Color.FOREST_GREEN)
		wall.add_child(brick)
	await _check_chunks_keep_the_look(wall, "a wall of 144 bricks")
	var bystander = add(Make.quad(material, 0.15), Vector3.RIGHT * 0.88)
	bystander.set_instance_shader_parameter("team", Color.BLUE)
	await frames(2)
	var shown = (await grab()).color(pixel_of(bystander.position))
	check(Picture.is_like(shown, Color.BLUE, 0.1), "a blue object made meanwhile, %s, is blue" % shown)


func test_an_outline_hull_does_not_fill_the_holes_of_glass():
	var glass = """render_mode unshaded, depth_draw_always; uniform sampler2D behind : hint_screen_texture;
		void fragment() { ALBEDO = texture(behind, SCREEN_UV).rgb; }"""
	var hull = """render_mode unshaded, cull_front; void vertex() { VERTEX += NORMAL * 0.04; }
		void fragment() { ALBEDO = vec3(0.0); ALPHA = 1.0; }"""
	var outline = Make.with(_shaded(hull), {render_priority = 1})
	var ball = add(Make.ball(Make.with(_shaded(glass), {next_pass = outline})))
	var before = (await grab()).count_like(Color.BLACK)
	var half = await grab_at(sim.erode(ball, Make.cut({edge_width = 0.001, edge_emission = 0.0})), 0.5)
	check_between(half.count_like(Color.BLACK), 1, before, "the dark pixels at 0.5")


func test_a_mirrored_camera_sees_the_outside_of_a_target_with_an_interior():
	var ball = add(Make.ball(Make.flat(Color.RED)))
	await frames(2)
	RenderingServer.camera_set_transform(camera.get_camera_rid(), camera.transform.scaled(Vector3(-1, 1, 1)))
	var picture = await grab_at(sim.erode(ball, Make.cut(INTERIOR)), 0.25)
	check(picture.count_like(Color.RED) > picture.count_like(Color.CYAN), "most of it is its outside")


func test_a_reflection_probe_sees_the_outside_of_a_target_with_an_interior():
	# On Vulkan the engine leaks a probe's textures, which fails the run: there it runs only when asked for.
	var leaks = RenderingServer.get_rendering_device() != null
	if skip_if(leaks and not "reflection_probe" in Arguments.value_of("filter")):
		return
	add(Make.ball(Make.paint({metallic = 1.0, roughness = 0.0})))
	var ball = add(Make.with(Make.ball(Make.flat(Color.RED), 1.5), {layers = 2}), Vector3.BACK * 2.5)
	camera.cull_mask = 1
	sim.erode(ball, Make.cut(INTERIOR)).progress = 0.25
	await frames(2)
	add(Make.with(ReflectionProbe.new(), {cull_mask = 2, ambient_mode = ReflectionProbe.AMBIENT_DISABLED}))
	for frame in 24:
		await grab()
	var picture = await grab()
	var outside = picture.count_like(Color.RED, 0.3)
	check(outside > picture.count_like(Color.CYAN, 0.3) and outside > 100, "most of it is its outside")


func test_features_that_are_switched_on_mid_effect_are_followed():
	_see_in_perspective()
	var bent = {bent_normal_texture = Make.texture(4, func(_uv): return Color(1.0, 0.5, 0.5))}
	var features = {
		use_fov_override = {fov_override = 60.0},
		use_z_clip_scale = {z_clip_scale = 0.1},
		bent_normal_enabled = bent,
	}
	# Squashed depth brings the ball out in front of this.
	add(Make.quad(Make.flat(Color.BLUE), 0.5), Vector3.BACK * 1.5)
	# Bent normals steer only the light that comes from a sky.
	var halves = "shader_type sky; void sky() { COLOR = vec3(step(0.0, EYEDIR.x)); }"
	environment.sky = Make.with(Sky.new(), {sky_material = Make.shaded(halves), radiance_size = 0})
	environment.ambient_light_source = Environment.AMBIENT_SOURCE_SKY
	for feature in features:
		var material = Make.paint(features[feature])
		var ball = add(Make.ball(material))
		var controller = sim.erode(ball, Make.cut({edge_width = 0.001}))
		await grab_at(controller, 0.001)
		material.set(feature, true)
		await frames(4)
		var during = await grab_at(controller, 0.001)
		controller.stop()
		await frames(2)
		var whole = await grab()
		check_between(during.differences(whole), 0, 0.02 * whole.covered(), "the pixels that miss " + feature)
		ball.free()


## The engine writes a shader's numbers out with 14 decimals, so a smaller guard against zero becomes zero.
func test_no_shader_relies_on_a_number_that_compiles_to_zero():
	if skip_if(not ClassDB.class_exists("RegEx")):
		return
	var folder = "res://addons/dissolve/shaders/"
	var tiny = ClassDB.instantiate("RegEx")
	tiny.compile("\\de-(1[4-9]|[2-9]\\d)|\\.0{13,}[1-9]")
	for file in DirAccess.get_files_at(folder):
		check(not tiny.search(FileAccess.get_file_as_string(folder + file)), "%s has no such number" % file)
