// Dots as soft, billowing puffs that fade where they meet other geometry.
shader_type spatial;
render_mode skip_vertex_transform, cull_disabled, specular_disabled, shadows_disabled;

#include "dot.gdshaderinc"

uniform sampler3D clouds : filter_linear, repeat_enable;
uniform sampler2D scene_depth : hint_depth_texture, filter_nearest, repeat_disable;

void vertex() {
	Dot speck = unpack_dot(MODEL_MATRIX, 6.0, OUTPUT_IS_SRGB);
	// Puffs turn much more slowly than other dots tumble.
	float angle = speck.seed * 40.0 + speck.turn * (fract(speck.seed * 23.7) - 0.5) * 0.3;
	vec2 corner = VERTEX.xy * cos(angle) + vec2(-VERTEX.y, VERTEX.x) * sin(angle);
	// Three times a cube's width, so that neighbours merge.
	VERTEX = in_view(speck.position, VIEW_MATRIX, INV_VIEW_MATRIX) + vec3(corner * speck.size * 3.0, 0.0);
	NORMAL = normalize(vec3(corner, 0.6) + VIEW_MATRIX[1].xyz * 0.6);
	// Which slice of the noise it shows, and its size.
	UV2 = vec2(speck.seed * 17.0 + speck.life * 0.12, speck.size);
	UV = in_frame(UV, speck.life);
	COLOR = speck.color;
	dot_emission = speck.emission;
}

void fragment() {
	vec2 offset = UV * 2.0 - 1.0;
	vec3 at = vec3(offset * 0.13, 0.0) + UV2.x * vec3(0.37, 0.61, 1.0);
	float billow = textureLod(clouds, at, 0.0).r + 0.45 * textureLod(clouds, at.yzx * 2.7, 0.0).r - 0.725;
	float inside = max(1.0 - dot(offset, offset), 0.0);
	vec4 texel = paint(UV, smoothstep(0.0, 1.1, inside * (0.75 + 2.2 * billow)) * inside);

	float depth = mix(CLIP_SPACE_FAR, 1.0, textureLod(scene_depth, SCREEN_UV, 0.0).r);
	vec4 behind = INV_PROJECTION_MATRIX * vec4(SCREEN_UV * 2.0 - 1.0, depth, 1.0);
	float gap = VERTEX.z - behind.z / behind.w;
	ALBEDO = COLOR.rgb * texel.rgb;
	EMISSION = dot_emission * texel.rgb;
	BACKLIGHT = vec3(0.5);
	ALPHA = COLOR.a * texel.a * smoothstep(0.0, UV2.y, gap);
}
