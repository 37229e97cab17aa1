extends "res://gallery/exhibits/exhibit.gd"
## The model in a shader that paints, cuts and moves it, none of which a texture tells.

const STRIPES := preload("res://gallery/exhibits/stripes.gdshader")


func _set_up() -> void:
	var material := ShaderMaterial.new()
	material.shader = STRIPES
	for part: GeometryInstance3D in model.find_children("*", "GeometryInstance3D", true, false):
		part.material_override = material
	player.effect = player.effect.duplicate()
	player.effect.dot_tint.a = 0.0
	player.effect.dot_glow = 0.0
