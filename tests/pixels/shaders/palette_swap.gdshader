// A texture holds indices into a palette.
shader_type spatial;
render_mode unshaded;

uniform sampler2D mask : filter_nearest;
uniform sampler2D paint : source_color, filter_nearest;

void fragment() {
	ALBEDO = texture(paint, vec2(0.25 + 0.5 * texture(mask, UV).r, 0.75)).rgb;
}
