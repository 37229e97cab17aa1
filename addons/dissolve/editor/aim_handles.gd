@tool
extends RefCounted
## A handle in the 3D view for the axis or the point of a player's pattern.

const COLOR := Color(1.0, 0.55, 0.1)
const RADIUS := 7.0
const MOST_VIEWS := 4

var _effect: DissolveEffect
## `pattern_axis`, `pattern_point`, or empty where the pattern has neither.
var _setting := &""
## From that setting to the handle's place in the world.
var _to_world := Transform3D()
## All that the drawing depends on, as of the last frame.
var _drawn := []
## The setting's value when the drag began; null between drags.
var _before_drag: Variant
## What the library measured of the target, and for which target, scale and effect.
var _measures := {}
var _measured := []


## Says whether the views must be drawn again.
func follow(player: DissolvePlayer) -> bool:
	_effect = player.effect if player else null
	_setting = _aimed_setting() if _effect else &""
	var target: Node3D = (
		(player.target if player.target else player.get_parent() as Node3D) if _setting else null
	)
	var subject := (
		[target, target.global_basis.get_scale(), _effect] if target and target.is_inside_tree() else []
	)
	if subject != _measured:
		_measured = subject
		_measures = player.call(&"_measure_target") if subject else {}
	if _measures.is_empty():
		_setting = &""
	else:
		var placement := target.global_transform
		var frame := Transform3D(Basis(placement.basis.get_rotation_quaternion()), placement.origin)
		var box: AABB = _measures.box
		if _setting == &"pattern_axis":
			_to_world = frame.translated_local(box.get_center()).scaled_local(
				Vector3.ONE * 0.65 * box.size.length()
			)
		else:
			_to_world = frame.scaled_local(Vector3.ONE * (_measures.scale if _effect.fit_to_target else 1.0))
	var drawn := [get_position(), _to_world, _cameras().map(_view_of)] if _setting else []
	var has_changed := drawn != _drawn
	_drawn = drawn
	return has_changed


## Where the handle is in the world.
func get_position() -> Vector3:
	return (
		_to_world
		* (_effect.pattern_axis.normalized() if _setting == &"pattern_axis" else _effect.pattern_point)
	)


func draw(overlay: Control) -> void:
	for camera in _cameras():
		if not _setting or not overlay.get_parent().is_ancestor_of(camera):
			continue
		if camera.is_position_behind(get_position()):
			continue
		var scale := EditorInterface.get_editor_scale()
		var tip := _on_screen(camera, get_position())
		if _setting == &"pattern_axis" and not camera.is_position_behind(_to_world.origin):
			overlay.draw_line(_on_screen(camera, _to_world.origin), tip, COLOR, 2.0 * scale, true)
		overlay.draw_circle(tip, RADIUS * scale, Color.WHITE, true, -1.0, true)
		overlay.draw_circle(tip, (RADIUS - 2.0) * scale, COLOR, true, -1.0, true)


## Says whether `event` belongs to a drag of the handle.
func take_input(camera: Camera3D, event: InputEvent) -> bool:
	var click := event as InputEventMouseButton
	if not _setting:
		_before_drag = null
		return false
	if _before_drag == null:
		var is_press := click != null and click.pressed and click.button_index == MOUSE_BUTTON_LEFT
		var reach := 1.6 * RADIUS * EditorInterface.get_editor_scale()
		if is_press and click.position.distance_to(_on_screen(camera, get_position())) < reach:
			_before_drag = _effect.get(_setting)
		return _before_drag != null
	if event is InputEventMouseMotion:
		_drag(camera, event.position)
	elif event.is_action_pressed(&"ui_cancel") or (click and click.button_index == MOUSE_BUTTON_RIGHT):
		_effect.set(_setting, _before_drag)
		_before_drag = null
	elif click and not click.pressed:
		_commit()
	return true


## In the plane through the handle that faces the camera.
func _drag(camera: Camera3D, pointer: Vector2) -> void:
	var plane := Plane(camera.global_basis.z, get_position())
	pointer /= _shrink(camera)
	var hit: Variant = plane.intersects_ray(
		camera.project_ray_origin(pointer), camera.project_ray_normal(pointer)
	)
	if hit != null:
		var value: Vector3 = _to_world.affine_inverse() * hit
		_effect.set(_setting, (value.normalized() if _setting == &"pattern_axis" else value).snappedf(0.001))


func _commit() -> void:
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action("Set %s" % _setting, UndoRedo.MERGE_DISABLE, _effect)
	history.add_do_property(_effect, _setting, _effect.get(_setting))
	history.add_undo_property(_effect, _setting, _before_drag)
	history.commit_action()
	_before_drag = null


func _aimed_setting() -> StringName:
	if _effect.pattern == DissolveEffect.PATTERN_POINT:
		return &"pattern_point"
	var streams := _effect.pattern == DissolveEffect.PATTERN_NOISE and _effect.filaments_enabled
	return &"pattern_axis" if streams or _effect.pattern == DissolveEffect.PATTERN_AXIS else &""


func _cameras() -> Array[Camera3D]:
	var cameras: Array[Camera3D] = []
	for index in MOST_VIEWS:
		cameras.append(EditorInterface.get_editor_viewport_3d(index).get_camera_3d())
	return cameras


func _view_of(camera: Camera3D) -> Array:
	return [camera.global_transform, camera.get_camera_projection()]


## A view may be drawn at half its size.
func _shrink(camera: Camera3D) -> float:
	return (camera.get_viewport().get_parent() as SubViewportContainer).stretch_shrink


func _on_screen(camera: Camera3D, point: Vector3) -> Vector2:
	return camera.unproject_position(point) * _shrink(camera)
