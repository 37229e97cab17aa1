// Rock that is textured along the world's axes, with moss on top.
shader_type spatial;

uniform sampler2D paint : source_color;
uniform vec3 moss : source_color = vec3(0.2, 0.5, 0.1);
varying vec3 place;
varying vec3 facing;

void vertex() {
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz * 0.4 + 0.5;
	facing = normalize(MODEL_NORMAL_MATRIX * NORMAL);
}

void fragment() {
	vec3 weights = pow(abs(facing), vec3(4.0));
	weights /= weights.x + weights.y + weights.z;
	mat3 sides = mat3(texture(paint, place.zy).rgb, texture(paint, place.xz).rgb, texture(paint, place.xy).rgb);
	ALBEDO = mix(sides * weights, moss, smoothstep(0.5, 0.7, facing.y));
}
