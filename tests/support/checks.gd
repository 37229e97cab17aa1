extends Node
## The checks that every test has.

const Arguments := preload("res://common/arguments.gd")

const VULKAN := ["forward_plus", "mobile"]

var checks = 0
var is_skipped = false


func check(is_true, what):
	checks += 1
	if not is_true:
		printerr("FAILED: ", what)
	return is_true


func check_equal(actual, expected, what):
	var comparable = typeof(actual) == typeof(expected) or (actual is float and expected is int)
	return check(comparable and actual == expected, "%s is %s, not %s" % [what, actual, expected])


func check_between(actual, low, high, what):
	return check(actual >= low and actual <= high, "%s is %s, not from %s to %s" % [what, actual, low, high])


func check_near(actual, expected, tolerance, what):
	var distance = (
		absf(actual - expected) if actual is float or actual is int else actual.distance_to(expected)
	)
	return check(distance <= tolerance, "%s is %s, not within %s of %s" % [what, actual, tolerance, expected])


## Announces one error or warning that holds `text`. Any other fails the test, as does its absence.
func expect_message(text):
	checks += 1
	printerr("EXPECT: ", text)


## Prints a measurement in the run's summary.
func figure(text):
	printerr("FIGURE: ", text)


## Leaves the test out where `is_pointless`, and says so to the caller.
func skip_if(is_pointless):
	is_skipped = is_pointless
	return is_pointless


## Export templates may be built without fonts, and so draw no label.
func has_fonts():
	return TextServerManager.get_primary_interface().has_feature(TextServer.FEATURE_FONT_DYNAMIC)


func has_physics():
	return get_viewport().find_world_3d().space.is_valid()


func has_threads():
	return not OS.has_feature("nothreads")


## Whether no test of this file can run here.
func skips_all():
	return false


## Software Vulkan takes seconds over each shader. These renderers run the tests with the most only if asked.
func is_short_run_in(renderers):
	var is_asked = Arguments.value_of("long") or Arguments.value_of("filter")
	return RenderingServer.get_current_rendering_method() in renderers and not is_asked


func frames(count = 1):
	for frame in count:
		await get_tree().process_frame


func seconds(time):
	await frames(roundi(time * 60.0))


func clean_up():
	await frames()
