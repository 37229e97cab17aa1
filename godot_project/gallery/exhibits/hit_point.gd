extends "res://gallery/exhibits/exhibit.gd"
## Each dissolve spreads from another point.


func _dissolve() -> Signal:
	var hit := model.to_global(Vector3(randf_range(-0.4, 0.4), randf_range(0.3, 1.8), 0.3))
	return player.play().from_point(hit).finished
