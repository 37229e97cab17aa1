// Dots as streaks that trail along their velocity, brightest at the head.
shader_type spatial;
render_mode skip_vertex_transform, cull_disabled, specular_disabled;

#include "dot.gdshaderinc"

// The longest trail along an axis, in widths.
const float MAX_STRETCH = 32.0;

void vertex() {
	Dot speck = unpack_dot(MODEL_MATRIX, 2.0, OUTPUT_IS_SRGB);
	uint bits = uint(speck.turn);
	vec3 widths = (vec3(uvec3(bits >> 16u, bits >> 8u, bits) & uvec3(255u)) - 128.0) * (MAX_STRETCH / 127.0);
	vec3 head = in_view(speck.position, VIEW_MATRIX, INV_VIEW_MATRIX);
	vec3 trail = mat3(VIEW_MATRIX) * widths * speck.size;
	vec3 ray = PROJECTION_MATRIX[2][3] == 0.0 ? vec3(0.0, 0.0, 1.0) : normalize(-head);
	vec3 across = normalize(cross(trail + vec3(0.0, 0.000001, 0.0), ray));

	// A spark that is thinner than a pixel would flicker, so it is drawn wider and fainter.
	float pixel = 2.0 * abs((PROJECTION_MATRIX * vec4(head, 1.0)).w / PROJECTION_MATRIX[1][1]) / VIEWPORT_SIZE.y;
	float width = speck.size > 0.0 ? max(speck.size, 1.5 * pixel) : 0.0;
	VERTEX = head + (across * VERTEX.x + cross(ray, across) * VERTEX.y) * width - trail * UV.y;
	NORMAL = ray;
	UV = in_frame(UV, speck.life);
	COLOR = vec4(speck.color.rgb, speck.color.a * speck.size / max(width, 0.000001));
	dot_emission = speck.emission;
}

void fragment() {
	vec2 offset = UV * 2.0 - 1.0;
	vec4 texel = paint(UV, max(1.0 - offset.x * offset.x, 0.0) * min(UV.y * 8.0, 1.0) * min(1.5 - 1.5 * UV.y, 1.0));
	ALBEDO = COLOR.rgb * texel.rgb;
	EMISSION = dot_emission * texel.rgb;
	ALPHA = COLOR.a * texel.a;
}
