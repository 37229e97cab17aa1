extends "res://gallery/exhibits/exhibit.gd"
## Two hundred effects share one budget.

var _crates: Array[MeshInstance3D] = []


func _set_up() -> void:
	var crate := BoxMesh.new()
	crate.size = Vector3.ONE * 0.28
	for index in 200:
		var place := Vector3(0.9 + index * 0.014, 0.14, 0).rotated(Vector3.UP, index * 2.4)
		_crates.append(prop(crate, Color(0.75, 0.5, 0.25), place))


func _acts() -> Array[Callable]:
	var acts: Array[Callable] = []
	for crate in _crates:
		acts.append(_toggle.bind(crate))
	acts.append(pause.bind(2.0))
	return acts


func _toggle(crate: Node3D) -> Signal:
	sim.call(&"play_backwards" if sim.is_dissolved(crate) else &"play", crate, player.effect)
	return pause(0.015)
