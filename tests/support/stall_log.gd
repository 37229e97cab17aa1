extends Logger
## Collects the calls that the engine warns of for making the main thread wait for the render thread.

var calls = {}


func _log_error(function, _file, _line, message, _rationale, _editor_notify, _type, _backtraces):
	if "synchronizations on every frame" in message:
		calls[function] = true
