// Filaments: behind the front, vertices stream away and the surface breaks into shrinking flecks.
// cut.gdshaderinc includes this while an effect has filaments enabled.

// Directions are in the world. Where the stream starts out for, and how far it goes.
uniform vec4 dissolve_stream_start;
// Where it bends toward, and how quickly.
uniform vec4 dissolve_stream_bend;
// The axis of the ripple times its height, and its waves along the stream in radians.
uniform vec4 dissolve_ripple;
// The axis that the stream collapses along, and how far.
uniform vec4 dissolve_crunch;
// The swell in metres, the cracks' width, the rings' width, and the darkness of a fleck's centre.
uniform vec4 dissolve_fleck_look;
// Tiles of mask in a metre, the least pixels to a tile, and how far each mask has scrolled.
uniform vec4 dissolve_fleck_layout;
uniform sampler3D dissolve_fleck_mask : filter_linear, repeat_enable;
uniform sampler3D dissolve_wisp_mask : filter_linear, repeat_enable;

// How far a vertex has moved, in the world. It depends on rest keys alone, so no pose can undo it.
vec3 dissolve_stream(float _key, vec3 _world, vec3 _normal) {
	float _near = clamp(1.0 - (_key - dissolve_front.x) * dissolve_front.y, 0.0, 1.0);
	float _phase = clamp((dissolve_front.x - _key) * dissolve_front.z, 0.0, 1.3);
	vec3 _swell = _normal * (_near * _near * dissolve_fleck_look.x);
	float _travel = _phase * _phase * dissolve_stream_start.w * dissolve_bounds.w;
	vec3 _heading = mix(dissolve_stream_bend.xyz, dissolve_stream_start.xyz, exp(-dissolve_stream_bend.w * _phase));
	float _along = _phase + dot(_world - dissolve_bounds.xyz, _heading) / dissolve_bounds.w;
	vec3 _ripple = dissolve_ripple.xyz * (sin(_along * dissolve_ripple.w) * _phase * dissolve_bounds.w);
	float _crunch = dot(_world - dissolve_bounds.xyz, dissolve_crunch.xyz) * dissolve_crunch.w * smoothstep(0.0, 1.0, _phase);
	return (_swell + _heading * _travel + _ripple - dissolve_crunch.xyz * _crunch) * dissolve_front.w;
}

// The metres that a pixel spans at the target's middle: one figure, so that the masks do not shear.
float dissolve_pixel_size(mat4 _view, mat4 _projection, vec2 _viewport) {
	float _distance = (_projection * (_view * vec4(dissolve_bounds.xyz, 1.0))).w;
	return 2.0 * abs(_distance / _projection[1][1]) / max(_viewport.y, 1.0);
}

// High at the centres of flecks and low in the cracks between them.
float dissolve_mask(vec3 _at) {
	vec3 _turned = vec3(_at.y * 0.8 + _at.z * 0.6, _at.x, _at.z * 0.8 - _at.y * 0.6);
	vec2 _scroll = dissolve_fleck_layout.zw;
	float _flecks = textureLod(dissolve_fleck_mask, _turned + vec3(_scroll.x, 0.0, 0.0), 0.0).r
			* (0.8 + 0.7 * textureLod(dissolve_fleck_mask, _turned.zxy * 0.53 + vec3(0.0, _scroll.y, 0.0), 0.0).r);
	float _wisps = textureLod(dissolve_wisp_mask, _turned.yzx * 0.41 - vec3(_scroll.y, 0.0, 0.0), 0.0).r
			+ textureLod(dissolve_wisp_mask, _at * 0.93 + vec3(0.0, 0.0, _scroll.x), 0.0).r;
	return clamp(_flecks * (0.5 + 0.5 * _wisps), 0.001, 0.999);
}

// The depth into a fleck in ring widths, negative where there is none; and how dark the fleck has turned.
float dissolve_flecks(float _key, float _pixel_size, out float _soot) {
	float _ahead = (_key - dissolve_front.x) * dissolve_front.y;
	float _phase = (dissolve_front.x - _key) * dissolve_front.z;
	_soot = smoothstep(0.0, 0.25, _phase) * dissolve_fleck_look.w * dissolve_front.w;
	if (_ahead >= 1.0 || _phase >= 1.0) {
		return _ahead >= 1.0 ? 1.0 : -1.0;
	}
	float _tiles = min(dissolve_fleck_layout.x, 1.0 / max(_pixel_size * dissolve_fleck_layout.y, 1e-9));
	float _level = _phase > 0.0 ? 0.14 + 0.56 * _phase + 0.3 * pow(_phase, 8.0) : 0.14 * (1.0 - _ahead);
	// Distant flecks get wider rings, or their glow would be thinner than a pixel.
	float _ring = mix(dissolve_fleck_look.y * (1.0 - max(_ahead, 0.0)), dissolve_fleck_look.z, smoothstep(0.0, 0.2, _phase));
	_ring *= 2.0 - _tiles / dissolve_fleck_layout.x;
	float _depth = (dissolve_mask(dissolve_rest.xyz * _tiles) - _level) / max(_ring, 1e-5);
	// Ahead of the front, cracks glow but do not yet open.
	return _phase > 0.0 ? _depth : max(_depth, _ahead * 0.5);
}
