// Waves in world space. The colour deepens with the distance to what lies behind, which shows through.
shader_type spatial;
render_mode world_vertex_coords;

uniform sampler2D behind : hint_screen_texture, filter_linear_mipmap;
uniform sampler2D depths : hint_depth_texture;
uniform vec3 deep : source_color = vec3(0.05, 0.3, 0.55);
varying float crest;

void vertex() {
	crest = sin(VERTEX.x * 5.0);
	VERTEX.y += 0.25 * crest;
}

void fragment() {
	float depth = mix(CLIP_SPACE_FAR, 1.0, texture(depths, SCREEN_UV).r);
	vec4 bed = INV_PROJECTION_MATRIX * vec4(SCREEN_UV * 2.0 - 1.0, depth, 1.0);
	float murk = 1.0 - exp(bed.z / bed.w - VERTEX.z);
	ALBEDO = mix(mix(texture(behind, SCREEN_UV).rgb, deep, murk), vec3(0.9), smoothstep(0.7, 1.0, crest));
}
