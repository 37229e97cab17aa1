## Loads glTF files while the game runs.

const Arguments := preload("res://common/arguments.gd")
const Figure := preload("res://common/figure.gd")

const HEIGHT := 2.0


## The glTF files under the folder that `--models` names, by their names.
static func available(folder: String = Arguments.value_of("models")) -> Dictionary[String, String]:
	var found: Dictionary[String, String] = {}
	if folder.is_empty():
		return found
	for file in DirAccess.get_files_at(folder):
		if file.get_extension().to_lower() in ["glb", "gltf"]:
			found[file.get_basename()] = folder.path_join(file)
	for inner in DirAccess.get_directories_at(folder):
		found.merge(available(folder.path_join(inner)))
	return found


## The file's scene, or the built-in figure for an empty path. Null if the file cannot be read.
static func load_scene(path: String) -> Node3D:
	if path.is_empty():
		return Figure.new()
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	if document.append_from_file(path, state) != OK:
		return null
	return document.generate_scene(state) as Node3D


## Adds `scene` to `parent` inside a node that stands on the origin, with its longest side `size`.
static func stand(parent: Node, scene: Node3D, size: float = HEIGHT) -> Node3D:
	var holder := Node3D.new()
	holder.name = "Model"
	holder.add_child(scene)
	parent.add_child(holder, true)
	var bounds := AABB()
	var points: PackedVector3Array = DissolveSim.sample(holder, 0.0, 4000).positions
	for index in points.size():
		var point := holder.to_local(points[index])
		bounds = bounds.expand(point) if index > 0 else AABB(point, Vector3.ZERO)
	var factor := size / maxf(bounds.get_longest_axis_size(), 0.0001)
	scene.scale *= factor
	scene.position = (scene.position - bounds.get_center() + Vector3.UP * bounds.size.y / 2.0) * factor
	return holder


## Loops the model's running animation, or else its longest. Returns its player, if it has one.
static func animate(model: Node) -> AnimationPlayer:
	for player: AnimationPlayer in model.find_children("*", "AnimationPlayer", true, false):
		var chosen := ""
		for title in player.get_animation_list():
			if title.to_lower().begins_with("run"):
				chosen = title
				break
			if chosen.is_empty() or player.get_animation(title).length > player.get_animation(chosen).length:
				chosen = title
		if not chosen.is_empty():
			player.get_animation(chosen).loop_mode = Animation.LOOP_LINEAR
			player.play(chosen)
			return player
	return null
