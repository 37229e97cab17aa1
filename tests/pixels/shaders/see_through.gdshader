// A hole around the middle of the screen, in pixels, so that a wall does not hide the player.
shader_type spatial;

uniform vec3 plaster : source_color = vec3(0.8, 0.7, 0.5);

void fragment() {
	if (distance(FRAGCOORD.xy, 0.5 * VIEWPORT_SIZE) < 0.17 * VIEWPORT_SIZE.y) {
		discard;
	}
	ALBEDO = plaster * (0.5 + 0.5 * FRAGCOORD.x / VIEWPORT_SIZE.x);
}
