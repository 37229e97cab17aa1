extends "res://gallery/exhibits/exhibit.gd"
## The model turns into a ring, and back.

var _ring: MeshInstance3D


func _set_up() -> void:
	model.position.x = -1.4
	_ring = prop(TorusMesh.new(), Color(1.0, 0.75, 0.2), Vector3(1.4, 1.2, 0))
	_ring.rotation.x = PI / 2.0


func _process(delta: float) -> void:
	_ring.rotate_y(delta * 0.6)


func _acts() -> Array[Callable]:
	return [_morph.bind(model, _ring), pause.bind(0.7), _morph.bind(_ring, model), pause.bind(0.7)]


func _morph(source: Node3D, destination: Node3D) -> Signal:
	return sim.morph(source, destination, player.effect).finished
