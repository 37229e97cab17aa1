extends "res://tests/support/dot_case.gd"
## A Vulkan device with 16 varyings leaves a shader one. A shader that takes all but one of this device's
## is in the same position.

## `LIMIT_MAX_SHADER_VARYINGS`, and those that the engine takes.
const LIMIT := 48
const RESERVED := 15


func _ready():
	light_flatly()


func _crowded_material():
	var count = RenderingServer.get_rendering_device().call("limit_get", LIMIT) - RESERVED - 1
	var code = """shader_type spatial; varying vec3 hue; varying float spare[%d];
		void vertex() { hue = vec3(0.0, 1.0, 0.0); } void fragment() { ALBEDO = hue; }"""
	return Make.shaded(code % (count - 1))


func _has_no_limit():
	return skip_if(RenderingServer.get_rendering_device() == null)


func test_every_cut_fits_in_one_varying_with_the_same_holes():
	if _has_no_limit():
		return
	var ramp = Make.texture(32, func(uv): return Color.WHITE * uv.length() / 1.5)
	var variants = [
		{},
		{use_object_space = false},
		{pattern = DissolveEffect.PATTERN_TEXTURE, pattern_texture = ramp},
	]
	for settings in variants:
		var pictures = []
		for material in [Make.paint({albedo_color = Color.GREEN}), _crowded_material()]:
			var quad = add(Make.quad(material, 1.6), Vector3(0.1, 0.1, 0.0))
			var volume = add(Make.volume([quad], {radius = 0.3}))
			var controller = sim.erode(quad, Make.cut(settings.merged({edge_width = 0.001})))
			await frames(3)
			pictures.append(await grab_at(controller, 0.4))
			volume.free()
			quad.free()
		check_between(pictures[1].count_like(Color.GREEN), 2000, 8000, "the pixels left with %s" % settings)
		check_between(pictures[1].differences(pictures[0]), 0, 100, "those that differ with %s" % settings)


func test_a_shader_with_one_varying_left_is_asked_for_its_dots():
	if not _has_no_limit():
		await check_dots(Make.quad(_crowded_material(), 1.5), "a crowded shader")


func test_of_nested_cuts_with_one_varying_left_one_is_drawn():
	if _has_no_limit():
		return
	var parent = add(Make.group([Make.quad(_crowded_material())]))
	sim.erode(parent, Make.cut({edge_width = 0.001})).progress = 0.5
	var picture = await grab_at(sim.erode(parent.get_child(0), Make.cut({edge_width = 0.001, seed = 2})), 0.5)
	check_near(picture.count_like(Color.GREEN), 0.5 * picture.area(), 0.06 * picture.area(), "the pixels left")
