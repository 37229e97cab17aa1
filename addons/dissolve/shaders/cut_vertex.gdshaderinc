// Belongs at the start of vertex(), before anything moves VERTEX. See cut.gdshaderinc.
{
#ifdef DISSOLVE_WORLD_VERTEX
	vec3 _world = VERTEX;
#else
	vec3 _world = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
#endif

#if defined(DISSOLVE_REST_TEXTURE)
	int _row = textureSize(dissolve_rest_positions, 0).x;
	vec3 _stored = texelFetch(dissolve_rest_positions, ivec2(VERTEX_ID % _row, VERTEX_ID / _row), 0).xyz;
	vec3 _rest = (dissolve_to_rest * vec4(_stored, 1.0)).xyz;
#elif defined(DISSOLVE_INSTANCED)
	vec3 _rest = (dissolve_to_rest * vec4(_world, 1.0)).xyz;
#elif defined(DISSOLVE_WORLD_VERTEX)
	vec3 _rest = (dissolve_to_rest * (inverse(MODEL_MATRIX) * vec4(VERTEX, 1.0))).xyz;
#else
	vec3 _rest = (dissolve_to_rest * vec4(VERTEX, 1.0)).xyz;
#endif

#ifdef DISSOLVE_TEXTURE
	vec2 _uv = UV;
#else
	vec2 _uv = vec2(0.0);
#endif
	dissolve_rest = vec4(_rest, _uv.x);
#ifdef DISSOLVE_TWO_VARYINGS
	dissolve_world = vec4(_world, _uv.y);
#endif

#if defined(DISSOLVE_FILAMENTS) || defined(DISSOLVE_WARP)
	float _grain = dissolve_grain(dissolve_in_noise(_rest, _world));
	float _key = dissolve_key(_grain, _rest, _uv);
#ifdef DISSOLVE_WORLD_VERTEX
	mat3 _to_world = mat3(1.0);
#else
	mat3 _to_world = mat3(MODEL_MATRIX);
#endif
	mat3 _to_mesh = inverse(_to_world);
	vec3 _normal = NORMAL * _to_mesh;
	_normal *= inversesqrt(dot(_normal, _normal) + 1e-12);
#endif
#ifdef DISSOLVE_FILAMENTS
	VERTEX += _to_mesh * dissolve_stream(_key, _world, _normal);
#endif
#ifdef DISSOLVE_WARP
	vec4 _warp = dissolve_warped(_key, _grain, _world, _normal);
	VERTEX += _to_mesh * _warp.xyz;
	if (_warp.w > 0.0) {
		NORMAL = normalize(mix(_normal, vec3(0.0, 1.0, 0.0), 0.9 * _warp.w) * _to_world);
	}
#endif
}
