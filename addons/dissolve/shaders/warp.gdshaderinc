// Melting and curling, which move vertices as the front nears them.
// cut.gdshaderinc includes this while an effect has either.

// At the front, how far the surface has sunk and lifted in metres; and 1 / the keys over which that dies away.
uniform vec3 dissolve_warp;
// How unevenly it sinks, the pool's radius as a share of the size, and the height of the floor.
uniform vec3 dissolve_melt;

// 1 at the front, and 0 where the surface is still.
float dissolve_nearness(float _key) {
	return clamp(1.0 - (_key - dissolve_front.x) * dissolve_warp.z, 0.0, 1.0);
}

// Where a point has sunk to, and how much it lies in the pool. What would be under the floor spreads out on it.
vec4 dissolve_melted(vec3 _at, float _depth, float _grain) {
	float _size = dissolve_bounds.w;
	// Lumps stay shallow however far it sinks, or they would be left standing as spikes.
	_depth = max(_depth - 3.0 * dissolve_melt.x * _grain * min(_depth, 0.12 * _size), 0.0);
	float _softness = min(_depth, 0.05 * _size);
	// The pool lies a little above the floor, so that a ground there does not hide it.
	float _floor = min(_at.y, dissolve_melt.z) + 0.5 * _softness;
	float _above = _at.y - _depth - _floor;
	float _height = 0.5 * (_above + length(vec2(_above, 2.0 * _softness)));
	float _under = _height - _above;
	vec2 _outward = _at.xz - dissolve_bounds.xz;
	// All of it heads for one rim, which keeps the pool round.
	float _radius = length(_outward) + 0.0001 * _size;
	float _rim = dissolve_melt.y * _size * _radius / (_radius + 0.12 * _size) * (1.0 - 0.8 * _grain);
	vec2 _place = _at.xz + _outward / _radius * max(_rim - _radius, 0.0) * _under / (_under + 0.15 * _size);
	return vec4(_place.x, _floor + _height, _place.y, _under / (_under + 0.03 * _size));
}

// How far a vertex has moved in the world, and how much it lies in the pool.
vec4 dissolve_warped(float _key, float _grain, vec3 _world, vec3 _normal) {
	float _near = dissolve_nearness(_key);
	vec3 _curled = _world + _normal * (dissolve_warp.y * _near * _near * _near * (1.0 - 2.0 * _grain));
	return dissolve_melted(_curled, dissolve_warp.x * _near, _grain) - vec4(_world, 0.0);
}
