extends "res://gallery/exhibits/exhibit.gd"
## A half-eaten orb keeps its holes while the model that carries it comes and goes.


func _set_up() -> void:
	var ball := SphereMesh.new()
	ball.radius = 0.3
	ball.height = 0.6
	var orb := prop(ball, Color(0.3, 0.5, 0.8), Vector3(1.0, 1.6, 0))
	orb.reparent(model)
	sim.erode(orb, DissolveEffect.preset("poison_melt")).progress = 0.4
