extends Node3D
## Two like squares under like effects, in the picture's lower corners. One is left alone, and the other is
## put through all that must bring nothing back: where the first has a hole, the second must not show.

const Make := preload("res://tests/support/make.gd")
const Picture := preload("res://tests/support/picture.gd")

const COLOR := Color.CYAN
const SIZE := 0.5
const CONTROL_PIXELS := Rect2i(96, 96, 32, 32)
const SUBJECT_OFFSET := Vector2i(-96, 0)
## The control is on this layer alone, so that other volumes can spare it.
const CONTROL_LAYERS := 2

var _random: RandomNumberGenerator
var _sim: DissolveSim
var _paint = Make.flat(COLOR)
var _part = Make.quad(_paint, SIZE)
var _subject = Make.group([_part])
var _holder = Make.group([_subject])
var _control = Make.group([Make.with(Make.quad(_paint, SIZE), {layers = CONTROL_LAYERS})])
var _controllers = []
var _nested = []
var _progress = 0.0


## Nothing else may stop the effects of `sim`.
func _init(random, sim):
	_random = random
	_sim = sim
	add_child(Make.with(_holder, {position = Vector3(-0.75, -0.75, 0)}))
	add_child(Make.with(_control, {position = Vector3(0.75, -0.75, 0)}))


func _ready():
	_restart()


## Does one thing to the subject. Nested effects are played in `other_sim`.
func act(other_sim):
	var actions = [
		_advance,
		func(): _pick(Make.rewrites(_part).values()).call(),
		func(): _pick(Make.rewrites(_part).values()).call(),
		func(): _part.material_override = _pick([_paint, null]),
		func(): _part.layers = _pick([1, 5]),
		_toggle_child,
		_toggle_volume,
		func(): command(other_sim).call(),
		func(): command(other_sim).call(),
	]
	_pick(actions).call()


## A call that any thread may make, which starts, moves or ends an effect above or below the subject.
func command(other_sim):
	var target = _pick([_holder, _part])
	var one_sim = _pick([_sim, other_sim])
	var method = _pick(["play", "play_backwards", "erode"])
	# Loose dots may cross a hole, so they are given another colour.
	var settings = {seed = 11, max_points = _pick([0, 60]), dot_tint = Color.RED, duration = 0.1}
	var effect = Make.effect(settings.merged({reveal_material = _pick([null, null, _paint])}))
	var commands = [
		func(): _nested = _nested.slice(-3) + [one_sim.call(method, target, effect)],
		func(): one_sim.restore(target),
	]
	if _nested:
		commands.append(_pick(_nested).set_progress.bind(_pick([0.0, 0.2, 1.0])))
		commands.append(_pick(_nested).stop)
	return _pick(commands)


## Counts the pixels of the control's holes, those of them where the subject shows, and all where it shows.
func compare(picture):
	var counts = {holes = 0, returned = 0, shown = 0}
	for y in range(CONTROL_PIXELS.position.y, CONTROL_PIXELS.end.y):
		for x in range(CONTROL_PIXELS.position.x, CONTROL_PIXELS.end.x):
			var is_hole = not picture.is_covered(Vector2i(x, y))
			var is_shown = Picture.is_like(picture.color(Vector2i(x, y) + SUBJECT_OFFSET), COLOR, 0.1)
			counts.holes += int(is_hole)
			counts.shown += int(is_shown)
			counts.returned += int(is_hole and is_shown)
	return counts


func _pick(options):
	return options[_random.randi() % options.size()]


func _restart():
	[_subject, _control].map(_sim.restore)
	var effect = Make.cut({noise_scale = 8.0, edge_width = 0.03, edge_color = Color.RED})
	_controllers = [_subject, _control].map(func(target): return _sim.erode(target, effect))
	_progress = 0.0
	_advance()


## The progress rises to 1, rests there for a turn, and then starts again.
func _advance():
	if _progress > 1.0:
		_restart()
		return
	_progress += 0.25
	for controller in _controllers:
		controller.progress = _progress


func _toggle_child():
	if _subject.get_child_count() > 1:
		_subject.get_child(1).free()
	else:
		_subject.add_child(Make.quad(_paint, SIZE * 0.6))


func _toggle_volume():
	if has_node("Volume"):
		get_node("Volume").free()
	else:
		var properties = {name = "Volume", radius = 0.1, position = _holder.position}
		add_child(Make.volume([_pick([_holder, _subject, _part])], properties))
