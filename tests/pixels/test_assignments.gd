extends "res://tests/support/case.gd"
## A cut or hidden target stays so, whatever the game assigns to it. Godot's setters overwrite the server's
## state even with an unchanged value, and give no signal.

const THIN := {edge_width = 0.001}


func _check_rewrites(quad, what):
	var before = await grab()
	var rewrites = Make.rewrites(quad)
	for title in rewrites:
		await frames()
		rewrites[title].call()
		check_equal((await grab()).differences(before), 0, "the pixels that %s changes %s" % [title, what])


## A target that has dissolved, with a quad, an empty mesh instance, an empty label and an empty sprite.
func _dissolved():
	var parts = {
		Body = Make.quad(),
		Slot = Make.instance(null, Make.flat()),
		Trail = Make.instance(ImmediateMesh.new(), Make.with(Make.flat(), {cull_mode = 2})),
		Label = Make.with(Label3D.new(), {pixel_size = 0.02}),
		Sprite = Sprite3D.new(),
		Crowd = MultiMeshInstance3D.new(),
	}
	var target = add(Make.group(parts.keys().map(func(title): return Make.with(parts[title], {name = title}))))
	await until_finished(sim.play(target, Make.cut({duration = 0.05})))
	return target


## Each change is made on a new target. `restore` must then show what it added, even without the body.
func _check_stays_hidden(changes, adds_something = false):
	for title in changes:
		var target = await _dissolved()
		changes[title].call(target)
		check_equal((await grab()).covered(), 0, "the pixels in the frame of: " + title)
		await frames(2)
		check_equal((await grab()).covered(), 0, "the pixels some frames after: " + title)
		check(sim.is_dissolved(target), "it counts as dissolved after: " + title)
		sim.restore(target)
		if adds_something:
			target.get_node("Body").hide()
		check((await grab()).covered() > 50, "restore() shows it after: " + title)
		target.free()


func test_the_cut_survives_a_write_of_the_same_value():
	for slot in ["mesh", "material_override", "material_overlay", "surface_material_override/0"]:
		var quad = add(Make.quad())
		if slot != "mesh":
			quad.set(slot, Make.flat(Color.BLUE))
		var controller = sim.erode(quad, Make.cut(THIN))
		check_near((await grab_at(controller, 0.5)).share_gone(), 0.5, 0.05, "the share gone at first")
		await _check_rewrites(quad, "with a material in " + slot)
		check_near((await grab_at(controller, 0.8)).share_gone(), 0.8, 0.05, "the share gone later")
		quad.free()


func test_a_volumes_cut_and_a_revealed_material_survive_it():
	var quad = add(Make.quad())
	var volume = add(Make.volume([quad]))
	await frames(2)
	check_near((await grab()).share_gone(), PI / 16.0, 0.01, "the share that the volume cuts")
	await _check_rewrites(quad, "under a volume")
	volume.free()
	await until_finished(sim.play(quad, Make.cut({reveal_material = Make.flat(Color.BLUE)})))
	check_equal((await grab()).count_like(Color.BLUE), SIDE * SIDE, "the revealed pixels")
	await _check_rewrites(quad, "of a revealed material")


func test_a_target_behind_its_voxels_or_dissolved_survives_it():
	var quad = add(Make.quad())
	var controller = sim.erode(quad, Make.voxels({dot_lifetime = 0.01, hibernate_seconds = INF}))
	controller.progress = 0.5
	await frames(6)
	check_near((await grab()).share_gone(), 0.5, 0.1, "the share of voxels gone")
	await _check_rewrites(quad, "behind voxels")
	await until_finished(sim.play(quad, Make.cut()))
	check_equal((await grab()).covered(), 0, "the pixels at the end")
	await _check_rewrites(quad, "once dissolved")


func test_the_cut_survives_a_flash_that_is_reset_in_the_same_frame():
	if skip_if(not has_fonts()):
		return
	var label = Make.with(Label3D.new(), {text = "WM", pixel_size = 0.03})
	var sprite = Make.with(Sprite3D.new(), {texture = Make.disc(), pixel_size = 0.03})
	for part in [Make.quad(), label, sprite, CSGBox3D.new()]:
		add(part)
		await frames(2)
		var whole = await grab()
		var before = await grab_at(sim.erode(part, Make.cut(THIN)), 0.5)
		check(before.covered() < 0.8 * whole.covered(), "the %s is cut" % part.get_class())
		for slot in ["material_override", "material_overlay"]:
			await frames()
			part.set(slot, Make.flat(Color.RED))
			part.set(slot, null)
			var what = "the pixels of a %s that its %s changes" % [part.get_class(), slot]
			check_equal((await grab()).differences(before), 0, what)
		part.free()


func test_the_cut_survives_a_looping_clip_that_keys_a_material():
	var quad = add(Make.quad())
	var clip = Make.with(Animation.new(), {length = 0.05, loop_mode = Animation.LOOP_LINEAR})
	clip.track_set_path(clip.add_track(Animation.TYPE_VALUE), ".:material_override")
	clip.value_track_set_update_mode(0, Animation.UPDATE_DISCRETE)
	clip.track_insert_key(0, 0.0, Make.flat(Color.BLUE))
	Make.animator(quad, clip)
	await frames(2)
	var before = await grab_at(sim.erode(quad, Make.cut(THIN)), 0.5)
	check_near(before.count_like(Color.BLUE) / 16384.0, 0.5, 0.05, "the share in the clip's material")
	for frame in 8:
		check_equal((await grab()).differences(before), 0, "the pixels changed in frame %d" % frame)


func test_a_dissolved_target_stays_hidden_whatever_is_written():
	await _check_stays_hidden(
		{
			"other layers": func(target): target.get_node("Body").layers = 3,
			"another mesh": func(target): target.get_node("Body").mesh = BoxMesh.new(),
			"a material": func(target): target.get_node("Body").material_override = Make.flat(),
			"an overlay": func(target): target.get_node("Body").material_overlay = Make.flat(),
			"hiding and showing it": _blink,
			"hiding and showing a part": func(target): _blink(target.get_node("Body")),
			"pooling it": _pool,
			"pooling a part": func(target): _pool(target.get_node("Body")),
			"a move within it": func(target): target.get_node("Body").reparent(target.get_node("Slot")),
		}
	)


func test_a_dissolved_target_stays_hidden_whatever_is_filled():
	if skip_if(not has_fonts()):
		return
	var crowd = Make.with(MultiMesh.new(), {transform_format = 1, mesh = BoxMesh.new(), instance_count = 1})
	crowd.set_instance_transform(0, Transform3D())
	var changes = {
		"a mesh": func(target): target.get_node("Slot").mesh = BoxMesh.new(),
		"a trail": func(target): Make.draw_trail(target.get_node("Trail").mesh, 1.0),
		"a text": func(target): target.get_node("Label").text = "WM",
		"a texture": func(target): target.get_node("Sprite").texture = Make.disc(),
		"a MultiMesh": func(target): target.get_node("Crowd").multimesh = crowd,
	}
	await _check_stays_hidden(changes, true)


func test_a_dissolved_target_stays_hidden_whatever_is_added():
	if skip_if(not has_fonts()):
		return
	var changes = {
		"a child": func(target): target.add_child(Make.quad()),
		"a branch": func(target): target.get_node("Slot").add_child(Make.group([Make.group([Make.box()])])),
		"a label": func(target): target.add_child(Make.with(Label3D.new(), {text = "WM", pixel_size = 0.02})),
		"a CSG shape": func(target): target.add_child(CSGBox3D.new()),
		"a node from elsewhere": func(target): add(Make.quad()).reparent(target),
		"a child while it is pooled": func(target): _pool(target, target.add_child.bind(Make.quad())),
	}
	await _check_stays_hidden(changes, true)


func test_a_hidden_part_that_is_shown_under_a_dissolved_target_stays_hidden():
	var spare = Make.with(Make.quad(Make.flat(Color.GREEN)), {visible = false, position = Vector3.BACK})
	var target = add(Make.group([Make.quad(), spare]))
	await until_finished(sim.play(target, Make.cut()))
	spare.show()
	check_equal((await grab()).covered(), 0, "the pixels once it is shown")
	sim.restore(target)
	check_equal((await grab()).count_like(Color.GREEN), SIDE * SIDE, "its pixels after restore()")


func _blink(node):
	node.hide()
	node.show()


func _pool(node, meanwhile = func(): pass):
	var parent = node.get_parent()
	parent.remove_child(node)
	meanwhile.call()
	parent.add_child(node)
