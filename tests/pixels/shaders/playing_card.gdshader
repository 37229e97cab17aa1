// The two faces differ, and the corners are round.
shader_type spatial;
render_mode cull_disabled;

uniform sampler2D paint : source_color;
uniform vec3 back : source_color = vec3(0.1, 0.4, 0.3);

void fragment() {
	float outside = length(max(abs(UV - 0.5) - vec2(0.05, 0.2), 0.0)) - 0.25;
	ALPHA = clamp(0.5 - outside / fwidth(outside), 0.0, 1.0);
	ALBEDO = FRONT_FACING ? texture(paint, UV).rgb : back;
}
