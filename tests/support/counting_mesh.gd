extends Mesh
## Draws as another mesh does, and counts how often its arrays are read.

var reads = 0
var _inner: ArrayMesh


func _init(inner = null):
	_inner = inner


func _get_rid():
	return _inner.get_rid()


func _get_surface_count():
	return _inner.get_surface_count()


func _surface_get_arrays(index):
	reads += 1
	return _inner.surface_get_arrays(index)


func _surface_get_array_len(index):
	return _inner.surface_get_array_len(index)


func _surface_get_array_index_len(index):
	return _inner.surface_get_array_index_len(index)


func _surface_get_blend_shape_arrays(_index):
	return []


func _surface_get_format(index):
	return _inner.surface_get_format(index)


func _surface_get_primitive_type(index):
	return _inner.surface_get_primitive_type(index)


func _surface_get_material(index):
	return _inner.surface_get_material(index)


func _get_blend_shape_count():
	return 0


func _get_aabb():
	return _inner.get_aabb()
