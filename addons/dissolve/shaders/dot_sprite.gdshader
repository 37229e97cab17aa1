// Dots as soft, round sprites that face the camera.
shader_type spatial;
render_mode skip_vertex_transform, cull_disabled, specular_disabled;

#include "dot.gdshaderinc"

void vertex() {
	Dot speck = unpack_dot(MODEL_MATRIX, 2.0, OUTPUT_IS_SRGB);
	vec2 corner = VERTEX.xy;
#ifdef DOT_TEXTURE
	corner = corner * cos(speck.turn) + vec2(-corner.y, corner.x) * sin(speck.turn);
#endif
	// Twice a cube's width, as most of a soft sprite is faint.
	VERTEX = in_view(speck.position, VIEW_MATRIX, INV_VIEW_MATRIX) + vec3(corner * speck.size * 2.0, 0.0);
	NORMAL = normalize(vec3(0.0, 0.0, 1.0) + VIEW_MATRIX[1].xyz * 0.7);
	UV = in_frame(UV, speck.life);
	COLOR = speck.color;
	dot_emission = speck.emission;
}

void fragment() {
	vec2 offset = UV * 2.0 - 1.0;
	float inside = max(1.0 - dot(offset, offset), 0.0);
	vec4 texel = paint(UV, inside * inside * inside);
	ALBEDO = COLOR.rgb * texel.rgb;
	EMISSION = dot_emission * texel.rgb;
	ALPHA = COLOR.a * texel.a;
}
