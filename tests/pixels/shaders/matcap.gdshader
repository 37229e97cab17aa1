// The colour is looked up by the normal in view space.
shader_type spatial;
render_mode unshaded;

uniform sampler2D paint : source_color, repeat_disable;

void fragment() {
	ALBEDO = texture(paint, NORMAL.xy * vec2(0.5, -0.5) + 0.5).rgb;
}
