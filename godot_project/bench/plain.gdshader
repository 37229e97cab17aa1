shader_type spatial;

void fragment() {
	ALBEDO = vec3(UV, 0.5);
}
