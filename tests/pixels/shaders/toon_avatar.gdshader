// An anime avatar: lit and shade maps, a masked rim, and two bands of light.
shader_type spatial;

uniform sampler2D mask : hint_default_white;
uniform sampler2D shade_map : source_color;
uniform sampler2D paint : source_color;
uniform vec4 lit_color : source_color = vec4(1.0, 0.85, 0.75, 1.0);
uniform vec4 rim_color : source_color = vec4(0.2, 0.4, 0.7, 1.0);
varying vec3 shade;

void fragment() {
	vec3 lit = texture(paint, UV).rgb * lit_color.rgb;
	shade = texture(shade_map, UV).rgb;
	float rim = pow(1.0 - clamp(dot(NORMAL, VIEW), 0.0, 1.0), 3.0);
	EMISSION = rim_color.rgb * rim * texture(mask, UV).r;
	ALBEDO = lit;
}

void light() {
	float band = smoothstep(-0.05, 0.05, dot(NORMAL, LIGHT) * ATTENUATION);
	DIFFUSE_LIGHT += mix(shade, vec3(1.0), band) * LIGHT_COLOR / PI;
}
