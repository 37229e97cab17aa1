## Builds what stands in the playground, and the effects that take it away.

const Stairs := preload("res://common/stairs.gd")

const SAMPLE_RATE := 22050


## A preset with a light and a sound, which leaves nothing to bump into.
static func effect(title: String) -> DissolveEffect:
	var own := DissolveEffect.preset(title)
	own.light_enabled = title != "stone_crumble"
	own.sound = _chirp(200.0 + title.hash() % 600)
	own.sound_volume_db = -12.0
	own.disable_collision = true
	return own


static func tile(crumbles: bool) -> Node3D:
	return _block(Vector3(1.96, 0.3, 1.96), Color(0.7, 0.45, 0.25) if crumbles else Color(0.36, 0.38, 0.43))


static func wall() -> Node3D:
	return _block(Vector3(3.2, 2.4, 0.25), Color(0.3, 0.5, 0.8))


static func crate() -> Node3D:
	return Stairs.crate()


static func coin() -> Node3D:
	var disc := CylinderMesh.new()
	disc.top_radius = 0.2
	disc.bottom_radius = 0.2
	disc.height = 0.05
	var drawn := _painted(disc, Color.GOLD)
	drawn.rotation.x = PI / 2.0
	return drawn


## Calls `action` when `body` comes near the middle of `node`.
static func on_touch(node: Node3D, body: Node3D, action: Callable) -> void:
	var area := Area3D.new()
	area.add_child(_collider(Vector3.ONE * 0.5))
	area.body_entered.connect(
		func(other: Node3D) -> void:
			if other == body:
				action.call()
	)
	node.add_child(area)


static func _collider(size: Vector3) -> CollisionShape3D:
	var collider := CollisionShape3D.new()
	collider.shape = BoxShape3D.new()
	collider.shape.size = size
	return collider


static func _painted(mesh: PrimitiveMesh, color: Color) -> MeshInstance3D:
	mesh.material = StandardMaterial3D.new()
	mesh.material.albedo_color = color
	var drawn := MeshInstance3D.new()
	drawn.mesh = mesh
	return drawn


static func _block(size: Vector3, color: Color) -> StaticBody3D:
	var mesh := BoxMesh.new()
	mesh.size = size
	var body := StaticBody3D.new()
	body.add_child(_painted(mesh, color))
	body.add_child(_collider(size))
	return body


## A fifth of a second that rises from `pitch`.
static func _chirp(pitch: float) -> AudioStreamWAV:
	var samples := PackedByteArray()
	samples.resize(floori(0.2 * SAMPLE_RATE))
	for index in samples.size():
		var time := float(index) / SAMPLE_RATE
		var level := sin(TAU * pitch * time * (1.0 + 3.0 * time)) * (1.0 - 5.0 * time)
		samples.encode_s8(index, roundi(120.0 * level))
	var stream := AudioStreamWAV.new()
	stream.mix_rate = SAMPLE_RATE
	stream.data = samples
	return stream
