extends "res://gallery/exhibits/exhibit.gd"
## A label, a sprite, a CSG shape, a MultiMesh and a light go with the model.


func _set_up() -> void:
	var label := Label3D.new()
	label.text = "Label3D"
	label.font_size = 72
	label.billboard = BaseMaterial3D.BILLBOARD_ENABLED
	_carry(label, Vector3(0, 2.35, 0))

	var picture := GradientTexture2D.new()
	picture.gradient = Gradient.new()
	picture.gradient.colors = [Color.GOLD, Color(1, 0.2, 0.4, 0)]
	picture.fill = GradientTexture2D.FILL_RADIAL
	picture.fill_from = Vector2(0.5, 0.5)
	picture.fill_to = Vector2(1.0, 0.5)
	var sprite := Sprite3D.new()
	sprite.texture = picture
	sprite.pixel_size = 0.018
	_carry(sprite, Vector3(1.3, 1.5, 0))

	var block := CSGBox3D.new()
	var hollow := CSGSphere3D.new()
	hollow.operation = CSGShape3D.OPERATION_SUBTRACTION
	hollow.radius = 0.62
	block.add_child(hollow)
	_carry(block, Vector3(-1.4, 0.5, 0))

	var posts := MultiMeshInstance3D.new()
	posts.multimesh = MultiMesh.new()
	posts.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	posts.multimesh.mesh = PrismMesh.new()
	posts.multimesh.instance_count = 9
	for index in 9:
		var place := Vector3(0.4, 0, 0).rotated(Vector3.UP, TAU * index / 9.0)
		posts.multimesh.set_instance_transform(
			index, Transform3D(Basis.from_scale(Vector3(0.2, 0.5, 0.2)), place)
		)
	_carry(posts, Vector3(1.3, 0.25, 0))

	var lamp := OmniLight3D.new()
	lamp.light_color = Color.ORANGE
	_carry(lamp, Vector3(0.8, 0.8, 1.0))


func _carry(node: Node3D, at: Vector3) -> void:
	node.position = at
	model.add_child(node)
