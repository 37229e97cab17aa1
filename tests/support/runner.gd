extends Node
## Runs every `test_*` method of every `test_*.gd` in the suite that `--suite` names, each on a fresh node.
##
## With `--batches`, it takes only those files whose index leaves the remainder `--batch`.
## It reports on the error stream, so that its lines stay in order with the engine's for xtask to audit.

const Arguments := preload("res://common/arguments.gd")


func _ready():
	# The root takes no children until the scene is set up.
	await get_tree().process_frame
	await run_suite(self)
	get_tree().quit()


static func run_suite(host):
	var folder = "res://tests/" + Arguments.value_of("suite")
	var count = 0
	var files = Array(DirAccess.get_files_at(folder)).filter(func(file): return file.match("test_*.gd"))
	var batches = maxi(int(Arguments.value_of("batches")), 1)
	for index in range(int(Arguments.value_of("batch")), files.size(), batches):
		var file = files[index]
		var script = load(folder.path_join(file))
		for method in script.get_script_method_list():
			var title = "%s: %s" % [file, method.name]
			if not method.name.begins_with("test_") or not title.match("*%s*" % Arguments.value_of("filter")):
				continue
			printerr("TEST: ", title)
			var case = script.new()
			var started = Time.get_ticks_msec()
			host.add_child(case)
			if not case.skip_if(case.skips_all()):
				await case.call(method.name)
			if case.checks == 0 and not case.is_skipped:
				printerr("FAILED: it checks nothing")
			if case.is_skipped:
				printerr("SKIPPED: ", title)
			count += 0 if case.is_skipped else 1
			await case.clean_up()
			case.free()
			printerr("took %d ms" % (Time.get_ticks_msec() - started))
	printerr("TEST: exit")
	printerr("PASSED: ", count)
