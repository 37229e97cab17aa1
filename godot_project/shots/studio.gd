extends SubViewport
## A stage and a camera in a world of their own, which films effects as strips of frames.

const Models := preload("res://common/models.gd")
const Stage := preload("res://common/stage.gd")

var stage := Stage.new()
var camera := Camera3D.new()
var sim := DissolveSim.new()
var _caption := Label.new()


func _init(frame_size: Vector2i) -> void:
	size = frame_size
	own_world_3d = true
	msaa_3d = Viewport.MSAA_4X
	render_target_update_mode = SubViewport.UPDATE_DISABLED
	sim.max_points = 200000
	camera.fov = 36.0
	camera.look_at_from_position(Vector3(2.0, 2.3, 4.9), Vector3(0, 1.4, 0))
	_caption.position = Vector2(8, 4)
	for child: Node in [stage, camera, sim, _caption]:
		add_child(child)


## Stands a model of the `--models` folder on the stage, running if it can. No name is the figure.
func cast(title: String, longest_side: float = Models.HEIGHT) -> Node3D:
	var scene := Models.load_scene(Models.available()[title] if title else "")
	# The knight comes holding every weapon of its pack at once.
	for spare: String in ["1H_Sword_Offhand", "2H_Sword", "Rectangle_Shield", "Round_Shield", "Spike_Shield"]:
		for node: Node3D in scene.find_children(spare, "MeshInstance3D", true, false):
			node.hide()
	var model := Models.stand(self, scene, longest_side)
	Models.animate(model)
	return model


## The frames at each of `moments`, in seconds from now, with `caption` on the first.
func film(moments: Array[float], caption: String = "") -> Array[Image]:
	var frames: Array[Image] = []
	var elapsed := 0.0
	for moment in moments:
		while elapsed < moment:
			await get_tree().process_frame
			elapsed += get_process_delta_time()
		_caption.text = caption if frames.is_empty() else ""
		render_target_update_mode = SubViewport.UPDATE_ONCE
		await RenderingServer.frame_post_draw
		frames.append(get_texture().get_image())
	return frames
