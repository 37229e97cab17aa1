// All of the colour is made in light(), from a uniform that is declared after fragment().
shader_type spatial;

varying vec2 where;

void fragment() {
	where = UV;
}

uniform sampler2D paint : source_color;

void light() {
	if (where.x + where.y < 0.7) {
		discard;
	}
	DIFFUSE_LIGHT += texture(paint, where).rgb * step(0.0, dot(NORMAL, LIGHT)) * ATTENUATION * LIGHT_COLOR / PI;
}
