// A room behind a flat pane, found by following the view in tangent space.
shader_type spatial;

uniform sampler2D paint : source_color, repeat_disable;
uniform float depth = 0.35;

void fragment() {
	vec3 ray = VIEW * mat3(TANGENT, -BINORMAL, NORMAL);
	ALBEDO = texture(paint, UV - depth * ray.xy / ray.z).rgb;
}
