extends "res://tests/support/dot_case.gd"
## Every kind of thing that a target can hold.


## Besides the cut, checks that its dots lie on it.
func _check(target, what):
	if not target.is_inside_tree():
		add(target)
	var changed = await check_cuts_cleanly(target, what)
	figure("%.2f%% of the pixels of %s differ at progress 0.001" % [100.0 * changed, what])
	var whole = await grab()
	var controller = sim.erode(target, Make.still())
	controller.progress = 1.0
	await until_shed(controller)
	var dots = Array(controller.get_dot_positions())
	# Dots on side faces lie on the very outline.
	var around = [Vector2i(1, 1), Vector2i(1, -1), Vector2i(-1, 1), Vector2i(-1, -1), Vector2i.ZERO]
	var on_it = dots.filter(
		func(dot): return around.any(func(step): return whole.is_covered(pixel_of(dot) + step))
	)
	controller.stop()
	check(
		dots.size() > 100 and on_it.size() > 0.95 * dots.size(),
		"%d of %d dots lie on %s" % [on_it.size(), dots.size(), what]
	)
	target.free()


func _two_surfaces():
	var mesh = ArrayMesh.new()
	for shape in [
		Make.box(Make.paint({albedo_color = Color.RED}), Vector3(0.5, 0.2, 0.2)),
		Make.ball(Make.flat(Color.GREEN), 0.17)
	]:
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, shape.mesh.get_mesh_arrays())
		mesh.surface_set_material(mesh.get_surface_count() - 1, shape.mesh.material)
		shape.free()
	return mesh


func _crowd(mesh):
	var multimesh = Make.with(MultiMesh.new(), {transform_format = MultiMesh.TRANSFORM_3D, use_colors = true})
	Make.with(multimesh, {mesh = mesh, instance_count = 9})
	for index in 9:
		var place = Vector3(index % 3 - 1, floori(index / 3.0) - 1, 0) * 0.6
		multimesh.set_instance_transform(index, Transform3D(Basis(Vector3.UP, index * 0.1), place))
		multimesh.set_instance_color(index, Make.QUARTERS[index % 4])
	return Make.with(MultiMeshInstance3D.new(), {multimesh = multimesh})


func test_meshes():
	await _check(Make.ball(null), "a mesh with no material")
	var corners = PackedVector3Array([Vector3(-1, -1, 0), Vector3(0, 1, 0), Vector3(1, -1, 0)])
	await _check(
		Make.instance(Make.from_arrays({Mesh.ARRAY_VERTEX: corners}), Make.flat()), "a bare triangle"
	)
	var nested = Make.group([Make.group([Make.group([Make.ball()])])])
	await _check(nested, "a part three levels down")
	await _check(Make.with(Make.ball(), {scale = Vector3(-1.2, 0.6, 1)}), "a mirrored mesh")


func test_multimeshes():
	var tinted = Make.paint({vertex_color_use_as_albedo = true})
	await _check(
		_crowd(Make.with(BoxMesh.new(), {size = Vector3.ONE * 0.45, material = tinted})), "a MultiMesh"
	)
	await _check(_crowd(_two_surfaces()), "a MultiMesh of two surfaces")


func _carved():
	var shape = Make.with(
		CSGBox3D.new(), {size = Vector3.ONE * 1.6, material = Make.paint({albedo_color = Color.RED})}
	)
	shape.add_child(
		Make.with(CSGSphere3D.new(), {operation = CSGShape3D.OPERATION_SUBTRACTION, radius = 1.0})
	)
	return shape


func test_csg():
	await _check(_carved(), "a CSG shape")


func test_csg_and_labels_dissolve_from_ready():
	if skip_if(not has_fonts()):
		return
	for target in [_carved(), Make.with(Label3D.new(), {text = "WM", pixel_size = 0.02})]:
		var controllers = []
		target.ready.connect(func(): controllers.append(DissolveSim.shared().erode(target, Make.still())))
		add(target)
		await frames(2)
		var whole = await grab()
		var half = await grab_at(controllers[0], 0.5)
		check(half.differences(whole) > 0.1 * whole.covered(), "it is cut")
		check(controllers[0].get_dot_positions().size() > 100, "it sheds dots")
		target.free()
		await seconds(0.1)
		DissolveSim.shared().stop_all()


func test_sprites():
	var plain = {texture = Make.disc(), pixel_size = 0.028}
	await _check(Make.with(Sprite3D.new(), plain), "a Sprite3D")
	var billboard = {
		billboard = 1, shaded = true, alpha_cut = 1, modulate = Color.ORANGE, rotation = Vector3(0, 1.2, 0)
	}
	await _check(Make.with(Sprite3D.new(), plain.merged(billboard)), "a billboard Sprite3D")


func test_animated_sprites():
	var sheet = SpriteFrames.new()
	sheet.add_frame("default", Make.disc())
	sheet.add_frame("default", Make.texture(64, func(_uv): return Color.CYAN))
	var properties = {sprite_frames = sheet, pixel_size = 0.028}
	await _check(Make.with(AnimatedSprite3D.new(), properties), "an AnimatedSprite3D")
	var sprite = add(Make.with(AnimatedSprite3D.new(), properties))
	var controller = sim.erode(sprite, Make.cut())
	await grab_at(controller, 0.3)
	sprite.frame = 1
	check((await grab_at(controller, 0.3)).count_like(Color.CYAN) > 4000, "the next frame shows")


func test_labels():
	if skip_if(not has_fonts()):
		return
	var text = {text = "AB\nWM", font_size = 64, pixel_size = 0.011, modulate = Color.YELLOW}
	await _check(Make.with(Label3D.new(), text), "a Label3D")
	await _check(
		Make.with(Label3D.new(), text.merged({billboard = 1, rotation = Vector3(0, 1, 0)})),
		"a billboard Label3D"
	)
	var font = Make.with(ThemeDB.fallback_font.duplicate(), {multichannel_signed_distance_field = true})
	await _check(Make.with(Label3D.new(), text.merged({font = font, outline_size = 0})), "an MSDF Label3D")


func test_soft_bodies():
	var cloth = Make.with(
		SoftBody3D.new(), {mesh = Make.with(QuadMesh.new(), {subdivide_width = 3, subdivide_depth = 3})}
	)
	cloth.material_override = Make.flat()
	add(cloth)
	await seconds(0.1)
	PhysicsServer3D.set_active(false)
	await frames(2)
	await _check(cloth, "a SoftBody3D")
	PhysicsServer3D.set_active(true)


func test_grid_maps():
	var library = MeshLibrary.new()
	library.create_item(0)
	library.set_item_mesh(0, _two_surfaces())
	library.set_item_mesh_transform(
		0, Transform3D(Basis(Vector3.BACK, 0.4).scaled(Vector3.ONE * 0.9), Vector3.RIGHT * 0.2)
	)
	var map = Make.with(GridMap.new(), {mesh_library = library, cell_size = Vector3.ONE * 0.5})
	for cell in 9:
		map.set_cell_item(Vector3i(cell % 3 - 2, floori(cell / 3.0) - 1, 0), 0)
	var stored = var_to_str(map.get("data"))
	add(map)
	await until_finished(sim.play(map, Make.cut()))
	sim.restore(map)
	check_equal([var_to_str(map.get("data")), map.get("baked_meshes")], [stored, []], "what the map stores")
	await _check(map, "a GridMap")


func test_lights_decals_and_particles_fade_and_come_back():
	sun.hide()
	add(Make.quad(Make.paint()), Vector3(0, 0, -1))
	var empty = await grab()
	var spark = Make.with(QuadMesh.new(), {size = Vector2.ONE * 0.2, material = Make.flat(Color.RED)})
	var held = {preprocess = 1.0, speed_scale = 0.0, lifetime = 1.0, amount = 32}
	var process = Make.with(ParticleProcessMaterial.new(), {gravity = Vector3.ZERO, emission_shape = 1})
	var extras = {
		light = Make.with(OmniLight3D.new(), {light_energy = 0.6}),
		cpu =
		Make.with(
			CPUParticles3D.new(), held.merged({mesh = spark, gravity = Vector3.ZERO, emission_shape = 1})
		),
		gpu = Make.with(GPUParticles3D.new(), held.merged({draw_pass_1 = spark, process_material = process})),
	}
	if RenderingServer.get_current_rendering_method() != "gl_compatibility":
		extras.decal = Make.with(
			Decal.new(), {texture_albedo = Make.disc(), rotation = Vector3(PI / 2, 0, 0)}
		)
		extras.decal.position.z = -1.0
	for kind in extras:
		var target = add(Make.group([extras[kind]]))
		for warming in 4:
			await grab()
		var whole = await grab()
		var controller = sim.erode(target, Make.cut())
		check(whole.differences(empty) > 100, "the %s shows" % kind)
		if kind != "gpu":
			var half = await grab_at(controller, 0.5)
			check(half.differences(whole) > 0 and half.differences(empty) > 0, "the %s is half faded" % kind)
		check_equal((await grab_at(controller, 1.0)).differences(empty), 0, "what is left of the " + kind)
		controller.stop()
		await frames(2)
		check_equal((await grab()).differences(whole), 0, "what has changed of the " + kind)
		target.free()


func test_ignored_and_hidden_parts_are_left_alone():
	var ignored = Make.group(
		[Make.with(Make.box(Make.flat(Color.RED), Vector3.ONE * 0.5), {position = Vector3.UP * 0.6})]
	)
	ignored.add_to_group("dissolve_ignore")
	var hidden = Make.with(Make.box(Make.flat(Color.GREEN)), {visible = false, position = Vector3.DOWN})
	var controller = sim.erode(add(Make.group([ignored, hidden, Make.ball(Make.flat(), 0.2)])), Make.still())
	check_equal((await grab_at(controller, 1.0)).count_like(Color.RED), 32 * 32, "the ignored pixels")
	check(Make.bounds(controller.get_dot_positions()).size.y < 0.41, "only the ball sheds dots")
	controller.stop()
	check_equal((await grab()).count_like(Color.GREEN), 0, "the hidden pixels")


func test_what_the_camera_never_sees_stays_unseen():
	var proxy = Make.with(
		Make.box(Make.flat(Color.RED)), {cast_shadow = MeshInstance3D.SHADOW_CASTING_SETTING_SHADOWS_ONLY}
	)
	var marker = Make.with(Make.box(Make.flat(Color.BLUE)), {layers = 2})
	var far_level = Make.with(Make.box(Make.flat(Color.YELLOW)), {visibility_range_begin = 30.0})
	var lamp = Make.with(OmniLight3D.new(), {editor_only = true, position = Vector3.BACK})
	var target = add(
		Make.group([Make.ball(Make.paint({albedo_color = Color.GREEN}), 0.3), proxy, marker, far_level, lamp])
	)
	camera.cull_mask = 1
	var whole = await grab()
	check(not Color.RED in DissolveSim.sample(target, 0.0, 2000).colors, "a shadow's mesh has no dots")
	var in_chunks = {surface_enabled = false, chunks_enabled = true}
	var controller = sim.erode(target, Make.cut(in_chunks))
	var at_home = await grab_at(controller, 0.0001)
	check_between(at_home.differences(whole), 0, 0.02 * whole.covered(), "the pixels that differ in chunks")
	await grab_at(controller, 1.0)
	controller.stop()
	await frames(2)
	check_equal((await grab()).differences(whole, exactly), 0, "the pixels that differ afterwards")
