extends "res://tests/support/case.gd"
## The game's handlers of tree signals may call anything, even where the sim's own nodes cause the signal.

var box = Make.box()
var other = Make.box()
var player = Make.with(DissolvePlayer.new(), {effect = Make.effect()})
var controller
## A handler that is cut short by an error has begun, but does not end.
var begun = 0
var ended = 0

var _handler := Callable()
var _is_handling = false


func _ready():
	box.add_child(player)
	add(box)
	add(other, Vector3.RIGHT * 2.0)
	controller = DissolveSim.shared().erode(other, Make.cut())


func _handle(_node = null):
	if _handler and not _is_handling:
		_is_handling = true
		begun += 1
		ended += 1 if _handler.call() else 0
		_is_handling = false


func _ask():
	var shared = DissolveSim.shared()
	var answers = [
		shared.is_dissolved(box),
		shared.get_live_dots(),
		shared.get_statistics(),
		controller.progress,
		controller.is_finished(),
		controller.is_hibernating(),
		controller.get_dot_positions(),
		controller.get_materials(),
		player.progress,
	]
	return not null in answers


func _command():
	# A new effect adds nodes in turn, so the handler would never run out of signals.
	if begun > 12:
		return true
	var shared = DissolveSim.shared()
	var commands = [
		func(): shared.play(other, Make.effect({dot_mesh = BoxMesh.new()})),
		func(): controller.progress = 0.5,
		func(): player.progress = 0.3,
		func(): shared.prewarm(other, Make.effect()),
		func(): controller.stop(),
		func(): DissolveController.materialize_object(other, 0.05),
		func(): player.stop(),
		func(): shared.restore(other),
		func(): shared.stop_all(),
	]
	commands.slice(0, begun).map(func(command): command.call())
	return true


## Plays effects whose dots need new nodes, and takes the target through the tree meanwhile.
func _exercise():
	var shared = DissolveSim.shared()
	var pool_keep = shared.pool_keep
	shared.pool_keep = 0
	controller = shared.play(box, Make.effect({dot_mesh = BoxMesh.new(), chunks_enabled = true}))
	await frames(4)
	box.hide()
	await frames()
	box.show()
	box.reparent(add(Node3D.new()))
	await seconds(0.5)
	player.effect = Make.voxels({dot_mesh = BoxMesh.new()})
	controller = player.play_backwards()
	await frames(4)
	player.stop()
	await frames(2)
	shared.pool_keep = pool_keep


## `listen` is given each node that is added to the tree, the sim's own included.
func _check_handlers(listen):
	for handler in [_ask, _command]:
		begun = 0
		ended = 0
		_handler = handler
		get_tree().node_added.connect(listen)
		await _exercise()
		get_tree().node_added.disconnect(listen)
		_handler = Callable()
		check(begun > 0 and ended == begun, "%d of %d handlers ran to their end" % [ended, begun])
		player.stop()
		[box, other].map(sim.restore)
		await seconds(0.2)
		var last = DissolveSim.shared().play(box, Make.effect({duration = 0.05, dot_lifetime = 0.05}))
		await until_finished(last, 60)
		check(sim.is_dissolved(box), "a later effect runs to its end")
		check_equal(DissolveSim.shared().get_live_dots(), 0, "the dots in use")
		sim.restore(box)


func _listen(node, title):
	if node.has_signal(title) and not node.is_connected(title, _handle):
		node.connect(title, _handle)


func test_node_added():
	await _check_handlers(_handle)


func test_child_entered_tree():
	[view, box, get_tree().root, DissolveSim.shared()].map(_listen.bind("child_entered_tree"))
	await _check_handlers(_listen.bind("child_entered_tree"))


func test_tree_exiting():
	_listen(box, "tree_exiting")
	await _check_handlers(_listen.bind("tree_exiting"))


func test_visibility_changed():
	_listen(box, "visibility_changed")
	await _check_handlers(_listen.bind("visibility_changed"))
