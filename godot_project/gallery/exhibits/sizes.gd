extends "res://gallery/exhibits/exhibit.gd"
## The same effect on the model at three sizes.

var _copies: Array[Node3D] = []


func _set_up() -> void:
	for place: Vector2 in [Vector2(-1.2, 0.12), Vector2(1.6, 0.45)]:
		_copies.append(cast(place.y * Models.HEIGHT))
		_copies[-1].position.x = place.x


func _dissolve() -> Signal:
	for copy in _copies:
		sim.play(copy, player.effect)
	return super()


func _assemble() -> Signal:
	for copy in _copies:
		sim.play_backwards(copy, player.effect)
	return super()
