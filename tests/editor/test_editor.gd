@tool
extends "res://tests/support/checks.gd"
## The real editor. Its screenshots go to the folder that `--out` names.

const Make := preload("res://tests/support/make.gd")
const Picture := preload("res://tests/support/picture.gd")

const CLASSES := [
	"DissolveController",
	"DissolveEffect",
	"DissolveLayer",
	"DissolvePlayer",
	"DissolveVolume3D",
	"DissolveSim"
]
const EXTENSION := "res://addons/dissolve/dissolve.gdextension"


func _settle(time = 0.5):
	await get_tree().create_timer(time).timeout
	await frames(3)


## Saves and opens a scene with a green ball named Enemy.
func _open(path):
	var root = Make.group(
		[Make.with(Make.ball(Make.paint({albedo_color = Color.GREEN}), 1.5), {name = "Enemy"})]
	)
	root.name = "Level"
	root.get_child(0).owner = root
	var scene = PackedScene.new()
	scene.pack(root)
	root.free()
	ResourceSaver.save(scene, path)
	EditorInterface.get_resource_filesystem().update_file(path)
	EditorInterface.open_scene_from_path(path)
	EditorInterface.set_main_screen_editor("3D")
	await _settle()
	return EditorInterface.get_edited_scene_root()


func _add(node, parent):
	parent.add_child(node, true)
	node.owner = EditorInterface.get_edited_scene_root()
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(node)
	EditorInterface.edit_node(node)
	await _settle()
	return node


## Changes a property through its row in the inspector.
func _edit(object, property, value):
	for row in EditorInterface.get_inspector().find_children("*", "EditorProperty", true, false):
		if row.get_edited_object() == object and row.get_edited_property() == property:
			row.emit_changed(property, value)
			await _settle()
			return
	check(false, "the inspector has a row for " + property)


func _undo():
	var manager = EditorInterface.get_editor_undo_redo()
	(
		manager
		. get_history_undo_redo(manager.get_object_history_id(EditorInterface.get_edited_scene_root()))
		. undo()
	)
	await _settle()


func _green():
	var image = EditorInterface.get_editor_viewport_3d().get_texture().get_image()
	image.resize(160, 120, Image.INTERPOLATE_NEAREST)
	return Picture.new(image).count(
		func(color): return color.g > 0.3 and color.r < 0.5 * color.g and color.b < 0.5 * color.g
	)


func _screenshot(title):
	await _settle()
	get_viewport().get_texture().get_image().save_png(Arguments.value_of("out").path_join(title + ".png"))


func _effects():
	return DissolveSim.shared().get_statistics().effects


## First, as the help is still being generated for an empty cache when the editor opens.
func test_tooltips_have_the_help_on_a_first_launch():
	var enemy = (await _open("res://tooltips.tscn")).get_node("Enemy")
	await _add(DissolvePlayer.new(), enemy)
	await _settle(1.0)
	var rows = EditorInterface.get_inspector().find_children("*", "EditorProperty", true, false)
	var row = rows.filter(func(each): return each.get_edited_property() == "autoplay")[0]
	var over = row.global_position + Vector2(30, 10)
	var texts = []
	# The help takes longer on a busy machine, and other runs' windows take the pointer.
	for attempt in 30:
		get_viewport().notification(NOTIFICATION_VP_MOUSE_ENTER)
		get_viewport().warp_mouse(over)
		for place in [Vector2.ZERO, over]:
			var motion = Make.with(InputEventMouseMotion.new(), {position = place, relative = Vector2.ONE})
			get_viewport().push_input(motion)
		await _settle(2.0)
		texts = row.find_children("*", "RichTextLabel", true, false).map(
			func(label): return label.get_parsed_text()
		)
		if "when the game starts" in " ".join(texts):
			break
	await _screenshot("tooltip")
	check("when the game starts" in " ".join(texts), "the tooltip %s describes autoplay" % [texts])
	get_viewport().warp_mouse(Vector2.ZERO)


func test_a_player_scrubs_saves_and_reopens():
	var enemy = (await _open("res://scrubbed.tscn")).get_node("Enemy")
	var player = await _add(DissolvePlayer.new(), enemy)
	var whole = _green()
	await _edit(player, "preset", "summon_arrival")
	check_equal(player.effect.duration, 0.9, "the picked preset's duration")
	# The editor merges edits that follow within a second.
	await _settle(1.0)
	await _edit(player, "preset", "enemy_burn_death")
	await _undo()
	check_equal(player.effect.duration, 0.9, "the duration after undoing a pick")
	await _edit(player, "preset", "enemy_burn_death")
	Make.with(player.effect, {edge_gradient = null, scorch_width = 0.0})
	await _edit(player, "progress", 0.5)
	var drawn = DissolveSim.shared().get_children(true).filter(
		func(node): return node is MultiMeshInstance3D and node.visible
	)
	check(
		not drawn.is_empty() and not DissolveSim.shared().is_processing(), "the preview holds its dots still"
	)
	await _screenshot("player")
	await _settle(1.5)
	check_between(_green(), 0.1 * whole, 0.7 * whole, "the pixels left at 0.5")
	await _undo()
	await _settle()
	check_near(_green(), whole, 0.02 * whole, "the pixels after undoing")

	await _edit(player, "progress", 0.6)
	EditorInterface.save_scene()
	var saved = FileAccess.get_file_as_string("res://scrubbed.tscn")
	check_equal(saved.count("[node "), 3, "the number of saved nodes")
	check("progress = 0.6" in saved, "progress is saved")
	for word in ["Shader", "MultiMesh", "\nlayers", "override", "visible", "preview", "preset", "margin"]:
		check(not word in saved, "the saved scene has no " + word)
	# On reloading its only scene, Godot's scene dock reads the selected node after freeing it.
	EditorInterface.get_selection().clear()
	await _settle()
	EditorInterface.reload_scene_from_path("res://scrubbed.tscn")
	await _settle(2.0)
	check_between(_green(), 0.1 * whole, 0.6 * whole, "the pixels left on reopening")
	player = EditorInterface.get_edited_scene_root().get_node("Enemy/DissolvePlayer")
	EditorInterface.edit_resource(player.effect)
	await _settle()
	for section in (
		EditorInterface.get_inspector().find_children("*", "EditorInspectorSection", true, false).slice(0, 4)
	):
		section.call("unfold")
	await _edit(player.effect, "edge_color", Color.GREEN)
	await _edit(player.effect, "edge_width", 0.3)
	await _screenshot("effect")
	player.progress = 0.0
	await _settle(1.0)
	check_near(_green(), whole, 0.06 * whole, "the pixels back at 0, in a view with no toolbar")


func test_previews_survive_switching_closing_and_reloading():
	var enemy = (await _open("res://previewed.tscn")).get_node("Enemy")
	var player = await _add(
		Make.with(DissolvePlayer.new(), {effect = Make.effect({duration = 1.0}), free_when_done = true}),
		enemy
	)
	var whole = _green()
	for button in ["preview_play", "preview_backwards"]:
		player.get(button).call()
		check_equal([_effects(), player.progress], [1, 0.0], "the effects and the stored progress")
		await player.finished
		await _settle()
		check_near(_green(), whole, 0.02 * whole, "the pixels after " + button)
	player.preview_ping_pong.call()
	for leg in 3:
		check_equal(await player.finished, true, "how a leg of ping-pong ends")
	await frames()
	EditorInterface.save_scene()
	check(not "progress" in FileAccess.get_file_as_string("res://previewed.tscn"), "a preview is not saved")

	await _open("res://other.tscn")
	check_equal(_effects(), 0, "the effects after switching scenes")
	EditorInterface.open_scene_from_path("res://previewed.tscn")
	await _settle()
	player.progress = 0.5
	await _add(DissolveVolume3D.new(), enemy)
	await _settle()
	check_equal(
		GDExtensionManager.reload_extension(EXTENSION), GDExtensionManager.LOAD_STATUS_OK, "the reload"
	)
	await _settle(2.0)
	check_between(_green(), 0.1 * whole, 0.8 * whole, "the pixels left after a reload")
	player.preview_ping_pong.call()
	await _settle()
	if EditorInterface.has_method("close_scene"):
		EditorInterface.call("close_scene")
		await _settle(1.0)
		check_equal(_effects(), 0, "the effects after closing")


func _toolbar():
	return EditorInterface.get_base_control().find_child("DissolveToolbar", true, false)


func test_the_toolbar_picks_plays_and_scrubs_while_a_layer_is_edited():
	var root = await _open("res://toolbar.tscn")
	var whole = _green()
	var player = await _add(DissolvePlayer.new(), root.get_node("Enemy"))
	var picker = _toolbar().picker
	for index in picker.item_count:
		check(picker.get_item_icon(index) != null, picker.get_item_text(index) + " has a thumbnail")
	picker.item_selected.emit(DissolveEffect.get_preset_names().find("enemy_burn_death"))
	await _settle()
	var pickers = EditorInterface.get_inspector().find_children("*", "OptionButton", true, false) + [picker]
	check_equal(
		pickers.filter(func(each): return each.text == "enemy_burn_death").size(), 2, "those showing it"
	)
	EditorInterface.edit_resource(player.effect.extra_layers[0])
	await _settle()
	check(_toolbar().is_visible_in_tree(), "the toolbar stays in view")
	_toolbar().slider.value = 0.5
	await _settle(1.5)
	check_between(_green(), 0.02 * whole, 0.7 * whole, "the pixels left at 0.5")
	picker.show_popup()
	await _screenshot("toolbar")
	picker.get_popup().hide()
	var dots = DissolveSim.shared().get_live_dots()
	await _edit(player.effect.extra_layers[0], "dots_enabled", false)
	check_between(DissolveSim.shared().get_live_dots(), 1, dots - 100, "the dots once a layer is off")
	_toolbar().get_node("preview_play").pressed.emit()
	check_equal(await player.finished, true, "how the preview ends")
	await _add(Node3D.new(), root)
	check(not _toolbar().visible, "it goes when another node is selected")


## Drags with the left button across the 3D view, between the pixels that show two points.
func _drag(from, to):
	var view = EditorInterface.get_editor_viewport_3d()
	var corner = view.get_parent().global_position
	var pixels = [from, to].map(func(point): return corner + view.get_camera_3d().unproject_position(point))
	for event in [
		Make.with(InputEventMouseButton.new(), {button_index = 1, pressed = true, position = pixels[0]}),
		Make.with(InputEventMouseMotion.new(), {button_mask = 1, position = pixels[1]}),
		Make.with(InputEventMouseButton.new(), {button_index = 1, position = pixels[1]}),
	]:
		get_viewport().push_input(event)
		await frames(2)


func test_handles_drag_the_point_and_the_axis():
	var enemy = (await _open("res://handles.tscn")).get_node("Enemy")
	var effect = Make.cut({pattern = DissolveEffect.PATTERN_POINT, fit_to_target = true})
	await _add(Make.with(DissolvePlayer.new(), {effect = effect, progress = 0.3}), enemy)
	var right = EditorInterface.get_editor_viewport_3d().get_camera_3d().global_basis.x
	await _drag(Vector3.ZERO, right * 1.5)
	# The ball is 3 m across, and the point is that for 2 m.
	check_near(effect.pattern_point, right, 0.05, "the point")
	await _undo()
	check_equal(effect.pattern_point, Vector3.ZERO, "the point after undoing")
	Make.with(effect, {pattern = DissolveEffect.PATTERN_AXIS, pattern_axis = right})
	await _settle()
	await _screenshot("handles")
	await _drag(right * 0.65 * 3.0 * sqrt(3.0), -right)
	check_near(effect.pattern_axis, -right, 0.05, "the axis")


func test_a_volume_cuts_in_the_editor_and_has_a_gizmo():
	var root = await _open("res://volume.tscn")
	var whole = _green()
	var volume = await _add(Make.with(DissolveVolume3D.new(), {position = Vector3(0.6, 0.8, 1.0)}), root)
	await _edit(volume, "shape", DissolveVolume3D.SHAPE_CAPSULE)
	await _screenshot("volume")
	check_equal(volume.get_gizmos().size(), 1, "the number of gizmos")
	await _settle(1.5)
	check_between(_green(), 0.1 * whole, 0.9 * whole, "the pixels left")
	volume.queue_free()
	await _settle(1.5)
	check_near(_green(), whole, 0.02 * whole, "the pixels once it is deleted")


func _run_property_examples(kind, text):
	var object = kind.trim_prefix("Dissolve").trim_suffix("3D").to_lower()
	var lines = (
		Array(text.split("\n"))
		. map(func(line): return line.strip_edges())
		. filter(func(line): return line.match(object + ".* = *"))
	)
	check(not lines.is_empty(), kind + " has examples for its properties")
	var script = GDScript.new()
	script.source_code = "@tool\nextends Node\nfunc run(%s: %s):\n\t%s" % [object, kind, "\n\t".join(lines)]
	script.reload()
	var level = script.new()
	add_child(level)
	for title in ["Enemy", "Wall"]:
		level.add_child(Make.with(Node3D.new(), {name = title}))
	var subject = ClassDB.instantiate(kind)
	if subject is Node:
		level.add_child(subject)
	level.run(subject)
	level.free()


func test_every_class_has_an_icon_and_every_member_has_help():
	for kind in CLASSES:
		EditorInterface.get_script_editor().goto_help("class_name:" + kind)
		EditorInterface.set_main_screen_editor("Script")
		await _screenshot("help_" + kind)
		var pages = EditorInterface.get_script_editor().find_children("*", "EditorHelp", true, false)
		var page = pages.filter(func(each): return each.is_visible_in_tree())[0]
		var text = page.find_children("*", "RichTextLabel", true, false)[0].get_parsed_text()
		check(kind in text and "Description" in text, kind + " has a page")
		check(not "There is currently no description" in text, "every member of %s is described" % kind)
		check(not "[member" in text and not "[method" in text, "the links of %s resolve" % kind)
		check(not "Gd<" in text.replace(" ", "") and not "f64" in text, "%s has GDScript's types" % kind)
		for member in ClassDB.class_get_property_list(kind, true) + ClassDB.class_get_method_list(kind, true):
			var is_plumbing = (
				member.name[0] == "_" or (member.name.substr(4) in text and member.name.substr(1, 3) == "et_")
			)
			check(
				is_plumbing or member.name in text or member.get("type") == TYPE_NIL,
				member.name + " is on the page"
			)
		check(not "Array[Object]" in text, "the arrays of %s name their class" % kind)
		_run_property_examples(kind, text)
		var manifest = ConfigFile.new()
		manifest.load(EXTENSION)
		check(
			load(EXTENSION.get_base_dir().path_join(manifest.get_value("icons", kind))) is Texture2D,
			kind + " has an icon"
		)


func test_a_player_warns_when_there_is_nothing_to_dissolve():
	var root = await _open("res://warned.tscn")
	var holder = await _add(Node3D.new(), root)
	await _add(DissolvePlayer.new(), holder)
	var warnings = []
	for tree in EditorInterface.get_base_control().find_children("*", "Tree", true, false):
		var item = tree.get_root() if tree.is_visible_in_tree() else null
		while item:
			warnings.append_array(
				range(item.get_button_count(0)).map(
					func(index): return item.get_button_tooltip_text(0, index)
				)
			)
			item = item.get_next_in_tree()
	check(
		warnings.any(func(text): return "The target draws nothing" in text),
		"the scene dock shows the warning"
	)
