// The shapes that cut whatever they overlap. cut.gdshaderinc includes this once a volume has come near.

uniform int dissolve_volume_count;
uniform mat4 dissolve_volume_frames[8];
// Half the size of a box, and the radius that rounds it.
uniform vec4 dissolve_volume_shapes[8];
// Metres in a unit (negative when inverted), roughness in metres, 1 for a plane, and 1 / the edge's width.
uniform vec4 dissolve_volume_traits[8];
#ifdef DISSOLVE_VIEWED_VOLUMES
// Softness in metres, 1 if it keeps shadows, and 1 for a sight line.
uniform vec4 dissolve_volume_viewings[8];
#endif

// In metres; negative inside it.
float dissolve_volume_distance(int _index, float _grain, vec3 _world) {
	vec3 _at = (dissolve_volume_frames[_index] * vec4(_world, 1.0)).xyz;
	vec4 _shape = dissolve_volume_shapes[_index];
	vec4 _traits = dissolve_volume_traits[_index];
	vec3 _beyond = abs(_at) - _shape.xyz;
	float _box = length(max(_beyond, 0.0)) + min(max(_beyond.x, max(_beyond.y, _beyond.z)), 0.0) - _shape.w;
	return mix(_box, _at.y, _traits.z) * _traits.x + _grain * _traits.y;
}

// The distance to the nearest volume that has an edge, in edge widths.
float dissolve_volume_depth(float _grain, vec3 _world, bool _is_shadow) {
	float _depth = 10000.0;
	for (int _index = 0; _index < dissolve_volume_count; _index++) {
#ifdef DISSOLVE_VIEWED_VOLUMES
		if (dissolve_volume_viewings[_index].x > 0.0 || (_is_shadow && dissolve_volume_viewings[_index].y > 0.0)) {
			continue;
		}
#endif
		_depth = min(_depth, dissolve_volume_distance(_index, _grain, _world) * dissolve_volume_traits[_index].w);
	}
	return _depth;
}

#ifdef DISSOLVE_VIEWED_VOLUMES
// How far a sight line opens a point with this normal, from 0 to 1. `_eye` is a camera's place, or with a w of 0,
// the direction to an orthogonal one.
float dissolve_sight_opening(int _index, vec3 _world, vec3 _normal, vec4 _eye) {
	vec3 _middle = -dissolve_volume_frames[_index][3].xyz;
	vec4 _shape = dissolve_volume_shapes[_index];
	vec3 _ray = normalize(_world * _eye.w - _eye.xyz);
	vec3 _to_middle = _middle - _world;

	// The capsule as the camera sees it.
	vec3 _across = _to_middle - _ray * dot(_to_middle, _ray);
	vec3 _axis = vec3(0.0, 1.0, 0.0) - _ray * _ray.y;
	float _along = clamp(dot(_across, _axis) / max(dot(_axis, _axis), 0.0001), -_shape.y, _shape.y);
	float _opening = 1.0 - (length(_across - _axis * _along) - _shape.w) / dissolve_volume_viewings[_index].x;

	// All behind an upright plane through it stays. That plane leans back under a steep camera.
	vec3 _to_eye = normalize(_eye.xyz - _middle * _eye.w);
	_to_eye.y *= smoothstep(0.7, 0.95, abs(_to_eye.y));
	float _ahead = -dot(_to_middle, normalize(_to_eye)) / _shape.w;

	// So does a face that has all of it on the camera's side, as the walls of a corridor do.
	float _half_height = _shape.y + 0.3 * _shape.w;
	float _clearance = -dot(_to_middle, _normal) * sign(dot(_ray, _normal)) - abs(_normal.y) * _half_height;
	_ahead = min(_ahead, 0.35 - _clearance / _shape.w);

	// So do what is under its feet, and any floor or ramp that it could be standing on.
	vec3 _to_feet = _to_middle - vec3(0.0, _half_height, 0.0);
	bool _is_floor = abs(_normal.y) > 0.6 && dot(_to_feet, _normal) / _normal.y > -0.15 * _shape.w;
	bool _is_spared = _is_floor || _to_feet.y > -0.03 * _shape.w || dot(_to_middle, _ray) < 0.0;
	return _is_spared ? 0.0 : clamp(_opening, 0.0, 1.0) * clamp(4.0 * _ahead - 0.2, 0.0, 1.0);
}

// Whether a soft volume or a sight line leaves out this pixel.
bool dissolve_is_dithered_away(float _grain, vec3 _world, vec3 _normal, vec4 _eye, vec2 _pixel, bool _is_shadow) {
	float _opening = 0.0;
	for (int _index = 0; _index < dissolve_volume_count; _index++) {
		vec4 _viewing = dissolve_volume_viewings[_index];
		if (_viewing.x > 0.0 && !(_is_shadow && _viewing.y > 0.0)) {
			_opening = max(_opening, _viewing.z > 0.0
					? dissolve_sight_opening(_index, _world, _normal, _eye)
					: 1.0 - dissolve_volume_distance(_index, _grain, _world) / _viewing.x);
		}
	}
	// An ordered dither of four by four.
	ivec2 _at = ivec2(_pixel);
	int _mixed = _at.x ^ _at.y;
	int _order = 8 * (_mixed & 1) + 4 * (_at.y & 1) + (_mixed & 2) + ((_at.y & 2) >> 1);
	return _opening * 16.0 > float(_order) + 0.5;
}
#endif
