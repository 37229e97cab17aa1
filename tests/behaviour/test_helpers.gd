extends "res://tests/support/case.gd"
## The pure helpers, and the sampling behind `sample`.


func test_noise_velocity():
	var at = func(position, time): return DissolveSim.noise_velocity(position, time, 0.29, 3.9, Vector3.UP)
	check_equal(at.call(Vector3.ONE, 1.0), at.call(Vector3.ONE, 1.0), "a repeated reading")
	check(at.call(Vector3.ONE, 1.0) != at.call(Vector3.ONE, 2.0), "it varies with time")
	check_near(at.call(Vector3.ONE, 1.0), at.call(Vector3.ONE * 1.01, 1.0), 0.1, "a reading close by")
	check_equal(
		DissolveSim.noise_velocity(Vector3.ONE, 1.0, 0.29, 0.0, Vector3.UP), Vector3.UP, "the drift alone"
	)


func test_snap():
	var voxels = DissolveSim.snap(
		[Vector3(0.1, 0.1, 0.1), Vector3(0.4, 0.2, 0.3), Vector3(-0.1, 0, 0)], [Color.RED, Color.BLUE], 0.5
	)
	check_equal(
		voxels.positions,
		PackedVector3Array([Vector3(0.25, 0.25, 0.25), Vector3(-0.25, 0.25, 0.25)]),
		"the centres"
	)
	check_equal(voxels.colors, PackedColorArray([Color.RED, Color.WHITE]), "the colours")


func test_pair_points():
	var column = func(heights): return PackedVector3Array(heights.map(func(y): return Vector3(0, y, 0)))
	var pairs = func(a, b): return Array(DissolveSim.pair_points(column.call(a), column.call(b)))
	check_equal(pairs.call([2, 0, 1], [5, 7, 6]), [1, 0, 2], "equal counts")
	check_equal(pairs.call([0, 1], [0, 1, 2, 3]), [0, 2], "more destinations")
	check_equal(pairs.call([0, 1, 2, 3, 4], [1, 0]), [1, 0, 1, 0, 1], "fewer destinations")
	check_equal(pairs.call([0], []), [], "no destinations")
	check_equal(
		Array(DissolveSim.pair_points([Vector3.RIGHT, Vector3.BACK], column.call([0, 1]))),
		[1, 0],
		"x before z"
	)


func test_morph_alpha():
	check_equal(
		[0.0, 1.0].map(func(progress): return DissolveSim.morph_alpha(progress, 1.0, 0.35)),
		[0.0, 1.0],
		"the ends"
	)
	check_near(DissolveSim.morph_alpha(0.5, 0.0, 0.5), 1.0, 1e-6, "the first dot half way")
	check_near(DissolveSim.morph_alpha(0.5, 0.5, 0.5), 0.5, 1e-6, "the middle dot half way")


func test_surface_points_and_grid_points():
	var moved = Transform3D(Basis(), Vector3.UP * 10.0)
	var shell = DissolveSim.surface_points(moved, Vector3(4, 4, 4), DissolveSim.SHAPE_BOX, 1.0, 1000)
	check_equal(
		[shell.size(), Make.bounds(shell)],
		[56, AABB(Vector3(-1.5, 8.5, -1.5), Vector3(3, 3, 3))],
		"the shell"
	)
	check_equal(
		DissolveSim.surface_points(moved, Vector3(4, 4, 4), DissolveSim.SHAPE_BOX, 1.0, 55).size(),
		26,
		"a coarser one"
	)
	var egg = Array(
		DissolveSim.surface_points(Transform3D(), Vector3(2, 4, 2), DissolveSim.SHAPE_SPHERE, 0.1, 9999)
	)
	check(
		(
			egg.size() > 1000
			and egg.all(func(point): return absf((point / Vector3(1, 2, 1)).length() - 0.95) < 0.06)
		),
		"an ellipsoid"
	)
	var can = DissolveSim.surface_points(
		Transform3D(), Vector3(2, 2, 2), DissolveSim.SHAPE_CYLINDER, 0.4, 9999
	)
	check_between(
		Make.furthest_stray([Vector3(0, 0.8, 0), Vector3(0.8, 0, 0)], can),
		0.0,
		0.001,
		"the cap's and the wall's miss"
	)
	check_equal(Make.furthest_stray([Vector3.ZERO], can), INF, "the distance to a dot inside")
	check_equal(
		[1000, 63].map(func(most): return DissolveSim.grid_points(moved, Vector3(4, 4, 4), 1.0, most).size()),
		[64, 27],
		"grids"
	)


func test_sample_spreads_dots_by_area_and_fills_no_interior():
	var dense = Make.instance(
		Make.with(SphereMesh.new(), {radius = 0.3, height = 0.6, radial_segments = 128, rings = 64})
	)
	dense.position.x = 3.0
	var dots = Array(
		(
			DissolveSim
			. sample(add(Make.group([Make.box(Make.paint(), Vector3.ONE * 2.0), dense])), 0.0, 5000)
			. positions
		)
	)
	check_between(dots.size(), 4000, 5000, "the number of dots")
	var on_sphere = dots.filter(func(dot): return dot.x > 2.0).size()
	check_between(on_sphere / float(dots.size()), 0.04, 0.075, "the small sphere's share")
	check(
		dots.all(func(dot): return dot.x > 2.0 or dot.abs()[dot.abs().max_axis_index()] > 0.9),
		"none is inside the box"
	)
	check_equal(
		DissolveSim.sample(add(Make.box(Make.paint(), Vector3.ONE * 4.0)), 1.0, 999).positions.size(),
		56,
		"a box's shell"
	)


func _colors(material, mesh = null):
	var target = add(Make.instance(mesh, material) if mesh else Make.quad(material))
	var sample = DissolveSim.sample(target, 0.25, 1000)
	target.free()
	var colors = {}
	for index in sample.positions.size():
		var centre = sample.positions[index].snappedf(0.125)
		colors[Vector2(centre.x, centre.y)] = sample.colors[index]
	return colors


func test_sample_takes_the_albedo_at_each_spot():
	var corner = Vector2(-0.625, 0.625)
	check_equal(_colors(Make.paint({albedo_texture = Make.quartered()}))[corner], Color.RED, "a texture")
	var shifted = Make.paint(
		{albedo_texture = Make.quartered(), uv1_offset = Vector3(0.5, 0, 0), albedo_color = Color(1, 0.5, 1)}
	)
	check(Picture.is_like(_colors(shifted)[corner], Color(0, 0.5, 0), 0.01), "a tint and a UV offset")
	var arrays = Make.with(QuadMesh.new(), {size = Vector2(2, 2)}).get_mesh_arrays()
	var painted = Make.from_arrays(
		{
			Mesh.ARRAY_VERTEX: arrays[0],
			Mesh.ARRAY_INDEX: arrays[Mesh.ARRAY_INDEX],
			Mesh.ARRAY_COLOR: PackedColorArray([Color.CYAN, Color.CYAN, Color.CYAN, Color.CYAN])
		}
	)
	check_equal(
		_colors(Make.paint({vertex_color_use_as_albedo = true}), painted)[corner],
		Color.CYAN,
		"vertex colours"
	)
	check_equal(_colors(Make.paint(), painted)[corner], Color.WHITE, "unused vertex colours")
	var code = "shader_type spatial; uniform sampler2D bumps; uniform sampler2D skin : source_color;"
	code += "void fragment() { vec4 c = texture(skin, UV);"
	code += " NORMAL_MAP = texture(bumps, UV).rgb; ALBEDO = c.rgb; }"
	var custom = Make.shaded(
		code, {skin = Make.quartered(), bumps = Make.texture(2, func(_uv): return Color.BLUE)}
	)
	# A headless server has no GPU to ask.
	check_equal(_colors(custom)[corner], Color.RED if draws else _colors(null)[corner], "a custom shader")


func test_sample_reads_compressed_and_large_textures():
	# Only the editor can compress.
	if skip_if(OS.has_feature("template")):
		return
	# A desktop GPU takes no ETC2, but a headless server hands any image back as it is.
	for mode in [Image.COMPRESS_S3TC, Image.COMPRESS_BPTC] + ([] if draws else [Image.COMPRESS_ETC2]):
		var image = Make.image(64, Make.quarter_at)
		image.resize(2048 if mode == Image.COMPRESS_S3TC else 64, 64, Image.INTERPOLATE_NEAREST)
		image.generate_mipmaps()
		image.compress(mode)
		var texture = ImageTexture.create_from_image(image)
		check(
			Picture.is_like(
				_colors(Make.paint({albedo_texture = texture}))[Vector2(0.625, -0.625)], Color.YELLOW, 0.05
			),
			"mode %s" % mode
		)


func test_cut_out_texels_get_no_dot():
	var colors = _colors(
		Make.paint({albedo_texture = Make.disc(), transparency = BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR})
	)
	check(Vector2(0.125, 0.125) in colors and not Vector2(0.875, 0.875) in colors, "only the disc has dots")


func test_lines_and_points_use_their_vertices():
	var corners = PackedVector3Array(
		[
			Vector3(0.05, 0.05, 0.05),
			Vector3(2.05, 0.05, 0.05),
			Vector3(0.05, 3.05, 0.05),
			Vector3(1.05, 1.05, 1.05)
		]
	)
	for primitive in [Mesh.PRIMITIVE_POINTS, Mesh.PRIMITIVE_LINES, Mesh.PRIMITIVE_LINE_STRIP]:
		var target = add(Make.instance(Make.from_arrays({Mesh.ARRAY_VERTEX: corners}, primitive)))
		var dots = DissolveSim.sample(target, 0.1, 100).positions
		check(
			dots.size() == 4 and Make.furthest_stray(dots, corners) < 0.001,
			"primitive %s has its vertices" % primitive
		)
		await until_finished(sim.play(target, Make.effect({chunks_enabled = true})))
