extends "res://tests/support/case.gd"
## What users have stored opens whole, and the names that they use stay.
##
## The files in `fixtures` stand for users' own. Add to them; never rewrite one.

const FIXTURES := "res://tests/behaviour/fixtures/"
const NEWEST_FIXTURE := 5
const CLASSES := [
	"DissolveController",
	"DissolveEffect",
	"DissolveLayer",
	"DissolvePlayer",
	"DissolveSim",
	"DissolveVolume3D"
]
## Duration, edge width, edge colour, edge emission and noise scale.
const BURN_PRESETS := {
	enemy_burn_death = [1.2, 0.06, Color(1, 0.55, 0.1), 6.0, 3.0],
	thanos_snap = [0.8, 0.04, Color(0.45, 0.65, 1), 8.0, 8.0],
	holy_banish = [2.5, 0.15, Color(1, 1, 0.85), 10.0, 1.5],
	poison_melt = [3.0, 0.1, Color(0.45, 1, 0.3), 4.0, 5.0],
	summon_arrival = [0.9, 0.06, Color(0.55, 0.85, 1), 7.0, 4.0],
}


func _stored_properties(kind):
	var properties = ClassDB.class_get_property_list(kind, true)
	return properties.filter(
		func(property): return property.usage & PROPERTY_USAGE_STORAGE and property.type != TYPE_CALLABLE
	)


## One line for each public name, with its default or its arguments.
func _interface():
	var lines = []
	for kind in CLASSES:
		var accessors = []
		for property in ClassDB.class_get_property_list(kind, true).filter(
			func(entry): return entry.type != TYPE_NIL
		):
			var default = (
				ClassDB.class_get_property_default_value(kind, property.name)
				if kind != "DissolveController"
				else null
			)
			lines.append(
				(
					"%s.%s = %s"
					% [
						kind,
						property.name,
						"null" if default is Callable else str(default).replace("<Object#null>", "<null>")
					]
				)
			)
			accessors.append_array(["get_" + property.name, "set_" + property.name])
		for member in ClassDB.class_get_method_list(kind, true) + ClassDB.class_get_signal_list(kind, true):
			if not member.name in accessors and not member.name.begins_with("_"):
				lines.append(
					(
						"%s.%s(%s) %s"
						% [
							kind,
							member.name,
							", ".join(member.args.map(func(argument): return argument.name)),
							member.default_args
						]
					)
				)
		for constant in ClassDB.class_get_integer_constant_list(kind, true):
			lines.append("%s.%s = %d" % [kind, constant, ClassDB.class_get_integer_constant(kind, constant)])
	return lines


func test_the_public_names_and_defaults_are_pinned():
	var pinned = []
	for version in range(1, NEWEST_FIXTURE + 1):
		var file = "interface_%d.txt" % version if version > 1 else "interface.txt"
		pinned.append_array(FileAccess.get_file_as_string(FIXTURES + file).split("\n", false))
	var present = _interface()
	check_equal(pinned.filter(func(line): return not line in present), [], "what has changed or gone")
	for line in present:
		check(line in pinned, "the fixtures lack: " + line)


## An effect's names that are new in one list of the interface.
func _added_in(version):
	var lines = FileAccess.get_file_as_string(FIXTURES + "interface_%d.txt" % version).split("\n", false)
	var own = Array(lines).filter(func(line): return line.begins_with("DissolveEffect."))
	return own.map(func(line): return line.get_slice(".", 1).get_slice(" ", 0))


## Checks that `object` has each value that its section of a file gives, and that the section gives them all.
## The properties that are `newer` than the file must have their defaults.
func _check_whole(object, section, newer = []):
	for property in _stored_properties(object.get_class()):
		if property.name in newer:
			var default = ClassDB.class_get_property_default_value(object.get_class(), property.name)
			check_equal(object.get(property.name), default, property.name)
			continue
		var line = Array(section.split("\n")).filter(
			func(text): return text.begins_with(property.name + " = ")
		)
		if not check(line.size() == 1, "the fixture sets " + property.name):
			continue
		var text = line[0].get_slice(" = ", 1)
		if property.name == "extra_layers":
			check(object.extra_layers[0] is DissolveLayer, "the layer is loaded")
		elif property.type == TYPE_OBJECT:
			check(object.get(property.name) != null, property.name + " is loaded")
		else:
			check_equal(
				object.get(property.name), type_convert(str_to_var(text), property.type), property.name
			)
		check(
			(
				object.get(property.name)
				!= ClassDB.class_get_property_default_value(object.get_class(), property.name)
			),
			property.name + " is no default"
		)


func test_an_effect_with_every_property_set_opens_whole():
	var fixtures = {}
	var newer = []
	for version in range(NEWEST_FIXTURE, 1, -1):
		fixtures["every_setting_%d.tres" % version] = newer
		newer = newer + _added_in(version)
	fixtures["every_setting.tres"] = newer
	var layered = FileAccess.get_file_as_string(FIXTURES + "every_setting_3.tres").get_slice("[resource]", 0)
	_check_whole(load(FIXTURES + "every_setting_3.tres").extra_layers[0], layered.get_slice('id="layer"]', 1))
	for file in fixtures:
		var section = FileAccess.get_file_as_string(FIXTURES + file).get_slice("[resource]", 1)
		_check_whole(load(FIXTURES + file), section, fixtures[file])
		ResourceSaver.save(load(FIXTURES + file).duplicate(), "user://again é.res")
		var again = ResourceLoader.load("user://again é.res", "", ResourceLoader.CACHE_MODE_IGNORE)
		_check_whole(again, section, fixtures[file])


func test_a_scene_with_every_property_set_loads_on_a_thread():
	if skip_if(not has_threads()):
		return
	var path = FIXTURES + "every_node.tscn"
	ResourceLoader.load_threaded_request(path, "", false, ResourceLoader.CACHE_MODE_IGNORE_DEEP)
	while ResourceLoader.load_threaded_get_status(path) == ResourceLoader.THREAD_LOAD_IN_PROGRESS:
		await frames()
	# Godot reports a load as done before its worker lets go of it, and leaks one that is fetched in between.
	# Sub-threads fetch each other's loads with no such pause.
	OS.delay_msec(250)
	var thread = Thread.new()
	var scene = ResourceLoader.load_threaded_get(path)
	thread.start(scene.instantiate)
	while thread.is_alive():
		await frames()
	var level = thread.wait_to_finish()
	for node in ["Sim", "Player", "Volume"]:
		var section = FileAccess.get_file_as_string(path).get_slice('[node name="%s"' % node, 1).get_slice(
			"[node", 0
		)
		_check_whole(level.get_node(node), section, ["wind", "softness", "keep_shadows"])
	add(level)
	check_equal(await level.get_node("Player").finished, true, "how its autoplay ends")


func test_a_sim_opens_with_its_wind():
	check_equal(add(load(FIXTURES + "windy_sim.tscn").instantiate()).wind, Vector3(1, 0.5, -2), "the wind")


func test_a_volume_opens_with_its_rim_and_shadows():
	var volume = add(load(FIXTURES + "soft_volume.tscn").instantiate())
	check_equal([volume.shape, volume.softness, volume.keep_shadows], [4, 0.25, true], "its settings")


func test_playing_changes_neither_the_scene_nor_the_effect():
	var root = add(
		Make.group([Make.ball(), Make.with(Sprite3D.new(), {texture = Make.disc()}), OmniLight3D.new()])
	)
	root.get_children().map(func(child): child.owner = root)
	var effect = Make.effect({chunks_enabled = true})
	var snapshot = func():
		var scene = PackedScene.new()
		scene.pack(root)
		return [
			scene.get("_bundled"),
			_stored_properties("DissolveEffect").map(func(property): return effect.get(property.name))
		]
	var before = snapshot.call()
	var controller = sim.play(root, effect).from_point(Vector3.ONE)
	await frames(6)
	check(snapshot.call() == before, "all is as it was while it plays")
	await until_finished(controller)
	check(snapshot.call() == before, "all is as it was once it has dissolved")


func test_presets_are_fresh_copies_with_the_promised_values():
	for title in BURN_PRESETS:
		var preset = DissolveEffect.preset(title)
		var values = [
			preset.duration, preset.edge_width, preset.edge_color, preset.edge_emission, preset.noise_scale
		]
		check_equal(values, BURN_PRESETS[title], title)
	var voxels = DissolveEffect.preset(" Voxel-DRIFT")
	check_equal(
		[voxels.duration, voxels.surface_enabled, voxels.dot_size, voxels.resource_path],
		[1.5, false, 0.07, ""],
		"voxel_drift"
	)
	var derez = DissolveEffect.preset("filament derez")
	check_equal([derez.filaments_enabled, derez.dots_enabled], [true, false], "filament_derez")
	DissolveEffect.preset("soul_drain").edge_gradient.set_color(0, Color.RED)
	DissolveEffect.preset("soul_drain").extra_layers[0].alpha_over_life.clear_points()
	check(DissolveEffect.preset("soul_drain").extra_layers[0].alpha_over_life.point_count > 0, "nor a layer")
	check(
		DissolveEffect.preset("soul_drain").edge_gradient.get_color(0) != Color.RED, "a copy shares nothing"
	)


func test_the_inspector_hides_what_does_not_apply():
	var is_shown = func(effect, setting):
		return effect.get_property_list().any(
			func(entry): return entry.name == setting and entry.usage & PROPERTY_USAGE_EDITOR
		)
	var switches = {
		fleck_count = {filaments_enabled = true},
		pattern_point = {pattern = 2},
		floor_bounce = {floor_mode = 1}
	}
	for setting in switches:
		check(
			(
				not is_shown.call(Make.effect(), setting)
				and is_shown.call(Make.effect(switches[setting]), setting)
			),
			setting
		)
	check(not is_shown.call(Make.cut(), "dot_size"), "dot_size is hidden without dots")
