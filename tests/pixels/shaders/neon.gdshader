// Black, but for the light that it gives off.
shader_type spatial;

uniform sampler2D mask;
uniform vec3 tube : source_color = vec3(0.1, 0.9, 0.7);

void fragment() {
	ALBEDO = vec3(0.0);
	EMISSION = mix(tube.bgr, tube, texture(mask, UV).r);
}
