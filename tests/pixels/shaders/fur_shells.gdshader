// Each instance of a MultiMesh is one shell: further out, sparser and combed further aside.
shader_type spatial;

uniform vec3 root_color : source_color = vec3(0.5, 0.3, 0.1);
uniform vec3 tip_color : source_color = vec3(0.6, 0.38, 0.15);
varying float height;

void vertex() {
	height = float(INSTANCE_ID) / 3.0;
	VERTEX += NORMAL * 0.1 * height + vec3(0.25, -0.2, 0.0) * height;
}

void fragment() {
	if (length(fract(UV * 3.0) - 0.5) > 0.4 - 0.2 * height) {
		discard;
	}
	ALBEDO = mix(root_color, tip_color, height);
}
