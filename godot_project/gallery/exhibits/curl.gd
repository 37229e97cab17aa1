extends "res://gallery/exhibits/exhibit.gd"
## A sheet of paper, divided finely enough to curl.


func _set_up() -> void:
	var sheet := QuadMesh.new()
	sheet.size = Vector2(1.4, 1.9)
	sheet.subdivide_width = 32
	sheet.subdivide_depth = 44
	var paper := prop(sheet, Color(0.9, 0.86, 0.75), Vector3.UP * 1.2)
	(sheet.material as StandardMaterial3D).cull_mode = BaseMaterial3D.CULL_DISABLED
	player.target = paper
	model.hide()
