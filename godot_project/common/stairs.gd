extends StaticBody3D
## A landing with stairs down along x, a wall behind it and a ledge in front, on a floor at height 0.

const HEIGHT := 1.2
const STEPS := 6
const TREAD := 0.35
## Where a crate stands on the landing, near both the stairs and the ledge.
const TOP := Vector3(-0.6, HEIGHT, 0.3)

## Each of its solids, in its own space.
var boxes: Array[AABB] = []
var _paint := StandardMaterial3D.new()


## With `is_hollow`, its shapes are triangle meshes, as an imported level's are.
func _init(is_hollow: bool = false) -> void:
	_paint.albedo_color = Color(0.36, 0.38, 0.43)
	boxes = [AABB(Vector3(-20, -1, -20), Vector3(40, 1, 40)), AABB(Vector3(-3, 0, -1), Vector3(3, HEIGHT, 2))]
	for step in STEPS - 1:
		var rise := HEIGHT * (STEPS - 1 - step) / STEPS
		boxes.append(AABB(Vector3(step * TREAD, 0, -1), Vector3(TREAD, rise, 2)))
	boxes.append(AABB(Vector3(-3, 0, -1.2), Vector3(6, 3, 0.2)))
	for box in boxes:
		_add(box, is_hollow)


## A wooden box that stands on the landing, with a body of its own.
static func crate(side: float = 0.8) -> StaticBody3D:
	var grain := GradientTexture2D.new()
	grain.gradient = Gradient.new()
	grain.gradient.offsets = [0.0, 0.06, 0.5, 0.94, 1.0]
	grain.gradient.colors = [
		Color("2e1c0d"), Color("9a6733"), Color("b07d45"), Color("8f5d2c"), Color("2e1c0d")
	]
	grain.fill_to = Vector2(0.0, 0.125)
	grain.repeat = GradientTexture2D.REPEAT
	var wood := StandardMaterial3D.new()
	wood.albedo_texture = grain
	var body := StaticBody3D.new()
	body.position = TOP + Vector3.UP * side / 2.0
	for node in _solid(Vector3.ONE * side, wood, false):
		body.add_child(node)
	return body


## The height of what is under `point`.
func height_under(point: Vector3) -> float:
	var under := boxes.filter(
		func(box: AABB) -> bool: return box.has_point(Vector3(point.x, box.position.y, point.z))
	)
	return under.map(func(box: AABB) -> float: return box.end.y).max()


static func _solid(size: Vector3, paint: Material, is_hollow: bool) -> Array[Node3D]:
	var mesh := BoxMesh.new()
	mesh.size = size
	mesh.material = paint
	var drawn := MeshInstance3D.new()
	drawn.mesh = mesh
	var shape := BoxShape3D.new()
	shape.size = size
	var collider := CollisionShape3D.new()
	collider.shape = mesh.create_trimesh_shape() as Shape3D if is_hollow else shape
	return [drawn, collider]


func _add(box: AABB, is_hollow: bool) -> void:
	for node in _solid(box.size, _paint, is_hollow):
		node.position = box.get_center()
		# The stage draws the floor.
		node.visible = box.end.y > 0.0
		add_child(node)
