// Vertex colours weigh three layers of a texture array.
shader_type spatial;

uniform sampler2DArray layers : source_color;

void fragment() {
	vec3 weights = COLOR.rgb / dot(COLOR.rgb, vec3(1.0));
	ALBEDO = vec3(0.0);
	for (int layer = 0; layer < 3; layer++) {
		ALBEDO += texture(layers, vec3(UV, float(layer))).rgb * weights[layer];
	}
}
