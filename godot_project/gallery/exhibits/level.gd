extends "res://gallery/exhibits/exhibit.gd"
## The model and a crate break at the top of stairs.

const Stairs := preload("res://common/stairs.gd")

var _crate := Stairs.crate(0.6)


func _set_up() -> void:
	add_child(Stairs.new())
	add_child(_crate)
	_crate.position += Vector3(-1.0, 0.0, 0.3)
	model.scale *= 0.7
	model.position = Stairs.TOP + Vector3(0.3, 0.0, 0.3)


func _dissolve() -> Signal:
	sim.play(_crate, DissolveEffect.preset("shatter"))
	return super()


func _assemble() -> Signal:
	sim.play_backwards(_crate, DissolveEffect.preset("shatter"))
	return super()
