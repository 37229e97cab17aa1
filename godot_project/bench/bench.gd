extends Node
## Runs each method named `bench_*` of each group, on a fresh node.

const Arguments := preload("res://common/arguments.gd")

## The start comes first, while nothing is cached, and memory next, while little has been freed.
const GROUPS: Array[String] = [
	"start",
	"memory",
	"frames",
	"dots",
	"crowds",
	"parts",
	"shards",
	"volumes",
	"gameplay",
	"rest",
	"surface",
	"scaling",
	"helpers"
]


func _ready() -> void:
	get_window().size = Vector2i(64, 64)
	get_viewport().msaa_3d = Viewport.MSAA_DISABLED
	var build := "debug" if OS.is_debug_build() else "release"
	print("BENCH:")
	print(
		(
			"BENCH: ## %s, Godot %s (%s)"
			% [RenderingServer.get_current_rendering_method(), Engine.get_version_info().string, build]
		)
	)
	print(
		(
			"BENCH: %s, %d cores; %s"
			% [OS.get_processor_name(), OS.get_processor_count(), RenderingServer.get_video_adapter_name()]
		)
	)
	print("BENCH: | Case | Dissolve | Peer | Its cost | Peer / Dissolve |")
	print("BENCH: |---|---:|---|---:|---:|")
	for group in GROUPS:
		var script: GDScript = load("res://bench/%s.gd" % group)
		for method in script.get_script_method_list():
			if (
				method.name.begins_with("bench_")
				and ("%s %s" % [group, method.name]).match("*%s*" % Arguments.value_of("filter"))
			):
				var node: Node = script.new()
				add_child(node)
				await node.call(method.name)
				node.free()
	get_tree().quit()
