// Each instance has its own colour and its own height.
shader_type spatial;

instance uniform vec4 team : source_color = vec4(1.0);
instance uniform float hover = 0.0;

void vertex() {
	VERTEX.y += hover;
}

void fragment() {
	ALBEDO = team.rgb;
}
