extends Node3D
## Shows one exhibit at a time, on the built-in figure or on a glTF file that is dropped on the window.

const Arguments := preload("res://common/arguments.gd")
const Exhibit := preload("res://gallery/exhibits/exhibit.gd")
const Models := preload("res://common/models.gd")
const SettingsForm := preload("res://gallery/settings_form.gd")

const EXHIBITS: Array[String] = [
	"burn",
	"assemble",
	"ward",
	"morph",
	"chunks",
	"shards",
	"level",
	"crowd",
	"filaments",
	"hit_point",
	"hits",
	"volumes",
	"see_through",
	"playground",
	"forces",
	"reveal",
	"targets",
	"sizes",
	"shaders",
	"nested",
	"layers",
	"wind",
	"melt",
	"curl",
	"solid",
]

var exhibit: Exhibit
var _model_path := ""
var _frame_seconds := 1.0 / 60.0

@onready var _exhibits: OptionButton = %Exhibits
@onready var _presets: OptionButton = %Presets
@onready var _progress: HSlider = %Progress
@onready var _form: SettingsForm = %Form
@onready var _caption: Label = %Caption
@onready var _statistics: Label = %Statistics


func _ready() -> void:
	for title in EXHIBITS:
		_exhibits.add_item(title.capitalize())
	for preset in DissolveEffect.get_preset_names():
		_presets.add_item(preset)
	get_window().files_dropped.connect(func(paths: PackedStringArray) -> void: use_model(paths[0]))
	open(0)
	if Arguments.value_of("model"):
		use_model(Arguments.value_of("model"))


func _process(delta: float) -> void:
	_frame_seconds = lerpf(_frame_seconds, delta, 0.05)
	_progress.set_value_no_signal(exhibit.player.progress)
	var sim := DissolveSim.shared()
	var numbers := [sim.get_live_dots(), sim.get_statistics().budget, 1000.0 * _frame_seconds]
	_statistics.text = "%d of %d dots    %.1f ms a frame" % numbers


## Starts an exhibit afresh, with `effect` or else its own preset.
func open(index: int, effect: DissolveEffect = null) -> void:
	if exhibit:
		exhibit.free()
	DissolveSim.shared().stop_all()
	exhibit = load("res://gallery/exhibits/%s.tscn" % EXHIBITS[index]).instantiate()
	exhibit.model_path = _model_path
	exhibit.player.effect = effect
	add_child(exhibit)
	_exhibits.select(index)
	_presets.select(DissolveEffect.get_preset_names().find(exhibit.player.effect.resource_name))
	_form.edit(exhibit.player.effect)
	_caption.text = exhibit.caption + "\nDrag to orbit. Drop a .glb on the window to try your own model."


func use_model(path: String) -> void:
	var is_gltf := path.get_extension().to_lower() in ["glb", "gltf"]
	var scene := Models.load_scene(path) if is_gltf else null
	if not scene:
		_caption.text = "%s cannot be read as a glTF file, so the model stays." % path.get_file()
		return
	scene.free()
	_model_path = path
	replay()


func replay() -> void:
	open(_exhibits.selected, exhibit.player.effect)


func save_effect(path: String) -> void:
	var error := ResourceSaver.save(exhibit.player.effect, path)
	_caption.text = (
		"Saved %s" % path if error == OK else "%s cannot be saved: %s" % [path, error_string(error)]
	)


func _on_preset_selected(index: int) -> void:
	open(_exhibits.selected, DissolveEffect.preset(_presets.get_item_text(index)))


func _on_progress_changed(value: float) -> void:
	exhibit.scrub(value)
