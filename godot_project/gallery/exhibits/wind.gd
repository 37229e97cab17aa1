extends "res://gallery/exhibits/exhibit.gd"
## One wind for every effect, which slowly goes round.


func _process(delta: float) -> void:
	sim.wind = sim.wind.rotated(Vector3.UP, 0.5 * delta)


func _exit_tree() -> void:
	sim.wind = Vector3.ZERO


func _set_up() -> void:
	sim.wind = Vector3.LEFT * 0.8
