// A leaf that leans in the wind, and is cut out by a helper function.
shader_type spatial;
render_mode cull_disabled;

uniform sampler2D cutout : source_color;
uniform vec3 wind = vec3(0.45, 0.0, 0.1);

vec3 leaf(vec2 uv) {
	vec4 texel = texture(cutout, uv);
	if (texel.a < 0.5) {
		discard;
	}
	return texel.rgb;
}

void vertex() {
	float height = 1.0 - UV.y;
	VERTEX += wind * height * height * (1.0 + 0.01 * sin(TIME + NODE_POSITION_WORLD.x));
}

void fragment() {
	ALBEDO = leaf(UV) * vec3(0.6, 0.9, 0.4);
	BACKLIGHT = vec3(0.2);
}
