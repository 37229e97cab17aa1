// The look that Godot gives a surface with no material.
shader_type spatial;

void fragment() {
	ALBEDO = vec3(0.6);
	ROUGHNESS = 0.8;
	METALLIC = 0.2;
}
