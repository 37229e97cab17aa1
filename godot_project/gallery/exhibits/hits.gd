extends "res://gallery/exhibits/exhibit.gd"
## The model is shot full of holes, burns away from them, and comes back whole.

const SHOTS := 24


func _acts() -> Array[Callable]:
	var acts: Array[Callable] = []
	acts.resize(SHOTS)
	acts.fill(_shoot)
	acts.append_array([pause.bind(1.5), _dissolve, _assemble])
	return acts


func _shoot() -> Signal:
	var point := Vector3(randf_range(-0.4, 0.4), randf_range(0.6, 1.9), 0.4)
	player.hit(model.to_global(point), randf_range(0.05, 0.09))
	return pause(0.15)
