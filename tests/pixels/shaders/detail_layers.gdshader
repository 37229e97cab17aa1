// A second texture, on the second UV set, is laid over the first.
shader_type spatial;

uniform sampler2D paint : source_color;
uniform sampler2D cutout : source_color;

void fragment() {
	vec4 detail = texture(cutout, UV2);
	ALBEDO = mix(texture(paint, UV).rgb * 0.6, detail.gbr, detail.a * 0.7);
}
