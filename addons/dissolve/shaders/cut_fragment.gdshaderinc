// Belongs at the end of fragment(): a texture read after a discard has no derivatives. See cut.gdshaderinc.
{
#ifdef DISSOLVE_TWO_VARYINGS
	vec3 _world = dissolve_world.xyz;
	vec2 _uv = vec2(dissolve_rest.w, dissolve_world.w);
#else
	vec3 _world = (INV_VIEW_MATRIX * vec4(VERTEX, 1.0)).xyz;
#ifdef DISSOLVE_TEXTURE
	vec2 _uv = vec2(dissolve_rest.w, UV.y);
#else
	vec2 _uv = vec2(0.0);
#endif
#endif
#ifdef DISSOLVE_LIT_INTERIOR
	mat3 _to_rest = dissolve_axes(dFdx(dissolve_rest.xyz), dFdy(dissolve_rest.xyz))
			* transpose(dissolve_axes(dFdx(VERTEX), dFdy(VERTEX)));
#endif
#if defined(DISSOLVE_WARP) || defined(DISSOLVE_VIEWED_VOLUMES)
	vec3 _facet = normalize(cross(normalize(dFdx(VERTEX)), normalize(dFdy(VERTEX))));
#endif
#ifdef DISSOLVE_INTERIOR
	bool _is_inside = FRONT_FACING == dissolve_is_mirrored(MODEL_MATRIX, VIEW_MATRIX, PROJECTION_MATRIX, OUTPUT_IS_SRGB);
#ifdef DISSOLVE_CULLED_FRONT
	_is_inside = !_is_inside;
#endif
#endif
	vec3 _at = dissolve_in_noise(dissolve_rest.xyz, _world);
	float _grain = dissolve_grain(_at);
	float _key = dissolve_key(_grain, dissolve_rest.xyz, _uv);
	float _strength = dissolve_front.w;
	// 0 at the cut, 1 at the edge's outer rim, and negative where the surface is gone.
#ifdef DISSOLVE_FILAMENTS
	float _soot;
	float _depth = dissolve_flecks(_key, dissolve_pixel_size(VIEW_MATRIX, PROJECTION_MATRIX, VIEWPORT_SIZE), _soot);
#elif defined(DISSOLVE_SHARDS)
	// See shard_vertex.gdshaderinc.
	float _burn = dissolve_rest.w;
	if (_burn < -1.5) {
#ifdef DISSOLVE_INTERIOR
		_burn = _is_inside ? _burn + 2.0 : 0.0;
#else
		_burn = 0.0;
#endif
	}
	float _depth = _burn > 0.0 ? (_key - mix(-0.36, 0.3, _burn)) * dissolve_front.y : 10000.0;
	_strength = min(max(8.0 * _burn, -1.5 * _burn), 1.0);
#else
	float _depth = (_key - dissolve_front.x) * dissolve_front.y;
#endif
	// Where the surface starts to change, in edge widths.
#ifdef DISSOLVE_SCORCH
	float _reach = dissolve_scorch_band.x;
#else
	float _reach = 1.0;
#endif
#ifdef DISSOLVE_VOLUMES
#ifdef DISSOLVE_VIEWED_VOLUMES
	float _volume_depth = dissolve_volume_depth(_grain, _world, IN_SHADOW_PASS);
	vec4 _eye = PROJECTION_MATRIX[2][3] == 0.0 ? INV_VIEW_MATRIX[2] : INV_VIEW_MATRIX[3];
	if (dissolve_is_dithered_away(_grain, _world, mat3(INV_VIEW_MATRIX) * _facet, _eye, FRAGCOORD.xy, IN_SHADOW_PASS)) {
		_volume_depth = -10000.0;
	}
#else
	float _volume_depth = dissolve_volume_depth(_grain, _world, false);
#endif
	if (_volume_depth < _depth) {
		_depth = _volume_depth;
		_strength = 1.0;
#ifdef DISSOLVE_SCORCH
		_reach = dissolve_scorch_band.y;
#endif
	}
#endif
	float _warmth = 1.0;
#ifdef DISSOLVE_HITS
	vec2 _hit = dissolve_nearest_hit(dissolve_rest.xyz);
	float _hit_depth = dissolve_hit_depth(_hit.x);
	if (_hit.y > 0.0 && _hit_depth < _depth) {
		_depth = _hit_depth;
		_strength = 1.0;
		_warmth = dissolve_hit_texel(2 * int(_hit.y) + 1).x;
#ifdef DISSOLVE_SCORCH
		_reach = dissolve_scorch_band.y;
#endif
	}
#endif
#ifdef DISSOLVE_FRAY
	if (_depth > -2.0 * dissolve_fray && _depth < _reach * (1.0 + 2.0 * dissolve_fray)) {
		// A wide scorch is mottled as much as the edge is torn.
		_depth += dissolve_fray * dissolve_fibres(_at) * (1.0 + 0.4 * clamp(_depth - 1.0, 0.0, _reach - 1.0));
	}
#endif

#ifdef DISSOLVE_SHARDS
	if (_burn < 0.0 && _depth >= 0.0) {
		_warmth = 1.0;
		_depth = 1.0 + _burn * clamp(0.75 + 1.2 * _grain, 0.0, 1.0);
		_reach = 1.0;
	}
#endif

#ifdef DISSOLVE_REVEAL
	if (_depth >= 0.0) {
		discard;
	}
	_depth *= -3.0;
#else
	if (_depth < 0.0) {
		discard;
	}
#endif

#ifdef DISSOLVE_CULLED_FRONT
	// The glass hid all of the hull but its rim, and its holes must stay as clear as it was.
	if (dissolve_is_behind_glass && _strength > 0.0 && abs(dot(normalize(NORMAL), VIEW)) > 0.35) {
		discard;
	}
#endif

#ifdef DISSOLVE_WARP
	// A curl bends the surface, which its vertices' normals know nothing of.
	float _bend = dissolve_warp.y == 0.0 ? 0.0 : smoothstep(0.2, 0.8, dissolve_nearness(_key)) * _strength;
	NORMAL = mix(NORMAL, dot(_facet, VIEW) < 0.0 ? -_facet : _facet, _bend);
#endif

	bool _is_changed = _depth < _reach;
#ifdef DISSOLVE_FILAMENTS
	_is_changed = _is_changed || _soot > 0.0;
#endif
#ifdef DISSOLVE_INTERIOR
#if defined(DISSOLVE_SHARDS)
	// A wall with one side gains no back while it stands.
	float _fill = dissolve_rest.w == 0.0 ? -1.0 : 1.0;
#elif defined(DISSOLVE_VOLUMES) || defined(DISSOLVE_HITS)
	float _fill = 1.0;
#else
	float _fill = dissolve_front.w;
#endif
#if defined(DISSOLVE_CULLED_BACK) || defined(DISSOLVE_CULLED_FRONT)
	// These faces were culled before, and an open mesh would gain them all at once.
	if (_is_inside && _grain + 0.6 > _fill * 1.2) {
		discard;
	}
	_fill = 1.0;
#endif
	_is_changed = _is_changed || (_is_inside && _fill > 0.0);
#endif

	if (_is_changed) {
		vec3 _albedo = OUTPUT_IS_SRGB ? dissolve_linear(ALBEDO) : ALBEDO;
		vec3 _emission = OUTPUT_IS_SRGB ? dissolve_linear(EMISSION) : EMISSION;
#ifdef DISSOLVE_FILAMENTS
		_albedo *= 1.0 - _soot;
		_emission *= 1.0 - _soot;
#endif
#if defined(DISSOLVE_SCORCH) && !defined(DISSOLVE_REVEAL)
		float _scorched = clamp((_reach - _depth) / max(_reach - 1.0, 0.0001), 0.0, 1.0) * _strength;
		float _charred = smoothstep(0.4, 0.85, _scorched) * dissolve_char.a;
		_albedo *= mix(vec3(1.0), dissolve_scorch.rgb, smoothstep(0.0, 0.6, _scorched) * dissolve_scorch.a);
		_albedo = mix(_albedo, dissolve_char.rgb, _charred);
		_emission *= 1.0 - _charred;
		ROUGHNESS = mix(ROUGHNESS, dissolve_scorch_band.z, _charred);
		METALLIC *= 1.0 - _charred;
		SPECULAR = mix(SPECULAR, 0.6 - 0.5 * dissolve_scorch_band.z, _charred);
#endif
#ifdef DISSOLVE_INTERIOR
		if (_is_inside) {
#ifdef DISSOLVE_LIT_INTERIOR
			vec4 _face = dissolve_cut_face(dissolve_rest.xyz, _world, _uv, VIEW, _to_rest, mat3(INV_VIEW_MATRIX));
			NORMAL = normalize(mix(NORMAL, _face.xyz, _face.w > 0.0 ? _fill : 0.0));
			// Never on the back face itself, which would shadow itself in stripes.
			LIGHT_VERTEX = VERTEX + VIEW * max(_face.w, 0.03 * dissolve_bounds.w);
			_albedo = mix(_albedo, dissolve_interior, _fill);
			_emission *= 1.0 - _fill;
			ROUGHNESS = mix(ROUGHNESS, 0.9, _fill);
			METALLIC *= 1.0 - _fill;
#elif defined(DISSOLVE_SHARDS)
			// The back of a thin shell.
			_albedo = dissolve_interior;
			_emission = vec3(0.0);
			ROUGHNESS = 0.9;
			METALLIC = 0.0;
#else
			// Unlit, so that the far wall reads as a flat core.
			_albedo *= 1.0 - _fill;
			_emission = mix(_emission, dissolve_interior, _fill);
			SPECULAR *= 1.0 - _fill;
#endif
#ifndef DISSOLVE_SHARDS
			_strength *= 1.0 - _fill;
#endif
		}
#endif
		dissolve_burn(max(1.0 - _depth, 0.0), _warmth, _strength, _albedo, _emission);
#ifdef DISSOLVE_UNSHADED
		_albedo += _emission;
#endif
		ALBEDO = OUTPUT_IS_SRGB ? dissolve_srgb(_albedo) : _albedo;
		EMISSION = OUTPUT_IS_SRGB ? dissolve_srgb(_emission) : _emission;
	}
}
