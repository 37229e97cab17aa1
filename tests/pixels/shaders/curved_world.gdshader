// The world falls away to the side, in view space.
shader_type spatial;
render_mode skip_vertex_transform;

uniform sampler2D paint : source_color;

void vertex() {
	VERTEX = (MODELVIEW_MATRIX * vec4(VERTEX, 1.0)).xyz;
	NORMAL = MODELVIEW_NORMAL_MATRIX * NORMAL;
	VERTEX.y += 0.3 - 1.2 * VERTEX.x * VERTEX.x;
}

void fragment() {
	ALBEDO = texture(paint, UV).rgb;
}
