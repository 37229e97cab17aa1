// Added light with a bright rim, and gaps between scan lines that are fixed to the screen.
shader_type spatial;
render_mode unshaded, blend_add, depth_draw_never;

uniform vec3 glow : source_color = vec3(0.1, 0.6, 0.8);

void fragment() {
	float rim = 1.0 - abs(dot(NORMAL, VIEW));
	ALBEDO = glow * (0.7 + 0.6 * rim);
	ALPHA = step(0.35, fract(SCREEN_UV.y * 6.0));
}
