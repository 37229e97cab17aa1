extends "res://gallery/exhibits/exhibit.gd"
## A slow, clean cut with no dots in front of its face.


func _set_up() -> void:
	player.effect = player.effect.duplicate()
	player.effect.dots_enabled = false
	player.effect.extra_layers = []
	player.effect.duration = 4.0
	player.effect.noise_scale = 2.5
	player.effect.scorch_width = 0.0
	player.effect.edge_fray = 0.0
	player.effect.edge_width = 0.005
	player.effect.interior_color = Color(0.75, 0.45, 0.3)
