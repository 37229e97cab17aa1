extends Node3D
## A running robot: one skinned, textured mesh, and a lantern on a bone attachment.

## The columns of the texture.
enum Paint { SHELL, SUIT, TRIM, VISOR }

const SEGMENTS := 20
const RINGS := 16
const STRIDE_SECONDS := 0.8
const PALETTE: Array[Color] = [
	Color(0.88, 0.87, 0.82), Color(0.1, 0.45, 0.55), Color(0.9, 0.35, 0.15), Color(0.06, 0.08, 0.14)
]

var skeleton := Skeleton3D.new()
var _tool := SurfaceTool.new()
var _vertex_count := 0
var _run := Animation.new()


func _init() -> void:
	name = "Figure"
	skeleton.name = "Skeleton"
	add_child(skeleton)
	_tool.begin(Mesh.PRIMITIVE_TRIANGLES)
	_run.length = STRIDE_SECONDS
	_run.loop_mode = Animation.LOOP_LINEAR
	_build_trunk()
	for side: float in [-1.0, 1.0]:
		_build_limbs(side)

	_tool.generate_normals()
	_tool.set_material(_material())
	var body := MeshInstance3D.new()
	body.name = "Body"
	body.mesh = _tool.commit()
	body.skin = skeleton.create_skin_from_rest_transforms()
	body.skeleton = ^".."
	skeleton.add_child(body)
	_add_lantern()

	var library := AnimationLibrary.new()
	library.add_animation(&"run", _run)
	var player := AnimationPlayer.new()
	player.name = "AnimationPlayer"
	player.add_animation_library(&"", library)
	add_child(player)


func _build_trunk() -> void:
	var hips := _bone("hips", -1, Vector3(0, 0.85, 0), 0.12, 0.0, 0.0)
	var chest := _bone("chest", hips, Vector3(0, 1.1, 0), 0.08, 0.05, 0.25)
	var head := _bone("head", chest, Vector3(0, 1.5, 0), -0.15, 0.06, 0.5)
	_blob(Vector3(0, 1.12, 0), Vector3(0.27, 0.36, 0.2), Paint.SUIT, chest, hips)
	_blob(Vector3(0, 1.25, 0.06), Vector3(0.24, 0.19, 0.19), Paint.SHELL, chest, chest)
	_blob(Vector3(0, 1.2, -0.24), Vector3(0.19, 0.23, 0.11), Paint.TRIM, chest, chest)
	_blob(Vector3(0, 1.73, 0), Vector3(0.31, 0.26, 0.27), Paint.SHELL, head, head)
	_blob(Vector3(0, 1.73, 0.14), Vector3(0.23, 0.13, 0.16), Paint.VISOR, head, head)
	for side: float in [-1.0, 1.0]:
		_blob(Vector3(0.31 * side, 1.73, 0), Vector3(0.05, 0.1, 0.1), Paint.TRIM, head, head)
		_blob(Vector3(0.09 * side, 1.74, 0.29), Vector3(0.03, 0.045, 0.015), Paint.SHELL, head, head)


func _build_limbs(side: float) -> void:
	var suffix := "_left" if side > 0.0 else "_right"
	var phase := 0.25 + 0.25 * side
	var thigh := _bone("thigh" + suffix, 0, Vector3(0.14 * side, 0.85, 0), -0.3, 0.7, phase)
	var shin := _bone("shin" + suffix, thigh, Vector3(0.14 * side, 0.47, 0), 0.7, 0.6, phase - 0.2)
	_blob(Vector3(0.14 * side, 0.5, 0), Vector3(0.1, 0.42, 0.11), Paint.SUIT, thigh, shin)
	_blob(Vector3(0.14 * side, 0.1, 0.05), Vector3(0.12, 0.1, 0.19), Paint.SHELL, shin, shin)
	var arm := _bone("arm" + suffix, 1, Vector3(0.36 * side, 1.38, 0), 0.0, 0.7, phase + 0.5)
	var hand := _bone("hand" + suffix, arm, Vector3(0.36 * side, 1.08, 0), -1.0, 0.25, phase + 0.5)
	_blob(Vector3(0.35 * side, 1.37, 0), Vector3(0.13, 0.11, 0.13), Paint.TRIM, arm, arm)
	_blob(Vector3(0.36 * side, 1.1, 0), Vector3(0.07, 0.3, 0.075), Paint.SUIT, arm, hand)
	_blob(Vector3(0.36 * side, 0.8, 0), Vector3(0.095, 0.1, 0.095), Paint.SHELL, hand, hand)


## Adds a bone whose pitch swings by `swing` around `lean` in the run.
func _bone(title: String, parent: int, joint: Vector3, lean: float, swing: float, phase: float) -> int:
	var bone := skeleton.add_bone(title)
	skeleton.set_bone_parent(bone, parent)
	var origin := skeleton.get_bone_global_rest(parent).origin if parent >= 0 else Vector3.ZERO
	skeleton.set_bone_rest(bone, Transform3D(Basis(), joint - origin))
	skeleton.reset_bone_pose(bone)
	var track := _run.add_track(Animation.TYPE_ROTATION_3D)
	_run.track_set_path(track, "Skeleton:" + title)
	for key in 16:
		var pitch := lean + swing * sin(TAU * (key / 16.0 + phase))
		_run.rotation_track_insert_key(track, STRIDE_SECONDS * key / 16.0, Quaternion(Vector3.RIGHT, pitch))
	return bone


## Adds a rounded block that passes from the bone `upper` to the bone `lower` on its way down.
func _blob(centre: Vector3, radii: Vector3, paint: Paint, upper: int, lower: int) -> void:
	var first := _vertex_count
	for ring in RINGS + 1:
		for segment in SEGMENTS:
			var polar := PI * ring / RINGS
			var ball := Vector3(sin(polar), cos(polar), 0).rotated(Vector3.UP, TAU * segment / SEGMENTS)
			var block := ball / pow((ball * ball).length_squared(), 0.18)
			var share := smoothstep(-0.3, 0.3, block.y)
			_tool.set_uv(Vector2((paint + 0.5) / PALETTE.size(), 0.5 - block.y * 0.49))
			_tool.set_bones([upper, lower, 0, 0])
			_tool.set_weights([share, 1.0 - share, 0.0, 0.0])
			_tool.add_vertex(centre + block * radii)
	_vertex_count += (RINGS + 1) * SEGMENTS
	for ring in RINGS:
		for segment in SEGMENTS:
			var here := first + ring * SEGMENTS + segment
			var next := first + ring * SEGMENTS + (segment + 1) % SEGMENTS
			for corner: int in [here, next, here + SEGMENTS, next, next + SEGMENTS, here + SEGMENTS]:
				_tool.add_index(corner)


func _material() -> StandardMaterial3D:
	var image := Image.create_empty(PALETTE.size() * 8, 64, false, Image.FORMAT_RGB8)
	for column in PALETTE.size():
		for row in 64:
			var is_seam := column == Paint.SUIT and row % 8 == 0
			var color := PALETTE[column].darkened(0.45 if is_seam else row / 256.0)
			image.fill_rect(Rect2i(column * 8, row, 8, 1), color)
	var material := StandardMaterial3D.new()
	material.albedo_texture = ImageTexture.create_from_image(image)
	material.roughness = 0.45
	return material


func _add_lantern() -> void:
	var glass := StandardMaterial3D.new()
	glass.albedo_color = Color(1.0, 0.8, 0.3)
	glass.emission_enabled = true
	glass.emission = Color(0.8, 0.5, 0.1)
	var shape := CylinderMesh.new()
	shape.top_radius = 0.05
	shape.bottom_radius = 0.08
	shape.height = 0.2
	shape.radial_segments = 6
	shape.material = glass
	var lantern := MeshInstance3D.new()
	lantern.name = "Lantern"
	lantern.mesh = shape
	lantern.position = Vector3(0, -0.3, 0.18)
	lantern.rotation.x = PI / 2.0
	var grip := BoneAttachment3D.new()
	grip.name = "Grip"
	grip.bone_name = "hand_right"
	grip.add_child(lantern)
	skeleton.add_child(grip)
