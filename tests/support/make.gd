## Builds the things that tests dissolve.

const QUARTERS = [Color.RED, Color.GREEN, Color.BLUE, Color.YELLOW]


## Sets `properties` on `object`, all of which must exist.
static func with(object, properties):
	for property in properties:
		assert(property in object, "%s has no %s" % [object, property])
		object.set(property, properties[property])
	return object


## A quick, seeded effect.
static func effect(settings = {}):
	var quick = {seed = 7, duration = 0.2, dot_lifetime = 0.2, max_points = 600}
	return with(DissolveEffect.new(), quick.merged(settings, true))


## For `extra_layers`: one for each of `settings`.
static func layers(settings):
	var all = settings.map(func(own): return with(DissolveLayer.new(), own))
	return Array(all, TYPE_OBJECT, "DissolveLayer", null)


static func cut(settings = {}):
	return effect({dots_enabled = false}.merged(settings, true))


## Dots that stay where they were born, in their own colours.
static func still(settings = {}):
	var held = {scatter_speed = 0.0, drift = Vector3.ZERO, dot_lifetime = 3600.0, dot_glow = 0.0}
	return effect(held.merged(settings, true))


static func voxels(settings = {}):
	return effect(
		{surface_enabled = false, dot_size = 0.1, max_points = 4000, dot_glow = 0.0}.merged(settings, true)
	)


static func chunks(settings = {}):
	var held = {surface_enabled = false, chunks_enabled = true, scatter_speed = 0.0, drift = Vector3.ZERO}
	return cut(held.merged(settings, true))


## Shards that stay where they are, with no glow, unless `settings` say otherwise.
static func shards(settings = {}):
	var plain = {chunk_count = 24, edge_emission = 0.0, edge_color = Color.BLACK, interior_color = Color.CYAN}
	return chunks(plain.merged(settings, true))


## Dots and shards that fall on the level, and last.
static func falling(settings = {}):
	var heavy = {gravity = Vector3.DOWN * 9.8, floor_mode = DissolveEffect.FLOOR_LEVEL, dot_lifetime = 60.0}
	return still(heavy.merged(settings, true))


## A box for things to land on.
static func block(bounds, body = StaticBody3D.new()):
	body.add_child(with(CollisionShape3D.new(), {shape = with(BoxShape3D.new(), {size = bounds.size})}))
	return with(body, {position = bounds.get_center()})


## A sphere with a clean, thin edge, which cuts `targets`; or with none, all that it overlaps.
static func volume(targets = [], properties = {}):
	var clean = {roughness = 0.0, radius = 0.5, effect = cut({edge_width = 0.001})}
	clean.targets = Array(targets.map(func(node): return node.get_path()), TYPE_NODE_PATH, "", null)
	return with(DissolveVolume3D.new(), clean.merged(properties, true))


## A fifth of a second of silence, which loops.
static func sound():
	var data = PackedByteArray()
	data.resize(1600)
	return with(AudioStreamWAV.new(), {data = data, mix_rate = 8000, loop_mode = 1, loop_end = 1600})


static func paint(properties = {}):
	return with(StandardMaterial3D.new(), properties)


static func flat(color = Color.WHITE):
	return paint({shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED, albedo_color = color})


static func shaded(code, parameters = {}):
	var material = ShaderMaterial.new()
	material.shader = code if code is Shader else with(Shader.new(), {code = code})
	for parameter in parameters:
		material.set_shader_parameter(parameter, parameters[parameter])
	return material


## Lays a surface out over the whole picture by its UVs, whatever its shape or pose.
static func unwrapped(height = "UV.y * 2.0 - 1.0"):
	var code = "shader_type spatial; render_mode unshaded, cull_disabled;"
	return shaded(code + "void vertex() { POSITION = vec4(UV.x * 2.0 - 1.0, %s, 0.5, 1.0); }" % height)


static func instance(mesh, material = null):
	return with(MeshInstance3D.new(), {mesh = mesh, material_override = material})


static func quad(material = flat(), size = 2.0):
	return instance(with(QuadMesh.new(), {size = Vector2(size, size), material = material}))


static func box(material = paint(), size = Vector3.ONE):
	return instance(with(BoxMesh.new(), {size = size, material = material}))


static func ball(material = paint(), radius = 0.8):
	var shape = {
		radius = radius, height = 2.0 * radius, radial_segments = 24, rings = 12, material = material
	}
	return instance(with(SphereMesh.new(), shape))


static func group(children):
	var node = Node3D.new()
	for child in children:
		node.add_child(child, true)
	return node


## Fills an ImmediateMesh anew, as a weapon's trail does in every frame.
static func draw_trail(mesh, length):
	mesh.clear_surfaces()
	mesh.surface_begin(Mesh.PRIMITIVE_TRIANGLE_STRIP)
	for corner in 8:
		mesh.surface_add_vertex(Vector3(corner % 2 * 0.1, (corner >> 1) * length / 3.0, 0))
	mesh.surface_end()
	return mesh


## A library whose one item is a square that fills a cell of `grid_map`.
static func tiles(material = flat()):
	var library = MeshLibrary.new()
	library.create_item(0)
	library.set_item_mesh(0, with(QuadMesh.new(), {size = Vector2.ONE * 0.5, material = material}))
	return library


## A wall of half-metre cells, which by default fills the picture.
static func grid_map(library = tiles(), cells = Rect2i(-2, -2, 4, 4)):
	var map = with(
		GridMap.new(), {mesh_library = library, cell_size = Vector3.ONE * 0.5, cell_center_z = false}
	)
	for x in range(cells.position.x, cells.end.x):
		for y in range(cells.position.y, cells.end.y):
			map.set_cell_item(Vector3i(x, y, 0), 0)
	return map


## Calls, by name, that each give something of a MeshInstance3D the value that it already has.
static func rewrites(node):
	var calls = {}
	for property in ["material_override", "material_overlay", "mesh", "layers", "visible", "cast_shadow"]:
		calls[property] = func(): node.set(property, node.get(property))
	calls.transparency = func(): node.transparency = node.transparency
	calls.layer_bit = func(): node.set_layer_mask_value(2, node.get_layer_mask_value(2))
	calls.surface_override = func():
		# A node keeps its slots when it loses its mesh, and the server refuses a write to one.
		for surface in node.get_surface_override_material_count() if node.mesh else 0:
			node.set_surface_override_material(surface, node.get_surface_override_material(surface))
	calls.surface_material = func():
		if node.mesh is PrimitiveMesh:
			node.mesh.material = node.mesh.material
	return calls


## A copy of `node` and all beneath it, by way of a PackedScene.
static func repacked(node):
	for inner in node.find_children("*", "", true, false):
		inner.owner = node
	var scene = PackedScene.new()
	scene.pack(node)
	return scene.instantiate()


static func image(side, color_at, has_mipmaps = false):
	var pixels = Image.create_empty(side, side, false, Image.FORMAT_RGBA8)
	for y in side:
		for x in side:
			pixels.set_pixel(x, y, color_at.call(Vector2(x + 0.5, y + 0.5) / side))
	if has_mipmaps:
		pixels.generate_mipmaps()
	return pixels


static func texture(side, color_at, has_mipmaps = false):
	return ImageTexture.create_from_image(image(side, color_at, has_mipmaps))


static func quarter_at(uv):
	return QUARTERS[int(uv.x > 0.5) + 2 * int(uv.y > 0.5)]


static func quartered():
	return texture(128, quarter_at)


## Opaque in a disc and clear outside it.
static func disc():
	return texture(
		64, func(uv): return Color(quarter_at(uv), float(uv.distance_to(Vector2(0.5, 0.5)) < 0.45))
	)


static func from_arrays(arrays, primitive = Mesh.PRIMITIVE_TRIANGLES):
	var all = []
	all.resize(Mesh.ARRAY_MAX)
	for kind in arrays:
		all[kind] = arrays[kind]
	var mesh = ArrayMesh.new()
	mesh.add_surface_from_arrays(primitive, all)
	return mesh


## A skeleton with `shape` skinned to it as its child `Skin`. The second bone moves the upper half.
static func rigged(shape, material):
	var arrays = shape.get_mesh_arrays()
	var bones = PackedInt32Array()
	var weights = PackedFloat32Array()
	for vertex in arrays[Mesh.ARRAY_VERTEX]:
		var share = smoothstep(-0.2, 0.2, vertex.y)
		bones.append_array([0, 1, 0, 0])
		weights.append_array([1.0 - share, share, 0.0, 0.0])
	arrays[Mesh.ARRAY_BONES] = bones
	arrays[Mesh.ARRAY_WEIGHTS] = weights
	var mesh = ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	mesh.surface_set_material(0, material)
	var skeleton = Skeleton3D.new()
	skeleton.add_bone("lower")
	skeleton.add_bone("upper")
	skeleton.set_bone_parent(1, 0)
	skeleton.add_child(with(instance(mesh), {name = "Skin", skeleton = ^".."}))
	return skeleton


static func bend(skeleton, angle):
	skeleton.set_bone_pose_rotation(1, Quaternion(Vector3.BACK, angle))


## A flat strip to rig, which faces the camera.
static func strip():
	return with(QuadMesh.new(), {size = Vector2(0.8, 1.6), subdivide_depth = 15})


## A quad whose one blend shape moves its top to the right.
static func leaning(material):
	var arrays = strip().get_mesh_arrays()
	var shape = []
	shape.resize(Mesh.ARRAY_MAX)
	for kind in [Mesh.ARRAY_VERTEX, Mesh.ARRAY_NORMAL, Mesh.ARRAY_TANGENT]:
		shape[kind] = arrays[kind].duplicate()
	for index in shape[Mesh.ARRAY_VERTEX].size():
		shape[Mesh.ARRAY_VERTEX][index].x += 0.6 * maxf(shape[Mesh.ARRAY_VERTEX][index].y, 0.0)
	var mesh = with(ArrayMesh.new(), {blend_shape_mode = Mesh.BLEND_SHAPE_MODE_NORMALIZED})
	mesh.add_blend_shape("lean")
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [shape])
	mesh.surface_set_material(0, material)
	return instance(mesh)


static func bounds(points):
	var all = AABB(points[0], Vector3.ZERO) if points else AABB()
	for point in points:
		all = all.expand(point)
	return all


static func mean(points):
	var sum = Vector3.ZERO
	for point in points:
		sum += point
	return sum / maxi(points.size(), 1)


## The furthest that any of `points` lies from its nearest in `others`. Beyond 1 cm it may be INF.
static func furthest_stray(points, others):
	var cells = {}
	for other in others:
		for corner in 8:
			var cell = AABB(other - Vector3.ONE * 0.01, Vector3.ONE * 0.02).get_endpoint(corner)
			cells.get_or_add(Vector3i((cell * 25.0).floor()), []).append(other)
	var furthest = 0.0
	for point in points:
		var nearest = INF
		for other in cells.get(Vector3i((point * 25.0).floor()), []):
			nearest = minf(nearest, point.distance_to(other))
		furthest = maxf(furthest, nearest)
	return furthest


## An AnimationPlayer under `parent`, playing `animation`.
static func animator(parent, animation):
	var player = AnimationPlayer.new()
	player.add_animation_library("", AnimationLibrary.new())
	player.get_animation_library("").add_animation("clip", animation)
	parent.add_child(player)
	player.play("clip")
	return player
