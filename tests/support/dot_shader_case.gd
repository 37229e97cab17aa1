extends "res://tests/support/dot_case.gd"
## A test of the dots of many shaders, in a small view with flat light.


func skips_all():
	return is_short_run_in(["mobile"])


func _ready():
	view.size = Vector2i(192, 192)
	light_flatly()


func _shaded(code, parameters = {}):
	return Make.shaded("shader_type spatial;" + code, parameters)
