extends "res://gallery/exhibits/exhibit.gd"
## A sphere and a box wander through a wall and the model behind it.

var _volumes: Array[DissolveVolume3D] = [DissolveVolume3D.new(), DissolveVolume3D.new()]
var _time := 0.0


func _set_up() -> void:
	wall(Vector3.BACK * 0.5)
	model.position.z = -0.6
	_volumes[0].radius = 0.85
	_volumes[1].shape = DissolveVolume3D.SHAPE_BOX
	_volumes[1].size = Vector3.ONE * 0.6
	_volumes[1].roughness = 0.0
	for volume in _volumes:
		add_child(volume)


func _process(delta: float) -> void:
	_time += delta
	_volumes[0].position = Vector3(1.1 * sin(_time), 1.3, 0.5)
	_volumes[1].position = Vector3(1.3 * cos(_time * 0.7), 1.3 + 0.8 * sin(_time * 1.3), 0.5)
	_volumes[1].rotation.z = _time


func _acts() -> Array[Callable]:
	return [_dress]


func _dress() -> Signal:
	for volume in _volumes:
		volume.effect = player.effect
	return player.effect.changed
