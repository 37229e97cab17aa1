extends "res://tests/support/case.gd"
## Parts that fly off whole.

const ALONE := {surface_enabled = false, dots_enabled = false, chunks_enabled = true, scatter_speed = 0.0}


func _bent_strip():
	var strip = add(
		Make.rigged(Make.strip(), Make.with(Make.flat(), {albedo_texture = Make.quartered(), cull_mode = 2}))
	)
	Make.bend(strip, 0.5)
	return strip


func test_chunks_at_home_are_the_target_in_its_pose():
	var leaning = Make.with(Make.leaning(Make.flat(Color.CYAN)), {position = Vector3(0.5, 0, -1)})
	leaning.set_blend_shape_value(0, 1.0)
	var strip = _bent_strip()
	strip.add_child(leaning)
	strip.add_child(Make.with(Make.ball(Make.paint(), 0.2), {position = Vector3(-0.7, -0.5, 0)}))
	await frames(2)
	var whole = await grab()
	var nodes = get_tree().get_node_count()
	sim.erode(strip, Make.effect(ALONE))
	await frames()
	check_between((await grab()).differences(whole), 0, 0.01 * whole.covered(), "the pixels that differ")
	check_equal(get_tree().get_node_count(), nodes, "the number of nodes")


func test_a_one_piece_skin_breaks_up_by_bone():
	var strip = _bent_strip()
	var sweep = {pattern = DissolveEffect.PATTERN_AXIS, pattern_axis = Vector3.DOWN}
	var whole = await grab()
	var controller = sim.erode(strip, Make.effect(ALONE.merged(sweep)))
	controller.progress = 0.35
	await seconds(0.3)
	var picture = await grab()
	check_near(picture.covered(), whole.covered() / 2.0, 0.1 * whole.covered(), "the pixels left")
	check(picture.is_covered(pixel_of(Vector3(0, -0.5, 0))), "the lower bone is still there")
	controller.progress = 0.0
	await seconds(0.3)
	check_between(
		(await grab()).differences(whole), 0, 0.01 * whole.covered(), "the pixels that differ once healed"
	)


func test_chunks_fly_shrink_and_come_back():
	var ball = add(Make.ball(Make.flat(Color.GREEN), 0.3), Vector3.DOWN * 0.6)
	var whole = await grab()
	var effect = Make.cut(
		{chunks_enabled = true, scatter_speed = 0.0, drift = Vector3.UP * 2.0, dot_lifetime = 1.0}
	)
	var above = func(picture):
		return Picture.new(picture.image.get_region(Rect2i(0, 0, SIDE, 80))).count_like(Color.GREEN)
	var controller = sim.play(ball, effect)
	await seconds(0.4)
	check_between(above.call(await grab()), 50, whole.covered() - 1, "the pixels of the flying chunk")
	await until_finished(controller)
	check_equal((await grab()).covered(), 0, "the pixels at the end")
	effect.duration = 1.0
	controller = sim.play_backwards(ball, effect)
	await seconds(0.55)
	check(above.call(await grab()) > 50, "the chunk is on its way back")
	await until_finished(controller)
	check_equal((await grab()).differences(whole), 0, "the pixels that differ at the end")


func test_chunks_cross_over_in_a_morph():
	var source = add(Make.ball(Make.flat(Color.GREEN), 0.25), Vector3.LEFT * 0.7)
	var destination = add(Make.ball(Make.flat(Color.RED), 0.25), Vector3.RIGHT * 0.7)
	var controller = sim.morph(source, destination, Make.cut({chunks_enabled = true, turbulence = 0.0}))
	var middle = Picture.new((await grab_at(controller, 0.38)).image.get_region(Rect2i(40, 0, 48, SIDE)))
	check(middle.count_like(Color.GREEN) > 50, "the chunk is between the ends")
	await until_finished(controller)
	var picture = await grab()
	check_equal(picture.count_like(Color.RED), picture.covered(), "the pixels of the destination")


func test_chunks_in_the_air_follow_a_change_of_material():
	var strip = add(Make.rigged(Make.strip(), Make.with(Make.flat(Color.GREEN), {cull_mode = 2})))
	strip.get_node("Skin").material_override = Make.flat(Color.RED)
	sim.play(strip, Make.effect(ALONE.merged({drift = Vector3.ZERO, dot_lifetime = 10.0})))
	await seconds(0.25)
	strip.get_node("Skin").material_override = null
	await frames(2)
	var picture = await grab()
	check(
		picture.count_like(Color.GREEN) > 200 and picture.count_like(Color.RED) == 0, "they are green again"
	)
