extends "res://tests/support/case.gd"
## A change to one part leaves the dots, holes and budget of the others as they are.

const FRAMES := 20
## The body and its dots stay left of this, and the part that changes stays right of it.
const BORDER := 0.25


func _trail():
	return Make.instance(Make.draw_trail(ImmediateMesh.new(), 0.3), Make.flat())


func _label():
	return Make.with(Label3D.new(), {text = "100", pixel_size = 0.004})


func _bar():
	var region = {region_enabled = true, region_rect = Rect2(0, 0, 40, 10)}
	return Make.with(Sprite3D.new(), region.merged({texture = Make.quartered()}))


## Burns a body with `part` beside it, calling `change` in each frame. Gives what became of the body.
func _burn(part, change):
	part.position.x = 0.7
	var body = Make.with(Make.box(Make.flat(), Vector3(0.9, 1.6, 0.2)), {position = Vector3.LEFT * 0.5})
	var target = add(Make.group([body, part]))
	await frames(2)
	var slow = {duration = 0.6, edge_width = 0.001, scatter_speed = 0.1, drift = Vector3.UP * 0.3}
	var controller = sim.play(target, Make.still(slow))
	var in_use = []
	for frame in FRAMES:
		await frames()
		change.call(target, frame)
		in_use.append(sim.get_live_dots())
	await frames()
	var dots = Array(controller.get_dot_positions()).filter(func(dot): return dot.x < BORDER)
	dots.sort()
	var picture = (await grab()).columns(0, pixel_of(Vector3.RIGHT * BORDER).x) if draws else null
	controller.stop()
	target.free()
	return {dots = dots, picture = picture, fewest = in_use.min(), most = in_use.max()}


func _check_like_control(make_part, change):
	var control = await _burn(make_part.call(), func(_target, _frame): pass)
	var changed = await _burn(make_part.call(), change)
	check(control.dots.size() > 150, "the body sheds dots")
	check_equal(changed.dots.size(), control.dots.size(), "the number of the body's dots")
	check(changed.dots == control.dots, "the body's dots are where they would have been")
	for extreme in ["fewest", "most"]:
		check_near(changed[extreme], control[extreme], 0.2 * control[extreme], "the %s dots in use" % extreme)
	if draws:
		check_equal(changed.picture.differences(control.picture), 0, "the body's pixels that differ")


func test_a_run_with_a_seed_repeats_exactly():
	await _check_like_control(_trail, func(_target, _frame): pass)


func test_a_trail_that_is_redrawn_in_every_frame():
	await _check_like_control(
		_trail, func(target, frame): Make.draw_trail(target.get_child(1).mesh, 0.3 + frame * 0.02)
	)


func test_a_label_whose_text_changes():
	await _check_like_control(_label, func(target, frame): target.get_child(1).text = str(100 - (frame >> 2)))


func test_a_health_bar_that_drains():
	await _check_like_control(_bar, func(target, frame): target.get_child(1).region_rect.size.x = 39 - frame)


func test_a_part_that_gets_another_mesh():
	var swap = func(target, frame):
		if frame == 5:
			target.get_child(1).mesh = Make.with(BoxMesh.new(), {size = Vector3.ONE * 0.2})
	await _check_like_control(_trail, swap)


func test_a_child_that_is_added():
	var attach = func(target, frame):
		if frame in [5, 10]:
			target.get_child(1).add_child(Make.quad(Make.flat(), 0.3))
	await _check_like_control(func(): return Node3D.new(), attach)


func test_a_child_that_is_removed():
	var detach = func(target, frame):
		if frame == 5:
			target.get_child(1).free()
	await _check_like_control(Make.quad.bind(Make.flat(), 0.3), detach)


func test_a_mesh_attached_to_a_petrified_target_takes_no_dots():
	var statue = add(Make.box())
	var controller = sim.play(statue, Make.effect({reveal_material = Make.flat(Color.GRAY)}))
	await frames(4)
	check(sim.get_live_dots() > 0, "it has dots while it turns")
	await until_finished(controller)
	statue.add_child(Make.ball())
	await seconds(0.5)
	check_equal([sim.get_live_dots(), sim.is_processing()], [0, false], "the sim with a new child")
	statue.mesh = SphereMesh.new()
	await seconds(0.5)
	check_equal([sim.get_live_dots(), sim.is_processing()], [0, false], "the sim with a new mesh")


func test_a_takeover_keeps_the_holes_of_a_turret_that_has_turned():
	if skip_if(not draws):
		return
	var effect = Make.cut({edge_width = 0.001, duration = 3600.0})
	for start in [sim.play_backwards, sim.play, sim.erode, DissolveSim.shared().play_backwards]:
		var turret = Make.with(Make.quad(Make.flat(), 1.0), {position = Vector3(0, 0.3, 0.1)})
		var tank = add(
			Make.group([Make.with(Make.quad(Make.flat(), 0.5), {position = Vector3.DOWN}), turret])
		)
		var unturned = await grab_at(sim.erode(tank, effect), 0.5)
		turret.rotate_z(1.0)
		await frames(2)
		var before = await grab()
		check(before.differences(unturned) > 500, "the holes turn with the turret")
		start.call(tank, effect)
		await frames(2)
		check_between((await grab()).differences(before), 0, 10, "the pixels moved by " + start.get_method())
		tank.free()
