// One frame of an animation that is baked into a texture, with a column for each vertex.
shader_type spatial;

uniform sampler2D offsets : filter_nearest;
uniform int frame = 1;
varying float travel;

void vertex() {
	vec3 offset = texelFetch(offsets, ivec2(VERTEX_ID, frame), 0).xyz;
	VERTEX += offset;
	travel = length(offset);
}

void fragment() {
	ALBEDO = mix(vec3(0.1, 0.3, 0.8), vec3(0.9, 0.8, 0.1), clamp(2.0 * travel, 0.0, 1.0));
}
