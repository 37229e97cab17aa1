extends "res://tests/support/dot_case.gd"
## Still dots against thirty shaders of the kinds that games use.

const FOLDER := "res://tests/pixels/shaders/"
const BALLS := ["toon_avatar", "triplanar", "matcap", "hologram", "low_poly", "outline_hull", "snow_cover"]
const INSTANCED := ["fur_shells", "grass_field"]
## How each target is placed, where the plain placing would hide a mistake.
const POSES := {
	impostor = {rotation = Vector3(0.0, 1.1, 0.8)},
	parallax_window = {rotation = Vector3(0.3, 0.6, 0.0)},
	playing_card = {rotation = Vector3(0.0, 2.8, 0.2)},
	psx = {rotation = Vector3(-0.6, 0.3, 0.0)},
	triplanar = {rotation = Vector3(0.5, 0.4, 0.9), position = Vector3(0.2, 0.1, 0.0)},
	snow_cover = {rotation = Vector3(0.0, 0.0, 2.0), scale = Vector3(1.2, 0.8, 1.0)},
	view_model = {position = Vector3(0.5, -0.4, 0.0)},
	water = {position = Vector3(0.2, 0.0, 0.0), scale = Vector3(1.0, 0.5, 1.0)},
}


func skips_all():
	return is_short_run_in(["mobile"])


## The values of the uniforms, which the shaders share by name.
func _parameters():
	var layers = Texture2DArray.new()
	var colors = [Color.OLIVE, Color.PERU, Color.SKY_BLUE]
	layers.create_from_images(colors.map(func(color): return Make.image(4, func(_uv): return color)))
	var offsets = Image.create_empty(512, 2, false, Image.FORMAT_RGBAF)
	var vertices = _sheet().surface_get_arrays(0)[Mesh.ARRAY_VERTEX]
	for index in vertices.size():
		offsets.set_pixel(index, 1, Color(0.6 * vertices[index].y, 0.25, 0.0))
	return {
		paint = Make.texture(64, func(uv): return Make.quarter_at(uv).lerp(Color(uv.x, 0.6, uv.y), 0.4), true),
		shade_map = Make.texture(4, func(_uv): return Color.SLATE_BLUE),
		mask = Make.texture(64, func(uv): return Color.WHITE if uv.x > uv.y else Color.BLACK),
		cutout = Make.disc(),
		dyes = PackedColorArray([Color.TEAL, Color.ORANGE]),
		layers = layers,
		offsets = ImageTexture.create_from_image(offsets),
	}


## A finely divided square with every vertex attribute.
func _sheet():
	var shape = {size = Vector2(1.2, 1.2), subdivide_width = 15, subdivide_depth = 15}
	var arrays = Make.with(QuadMesh.new(), shape).get_mesh_arrays()
	arrays[Mesh.ARRAY_TEX_UV2] = PackedVector2Array()
	arrays[Mesh.ARRAY_COLOR] = PackedColorArray()
	arrays[Mesh.ARRAY_CUSTOM0] = PackedFloat32Array()
	arrays[Mesh.ARRAY_CUSTOM1] = PackedFloat32Array()
	for uv in arrays[Mesh.ARRAY_TEX_UV]:
		arrays[Mesh.ARRAY_TEX_UV2].append(Vector2(uv.y, 1.0 - uv.x) * 0.7)
		arrays[Mesh.ARRAY_COLOR].append(Color(uv.x, 1.0 - uv.x, uv.y))
		arrays[Mesh.ARRAY_CUSTOM0].append_array([0.7, 0.7, 0.0, 0.5 * uv.x])
		arrays[Mesh.ARRAY_CUSTOM1].append_array([uv.y, 0.7, 0.2, 0.0])
	var formats = Mesh.ARRAY_CUSTOM_RGBA_FLOAT << Mesh.ARRAY_FORMAT_CUSTOM0_SHIFT
	formats |= Mesh.ARRAY_CUSTOM_RGBA_FLOAT << Mesh.ARRAY_FORMAT_CUSTOM1_SHIFT
	var mesh = ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [], {}, formats)
	return mesh


## Four squares, `spacing` apart.
func _instanced(material, spacing):
	var shape = {size = Vector2(1.2, 1.2), subdivide_depth = 7}
	var many = MultiMesh.new()
	Make.with(many, {transform_format = MultiMesh.TRANSFORM_3D, use_colors = true, use_custom_data = true})
	Make.with(many, {mesh = Make.with(QuadMesh.new(), shape), instance_count = 4})
	for index in 4:
		many.set_instance_transform(index, Transform3D(Basis(), Vector3.RIGHT * (index - 1.5) * spacing))
		many.set_instance_color(index, Color(0.2 * index, 0.8, 0.1))
		many.set_instance_custom_data(index, Color(0.1 * index - 0.1, 0, 0))
	return Make.with(MultiMeshInstance3D.new(), {multimesh = many, material_override = material})


func _target(title, material):
	if title in INSTANCED:
		return _instanced(material, 0.4 if title == "grass_field" else 0.0)
	var target = Make.ball(material, 0.7) if title in BALLS else Make.instance(_sheet(), material)
	if title == "team_colors":
		target.set_instance_shader_parameter("team", Color.DARK_ORANGE)
		target.set_instance_shader_parameter("hover", 0.3)
	return Make.with(target, POSES.get(title, {}))


func test_nine_shaders_in_ten_shed_dots_on_their_surface_in_its_colour():
	view.size = Vector2i(320, 256)
	camera.set_perspective(23.0, 0.1, 50.0)
	camera.position.z = 5.0
	sun.rotation = Vector3.ZERO
	var parameters = _parameters()
	var files = Array(DirAccess.get_files_at(FOLDER)).filter(func(file): return file.ends_with(".gdshader"))
	var misses = []
	for file in files:
		var title = file.get_basename()
		# Ambient light never calls light(), so a colour that is made there needs the sun instead.
		sun.visible = title == "painted_light"
		environment.ambient_light_energy = 0.0 if sun.visible else 1.0
		var target = add(_target(title, Make.shaded(load(FOLDER + file), parameters)))
		var result = await score(target, 0.15 if title in BALLS else -INF)
		print("%s: %s" % [title, describe(result)])
		if not is_right(result):
			misses.append(title)
		target.free()
	var right = files.size() - misses.size()
	check_equal(files.size(), 30, "the number of shaders")
	check_between(right, 27, 30, "the number of shaders whose dots are right")
	figure("dots are right on %d of %d shaders; they miss on %s" % [right, files.size(), misses])
