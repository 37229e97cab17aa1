// The usual dissolve, as a peer: four octaves of hashed noise and a matrix inverse for each fragment.
shader_type spatial;

uniform float threshold = 0.2;

float hash(vec3 cell) {
	return fract(sin(dot(cell, vec3(41.3, 289.1, 113.7))) * 45758.5);
}

float edge(vec3 cell, float blend) {
	return mix(hash(cell), hash(cell + vec3(1.0, 0.0, 0.0)), blend);
}

float value_noise(vec3 at) {
	vec3 cell = floor(at);
	vec3 blend = smoothstep(0.0, 1.0, at - cell);
	float near = mix(edge(cell, blend.x), edge(cell + vec3(0.0, 1.0, 0.0), blend.x), blend.y);
	float far = mix(edge(cell + vec3(0.0, 0.0, 1.0), blend.x), edge(cell + vec3(0.0, 1.0, 1.0), blend.x), blend.y);
	return mix(near, far, blend.z);
}

void fragment() {
	vec3 at = (inverse(MODEL_MATRIX) * (INV_VIEW_MATRIX * vec4(VERTEX, 1.0))).xyz * 3.0;
	float key = 0.0;
	for (int octave = 0; octave < 4; octave++) {
		key += value_noise(at * exp2(float(octave))) * exp2(-1.0 - float(octave));
	}
	if (key < threshold) {
		discard;
	}
	ALBEDO = vec3(UV, 0.5);
	EMISSION = vec3(6.0, 1.5, 0.1) * (1.0 - smoothstep(threshold, threshold + 0.06, key));
}
