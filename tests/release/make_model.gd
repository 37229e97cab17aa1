extends SceneTree
## Writes a textured, dense model for the editor to import.


func _initialize():
	var image = Image.create_empty(256, 256, false, Image.FORMAT_RGB8)
	image.fill(Color.GREEN)
	image.fill_rect(Rect2i(0, 0, 256, 128), Color.RED)
	var ball = MeshInstance3D.new()
	ball.mesh = SphereMesh.new()
	ball.mesh.material = StandardMaterial3D.new()
	ball.mesh.material.albedo_texture = ImageTexture.create_from_image(image)
	var document = GLTFDocument.new()
	var state = GLTFState.new()
	var scene = Node3D.new()
	scene.add_child(ball, true)
	ball.owner = scene
	document.append_from_scene(scene, state)
	document.write_to_filesystem(state, "res://modèle.glb")
	scene.free()
	quit()
