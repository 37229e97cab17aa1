// Finds the face that the cut would have if the target were solid, along the ray to a back face.
// cut.gdshaderinc includes this while an effect has a lit interior.

// Negative where the solid is gone.
float dissolve_solid_depth(vec3 _rest, vec3 _world, vec2 _uv) {
	float _grain = dissolve_grain(dissolve_in_noise(_rest, _world));
	float _depth = (dissolve_key(_grain, _rest, _uv) - dissolve_front.x) * dissolve_front.y;
#ifdef DISSOLVE_VOLUMES
	_depth = min(_depth, dissolve_volume_depth(_grain, _world, false));
#endif
#ifdef DISSOLVE_HITS
	_depth = min(_depth, (dissolve_nearest_hit(_rest).x - 1.0) * dissolve_hit_layout.y);
#endif
	return _depth;
}

// The axes of a surface, from the steps to the next pixels along it.
mat3 dissolve_axes(vec3 _right, vec3 _down) {
	vec3 _side = normalize(_right);
	vec3 _normal = normalize(cross(_side, normalize(_down)));
	return mat3(_side, cross(_normal, _side), _normal);
}

// The face's normal in view space, and how far it is along `_view` from the back face at `_rest` and `_world`.
// All zero if it is not found, as behind an open side of the mesh.
vec4 dissolve_cut_face(vec3 _rest, vec3 _world, vec2 _uv, vec3 _view, mat3 _to_rest, mat3 _to_world) {
	vec2 _near = vec2(0.0, dissolve_solid_depth(_rest, _world, _uv));
	for (float _step = 1.0; _step <= 10.0; _step++) {
		float _along = dissolve_bounds.w * 0.012 * _step * _step;
		float _depth = dissolve_solid_depth(_rest + _to_rest * _view * _along, _world + _to_world * _view * _along, _uv);
		if (_depth < 0.0 && _near.y >= 0.0) {
			_along = mix(_near.x, _along, _near.y / (_near.y - _depth));
			_rest += _to_rest * _view * _along;
			_world += _to_world * _view * _along;
			float _apart = dissolve_bounds.w * 0.01;
			vec3 _slope = dissolve_solid_depth(_rest, _world, _uv) - vec3(
					dissolve_solid_depth(_rest + _to_rest[0] * _apart, _world + _to_world[0] * _apart, _uv),
					dissolve_solid_depth(_rest + _to_rest[1] * _apart, _world + _to_world[1] * _apart, _uv),
					dissolve_solid_depth(_rest + _to_rest[2] * _apart, _world + _to_world[2] * _apart, _uv));
			return vec4(normalize(_slope + _view * 0.000001), _along);
		}
		_near = vec2(_along, _depth);
	}
	return vec4(0.0);
}
