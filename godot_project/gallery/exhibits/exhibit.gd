extends Node3D
## One feature, shown over and over on the chosen model. As it is, it dissolves the model and brings it back.

const Models := preload("res://common/models.gd")

@export_multiline var caption := ""
@export var preset := "enemy_burn_death"

var model_path := ""
var model: Node3D
var player := DissolvePlayer.new()
var sim := DissolveSim.shared()
var is_looping := true


func _ready() -> void:
	model = cast()
	if not player.effect:
		player.preset = preset
	model.add_child(player)
	_set_up()
	_perform()


## Another copy of the chosen model, running.
func cast(size: float = Models.HEIGHT) -> Node3D:
	var copy := Models.stand(self, Models.load_scene(model_path), size)
	Models.animate(copy)
	return copy


## Ends the loop and holds the model at `progress`.
func scrub(progress: float) -> void:
	if is_looping:
		is_looping = false
		sim.stop_all()
	player.progress = progress


func pause(time: float) -> Signal:
	return get_tree().create_timer(time).timeout


func prop(mesh: PrimitiveMesh, color: Color, at: Vector3) -> MeshInstance3D:
	var paint := StandardMaterial3D.new()
	paint.albedo_color = color
	mesh.material = paint
	var node := MeshInstance3D.new()
	node.mesh = mesh
	node.position = at
	add_child(node)
	return node


func wall(at: Vector3) -> MeshInstance3D:
	var slab := BoxMesh.new()
	slab.size = Vector3(3.6, 2.6, 0.14)
	return prop(slab, Color(0.3, 0.5, 0.8), at + Vector3.UP * 1.3)


func _set_up() -> void:
	pass


## The acts to loop over. Each starts something, and returns the signal that ends it.
func _acts() -> Array[Callable]:
	return [pause.bind(0.4), _dissolve, pause.bind(0.3), _assemble]


## There is no `await` here: the engine leaks a waiting function's variables when its node is freed.
func _perform(index: int = 0) -> void:
	if is_looping:
		var ending: Signal = _acts()[index].call()
		var next := func(_completed: bool = true) -> void: _perform((index + 1) % _acts().size())
		ending.connect(next, CONNECT_ONE_SHOT)


func _dissolve() -> Signal:
	return player.play().finished


func _assemble() -> Signal:
	return player.play_backwards().finished
