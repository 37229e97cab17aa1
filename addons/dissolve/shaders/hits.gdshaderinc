// The holes that hits have made. cut.gdshaderinc includes this once a target has been hit.

#include "cell_hash.gdshaderinc"

// Both have rows of 256. A slot has the numbers of four hits; a hit has its centre and 1 / its radius, and then its warmth.
uniform highp sampler2D dissolve_hit_slots : filter_nearest, repeat_disable;
uniform highp sampler2D dissolve_hit_list : filter_nearest, repeat_disable;
// The cells in a metre for each level of size, and then 0.
uniform vec4 dissolve_hit_scales;
// The number of slots, and a hole's radius over the width of its edge.
uniform vec2 dissolve_hit_layout;

vec4 dissolve_hit_texel(int _index) {
	return texelFetch(dissolve_hit_list, ivec2(_index & 255, _index >> 8), 0);
}

// In radii.
float dissolve_hit_distance(vec4 _hit, vec3 _rest) {
	vec3 _offset = (_rest - _hit.xyz) * _hit.w;
	return length(_offset + 0.13 * sin(_offset.yzx * 3.1 + _hit.xyz * 57.0));
}

// The distance to the nearest hit in its radii, and its number.
vec2 dissolve_nearest_hit(vec3 _rest) {
	vec2 _nearest = vec2(2.0, 0.0);
	vec4 _scales = dissolve_hit_scales;
	for (int _level = 0; _level < 4 && _scales.x > 0.0; _level++) {
		int _slot = (dissolve_cell_hash(floor(_rest * _scales.x)) + _level * 7919) & (int(dissolve_hit_layout.x) - 1);
		vec4 _numbers = texelFetch(dissolve_hit_slots, ivec2(_slot & 255, _slot >> 8), 0);
		for (int _place = 0; _place < 4; _place++) {
			float _distance = dissolve_hit_distance(dissolve_hit_texel(2 * int(_numbers.x)), _rest);
			_nearest = _distance < _nearest.x ? vec2(_distance, _numbers.x) : _nearest;
			_numbers = _numbers.yzwx;
		}
		_scales = _scales.yzwx;
	}
	return _nearest;
}

// In edge widths, and negative in the hole. It grows without bound toward two radii, so that any scorch ends there.
float dissolve_hit_depth(float _distance) {
	return (_distance - 1.0) * dissolve_hit_layout.y / clamp(2.0 - _distance, 0.0001, 1.0);
}
