// Dots as lit cubes, or as an effect's dot_mesh.
shader_type spatial;
render_mode skip_vertex_transform;
#ifdef DISSOLVE_STENCIL
render_mode depth_draw_always;
#endif

#include "dot.gdshaderinc"

// Lines voxels up with their target.
uniform mat3 orientation = mat3(1.0);

vec3 turned(vec3 vector, vec3 axis, float angle) {
	return mix(axis * dot(axis, vector), vector, cos(angle)) + cross(axis, vector) * sin(angle);
}

void vertex() {
	Dot speck = unpack_dot(MODEL_MATRIX, 16.0, OUTPUT_IS_SRGB);
	vec3 axis = normalize(fract(vec3(17.3, 131.7, 997.1) * speck.seed) - 0.4999);
	// The corner is added in view space, where it keeps its precision far from the origin.
	vec3 centre = mat3(VIEW_MATRIX) * (speck.position - INV_VIEW_MATRIX[3].xyz);
	VERTEX = centre + mat3(VIEW_MATRIX) * turned(orientation * VERTEX, axis, speck.turn) * speck.size;
	NORMAL = mat3(VIEW_MATRIX) * turned(orientation * NORMAL, axis, speck.turn);
	COLOR.rgb = speck.albedo;
	dot_emission = speck.emission;
}

void fragment() {
	ALBEDO = COLOR.rgb;
	EMISSION = dot_emission;
	ROUGHNESS = 0.85;
#ifdef DISSOLVE_STENCIL
	// Only the transparent pass may read the stencil buffer.
	ALPHA = 1.0;
#endif
}
