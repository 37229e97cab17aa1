extends "res://tests/support/case.gd"
## Effects on a node and on its descendants: what either has removed stays gone, and each is restored alone.

const THIN := {edge_width = 0.001}
## At progress 0.5, this has removed the left half of the picture.
const SWEEP := {
	pattern = DissolveEffect.PATTERN_AXIS, pattern_axis = Vector3.RIGHT, pattern_roughness = 0.0
}
## The columns of that half, less those that a voxel or a dot on the edge may overhang.
const SWEPT := 56

var child = Make.quad()
var parent = Make.group([child])


func _ready():
	add(parent)


func _erode(target, settings, progress, one_sim = sim):
	var controller = one_sim.erode(target, Make.cut(THIN.merged(settings)))
	controller.progress = progress
	return controller


func _settled():
	await frames(3)
	return await grab()


## Starts `starts` in order, checks that their holes add up, then stops them in the order of `stops`.
func _check_combine(starts, stops, what):
	var alone = []
	for start in starts:
		var controller = start.call()
		alone.append(await _settled())
		check_between(alone[-1].share_gone(), 0.1, 0.6, "the share that one effect removes")
		controller.stop()
	var running = {}
	for index in starts.size():
		running[index] = starts[index].call()
		await _check_overlap(running.keys().map(func(key): return alone[key]), what + ", starting")
	for index in stops:
		running[index].stop()
		running.erase(index)
		await _check_overlap(running.keys().map(func(key): return alone[key]), what + ", stopping")


## Checks that just those pixels show which all of `pictures` show.
func _check_overlap(pictures, what):
	var picture = await _settled()
	var returned = 0
	var lost = 0
	for y in range(0, SIDE, 2):
		for x in range(0, SIDE, 2):
			var is_left = pictures.all(func(alone): return alone.is_covered(Vector2i(x, y)))
			lost += int(is_left and not picture.is_covered(Vector2i(x, y)))
	for alone in pictures:
		returned += picture.covered_beyond(alone)
	check_equal([returned, lost], [0, 0], "the pixels returned and lost of %d (%s)" % [pictures.size(), what])


func _check_swept(what):
	var picture = await _settled()
	check_equal(picture.columns(0, SWEPT).covered(), 0, "the pixels in the removed half, " + what)
	check(picture.columns(SIDE - SWEPT, SIDE).share_gone() < 0.3, "the other half shows, " + what)


func _stand_ins():
	var held = {scatter_speed = 0.0, drift = Vector3.ZERO, dot_lifetime = 3600.0}
	return {voxels = Make.voxels(held), chunks = Make.chunks(held)}


func test_a_parent_and_a_child_in_each_order():
	var outer = _erode.bind(parent, {}, 0.4)
	var inner = _erode.bind(child, {seed = 11}, 0.3)
	for stops in [[0, 1], [1, 0]]:
		await _check_combine([outer, inner], stops, "the parent first")
		await _check_combine([inner, outer], stops, "the child first")


func test_a_parent_and_a_child_in_two_sims():
	var outer = _erode.bind(parent, {}, 0.4)
	var inner = _erode.bind(child, {seed = 11}, 0.3, DissolveSim.shared())
	await _check_combine([outer, inner], [0, 1], "the parent first")
	await _check_combine([inner, outer], [0, 1], "the child first")


func test_three_levels_with_their_own_patterns():
	var root = add(Node3D.new())
	parent.reparent(root)
	var starts = [
		_erode.bind(parent, {noise_scale = 8.0}, 0.3),
		_erode.bind(root, SWEEP, 0.25),
		_erode.bind(child, {pattern = DissolveEffect.PATTERN_POINT}, 0.2),
	]
	await _check_combine(starts, [0, 2, 1], "the middle stopped first")
	await _check_combine(starts, [1, 0, 2], "the root stopped first")


func test_a_shader_that_includes_the_cut_itself():
	var include = '#include "res://addons/dissolve/shaders/%s.gdshaderinc"\n'
	var code = "shader_type spatial;\nrender_mode unshaded;\n" + include % "cut"
	code += "void vertex() {\n%s}\nvoid fragment() {\n%s}" % [include % "cut_vertex", include % "cut_fragment"]
	child.material_override = Make.shaded(code)
	var starts = [_erode.bind(parent, {}, 0.4), _erode.bind(child, {seed = 11}, 0.3)]
	await _check_combine(starts, [0, 1], "a shader with its own include")


func test_a_volume_adds_to_both():
	_erode(parent, {}, 0.3)
	_erode(child, {seed = 11}, 0.3)
	var before = await _settled()
	sim.stop_all()
	for listed in [[], [parent], [child]]:
		var volume = add(Make.volume(listed))
		var hole = await _settled()
		check_near(hole.share_gone(), PI / 16.0, 0.01, "the share that the volume cuts")
		_erode(parent, {}, 0.3)
		_erode(child, {seed = 11}, 0.3)
		await _check_overlap([before, hole], "a volume that lists %s" % [listed])
		volume.free()
		await _check_overlap([before], "the volume freed")
		sim.stop_all()
	check_near(before.share_gone(), 0.51, 0.1, "the share that the two effects remove")


func test_each_that_has_dissolved_is_restored_alone():
	for order in [[parent, child], [child, parent]]:
		for first in 2:
			for target in order:
				await until_finished(sim.play(target, Make.cut({duration = 0.05})))
			sim.restore(order[first])
			check_equal((await _settled()).covered(), 0, "the pixels while one is still dissolved")
			check(sim.is_dissolved(order[1 - first]), "the other counts as dissolved")
			sim.restore(order[1 - first])
			check_equal((await _settled()).share_gone(), 0.0, "the share gone once both are restored")


func test_no_effect_shows_what_the_other_has_dissolved():
	var styles = _stand_ins().merged(
		{dots = Make.still(), reveal = Make.cut({reveal_material = Make.flat(Color.BLUE)})}
	)
	for order in [[child, parent], [parent, child]]:
		await until_finished(sim.play(order[0], Make.cut({duration = 0.05})))
		for style in styles:
			var what = "%s on the %s" % [style, "parent" if order[1] == parent else "child"]
			var controller = sim.erode(order[1], styles[style])
			for progress in [0.01, 0.6]:
				check_equal((await grab_at(controller, progress)).covered(), 0, "the pixels with " + what)
			check_equal(controller.get_dot_positions().size(), 0, "the dots with " + what)
			controller.stop()
		await until_finished(sim.play_backwards(order[1], Make.effect({duration = 0.05})))
		check_equal((await _settled()).covered(), 0, "the pixels once the other has assembled")
		sim.restore(order[0])
		check_equal((await _settled()).share_gone(), 0.0, "the share gone after restore()")


func _check_stand_ins(style):
	for order in [[child, parent], [parent, child]]:
		var what = "with %s on the %s" % [style, "parent" if order[1] == parent else "child"]
		_erode(order[0], SWEEP, 0.5)
		await frames(2)
		sim.erode(order[1], _stand_ins()[style]).progress = 0.0001
		await _check_swept(what)
		sim.stop_all()
		sim.erode(order[1], _stand_ins()[style]).progress = 0.0001
		await frames(2)
		var cut = _erode(order[0], SWEEP, 0.5)
		await _check_swept(what + " first")
		cut.stop()
		check((await _settled()).share_gone() < 0.05, "that half is back once the cut stops, " + what)
		sim.stop_all()


func test_voxels_leave_out_what_the_other_has_cut():
	await _check_stand_ins("voxels")


func test_chunks_leave_out_what_the_other_has_cut():
	await _check_stand_ins("chunks")


func test_a_cut_leaves_out_the_voxels_that_have_gone():
	for order in [[child, parent], [parent, child]]:
		sim.erode(order[0], Make.voxels(SWEEP.merged({dot_lifetime = 0.01}))).progress = 0.5
		await _check_swept("with voxels alone")
		_erode(order[1], {}, 0.1)
		await _check_swept("with a cut as well")
		sim.stop_all()


func test_dots_do_not_leave_from_what_the_other_has_cut():
	for order in [[child, parent], [parent, child]]:
		_erode(order[0], SWEEP, 0.5)
		await frames(2)
		var controller = sim.erode(order[1], Make.still())
		await grab_at(controller, 0.9)
		var dots = controller.get_dot_positions()
		check(dots.size() > 100, "the half that is left sheds dots")
		check_between(Make.bounds(dots).position.x, -0.1, 0.1, "the x of the leftmost dot")
		sim.stop_all()


func test_a_revealed_material_keeps_the_others_holes():
	var petrify = Make.cut(THIN.merged({reveal_material = Make.flat(Color.BLUE)}))
	for order in [[child, parent], [parent, child]]:
		var cut = _erode(order[0], SWEEP, 0.5)
		var controller = sim.play(order[1], petrify)
		await _check_swept("while it is revealed")
		await until_finished(controller)
		await _check_swept("once it is revealed")
		check_near((await grab()).count_like(Color.BLUE) / 16384.0, 0.5, 0.05, "the share revealed")
		cut.stop()
		check_equal((await _settled()).count_like(Color.BLUE), SIDE * SIDE, "the pixels revealed, uncut")
		sim.restore(order[1])


func test_both_ends_of_a_morph_keep_the_others_holes():
	var far = add(Make.quad(), Vector3.RIGHT * 30.0)
	for order in [[child, parent], [parent, child]]:
		for ends in [[order[1], far], [far, order[1]]]:
			var cut = _erode(order[0], SWEEP, 0.5)
			await frames(2)
			var controller = sim.morph(ends[0], ends[1], Make.cut(THIN))
			for progress in [0.05, 0.95]:
				var left = (await grab_at(controller, progress)).columns(0, SWEPT).covered()
				check_equal(left, 0, "the pixels in the removed half at %s of a morph" % progress)
			await until_finished(controller)
			sim.restore(ends[0])
			await _check_swept("after a morph")
			cut.stop()


func _brightness():
	return (await _settled()).color(Vector2i(64, 64)).g


func test_a_lamp_under_both_only_dims():
	sun.hide()
	add(Make.quad(Make.paint()), Vector3.FORWARD)
	child.position.x = 30.0
	var dark = await _brightness()
	child.add_child(Make.with(OmniLight3D.new(), {light_energy = 0.4, position = Vector3.LEFT * 30.0}))
	var lit = await _brightness()
	for order in [[child, parent], [parent, child]]:
		var first = _erode(order[0], {}, 0.4)
		var dimmed = await _brightness()
		check_between(dimmed, dark + 0.02, lit - 0.02, "the light under one effect")
		var second = _erode(order[1], {}, 0.05)
		check_between(await _brightness(), dark + 0.02, dimmed + 0.005, "the light under both")
		first.progress = 1.0
		check_near(await _brightness(), dark, 0.005, "the light once one has removed it")
		first.progress = 0.4
		second.stop()
		check_near(await _brightness(), dimmed, 0.005, "the light under the first again")
		first.stop()
		check_near(await _brightness(), lit, 0.005, "the light after both")
