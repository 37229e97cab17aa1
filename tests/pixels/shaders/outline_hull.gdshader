// The back faces of a copy that is moved along its normals.
shader_type spatial;
render_mode unshaded, cull_front;

uniform vec3 ink : source_color = vec3(0.1, 0.15, 0.3);
uniform float width = -0.25;

void vertex() {
	VERTEX += NORMAL * width;
}

void fragment() {
	ALBEDO = ink;
}
