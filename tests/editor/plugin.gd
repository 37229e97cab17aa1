@tool
extends EditorPlugin

const Runner := preload("res://tests/support/runner.gd")


func _ready():
	await get_tree().create_timer(2.0).timeout
	while EditorInterface.get_resource_filesystem().is_scanning():
		await get_tree().process_frame
	await Runner.run_suite(self)
	get_tree().quit()
