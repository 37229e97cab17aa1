extends Node3D
## A floor, lights and an environment with glow.

const BACKDROP := Color(0.075, 0.085, 0.115)
const DAYLIGHT := Color(0.72, 0.82, 0.95)

var environment := Environment.new()
var _ground_paint := StandardMaterial3D.new()


func _init() -> void:
	environment.background_mode = Environment.BG_COLOR
	environment.background_color = BACKDROP
	environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	environment.ambient_light_color = Color(0.6, 0.68, 0.85)
	environment.ambient_light_energy = 0.45
	environment.tonemap_mode = Environment.TONE_MAPPER_FILMIC
	environment.tonemap_white = 4.0
	environment.glow_enabled = true
	environment.glow_blend_mode = Environment.GLOW_BLEND_MODE_SCREEN
	environment.glow_intensity = 0.6
	environment.fog_enabled = true
	environment.fog_mode = Environment.FOG_MODE_DEPTH
	environment.fog_light_color = BACKDROP
	environment.fog_density = 1.0
	environment.fog_depth_begin = 9.0
	environment.fog_depth_end = 30.0
	var world := WorldEnvironment.new()
	world.environment = environment
	add_child(world)

	var key := _light(Vector3(-48, 38, 0), Color(1.0, 0.95, 0.88), 1.1)
	key.shadow_enabled = true
	key.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL
	key.directional_shadow_max_distance = 18.0
	_light(Vector3(-20, -140, 0), Color(0.55, 0.7, 1.0), 0.5)

	_ground_paint.albedo_color = Color(0.17, 0.18, 0.21)
	_ground_paint.metallic_specular = 0.0
	var plane := PlaneMesh.new()
	plane.size = Vector2(120, 120)
	plane.material = _ground_paint
	var ground := MeshInstance3D.new()
	ground.mesh = plane
	ground.add_to_group(&"dissolve_ignore")
	add_child(ground)


func use_daylight() -> void:
	environment.background_color = DAYLIGHT
	environment.fog_light_color = DAYLIGHT
	environment.ambient_light_color = Color(0.85, 0.9, 1.0)
	environment.ambient_light_energy = 0.7
	_ground_paint.albedo_color = Color(0.62, 0.6, 0.55)


func _light(angles: Vector3, color: Color, energy: float) -> DirectionalLight3D:
	var light := DirectionalLight3D.new()
	light.rotation_degrees = angles
	light.light_color = color
	light.light_energy = energy
	add_child(light)
	return light
