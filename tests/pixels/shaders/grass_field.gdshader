// Each instance of a MultiMesh has its own colour and its own lean.
shader_type spatial;
render_mode cull_disabled;

void vertex() {
	VERTEX.x *= 0.25 * UV.y;
	VERTEX.x += INSTANCE_CUSTOM.x * (1.0 - UV.y);
	COLOR.rgb *= 0.6 + 0.4 * UV.y;
}

void fragment() {
	ALBEDO = COLOR.rgb;
}
