extends Node3D
## Dissolves an imported model, and saves the picture to the path after `--`.


func _check(is_true, what):
	if not is_true:
		printerr("FAILED: ", what)


func _covered():
	await RenderingServer.frame_post_draw
	var image = get_viewport().get_texture().get_image()
	var count = 0
	for at in image.get_width() * image.get_height():
		var color = image.get_pixel(at % image.get_width(), floori(float(at) / image.get_width()))
		count += 1 if color.s > 0.3 else 0
	return count


func _ready():
	var camera = Camera3D.new()
	camera.position.z = 1.3
	var model = load("res://modèle.glb").instantiate()
	for node in [camera, DirectionalLight3D.new(), model]:
		add_child(node)
	var mesh = model.find_children("*", "MeshInstance3D")[0].mesh
	_check(mesh.shadow_mesh != null, "the model has a shadow mesh")
	_check(RenderingServer.mesh_get_surface(mesh.get_rid(), 0).has("lods"), "the model has LODs")
	_check(
		mesh.surface_get_material(0).albedo_texture.get_image().is_compressed(), "its texture is compressed"
	)
	var whole = await _covered()

	var effect = DissolveEffect.preset("enemy_burn_death")
	# Or the dots might join in different frames of the two runs.
	DissolveSim.shared().prewarm(model, effect)
	var controller = DissolveSim.shared().play(model, effect)
	while controller.progress < 0.6:
		await get_tree().process_frame
	var left = await _covered()
	get_viewport().get_texture().get_image().save_png(OS.get_cmdline_user_args()[0])
	var colors = Array(controller.get_dot_colors())
	_check(left > 0.2 * whole and left < 0.9 * whole, "%d of %d pixels are left" % [left, whole])
	_check(Color.RED in colors and Color.GREEN in colors, "the dots have the texture's colours")
	_check(await controller.finished and await _covered() == 0, "nothing is left")
	printerr("PASSED: 1")
	get_tree().quit()
