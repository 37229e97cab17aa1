// Colour arithmetic is done in linear light. The Compatibility renderer takes sRGB from a shader and
// linearises it with a cubic, so that same cubic and its inverse are used here: they hold above 1 too.

vec3 dissolve_linear(vec3 _srgb) {
	return _srgb * (_srgb * (_srgb * 0.305306011 + 0.682171111) + 0.012522878);
}

vec3 dissolve_srgb(vec3 _linear) {
	vec3 _srgb = pow(max(_linear, vec3(0.0)), vec3(0.43));
	for (int _step = 0; _step < 2; _step++) {
		vec3 _slope = _srgb * (_srgb * 0.915918033 + 1.364342222) + 0.012522878;
		_srgb -= (dissolve_linear(_srgb) - _linear) / _slope;
	}
	return _srgb;
}
