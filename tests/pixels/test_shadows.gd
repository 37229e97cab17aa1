extends "res://tests/support/case.gd"
## Shadows follow the cut and the dots, with nothing else moving.


func _shadow(lit):
	return (await grab()).differences(lit, 30)


func _check_under(light):
	sun.hide()
	environment.ambient_light_energy = 0.0
	light.shadow_enabled = true
	view.positional_shadow_atlas_size = 1024
	add(Make.quad(Make.paint(), 2.2))
	add(light).look_at_from_position(Vector3(6, 0, 4), Vector3.ZERO)
	await grab()
	var lit = await grab()
	# It is beside the picture, so that only its shadow shows.
	var ball = add(Make.ball(Make.paint(), 0.3), Vector3(1.8, 0, 1.2))
	await frames(2)
	var whole = await _shadow(lit)
	check(whole > 500, "the ball casts a shadow")
	var controller = sim.erode(ball, Make.cut({noise_scale = 4.0}))
	var earlier = whole
	for progress in [0.4, 0.7]:
		await grab_at(controller, progress)
		var shadow = await _shadow(lit)
		check_between(shadow, 1, 0.95 * earlier, "the shadow at %s" % progress)
		earlier = shadow
	await grab_at(controller, 1.0)
	check_equal(await _shadow(lit), 0, "the shadow at 1")
	controller.stop()
	await frames()
	check_equal(await _shadow(lit), whole, "the shadow after stop()")

	controller = sim.erode(ball, Make.voxels({scatter_speed = 0.0, drift = Vector3.ZERO, dot_lifetime = 0.3}))
	await frames(2)
	var voxels = await _shadow(lit)
	check_between(voxels, 0.8 * whole, 1.8 * whole, "the voxels' shadow")
	controller.progress = 1.0
	await seconds(0.2)
	check_between(await _shadow(lit), 1, 0.9 * voxels, "the shadow of fading voxels")
	await seconds(0.3)
	check_equal(await _shadow(lit), 0, "the shadow of faded voxels")


func test_sun():
	await _check_under(Make.with(DirectionalLight3D.new(), {directional_shadow_max_distance = 15.0}))


func test_omni_light():
	await _check_under(Make.with(OmniLight3D.new(), {omni_range = 15.0, omni_attenuation = 0.0}))


func test_spot_light():
	await _check_under(
		Make.with(SpotLight3D.new(), {spot_range = 15.0, spot_attenuation = 0.0, spot_angle = 20.0})
	)
