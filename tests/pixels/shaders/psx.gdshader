// Vertices snap to a coarse grid, and the texture is mapped without perspective.
shader_type spatial;

uniform sampler2D paint : source_color, filter_nearest;
uniform float pixel_size = 4.0;

void vertex() {
	vec4 clip = PROJECTION_MATRIX * MODELVIEW_MATRIX * vec4(VERTEX, 1.0);
	vec2 grid = 0.5 * VIEWPORT_SIZE / pixel_size;
	clip /= abs(clip.w);
	POSITION = vec4(round(clip.xy * grid) / grid, clip.zw);
}

void fragment() {
	ALBEDO = floor(texture(paint, UV).rgb * vec3(0.8, 0.7, 0.9) * 31.0) / 31.0;
}
