// Spliced in at the end of vertex(), so that what a material works out from its vertices stays fixed to each shard.
{
	int _row = textureSize(dissolve_rest_positions, 0).x;
	int _tag = int(texelFetch(dissolve_rest_positions, ivec2(VERTEX_ID % _row, VERTEX_ID / _row), 0).w);
	bool _is_cap = _tag < 0;
	int _shard = _is_cap ? -1 - _tag : _tag;
	vec4 _state = texelFetch(dissolve_shards, ivec2(3, _shard), 0);
	// Above 0 as it burns. Before that, a cap has minus its heat, and the surface of a loose shard 2 less.
	dissolve_rest.w = _state.x > 0.0 ? _state.x : (_is_cap ? -_state.y : (-2.0 - _state.y) * _state.w);

	// A shard that is not drawn shrinks to a point.
	float _shown = _is_cap ? _state.z : 1.0;
	mat4 _moved = transpose(mat4(
			texelFetch(dissolve_shards, ivec2(0, _shard), 0) * _shown,
			texelFetch(dissolve_shards, ivec2(1, _shard), 0) * _shown,
			texelFetch(dissolve_shards, ivec2(2, _shard), 0) * _shown,
			vec4(0.0, 0.0, 0.0, 1.0)));
#if !defined(DISSOLVE_WORLD_VERTEX) || defined(DISSOLVE_SKIP_TRANSFORM)
	_moved = VIEW_MATRIX * _moved * INV_VIEW_MATRIX;
#endif
#if defined(DISSOLVE_WORLD_VERTEX) || defined(DISSOLVE_SKIP_TRANSFORM)
	VERTEX = (_moved * vec4(VERTEX, 1.0)).xyz;
	NORMAL = mat3(_moved) * NORMAL;
	TANGENT = mat3(_moved) * TANGENT;
	BINORMAL = mat3(_moved) * BINORMAL;
#else
	MODELVIEW_MATRIX = _moved * MODELVIEW_MATRIX;
	MODELVIEW_NORMAL_MATRIX = mat3(_moved) * MODELVIEW_NORMAL_MATRIX;
#endif
#ifdef DISSOLVE_WRITES_POSITION
#if defined(DISSOLVE_WORLD_VERTEX) && !defined(DISSOLVE_SKIP_TRANSFORM)
	_moved = VIEW_MATRIX * _moved * INV_VIEW_MATRIX;
#endif
	POSITION = PROJECTION_MATRIX * (_moved * (inverse(PROJECTION_MATRIX) * POSITION));
#endif
}
