extends "res://tests/support/case.gd"
## Does anything, in any order. Nothing that has gone may come back meanwhile, and afterwards every effect
## has finished once and left no trace.

const Threads := preload("res://tests/support/threads.gd")
const Witness := preload("res://tests/support/witness.gd")

const TARGETS := 6
const ACTIONS_PER_PICTURE := 10
const CELLS := Rect2i(-1, 1, 2, 1)

var random := RandomNumberGenerator.new()
var threads = Threads.new()
var witness
## The sums of the witness's counts, over all pictures.
var seen = {holes = 0, returned = 0, shown = 0}
## While a thread's command waits for the main thread, no other action may free what it names.
var is_command_waiting = false
## The parent that targets are moved to, so that they can share an effect.
var squad = Make.group([Make.box(Make.paint(), Vector3.ONE * 0.1)])
var targets = []
var sims = []
var controllers = []
var signals = []
var meshes = [
	BoxMesh.new(), Make.with(SphereMesh.new(), {rings = 3, radial_segments = 6}), Make.strip(), null
]
var library = Make.tiles()
var materials = [
	Make.paint(),
	Make.flat(),
	Make.paint({transparency = 1, next_pass = Make.flat()}),
	Make.paint({emission_enabled = true}),
	Make.shaded("shader_type spatial; instance uniform float tone; void fragment() { ALBEDO.r = tone; }"),
	null,
]


func _pick(options):
	return options[random.randi() % options.size()]


func _build(index):
	var extras = [
		Make.rigged.bind(Make.strip(), materials[0]),
		func(): return Make.with(Label3D.new(), {text = "A"}),
		func(): return CSGBox3D.new(),
		func(): return OmniLight3D.new(),
		func(): return Make.with(DissolvePlayer.new(), {effect = _effect()}),
		Make.grid_map.bind(library, CELLS),
	]
	var target = Make.group(
		[Make.with(Make.instance(meshes[0]), {name = "Part"}), extras[index].call(), Make.instance(meshes[1])]
	)
	target.add_child(Make.with(StaticBody3D.new(), {name = "Body", top_level = true}))
	_reset(target, index)
	return target


func _reset(target, index):
	Make.with(
		target,
		{
			visible = true,
			transform = Transform3D(Basis.from_scale(Vector3.ONE * 0.3), Vector3(index * 0.3 - 0.8, 0, 0))
		}
	)
	Make.with(target.get_node("Part"), {mesh = meshes[0], material_override = null, layers = 1})
	if target.has_node("Extra"):
		target.get_node("Extra").free()


func _effect():
	var settings = {
		max_points = _pick([0, 30, 200]), seed = random.randi() % 3, hibernate_seconds = _pick([0.0, 0.1])
	}
	for switch in ["surface_enabled", "dots_enabled", "use_object_space"]:
		settings[switch] = random.randf() < 0.75
	for switch in ["chunks_enabled", "filaments_enabled", "reveal", "fit_to_target", "light_enabled"]:
		settings[switch] = random.randf() < 0.25
	settings.merge({heal_seconds = _pick([0.0, 0.1]), disable_collision = random.randf() < 0.5})
	settings.sound = Make.sound() if random.randf() < 0.1 else null
	var layer = {
		max_points = 40, dot_lifetime = 0.2, dot_shape = random.randi() % 5, flow = random.randi() % 2
	}
	layer.merge({dot_delay = _pick([-0.3, 0.0, 0.3]), drag = _pick([0.0, 3.0])})
	layer.merge({color_over_life = _pick([null, Gradient.new()])})
	settings.extra_layers = Make.layers(_pick([[], [], [layer], [layer, layer]]))
	if random.randf() < 0.15:
		settings.merge({chunks_enabled = true, chunk_count = _pick([1, 6])}, true)
		settings.chunk_interior_material = _pick(materials)
	if random.randf() < 0.3:
		settings.merge({floor_mode = DissolveEffect.FLOOR_LEVEL, gravity = Vector3.DOWN * 20.0})
	if random.randf() < 0.1:
		settings.merge({melt = 0.5, curl = 0.1, edge_fray = 1.0, scorch_width = 0.2})
		settings.merge({interior_enabled = true, interior_lit = true})
	return Make.effect(settings.merged({reveal_material = materials[1] if random.randf() < 0.1 else null}))


func _track(controller):
	var results = record(controller)
	signals.append(results)
	controller.on_progress(random.randf(), _ask.bind(controller))
	controllers = controllers.slice(-20) + [controller]
	if random.randf() < 0.2:
		controller.finished.connect(func(_completed): _act(), CONNECT_ONE_SHOT)


func _ask(controller):
	check(controller.get_front_position().is_finite(), "the front is somewhere")
	controller.is_gone_at(Vector3.ZERO)


func _act():
	if targets.is_empty() or is_command_waiting:
		return
	var index = random.randi() % TARGETS
	var target = targets[index]
	var other = targets[(index + 1 + random.randi() % (TARGETS - 1)) % TARGETS]
	var one_sim = _pick(sims + [DissolveSim.shared()])
	var actions = [
		func(): _pick(controllers).stop(),
		func(): _ask(_pick(controllers)),
		func(): _rewrite_hits(_pick(controllers)),
		func(): _pick(controllers).progress = _pick([0.0, 0.3, 0.9, 1.0]),
		func(): _pick(controllers).from_point(Vector3.ONE).toward(other).get_dot_positions(),
		func(): one_sim.restore(target),
		func(): one_sim.restore(_pick([squad, target.get_node("Part")])),
		func(): _pick(Make.rewrites(target.get_node("Part")).values()).call(),
		func(): _toggle_extra(target),
		func(): targets.map(_change_extra),
		func(): targets[5].get_child(1).set_cell_item(Vector3i(_pick([0, 40]), 2, 0), _pick([0, -1])),
		func(): _pick([one_sim.stop_all, one_sim.get_statistics, one_sim.is_dissolved.bind(target)]).call(),
		func(): _replace_target(index),
		func(): _replace_sim(random.randi() % 2),
		func(): _move(target),
		func(): target.visible = not target.visible,
		func(): target.scale = Vector3(_pick([0.3, -0.3, 1e-6]), 0.3, 0.3),
		func():
			target.get_node("Part").transform = Transform3D(
				Basis.from_scale(Vector3.ONE * _pick([0, 1, 1])), Vector3.ZERO
			),
		func(): target.get_node("Part").mesh = _pick(meshes),
		func():
			Make.with(target.get_node("Part"), {material_override = _pick(materials), layers = _pick([1, 3])}),
		func(): _pick(sims).max_points = _pick([20, 300, 700]),
		func(): _pick(sims).wind = Vector3.RIGHT * _pick([0.0, 3.0]),
		func(): get_tree().paused = random.randf() < 0.3,
		func(): Engine.time_scale = _pick([0.0, 1.0, 1.0, 1.0, 1000.0]),
		func(): _toggle_volume(),
		func(): _toggle_ground(),
		func(): _pick(controllers).get_chunk_positions(),
		func(): _change_scene(),
	]
	var method = _pick(["play", "play_backwards", "erode"])
	var starts = [
		func(): _track(one_sim.call(method, target, _effect())),
		func(): _track(one_sim.call(method, _pick([squad, target.get_node("Part")]), _effect())),
		func():
			_track(
				(
					one_sim.morph(target, other, _effect())
					if other.is_inside_tree()
					else one_sim.play(target, _effect())
				)
			),
		func(): DissolveController.dissolve_object(target, 0.1, Color.RED, 1.0, false),
		func(): DissolveController.materialize_object(target, 0.1),
		func(): one_sim.prewarm(target, _effect()),
		func(): _drive_player(),
		func(): _track(one_sim.hit(target, target.position, _pick([0.02, 0.2]), _effect(), Vector3.ONE)),
	]
	_pick(starts if target.is_inside_tree() and random.randf() < 0.4 else actions).call()


func _act_from_a_thread():
	if not has_threads():
		return
	var target = _pick(targets.filter(func(each): return each.is_inside_tree()) + [squad])
	var one_sim = _pick(sims + [DissolveSim.shared()])
	var commands = [
		Callable(one_sim, _pick(["play", "play_backwards", "erode"])).bind(target, _effect()),
		one_sim.hit.bind(target, Vector3.ZERO, 0.1, _effect()),
		one_sim.restore.bind(target),
		_pick([one_sim.stop_all, one_sim.get_live_dots, one_sim.prewarm.bind(target, _effect())]),
		_pick(controllers).set_progress.bind(_pick([0.0, 0.5, 1.0])),
		_pick(controllers).stop,
		func(): DissolveController.materialize_object(target, 0.1),
		witness.command(one_sim),
	]
	is_command_waiting = true
	var result = await threads.run(_pick(Threads.WAYS), _pick(commands))
	is_command_waiting = false
	if result is DissolveController and not result.is_finished():
		_track(result)


func _rewrite_hits(controller):
	controller.set_hits(controller.get_hits().slice(1))


func _toggle_extra(target):
	if target.has_node("Extra"):
		target.get_node("Extra").free()
	else:
		var kinds = [
			Make.box, func(): return Label3D.new(), func(): return Make.instance(ImmediateMesh.new())
		]
		target.add_child(Make.with(_pick(kinds).call(), {name = "Extra"}))


func _change_extra(target):
	var extra = target.get_node_or_null("Extra")
	if extra is Label3D:
		extra.text = _pick(["", "9", "10"])
	elif extra and extra.mesh is ImmediateMesh:
		Make.draw_trail(extra.mesh, random.randf_range(0.1, 1.0))


func _drive_player():
	var player = targets[4].get_child(1)
	if player.is_inside_tree():
		(
			_pick(
				[
					player.play,
					player.play_backwards,
					player.stop,
					player.hit.bind(Vector3.ZERO, 0.1),
					player.set_progress.bind(0.5),
					player.set_effect.bind(_effect())
				]
			)
			. call()
		)


func _replace_target(index):
	_pick([targets[index].queue_free, func(): targets[index].free()]).call()
	targets[index] = add(_build(index))


func _replace_sim(index):
	if sims[index]:
		_pick([sims[index].queue_free, func(): sims[index].free()]).call()
	sims[index] = Make.with(DissolveSim.new(), {max_points = 700})
	add_child(sims[index])


func _move(target):
	if not target.is_inside_tree():
		add(target)
	elif random.randf() < 0.5:
		target.get_parent().remove_child(target)
	else:
		target.reparent(_pick([view, squad]), false)


func _toggle_volume():
	if view.has_node("Volume"):
		view.get_node("Volume").free()
	elif random.randf() < 0.3:
		var properties = {name = "Volume", effect = _effect(), radius = 0.3, cull_mask = 1}
		properties.merge(_pick([{}, {}, {softness = 0.1}, {shape = DissolveVolume3D.SHAPE_SIGHT_LINE}]))
		add(Make.with(DissolveVolume3D.new(), properties))


func _toggle_ground():
	if view.has_node("Ground"):
		view.get_node("Ground").free()
	else:
		add(Make.block(AABB(Vector3(-0.5, -1.2, -1), Vector3(2, 1, 2)))).name = "Ground"


## The scene that is changed holds an effect of its own; the test itself lives beside it.
func _change_scene():
	var level = Make.box()
	level.add_child(Make.with(DissolvePlayer.new(), {autoplay = true, effect = _effect()}))
	level.get_child(0).owner = level
	var scene = PackedScene.new()
	scene.pack(level)
	level.free()
	get_tree().change_scene_to_packed(scene)


func _check_picture(what):
	var counts = witness.compare(await grab())
	check_equal(counts.returned, 0, "the pixels that have come back " + what)
	for kind in counts:
		seen[kind] += counts[kind]


func _run(run_seed, count):
	random.seed = run_seed
	sims = [null, null]
	range(2).map(_replace_sim)
	targets = range(TARGETS).map(func(index): return add(_build(index)))
	await frames(2)
	var untouched = await grab() if draws else null
	_track(sims[0].play(targets[0], _effect()))
	witness = add(Witness.new(random, sim))
	for action in count:
		if random.randf() < 0.04:
			await _act_from_a_thread()
		else:
			_act()
		if random.randf() < 0.3:
			witness.act(_pick(sims + [DissolveSim.shared()]))
		if draws and action % ACTIONS_PER_PICTURE == 0:
			await _check_picture("at action %d of seed %d" % [action, run_seed])
		if random.randf() < 0.4:
			await frames()
		check(sims.all(func(each): return each.get_live_dots() <= 700), "the budget holds")

	var survivors = targets
	targets = []
	witness.free()
	get_tree().paused = false
	Engine.time_scale = 1.0
	if view.has_node("Volume"):
		view.get_node("Volume").free()
	await seconds(0.2)
	get_tree().unload_current_scene()
	survivors[4].get_child(1).stop()
	for x in [0, 40]:
		survivors[5].get_child(1).set_cell_item(Vector3i(x, 2, 0), GridMap.INVALID_CELL_ITEM)
	sim.restore(squad)
	for index in TARGETS:
		sim.restore(survivors[index])
		sim.restore(survivors[index].get_node("Part"))
		_reset(survivors[index], index)
		survivors[index].get_node("Part").transform = Transform3D()
		if not survivors[index].is_inside_tree():
			add(survivors[index])
	await seconds(0.6)
	# A target freed outside the tree gives no signal, so a sim forgets it at its next step.
	(sims + [sim, DissolveSim.shared()]).map(func(each): each.get_statistics())
	await frames()
	check(
		signals.all(func(results): return results.size() == 1),
		"each effect of seed %d finished once" % run_seed
	)
	for each in sims + [sim, DissolveSim.shared()]:
		var counts = each.get_statistics()
		check_equal(
			[each.get_live_dots(), counts.effects, counts.dissolved, counts.bodies, counts.lights],
			[0, 0, 0, 0, 0],
			"what a sim holds after seed %d" % run_seed
		)
	for target in survivors.filter(func(_target): return has_physics()):
		var layer = PhysicsServer3D.body_get_collision_layer(target.get_node("Body").get_rid())
		check_equal(layer, 1, "a body's layer after seed %d" % run_seed)
	if draws:
		check_equal((await grab()).differences(untouched), 0, "the pixels changed by seed %d" % run_seed)
	(survivors + sims).map(func(node): node.free())


func test_random_actions_leave_no_trace():
	get_tree().current_scene = null
	add(squad)
	add(threads)
	var runs = 200 if Arguments.value_of("long") else (2 if draws else 4)
	for run_seed in runs:
		await _run(run_seed, 500)
	if draws:
		check(seen.holes > 1000 * runs and seen.shown > 1000 * runs, "the witness was partly gone: %s" % seen)
	figure("%d random actions started %d tracked effects" % [runs * 500, signals.size()])
