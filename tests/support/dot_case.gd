extends "res://tests/support/case.gd"
## A test that compares still dots with the picture of the surface that shed them.

const LEAST_ON_SURFACE := 0.9
const MOST_COLOR_ERROR := 0.1


## Waits until `controller` has dots and their number has settled, since they may join a few frames late.
## Large samples are made by a worker, so the limit is on the clock and not in frames.
func until_shed(controller, most_milliseconds = 2000):
	var counts = []
	var deadline = Time.get_ticks_msec() + most_milliseconds
	while counts.size() < 20 or Time.get_ticks_msec() < deadline:
		await frames()
		counts.append(controller.get_dot_positions().size())
		if counts[-1] > 0 and counts.count(counts[-1]) >= 4:
			return


## The `positions` and `colors` of the dots that the whole of `target` sheds.
func still_dots(target, settings = {}):
	var controller = sim.erode(target, Make.still(settings))
	controller.progress = 1.0
	await until_shed(controller)
	var dots = {positions = controller.get_dot_positions(), colors = controller.get_dot_colors()}
	controller.stop()
	return dots


## The `count` of the still dots of `target`, the share `on_surface`, and their mean `color_error`.
## Only dots beyond `hidden_behind` on the z axis are compared in colour, since the camera sees no others.
func score(target, hidden_behind = -INF, settings = {}):
	await frames(2)
	var whole = await grab()
	# Over black, added light shows its own colour.
	environment.background_color = Color.BLACK
	var over_black = await grab()
	environment.background_color = Picture.BACKGROUND
	return compare(await still_dots(target, settings), whole, over_black, hidden_behind)


## As `score`, for `dots` and the pictures of their surface over the usual background and over black.
func compare(dots, whole, over_black, hidden_behind = -INF):
	var on_surface = 0.0
	var errors = []
	for index in dots.positions.size():
		var pixel = pixel_of(dots.positions[index])
		if not Rect2i(Vector2i.ZERO, view.size).has_point(pixel) or not whole.is_covered(pixel):
			continue
		on_surface += 1.0
		if dots.positions[index].z > hidden_behind:
			var gap = over_black.color(pixel) - dots.colors[index]
			errors.append(max(absf(gap.r), absf(gap.g), absf(gap.b)))
	return {
		count = dots.positions.size(),
		on_surface = on_surface / maxi(dots.positions.size(), 1),
		color_error = errors.reduce(func(sum, error): return sum + error) / errors.size() if errors else 1.0,
	}


func is_right(result):
	return (
		result.count >= 50 and result.on_surface >= LEAST_ON_SURFACE and result.color_error <= MOST_COLOR_ERROR
	)


func describe(result):
	var figures = [result.count, 100.0 * result.on_surface, result.color_error]
	return "%d dots, %.0f%% on the surface, colour off by %.3f" % figures


## Adds `target` if need be, checks its still dots, and frees it.
func check_dots(target, what, settings = {}):
	if not target.is_inside_tree():
		add(target)
	var result = await score(target, -INF, settings)
	check(is_right(result), "the dots match %s: %s" % [what, describe(result)])
	target.free()
