extends "res://tests/support/case.gd"
## The gallery and its exhibits.

const Figure := preload("res://common/figure.gd")


func _gallery():
	view.size = Vector2i(640, 400)
	camera.free()
	return add(load("res://gallery/gallery.tscn").instantiate())


func test_every_exhibit_plays():
	var gallery = _gallery()
	Engine.time_scale = 3.0
	for index in gallery.EXHIBITS.size():
		gallery.open(index)
		var most = 0
		for frame in 130:
			await frames()
			most = maxi(most, DissolveSim.shared().get_statistics().effects)
		check(most > 0, gallery.EXHIBITS[index] + " plays an effect")


func test_scrubbing_editing_and_saving():
	var gallery = _gallery()
	gallery.get_node("%Presets").item_selected.emit(DissolveEffect.get_preset_names().find("holy_banish"))
	gallery.get_node("%Progress").value = 1.0
	await seconds(1.0)
	check(sim.is_dissolved(gallery.exhibit.model), "the slider holds the model")
	var form = gallery.get_node("%Form").get_children()
	var row = form[form.find_custom(func(child): return child is Label and child.text == "Edge Width") + 1]
	row.get_child(0).value = 0.25
	check_near(float(row.get_child(1).text), 0.25, 0.001, "the value shown beside the slider")
	gallery.get_node("SaveDialog").file_selected.emit("user://tuned.tres")
	var saved = ResourceLoader.load("user://tuned.tres", "", ResourceLoader.CACHE_MODE_IGNORE)
	check_equal([saved.duration, snappedf(saved.edge_width, 0.001)], [2.5, 0.25], "the saved effect")


func test_dropping_a_model_in():
	var gallery = _gallery()
	var figure_node = add(Figure.new())
	var state = GLTFState.new()
	GLTFDocument.new().append_from_scene(figure_node, state)
	GLTFDocument.new().write_to_filesystem(state, "user://mön robot.GLB.glb")
	get_window().files_dropped.emit(["user://notes.txt"])
	check("cannot be read" in gallery.get_node("%Caption").text, "another kind of file is turned down")
	get_window().files_dropped.emit(["user://mön robot.GLB.glb"])
	await seconds(1.0)
	check(
		not gallery.exhibit.model.get_child(0) is Figure and gallery.exhibit.player.progress > 0.0, "it plays"
	)


func test_the_playground_plays_itself_through():
	var gallery = _gallery()
	gallery.open(gallery.EXHIBITS.find("playground"))
	var tally = gallery.exhibit.tally
	Engine.time_scale = 2.0
	for frame in 900:
		await frames()
		if tally.has("teleports"):
			break
	for what in ["hits", "bosses", "coins", "crates", "floors", "teleports"]:
		check(tally.has(what), "the tour has %s: %s" % [what, tally])
	gallery.free()
	await seconds(1.0)
