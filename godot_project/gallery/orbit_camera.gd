extends Camera3D
## Drag to orbit, scroll to zoom.

const FOCUS := Vector3(0, 1.3, 0)

var _angles := Vector2(0.4, -0.2)
var _distance := 5.4


func _ready() -> void:
	fov = 42.0
	# The panel covers the left of the window.
	h_offset = -0.9
	_place()


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and event.button_mask != 0:
		_angles -= event.relative * 0.006
		_angles.y = clampf(_angles.y, -1.4, 0.1)
	elif event is InputEventMouseButton and event.button_index == MOUSE_BUTTON_WHEEL_UP:
		_distance = maxf(_distance * 0.95, 1.5)
	elif event is InputEventMouseButton and event.button_index == MOUSE_BUTTON_WHEEL_DOWN:
		_distance = minf(_distance / 0.95, 25.0)
	_place()


func _place() -> void:
	rotation = Vector3(_angles.y, _angles.x, 0)
	position = FOCUS + basis.z * _distance
