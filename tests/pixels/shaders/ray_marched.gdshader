// A pane behind which a ring is found by marching, and which writes its own depth.
shader_type spatial;
render_mode unshaded;

struct Hit {
	bool is_found;
	vec3 at;
};

varying vec3 start;
varying vec3 eye;

Hit march(vec3 from, vec3 along) {
	for (int index = 0; index < 32; index++) {
		float gap = length(vec2(length(from.xy) - 0.35, from.z + 0.2)) - 0.15;
		if (gap < 0.005) {
			return Hit(true, from);
		}
		from += along * gap;
	}
	return Hit(false, from);
}

void vertex() {
	start = VERTEX;
	eye = (inverse(MODEL_MATRIX) * vec4(CAMERA_POSITION_WORLD, 1.0)).xyz;
}

void fragment() {
	Hit hit = march(start, normalize(start - eye));
	if (!hit.is_found) {
		discard;
	}
	vec4 clip = PROJECTION_MATRIX * VIEW_MATRIX * MODEL_MATRIX * vec4(hit.at, 1.0);
	DEPTH = (clip.z / clip.w - CLIP_SPACE_FAR) / (1.0 - CLIP_SPACE_FAR);
	ALBEDO = vec3(0.5 + hit.at.xy * 0.8, 0.2);
}
