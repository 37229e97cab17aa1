extends "res://tests/support/case.gd"
## Hand-written and visual shaders, as people really save them.

const HEAD := "shader_type spatial;\n"
const GREEN := "void fragment() {\n\tALBEDO = vec3(0.1, 0.8, 0.2);\n}\n"
const FOLDER := "user://shäders and ∂ata"
const SHADERS := {
	empty = HEAD,
	only_vertex = HEAD + "void vertex() { VERTEX *= 1.1; }",
	only_light = HEAD + "void light() { DIFFUSE_LIGHT += vec3(0.0, step(0.5, dot(NORMAL, LIGHT)), 0.0); }",
	odd_spacing = "  shader_type\n\tspatial\n;void\nfragment\n(\n)\n{{ALBEDO=vec3(1,0,0);}}// }",
	comments = "/* void fragment() { é */" + HEAD + "// 日本語 void vertex() {\n" + GREEN,
	macros =
	(
		HEAD
		+ "#define PAINT(c) ALBEDO = c;\n#define ENTRY void fragment()\n"
		+ "#if 0\n}\n#endif\nENTRY { PAINT(vec3(0, 1, 0)) }"
	),
	clashes =
	(
		HEAD
		+ "uniform float dissolve_front = 0.5; uniform float _key = 1.0; varying vec3 dissolve_noise_at;\n"
		+ "const float DISSOLVE_UNSHADED = 0.2; float dissolve_key(float x) { return x * _key; }\n"
		+ "void fragment() { float _depth = DISSOLVE_UNSHADED;"
		+ "ALBEDO = vec3(dissolve_key(dissolve_front), 1, _depth); }"
	),
	discards = HEAD + "void fragment() { if (fract(UV.y * 5.0) < 0.3) { discard; } }",
	world_vertex =
	HEAD + "render_mode world_vertex_coords; void vertex() { VERTEX.y += 0.1 * sin(VERTEX.x * 5.0); }",
	skips_transform =
	(
		HEAD
		+ "render_mode skip_vertex_transform; void vertex() { VERTEX = (MODELVIEW_MATRIX * vec4(VERTEX, 1.0)).xyz;"
		+ "NORMAL = mat3(MODELVIEW_MATRIX) * NORMAL; }"
	),
	structs =
	(
		HEAD
		+ "struct Ink { vec3 color; }; const vec3 INKS[2] = {vec3(0, 1, 1), vec3(1)}; group_uniforms ink;\n"
		+ 'uniform int ink : hint_enum("a}", "b;") = 0; group_uniforms;\n'
		+ "void fragment() { ALBEDO = Ink(INKS[ink]).color; }"
	),
}


func skips_all():
	return is_short_run_in(VULKAN)


func _check(material, what):
	var ball = add(Make.ball(material), Vector3(0.05, 0, 0))
	await check_cuts_cleanly(ball, what)
	ball.free()


func _saved(file_name, text):
	DirAccess.make_dir_recursive_absolute(FOLDER.path_join(file_name).get_base_dir())
	var file = FileAccess.open(FOLDER.path_join(file_name), FileAccess.WRITE)
	file.store_buffer(text.to_utf8_buffer())
	file.close()
	return FOLDER.path_join(file_name)


func test_any_shape_of_shader_keeps_its_look():
	view.size = Vector2i(64, 64)
	for title in SHADERS:
		await _check(Make.shaded(SHADERS[title]), title)


func test_files_with_a_bom_crlf_and_relative_includes():
	_saved("inc/ink.gdshaderinc", "// Grün\r\nvec3 ink() { return vec3(0.1, 0.8, 0.2); }\r\n")
	var code = HEAD + '#include "inc/ink.gdshaderinc"\nvoid fragment() {\n\tALBEDO = ink();\n}'
	await _check(Make.shaded(load(_saved("a.gdshader", char(0xFEFF) + code.replace("\n", "\r\n")))), "a file")


func test_textures_arrays_and_default_textures_carry_over():
	var code = (
		HEAD
		+ "uniform sampler2D given; uniform sampler2D fallback; uniform vec3 tints[2]; uniform sampler2D more[2];"
	)
	code += "void fragment() { ALBEDO = texture(given, UV).rgb * tints[1]"
	code += " + 0.4 * texture(fallback, UV.yx).rgb * texture(more[1], UV * 3.0).rgb; }"
	var tints = PackedVector3Array([Vector3.ONE, Vector3(0.2, 0.6, 0.4)])
	var material = Make.shaded(
		code, {given = Make.quartered(), tints = tints, more = [Make.disc(), Make.quartered()]}
	)
	material.shader.set_default_texture_parameter("fallback", Make.quartered())
	await _check(material, "a textured shader")


func test_visual_shaders():
	var shader = VisualShader.new()
	shader.add_node(
		VisualShader.TYPE_FRAGMENT,
		Make.with(VisualShaderNodeTexture.new(), {texture = Make.quartered()}),
		Vector2.ZERO,
		2
	)
	shader.connect_nodes(VisualShader.TYPE_FRAGMENT, 2, 0, VisualShader.NODE_ID_OUTPUT, 0)
	await frames(2)
	var material = Make.shaded(shader)
	await _check(material, "a visual shader")
	var colors = Array(DissolveSim.sample(add(Make.quad(material)), 0.5, 100).colors)
	check(Make.QUARTERS.all(func(color): return color in colors), "its dots have its texture's colours")


func test_instance_uniforms_survive_thousands_of_effects():
	var code = (
		HEAD
		+ "render_mode unshaded; instance uniform vec3 tint : source_color; void fragment() { ALBEDO = tint; }"
	)
	var ball = add(Make.ball(Make.shaded(code)))
	ball.set_instance_shader_parameter("tint", Color.GREEN)
	await check_cuts_cleanly(ball, "a tinted ball")
	var whole = await grab()
	var crowd = add(
		Make.group(range(100).map(func(_index): return Make.box(Make.paint(), Vector3.ONE * 0.1)))
	)
	for round in 30:
		sim.erode(crowd, Make.cut()).progress = 0.5
		sim.erode(ball, Make.cut()).progress = 0.5
		await RenderingServer.frame_post_draw
		sim.stop_all()
	check_equal((await grab()).differences(whole), 0, "the pixels changed")
	check(whole.count_like(Color.GREEN) > 5000, "the tint shows")


func test_a_shader_can_include_the_cut_itself():
	var include = '#include "res://addons/dissolve/shaders/%s.gdshaderinc"\n'
	var code = HEAD + "render_mode unshaded;\n" + include % "cut"
	code += "void vertex() {\n" + include % "cut_vertex" + "}\nvoid fragment() {\nif (UV.x > 0.5) {\n"
	var quad = add(
		Make.quad(Make.shaded(load(_saved("own.gdshader", code + include % "cut_fragment" + "}\n}"))))
	)
	check_equal((await grab()).share_gone(), 0.0, "the share gone with no effect")
	var picture = await grab_at(sim.erode(quad, Make.cut({noise_scale = 12.0, edge_width = 0.001})), 0.6)
	check_near(picture.share_gone(), 0.3, 0.04, "the share gone, with only one half cut")


func test_a_shader_that_cannot_be_spliced_falls_back_with_one_warning():
	var material = Make.shaded(HEAD + 'uniform int padding : hint_enum("%s");' % "a".repeat(1 << 20))
	material.resource_name = 'x"; void fragment() { oops'
	expect_message("cannot be spliced, as it is longer than")
	for repeat in 2:
		var quad = add(Make.quad(material))
		var picture = await grab_at(sim.erode(quad, Make.cut({edge_width = 0.001})), 0.5)
		check_near(picture.share_gone(), 0.5, 0.05, "the share gone")
		quad.free()
