extends "res://tests/support/case.gd"
## What the game does to a target while it is cut.

const THIN := {edge_width = 0.001}


func test_what_changes_during_an_effect_is_cut_too():
	var quad = add(Make.quad(Make.flat(), 0.5))
	var controller = sim.erode(quad, Make.effect({edge_width = 0.001, dot_lifetime = 0.01}))
	await grab_at(controller, 0.5)
	quad.mesh = Make.with(QuadMesh.new(), {size = Vector2(2, 2), material = Make.flat(Color.RED)})
	await frames(3)
	check_near((await grab()).share_gone(), 0.5, 0.05, "the share gone of a new mesh")
	quad.mesh = null
	quad.add_child(Make.quad(Make.flat(Color.GREEN)))
	await frames(3)
	check_near((await grab()).share_gone(), 0.5, 0.05, "the share gone of a new child")


func test_a_hit_flash_shows_in_the_same_frame():
	var custom = "shader_type spatial; render_mode unshaded; uniform vec3 tint : source_color;"
	custom += " void fragment() { ALBEDO = tint; }"
	for trial in [[Make.flat(), "albedo_color"], [Make.shaded(custom), "shader_parameter/tint"]]:
		var quad = add(Make.quad(trial[0]))
		await grab_at(sim.erode(quad, Make.cut({edge_width = 0.001})), 0.5)
		await frames(3)
		trial[0].set(trial[1], Color.RED)
		check_near((await grab()).count_like(Color.RED) / 16384.0, 0.5, 0.05, "the share that flashes")
		quad.free()


func test_a_flash_that_changes_the_shader_or_the_material_shows():
	var quad = add(Make.quad(Make.paint({albedo_color = Color.BLACK})))
	await grab_at(sim.erode(quad, Make.cut({edge_width = 0.001})), 0.5)
	var changes = {
		Color.RED: func(): Make.with(quad.mesh.material, {emission_enabled = true, emission = Color.RED}),
		Color.GREEN: func(): quad.set_surface_override_material(0, Make.flat(Color.GREEN)),
		Color.BLUE: func(): quad.material_override = Make.flat(Color.BLUE),
	}
	for color in changes:
		await frames()
		changes[color].call()
		check_near((await grab()).share_gone(), 0.5, 0.05, "the share gone in the frame of the change")
		check_near((await grab()).count_like(color, 0.2) / 16384.0, 0.5, 0.05, "the share that is %s" % color)
	sim.restore(quad)
	check_equal((await grab()).count_like(Color.BLUE), 16384, "the pixels of the game's last material")


func test_a_swapped_child_is_cut_and_the_old_one_is_let_go():
	var sword = Make.quad(Make.flat(Color.RED))
	var hand = add(Make.group([sword]))
	await grab_at(sim.erode(hand, Make.cut(THIN)), 0.5)
	await frames()
	sword.reparent(view)
	sword.position.z = -1.0
	hand.add_child(Make.quad(Make.flat(Color.GREEN)))
	await frames(2)
	var picture = await grab()
	check_near(picture.count_like(Color.GREEN) / float(picture.area()), 0.5, 0.05, "the share of the new one")
	check_equal(picture.share_gone(), 0.0, "the holes in the old one")


func test_a_label_that_changes_in_every_frame_holds_nothing_up():
	var label = Make.with(Label3D.new(), {text = "9", position = Vector3.FORWARD, pixel_size = 0.0005})
	var controller = sim.erode(
		add(Make.group([Make.quad(), label])), Make.still(THIN.merged({dot_scale = 0.01}))
	)
	for step in range(1, 9):
		await frames()
		label.modulate = Color(1.0, step / 8.0, 0.0)
		controller.progress = step / 10.0
		check_near((await grab()).share_gone(), step / 10.0, 0.05, "the share gone")
	check_between(sim.get_live_dots(), 480, 600, "the dots in use")
	check(
		controller.get_dot_positions().size() > 0.7 * sim.get_live_dots(), "those that left are still its own"
	)


func test_an_array_uniform_that_is_edited_in_place_shows():
	var code = "shader_type spatial; render_mode unshaded; uniform float levels[2];"
	for levels in [[0.0, 1.0], PackedFloat32Array([0.0, 1.0])]:
		var material = Make.shaded(code + "void fragment() { ALBEDO = vec3(levels[0], levels[1], 0.0); }")
		material.set_shader_parameter("levels", levels)
		var quad = add(Make.quad(material))
		await grab_at(sim.erode(quad, Make.cut(THIN)), 0.5)
		levels[0] = 1.0
		material.set_shader_parameter("levels", levels)
		await frames(2)
		check((await grab()).count_like(Color.YELLOW) > 7000, "the new value shows")
		quad.free()


func test_an_edit_to_a_shaders_code_shows():
	var code = "shader_type spatial; render_mode unshaded; void fragment() { ALBEDO = vec3(%s); }"
	var material = Make.shaded(code % "1, 0, 0")
	await grab_at(sim.erode(add(Make.quad(material)), Make.cut(THIN)), 0.5)
	material.shader.code = code % "0, 1, 0"
	await frames(2)
	check_near((await grab()).count_like(Color.GREEN) / 16384.0, 0.5, 0.05, "the share in the new colour")


func test_an_outline_that_is_switched_on_stays_an_outline():
	var material = Make.flat(Color.BLUE)
	if skip_if(not "stencil_mode" in material):
		return
	var controller = sim.erode(add(Make.ball(material)), Make.cut(THIN))
	var before = await grab_at(controller, 0.001)
	Make.with(material, {stencil_mode = 1, stencil_color = Color.GREEN, stencil_outline_thickness = 0.05})
	await frames(3)
	var picture = await grab()
	check(picture.count_like(Color.GREEN) > 300, "there is an outline")
	check_near(picture.count_like(Color.BLUE), before.count_like(Color.BLUE), 50, "the pixels of the body")


func test_a_grid_map_stays_cut_when_a_cell_is_set():
	var library = MeshLibrary.new()
	library.create_item(0)
	library.set_item_mesh(0, Make.with(QuadMesh.new(), {material = Make.flat()}))
	var map = add(Make.with(GridMap.new(), {mesh_library = library, cell_size = Vector3.ONE}))
	for cell in [Vector3i(-1, -1, 0), Vector3i(-1, 0, 0), Vector3i(0, -1, 0)]:
		map.set_cell_item(cell, 0)
	await grab_at(sim.erode(map, Make.cut(THIN)), 0.5)
	await frames()
	map.set_cell_item(Vector3i.ZERO, 0)
	await frames(3)
	check_near((await grab()).share_gone(), 0.5, 0.05, "the share gone")


func test_a_part_taken_from_a_dissolved_target_shows():
	var sword = Make.quad(Make.flat(Color.GREEN), 1.0)
	var enemy = add(Make.group([Make.quad(Make.flat(Color.RED)), Make.group([sword])]))
	await until_finished(sim.play(enemy, Make.cut()))
	sword.reparent(view)
	var picture = await grab()
	check_equal([picture.covered(), picture.count_like(Color.GREEN)], [4096, 4096], "all pixels, and its")
	check(sim.is_dissolved(enemy), "the rest stays dissolved")


func test_a_label_that_fades_in_gets_its_dots():
	if skip_if(not has_fonts()):
		return
	var label = add(Make.with(Label3D.new(), {text = "WM", outline_size = 0, modulate = Color(1, 1, 1, 0)}))
	await frames()
	var controller = sim.erode(label, Make.still({max_points = 100}))
	await frames(2)
	label.modulate = Color.WHITE
	await frames(2)
	await grab_at(controller, 1.0)
	check(controller.get_dot_positions().size() > 50, "it sheds dots")
