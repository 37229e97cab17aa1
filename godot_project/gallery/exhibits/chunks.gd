extends "res://gallery/exhibits/exhibit.gd"
## A break with no cutting.


func _set_up() -> void:
	player.effect.chunk_count = 0
