extends "res://tests/support/case.gd"
## Runs each example that xtask has lifted out of the README, the manual and the F1 help.

const FOLDER := "res://tests/examples/extracted/"


func _level(script):
	var level = script.new()
	for title in ["Enemy", "Hero", "Wall", "Statue"]:
		level.add_child(
			Make.with(Make.box(), {name = title, position = Vector3.RIGHT * level.get_child_count()})
		)
	level.get_node("Enemy").add_child(Make.with(DissolvePlayer.new(), {name = "DissolvePlayer"}))
	return add(level)


func _run(level, method, ended):
	var arguments = method.args.map(
		func(argument):
			return level.get_node("Hero") if argument.type == TYPE_OBJECT else type_convert(1, argument.type)
	)
	await level.callv(method.name, arguments)
	ended.append(method.name)


func test_every_script_example_runs():
	Engine.time_scale = 6.0
	var files = Array(DirAccess.get_files_at(FOLDER)).filter(func(file): return file.get_extension() == "gd")
	check(files.size() > 40, "the examples were found")
	for file in files:
		var script = load(FOLDER + file)
		for method in script.get_script_method_list().filter(func(each): return not each.name[0] in "_@"):
			var level = _level(script)
			var ended = []
			_run(level, method, ended)
			for frame in 300:
				await frames()
				if frame > 4 and (ended or not is_instance_valid(level)):
					break
			check(ended or not is_instance_valid(level), "%s of %s comes to its end" % [method.name, file])
			if is_instance_valid(level):
				level.free()
		var idle = _level(script)
		await frames(5)
		idle.free()
		Make.with(DissolveSim.shared(), {max_points = 0, process_mode = Node.PROCESS_MODE_INHERIT}).stop_all()
	figure("%d examples ran" % files.size())


func test_every_shader_example_is_cut():
	for file in Array(DirAccess.get_files_at(FOLDER)).filter(
		func(each): return each.get_extension() == "gdshader"
	):
		var ball = add(Make.ball(Make.shaded(load(FOLDER + file))))
		await check_cuts_cleanly(ball, file)
		ball.free()
