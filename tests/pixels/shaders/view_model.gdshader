// A first-person weapon, with a field of view of its own and a squashed depth.
shader_type spatial;

uniform vec3 steel : source_color = vec3(0.3, 0.45, 0.5);
uniform float zoom = 0.6;

void vertex() {
	PROJECTION_MATRIX[0][0] *= zoom;
	PROJECTION_MATRIX[1][1] *= zoom;
	POSITION = PROJECTION_MATRIX * MODELVIEW_MATRIX * vec4(VERTEX, 1.0);
	POSITION.z = mix(POSITION.z, POSITION.w, 0.9);
}

void fragment() {
	ALBEDO = steel;
}
