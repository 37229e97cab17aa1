@tool
extends Timer
## Brings back the library's help on a launch with no help cache, or one from another version of Godot.
##
## The editor then generates its help anew, which blanks that of all extensions until it next loads the cache.

const MOST_SECONDS := 120.0

var _launched := Time.get_unix_time_from_system() - Time.get_ticks_msec() / 1000.0


func _ready() -> void:
	timeout.connect(_check)
	start(0.5)


func _check() -> void:
	var version := Engine.get_version_info()
	var folder := EditorInterface.get_editor_paths().get_cache_dir()
	var cache := folder.path_join("editor_doc_cache-%d.%d.res" % [version.major, version.minor])
	if FileAccess.file_exists(cache) and FileAccess.get_modified_time(cache) >= floorf(_launched):
		# This is the one public way to have it load the cache.
		GDExtensionManager.extensions_reloaded.emit()
		queue_free()
	elif Time.get_ticks_msec() > MOST_SECONDS * 1000.0:
		queue_free()
