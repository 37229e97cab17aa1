extends "res://gallery/exhibits/exhibit.gd"
## A wall opens as the model nears, reseals, and hibernates.

var _ward: DissolveController
var _wall: MeshInstance3D
var _time := 0.0


func _set_up() -> void:
	rotation.y = -0.6
	_wall = wall(Vector3.ZERO)
	_wall.rotation.y = PI / 2.0
	model.rotation.y = PI / 2.0


func _process(delta: float) -> void:
	_time += delta
	model.position.x = fmod(_time * 1.6, 11.0) - 3.5
	if _ward:
		_ward.progress = 0.7 * smoothstep(2.0, 0.4, absf(model.position.x))


func _acts() -> Array[Callable]:
	return [_raise]


func _raise() -> Signal:
	_ward = sim.erode(_wall, player.effect).from_point(Vector3.UP)
	return player.effect.changed
