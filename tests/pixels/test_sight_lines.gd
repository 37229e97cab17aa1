extends "res://tests/support/case.gd"
## Sight lines, soft rims and kept shadows.

const EYE := Vector3(0, 3, 7)


func _block(color, size, at):
	return add(Make.box(Make.flat(color), size), at)


## A red body whose origin is at its middle, with a sight line that has no other setting.
func _hero(at = Vector3.ZERO):
	var size = Vector3(0.7, 1.8, 0.7)
	var hero = Make.block(AABB(at - size.slide(Vector3.UP) / 2.0, size), CharacterBody3D.new())
	hero.add_child(Make.box(Make.flat(Color.RED), size))
	hero.add_child(Make.with(DissolveVolume3D.new(), {shape = DissolveVolume3D.SHAPE_SIGHT_LINE}))
	return add(hero)


func _look(lens, from, at = Vector3.UP):
	lens.set_perspective(40.0, 0.1, 50.0)
	lens.look_at_from_position(from, at)


func _settled(viewport = view):
	await frames(2)
	await grab(viewport)
	return await grab(viewport)


func test_it_opens_what_hides_the_hero_and_nothing_else():
	_block(Color.GREEN, Vector3(30, 1, 30), Vector3.DOWN * 0.5)
	_block(Color.YELLOW, Vector3(30, 9, 0.2), Vector3.FORWARD * 0.6)
	_block(Color.YELLOW, Vector3(0.2, 30, 30), Vector3.LEFT * 0.7)
	var hero = _hero()
	for eye in [EYE, Vector3(5, 1.5, 4), Vector3(1, 8, 2), Vector3.ZERO]:
		_look(camera, eye if eye else EYE)
		if not eye:
			camera.set_orthogonal(5.0, 0.1, 50.0)
		hero.get_child(2).hide()
		var open = await _settled()
		hero.get_child(2).show()
		check_equal((await _settled()).differences(open), 0, "the pixels cut with no wall, from %s" % eye)
		var wall = _block(Color.BLUE, Vector3(20, 9, 0.2), Vector3.BACK * 1.0)
		var picture = await _settled()
		check_between(
			picture.count_like(Color.RED) / float(open.count_like(Color.RED)),
			0.97,
			1.0,
			"the hero from %s" % eye
		)
		check(picture.count_like(Color.BLUE) > 0.05 * picture.area(), "the rest of the wall stays")
		check_equal(
			[picture.covered(), DissolveSim.shared().get_live_dots()],
			[picture.area(), 0],
			"the gaps and dots"
		)
		wall.free()


func test_it_opens_a_grid_map_and_spares_its_floor():
	var library = Make.tiles()
	library.set_item_mesh(0, Make.with(BoxMesh.new(), {material = Make.flat(Color.BLUE)}))
	var map = add(Make.with(GridMap.new(), {mesh_library = library, cell_size = Vector3.ONE}))
	for index in 400:
		map.set_cell_item(Vector3i(index % 20 - 10, -1, index / 20 - 12), 0)
	_look(camera, EYE)
	_hero()
	var open = await _settled()
	for index in 32:
		map.set_cell_item(Vector3i(index % 8 - 4, index / 8, 2), 0)
	var picture = await _settled()
	check(open.count_like(Color.RED) > 400, "the hero is in view")
	check_near(picture.count_like(Color.RED), open.count_like(Color.RED), 10, "the hero behind the wall")
	check_equal(open.covered_beyond(picture), 0, "the pixels of the floor that are lost")


func test_each_view_of_a_split_screen_has_its_own():
	var other = Make.with(SubViewport.new(), {size = view.size, world_3d = view.find_world_3d()})
	var lens = Make.with(Camera3D.new(), {environment = environment})
	other.add_child(lens)
	add(other)
	_look(camera, EYE)
	_look(lens, Vector3(EYE.z, EYE.y, 0))
	_hero()
	# This one is behind the first camera, whose view it must leave alone.
	_hero(Vector3(2, 0, 12))
	_block(Color.BLUE, Vector3(20, 9, 0.2), Vector3.BACK * 2.0)
	_block(Color.CYAN, Vector3(0.2, 9, 3), Vector3.RIGHT * 4.0)
	for viewport in [view, other]:
		check((await _settled(viewport)).count_like(Color.RED) > 400, "the hero shows in each")
	camera.look_at(Vector3(-2, 2, 0))
	view.get_child(4).position = Vector3(2, 3, 14)
	check_equal((await _settled()).color(Vector2i(64, 20)), Color.BLUE, "the wall ahead")


func test_a_soft_rim_is_dithered_and_does_not_glow():
	var wall = add(Make.quad())
	add(Make.volume([wall], {radius = 0.3, softness = 0.6, effect = Make.cut()}))
	var picture = await _settled()
	check_equal(picture.count_like(Color.WHITE, 0.02), picture.covered(), "the pixels that keep their colour")
	for ring in [[0.15, 0.0], [0.45, 0.25], [0.75, 0.75], [0.95, 1.0]]:
		var corner = pixel_of(Vector3.RIGHT * ring[0]) - Vector2i(2, 2)
		var patch = Picture.new(picture.image.get_region(Rect2i(corner, Vector2i(4, 4))))
		check_near(patch.covered() / 16.0, ring[1], 0.13, "the share drawn at %s m" % ring[0])


func test_kept_shadows_let_no_sun_in():
	environment.ambient_light_energy = 0.0
	Make.with(sun, {shadow_enabled = true, directional_shadow_max_distance = 15.0})
	sun.look_at_from_position(Vector3(3, 0, 2), Vector3.ZERO)
	add(Make.quad(Make.paint()))
	# It is beside the picture, so that only its shadow shows.
	var roof = add(Make.quad(Make.paint({cull_mode = BaseMaterial3D.CULL_DISABLED}), 3.0), Vector3(3, 0, 2))
	var shaded = await _settled()
	var volume = add(Make.volume([roof]), roof.position)
	check((await _settled()).differences(shaded, 30) > 1000, "the sun comes through a plain hole")
	for settings in [{keep_shadows = true}, {softness = 0.2}, {keep_shadows = false, shape = 4}]:
		Make.with(volume, settings)
		volume.position.z -= 0.1
		check_equal((await _settled()).differences(shaded, 30), 0, "the sunlit pixels with %s" % settings)
