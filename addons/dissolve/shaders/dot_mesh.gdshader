// Dots as lit cubes, or as an effect's dot_mesh.
shader_type spatial;
render_mode skip_vertex_transform;

#include "dot.gdshaderinc"

// Lines voxels up with their target.
uniform mat3 orientation = mat3(1.0);

void vertex() {
	Dot speck = unpack_dot(MODEL_MATRIX, 16.0, OUTPUT_IS_SRGB);
	vec3 corner = mat3(VIEW_MATRIX) * tumbled(orientation * VERTEX, speck);
	VERTEX = in_view(speck.position, VIEW_MATRIX, INV_VIEW_MATRIX) + corner * speck.size;
	NORMAL = mat3(VIEW_MATRIX) * tumbled(orientation * NORMAL, speck);
	UV = in_frame(UV, speck.life);
	COLOR = speck.color;
	dot_emission = speck.emission;
}

void fragment() {
	vec4 texel = paint(UV, 1.0);
	ALBEDO = COLOR.rgb * texel.rgb;
	EMISSION = dot_emission * texel.rgb;
	ROUGHNESS = 0.85;
#ifdef DOT_BLENDED
	ALPHA = COLOR.a * texel.a;
#elif defined(DOT_TEXTURE)
	ALPHA = texel.a;
	ALPHA_SCISSOR_THRESHOLD = 0.5;
#endif
}
