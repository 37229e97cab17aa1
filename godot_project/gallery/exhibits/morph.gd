extends "res://gallery/exhibits/exhibit.gd"
## The model turns into a ring, and back.

var _ring: MeshInstance3D


func _set_up() -> void:
	model.position.x = -1.4
	_ring = prop(TorusMesh.new(), Color(1.0, 0.75, 0.2), Vector3(1.4, 1.2, 0))
	_ring.rotation.x = PI / 2.0


func _process(delta: float) -> void:
	_ring.rotate_y(delta * 0.6)


func _perform() -> void:
	await sim.morph(model, _ring, player.effect).finished
	await pause(0.7)
	if is_looping:
		await sim.morph(_ring, model, player.effect).finished
		await pause(0.7)
	encore()
