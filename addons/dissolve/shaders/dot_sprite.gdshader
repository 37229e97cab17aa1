// Dots as soft, round sprites that face the camera.
shader_type spatial;
render_mode skip_vertex_transform, cull_disabled, depth_draw_never, specular_disabled;

#include "dot.gdshaderinc"

void vertex() {
	Dot speck = unpack_dot(MODEL_MATRIX, 2.0, OUTPUT_IS_SRGB);
	// Twice a cube's width, as most of a soft sprite is faint.
	VERTEX = mat3(VIEW_MATRIX) * (speck.position - INV_VIEW_MATRIX[3].xyz) + VERTEX * speck.size * 2.0;
	NORMAL = normalize(vec3(0.0, 0.0, 1.0) + VIEW_MATRIX[1].xyz * 0.7);
	COLOR.rgb = speck.albedo;
	dot_emission = speck.emission;
}

void fragment() {
	vec2 offset = UV * 2.0 - 1.0;
	float inside = max(1.0 - dot(offset, offset), 0.0);
	ALBEDO = COLOR.rgb;
	EMISSION = dot_emission;
	ALPHA = inside * inside * inside;
}
