extends CharacterBody3D
## The playground's player. It follows a tour until a key is pressed.

signal fired
signal teleported

const Models := preload("res://common/models.gd")
const Props := preload("res://gallery/playground/props.gd")

const SPEED := 3.0
const RELOAD_SECONDS := 0.12
## Each stop's x and z, and the seconds for which it fires there.
const TOUR: Array[Vector3] = [
	Vector3(0.0, 0.8, 2.0),
	Vector3(-1.0, -0.5, 0.0),
	Vector3(-4.0, -0.5, 3.5),
	Vector3(0.0, -0.4, 0.0),
	Vector3(2.6, -0.8, 0.3),
	Vector3(2.0, 2.0, 0.0),
]

var home := Vector3.ZERO
var _is_touring := true
var _is_away := false
var _stop := 0
var _seconds_at_stop := 0.0
var _reload := 0.0


func _ready() -> void:
	position = home
	var shape := CollisionShape3D.new()
	shape.shape = CapsuleShape3D.new()
	shape.shape.radius = 0.3
	shape.shape.height = 1.3
	shape.position.y = 0.65
	add_child(shape)
	Models.animate(Models.stand(self, Models.load_scene(""), 1.3))
	var sight_line := DissolveVolume3D.new()
	sight_line.shape = DissolveVolume3D.SHAPE_SIGHT_LINE
	sight_line.radius = 0.7
	sight_line.height = 2.1
	add_child(sight_line)


func _unhandled_key_input(event: InputEvent) -> void:
	_is_touring = false
	if event.is_pressed() and event.physical_keycode == KEY_T:
		teleport()


func _physics_process(delta: float) -> void:
	if _is_away:
		return
	var heading := _tour(delta) if _is_touring else Vector2(_axis(KEY_A, KEY_D), _axis(KEY_W, KEY_S))
	heading = heading.limit_length() * SPEED
	velocity = Vector3(heading.x, velocity.y - 14.0 * delta, heading.y)
	move_and_slide()
	if heading.length() > 0.5:
		rotation.y = lerp_angle(rotation.y, atan2(heading.x, heading.y), minf(12.0 * delta, 1.0))
	_reload -= delta
	var is_tour_firing := _is_touring and _seconds_at_stop > 0.0 and TOUR[_stop].z > 0.0
	if _reload <= 0.0 and (is_tour_firing or Input.is_physical_key_pressed(KEY_F)):
		_reload = RELOAD_SECONDS
		fired.emit()
	if position.y < home.y - 2.0:
		teleport()


## It goes home as soon as its surface has gone, and leaves its last dots behind.
func teleport() -> void:
	if not _is_away:
		_is_away = true
		DissolveSim.shared().play(self, Props.effect("teleport_sweep")).surface_finished.connect(_arrive)


func _arrive(_completed: bool) -> void:
	position = home
	velocity = Vector3.ZERO
	_is_away = false
	_stop = 0
	_seconds_at_stop = 0.0
	DissolveSim.shared().play_backwards(self, Props.effect("summon_arrival"))
	teleported.emit()


func _axis(less: Key, more: Key) -> float:
	return float(Input.is_physical_key_pressed(more)) - float(Input.is_physical_key_pressed(less))


## The last stop is on the floor that crumbles.
func _tour(delta: float) -> Vector2:
	var way := Vector2(TOUR[_stop].x - position.x, TOUR[_stop].y - position.z)
	if way.length() < 0.2:
		_seconds_at_stop += delta
	if _seconds_at_stop > TOUR[_stop].z and _stop + 1 < TOUR.size():
		_stop += 1
		_seconds_at_stop = 0.0
	return way * 4.0
