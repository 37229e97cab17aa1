// Dots as tumbling scraps of two triangles, lit on both sides, that glow most at their rims.
shader_type spatial;
render_mode skip_vertex_transform, cull_disabled, specular_disabled;

#include "dot.gdshaderinc"

void vertex() {
	Dot speck = unpack_dot(MODEL_MATRIX, 16.0, OUTPUT_IS_SRGB);
	vec3 corner = VERTEX;
#ifndef DOT_TEXTURE
	// Each corner strays, so that no two flakes have the same outline or lie flat.
	corner += (fract(vec3(37.1, 91.7, 53.3) * (speck.seed * 7.0 + UV.x * 0.37 + UV.y * 0.71)) - 0.5) * vec3(0.8, 0.8, 0.5);
#endif
	// Half as wide again as a cube, as a flake is often seen edge on.
	corner = mat3(VIEW_MATRIX) * tumbled(corner, speck) * 1.5;
	VERTEX = in_view(speck.position, VIEW_MATRIX, INV_VIEW_MATRIX) + corner * speck.size;
	NORMAL = mat3(VIEW_MATRIX) * tumbled(vec3(0.0, 0.0, 1.0), speck);
	UV2 = UV * 2.0 - 1.0;
	UV = in_frame(UV, speck.life);
	COLOR = speck.color;
	dot_emission = speck.emission;
}

void fragment() {
	vec4 texel = paint(UV, 1.0);
	float rim = max(abs(UV2.x), abs(UV2.y));
	ALBEDO = COLOR.rgb * texel.rgb;
	EMISSION = dot_emission * texel.rgb * mix(0.1, 1.0, rim * rim * rim);
	// Light comes through something so thin.
	BACKLIGHT = vec3(0.5);
#ifdef DOT_BLENDED
	ALPHA = COLOR.a * texel.a;
#elif defined(DOT_TEXTURE)
	ALPHA = texel.a;
	ALPHA_SCISSOR_THRESHOLD = 0.5;
#endif
}
