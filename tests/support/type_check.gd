extends Node
## Loads every script but the tests', so that the parser reports what is wrong with them.


func _ready() -> void:
	if _load_all("res://") == 0:
		printerr("FAILED: there are no scripts")
	get_tree().quit()


func _load_all(folder: String) -> int:
	var count := 0
	for file in DirAccess.get_files_at(folder):
		if file.get_extension() == "gd":
			count += 1 if load(folder.path_join(file)) else 0
	for inner in DirAccess.get_directories_at(folder):
		if inner != "tests":
			count += _load_all(folder.path_join(inner))
	return count
