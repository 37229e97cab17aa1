extends Mesh
## A mesh that has bounds but gives no arrays.


func _get_surface_count():
	return 1


func _surface_get_arrays(_index):
	return []


func _surface_get_material(_index):
	return null


func _get_blend_shape_count():
	return 0


func _get_aabb():
	return AABB(Vector3.ONE * -2.0, Vector3.ONE * 4.0)
