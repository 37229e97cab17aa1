extends "res://tests/support/case.gd"
## Does anything, in any order, and then expects every effect to have finished once and left no trace.

const TARGETS := 5

var random := RandomNumberGenerator.new()
var targets = []
var sims = []
var controllers = []
var signals = []
var meshes = [
	BoxMesh.new(), Make.with(SphereMesh.new(), {rings = 3, radial_segments = 6}), Make.strip(), null
]
var materials = [Make.paint(), Make.flat(), Make.paint({transparency = 1, next_pass = Make.flat()}), null]


func _pick(options):
	return options[random.randi() % options.size()]


func _build(index):
	var extras = [
		Make.rigged.bind(Make.strip(), materials[0]),
		func(): return Make.with(Label3D.new(), {text = "A"}),
		func(): return CSGBox3D.new(),
		func(): return OmniLight3D.new(),
		func(): return Make.with(DissolvePlayer.new(), {effect = _effect()}),
	]
	var target = Make.group(
		[Make.with(Make.instance(meshes[0]), {name = "Part"}), extras[index].call(), Make.instance(meshes[1])]
	)
	_reset(target, index)
	return target


func _reset(target, index):
	Make.with(
		target,
		{
			visible = true,
			transform = Transform3D(Basis.from_scale(Vector3.ONE * 0.3), Vector3(index * 0.4 - 0.8, 0, 0))
		}
	)
	Make.with(target.get_node("Part"), {mesh = meshes[0], material_override = null, layers = 1})


func _effect():
	var settings = {
		max_points = _pick([0, 30, 200]), seed = random.randi() % 3, hibernate_seconds = _pick([0.0, 0.1])
	}
	for switch in ["surface_enabled", "dots_enabled", "use_object_space"]:
		settings[switch] = random.randf() < 0.75
	for switch in ["chunks_enabled", "filaments_enabled", "reveal"]:
		settings[switch] = random.randf() < 0.25
	return Make.effect(settings.merged({reveal_material = materials[1] if random.randf() < 0.1 else null}))


func _track(controller):
	var results = record(controller)
	signals.append(results)
	controllers = controllers.slice(-20) + [controller]
	if random.randf() < 0.2:
		controller.finished.connect(func(_completed): _act(), CONNECT_ONE_SHOT)


func _act():
	if targets.is_empty():
		return
	var index = random.randi() % TARGETS
	var target = targets[index]
	var other = targets[(index + 1 + random.randi() % (TARGETS - 1)) % TARGETS]
	var one_sim = _pick(sims + [DissolveSim.shared()])
	var actions = [
		func(): _pick(controllers).stop(),
		func(): _pick(controllers).progress = _pick([0.0, 0.3, 0.9, 1.0]),
		func(): _pick(controllers).from_point(Vector3.ONE).toward(other).get_dot_positions(),
		func(): one_sim.restore(target),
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
		func(): get_tree().paused = random.randf() < 0.3,
		func(): Engine.time_scale = _pick([0.0, 1.0, 1.0, 1.0, 1000.0]),
		func(): _toggle_volume(),
		func(): _change_scene(),
	]
	var starts = [
		func(): _track(one_sim.call(_pick(["play", "play_backwards", "erode"]), target, _effect())),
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
	]
	_pick(starts if target.is_inside_tree() and random.randf() < 0.4 else actions).call()


func _drive_player():
	var player = targets[4].get_child(1)
	if player.is_inside_tree():
		(
			_pick(
				[
					player.play,
					player.play_backwards,
					player.stop,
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
		target.reparent(_pick([view, view.get_node("Elsewhere")]), false)


func _toggle_volume():
	if view.has_node("Volume"):
		view.get_node("Volume").free()
	elif random.randf() < 0.3:
		add(Make.with(DissolveVolume3D.new(), {name = "Volume", effect = _effect(), radius = 0.3}))


## The scene that is changed holds an effect of its own; the test itself lives beside it.
func _change_scene():
	var level = Make.box()
	level.add_child(Make.with(DissolvePlayer.new(), {autoplay = true, effect = _effect()}))
	level.get_child(0).owner = level
	var scene = PackedScene.new()
	scene.pack(level)
	level.free()
	get_tree().change_scene_to_packed(scene)


func _run(run_seed, count):
	random.seed = run_seed
	sims = [null, null]
	range(2).map(_replace_sim)
	targets = range(TARGETS).map(func(index): return add(_build(index)))
	await frames(2)
	var untouched = await grab() if draws else null
	_track(sims[0].play(targets[0], _effect()))
	for action in count:
		_act()
		if random.randf() < 0.4:
			await frames()
		check(sims.all(func(each): return each.get_live_dots() <= 700), "the budget holds")

	var survivors = targets
	targets = []
	get_tree().paused = false
	Engine.time_scale = 1.0
	if view.has_node("Volume"):
		view.get_node("Volume").free()
	await seconds(0.2)
	get_tree().unload_current_scene()
	survivors[4].get_child(1).stop()
	for index in TARGETS:
		sim.restore(survivors[index])
		_reset(survivors[index], index)
		survivors[index].get_node("Part").transform = Transform3D()
		if not survivors[index].is_inside_tree():
			add(survivors[index])
	await seconds(0.6)
	# A target freed outside the tree gives no signal, so a sim forgets it at its next step.
	(sims + [DissolveSim.shared()]).map(func(each): each.get_statistics())
	await frames()
	check(
		signals.all(func(results): return results.size() == 1),
		"each effect of seed %d finished once" % run_seed
	)
	for each in sims + [DissolveSim.shared()]:
		var counts = each.get_statistics()
		check_equal(
			[each.get_live_dots(), counts.effects, counts.dissolved],
			[0, 0, 0],
			"what a sim holds after seed %d" % run_seed
		)
	if draws:
		check_equal((await grab()).differences(untouched), 0, "the pixels changed by seed %d" % run_seed)
	(survivors + sims).map(func(node): node.free())


func test_random_actions_leave_no_trace():
	get_tree().current_scene = null
	add(Make.with(Node3D.new(), {name = "Elsewhere"}))
	var runs = 200 if Arguments.value_of("long") else 4
	for run_seed in runs:
		await _run(run_seed, 500)
	figure("%d random actions started %d tracked effects" % [runs * 500, signals.size()])
