extends "res://gallery/exhibits/exhibit.gd"
## Dots gather on a model that is on the move.

var _angle := 0.0


func _process(delta: float) -> void:
	_angle += delta
	model.position = Vector3(sin(_angle), 0, cos(_angle)) * 1.2
	model.rotation.y = _angle + PI / 2.0


func _acts() -> Array[Callable]:
	return [_assemble, pause.bind(1.0)]
