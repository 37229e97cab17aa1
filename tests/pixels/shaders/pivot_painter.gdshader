// Each vertex knows its pivot, and its colour, from custom attributes.
shader_type spatial;

varying vec3 hue;

void vertex() {
	VERTEX = mix(VERTEX, CUSTOM0.xyz, CUSTOM0.w);
	hue = CUSTOM1.rgb;
}

void fragment() {
	ALBEDO = hue;
}
