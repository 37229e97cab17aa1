// A tongue of added light, which is black and so unseen around its edges.
shader_type spatial;
render_mode unshaded, blend_add, cull_disabled;

uniform vec3 core : source_color = vec3(1.0, 0.8, 0.2);
uniform vec3 fringe : source_color = vec3(0.9, 0.3, 0.0);

void fragment() {
	float heat = UV.y * 0.4 - abs(UV.x - 0.5 + 0.08 * sin(UV.y * 9.0));
	ALBEDO = mix(fringe, core, clamp(heat * 4.0, 0.0, 1.0)) * step(0.0, heat);
}
