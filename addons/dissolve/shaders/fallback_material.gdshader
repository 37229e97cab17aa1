// Stands in for a material whose own shader cannot take the cut.
// The uniforms have BaseMaterial3D's names, so such a material's values carry over.
shader_type spatial;

uniform vec4 albedo : source_color = vec4(0.8, 0.8, 0.8, 1.0);
uniform sampler2D texture_albedo : source_color, filter_linear_mipmap, repeat_enable;
uniform float roughness = 1.0;
uniform float metallic = 0.0;
uniform vec3 uv1_scale = vec3(1.0);
uniform vec3 uv1_offset;

void fragment() {
	ALBEDO = albedo.rgb * texture(texture_albedo, UV * uv1_scale.xy + uv1_offset.xy).rgb;
	ROUGHNESS = roughness;
	METALLIC = metallic;
}
