extends "res://gallery/exhibits/exhibit.gd"
## A small game: a boss to shoot, coins, crates, a wall to walk behind, and a floor that crumbles.

const Hero := preload("res://gallery/playground/hero.gd")
const Props := preload("res://gallery/playground/props.gd")

const FLOOR := Vector3.UP * 2.5
const BOSS_HITS := 20
const RESPAWN_SECONDS := 4.0

var hero := Hero.new()
## How often each thing has happened.
var tally: Dictionary[String, int] = {}
var _camera := Camera3D.new()
var _targets: Array[Node3D] = []
var _busy: Array[Node3D] = []
var _wounds: DissolveController


func _set_up() -> void:
	for x in range(-4, 5, 2):
		for z in range(-2, 3, 2):
			var crumbles := x == 2 and z == 2
			var tile := _add(Props.tile(crumbles), Vector3(x, -0.15, z))
			if crumbles:
				Props.on_touch(tile, hero, _remove.bind(tile, "stone_crumble", "floors"))
	_add(Props.wall(), Vector3(-3.0, 1.2, 0.6))
	for x: float in [-4.0, -3.0, -2.0]:
		var coin := _add(Props.coin(), Vector3(x, 0.6, -0.5))
		Props.on_touch(coin, hero, _remove.bind(coin, "pickup", "coins"))
	for z: float in [-2.0, -0.9]:
		_targets.append(_add(Props.crate(), Vector3(4.0, 0.4, z)))
	model.position = FLOOR + Vector3(0.0, 0.0, -2.2)
	model.scale *= 1.3
	_targets.append(model)

	hero.home = FLOOR + Vector3(-0.5, 0.0, 1.8)
	hero.fired.connect(_fire)
	hero.teleported.connect(_count.bind("teleports"))
	add_child(hero)
	_camera.fov = 42.0
	_camera.h_offset = -1.5
	add_child(_camera)
	_camera.make_current()


func _process(_delta: float) -> void:
	var focus := FLOOR + Vector3(0.5 * hero.position.x, 0.7, 0.0)
	_camera.look_at_from_position(focus + Vector3(0.0, 3.8, 8.0), focus)


func _acts() -> Array[Callable]:
	return [pause.bind(60.0)]


func _add(node: Node3D, at: Vector3) -> Node3D:
	node.position = FLOOR + at
	add_child(node)
	return node


func _count(what: String) -> void:
	tally[what] = tally.get(what, 0) + 1


func _fire() -> void:
	var distance := func(node: Node3D) -> float: return node.position.distance_to(hero.position)
	var standing := _targets.filter(func(node: Node3D) -> bool: return node not in _busy)
	standing.sort_custom(func(a: Node3D, b: Node3D) -> bool: return distance.call(a) < distance.call(b))
	if standing and standing[0] == model:
		_shoot_boss()
	elif standing:
		_remove(standing[0], "shatter", "crates")


func _shoot_boss() -> void:
	var point := model.to_global(Vector3(randf_range(-0.4, 0.4), randf_range(0.6, 1.9), 0.4))
	# A shot goes through a hole that is already there.
	if _wounds and _wounds.is_gone_at(point):
		return
	_wounds = player.hit(point, 0.11, -model.global_basis.z)
	_count("hits")
	if _wounds.get_hits().size() >= BOSS_HITS:
		_remove(model, "enemy_burn_death", "bosses")


func _remove(node: Node3D, title: String, what: String) -> void:
	if node not in _busy:
		_busy.append(node)
		var controller := sim.play(node, Props.effect(title)).on_progress(0.5, _count.bind(what))
		controller.surface_finished.connect(_wait_to_respawn.bind(node))


func _wait_to_respawn(_completed: bool, node: Node3D) -> void:
	pause(RESPAWN_SECONDS).connect(_respawn.bind(node))


func _respawn(node: Node3D) -> void:
	sim.play_backwards(node, Props.effect("summon_arrival")).finished.connect(_release.bind(node))


func _release(_completed: bool, node: Node3D) -> void:
	_busy.erase(node)
