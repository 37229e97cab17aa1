## Measures the process, as Godot counts only its own allocations.


## 0 except on Linux.
static func resident_bytes() -> float:
	var status := FileAccess.open("/proc/self/statm", FileAccess.READ)
	return status.get_line().get_slice(" ", 1).to_float() * 4096.0 if status else 0.0
