// The faces that a break makes: rough, and mottled as stone or wood is inside. Their UVs are in metres.
shader_type spatial;

uniform vec4 color : source_color = vec4(0.5, 0.5, 0.5, 1.0);
uniform sampler3D grain : filter_linear, repeat_enable;
// Tiles of the grain in a metre.
uniform float grain_scale = 1.0;

void fragment() {
	vec3 at = vec3(UV * grain_scale, 0.37);
	float coarse = textureLod(grain, at, 0.0).r;
	float fine = textureLod(grain, at.yxz * 4.3, 0.0).r;
	ALBEDO = color.rgb * (0.45 + 0.6 * coarse + 0.5 * fine);
	NORMAL_MAP = vec3(mix(vec2(0.5), vec2(coarse, fine), 0.8), 1.0);
	ROUGHNESS = 0.9;
}
