// Snow lies on what faces up, which is worked out from the normal in view space.
shader_type spatial;

uniform vec3 stone : source_color = vec3(0.3, 0.25, 0.2);

void fragment() {
	vec3 in_world = mat3(INV_VIEW_MATRIX) * NORMAL;
	ALBEDO = mix(stone, vec3(0.9, 0.95, 1.0), smoothstep(0.1, 0.3, in_world.y));
}
