extends "res://gallery/exhibits/exhibit.gd"
## The model runs round a wall.

var _time := 0.0


func _set_up() -> void:
	wall(Vector3.ZERO)
	var volume := DissolveVolume3D.new()
	volume.shape = DissolveVolume3D.SHAPE_SIGHT_LINE
	volume.effect = player.effect
	model.add_child(volume)
	model.scale *= 0.7


func _process(delta: float) -> void:
	_time += delta
	model.position = Vector3(2.3 * cos(_time), 0.0, -1.2 * sin(_time))
	model.rotation.y = atan2(-2.3 * sin(_time), -1.2 * cos(_time))


func _acts() -> Array[Callable]:
	return [pause.bind(60.0)]
