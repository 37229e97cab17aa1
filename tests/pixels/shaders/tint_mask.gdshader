// Cloth that is dyed in two colours, where a mask says.
shader_type spatial;

uniform sampler2D mask;
uniform vec3 dyes[2] : source_color;

void fragment() {
	ALBEDO = mix(dyes[0], dyes[1], step(0.5, texture(mask, UV).r));
}
