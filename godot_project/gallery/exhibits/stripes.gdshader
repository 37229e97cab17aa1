// Rainbow bands with gaps between them.
shader_type spatial;
render_mode cull_disabled, world_vertex_coords;

varying float height;

void vertex() {
	height = VERTEX.y;
	VERTEX.x += 0.12 * sin(3.0 * height);
}

void fragment() {
	if (fract(5.0 * height) > 0.7) {
		discard;
	}
	ALBEDO = 0.5 + 0.5 * cos(2.5 * height + vec3(0.0, 2.1, 4.2));
}
