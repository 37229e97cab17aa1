// The fragment() of a query, with the material's fragment() and then its light(). See spot_query.gdshaderinc.
// A local named like a built-in takes that built-in's place in the material's code below it.
void fragment() {
	int _pixel = int(FRAGCOORD.x) % 8;
	uvec3 _digits = dissolve_place.xyz >> uint(27 - 5 * min(_pixel, 5));

	// Derivatives hold in this branch, because cells start on even columns.
	if (_pixel >= 6) {
		mat4 _PROJECTION_MATRIX = dissolve_real_projection();
		mat4 _INV_PROJECTION_MATRIX = inverse(_PROJECTION_MATRIX);
		vec2 _VIEWPORT_SIZE = dissolve_camera_size;
		vec2 _SCREEN_UV = vec2(uvec2(dissolve_place.w >> 16u, dissolve_place.w & 65535u)) / 65535.0;
		vec4 _clip = _PROJECTION_MATRIX * vec4(VERTEX, 1.0);
		float _DEPTH = (_clip.z / _clip.w - CLIP_SPACE_FAR) / (1.0 - CLIP_SPACE_FAR);
		vec4 _FRAGCOORD = vec4(floor(_SCREEN_UV * _VIEWPORT_SIZE) + 0.5, _DEPTH, 1.0 / _clip.w);

		// The engine turns the normal by the winding of the cell's triangle, which says nothing of the spot.
		NORMAL = FRONT_FACING ? NORMAL : -NORMAL;
		bool _is_facing = dot(NORMAL, _PROJECTION_MATRIX[2][3] == 0.0 ? vec3(0.0, 0.0, 1.0) : -VERTEX) >= 0.0;
		bool _FRONT_FACING = dissolve_is_two_sided ? _is_facing : !dissolve_culls_front;
		NORMAL = _FRONT_FACING ? NORMAL : -NORMAL;
		// A side that is turned away is seen from the camera's mirror image. Its normal stays true.
		vec3 _mirror = _is_facing == _FRONT_FACING ? vec3(0.0) : NORMAL;
		vec3 _VIEW = reflect(VIEW, _mirror);
		vec3 _CAMERA_POSITION_WORLD = (INV_VIEW_MATRIX * vec4(2.0 * dot(VERTEX, _mirror) * _mirror, 1.0)).xyz;

		float _ALPHA = 1.0;
		float _ALPHA_SCISSOR_THRESHOLD = 1.0;
		float _ALPHA_HASH_SCALE = 1.0;
		float _ALPHA_ANTIALIASING_EDGE = 0.0;
		vec2 _ALPHA_TEXTURE_COORDINATE = vec2(0.0);
		float _PREMUL_ALPHA_FACTOR = 1.0;
		vec2 _POINT_COORD = vec2(0.5);
		vec4 _FOG = vec4(0.0);
		{
			/* material */
		}
		if (dissolve_has_scissor) {
			if (_ALPHA < _ALPHA_SCISSOR_THRESHOLD) {
				discard;
			}
			_ALPHA = 1.0;
		}

		// One white light of energy 1 shines straight at the spot.
		vec3 _ALBEDO = dissolve_shader_linear(max(ALBEDO, 0.0));
		vec3 _LIGHT = NORMAL;
		vec3 _LIGHT_COLOR = vec3(PI);
		bool _LIGHT_IS_DIRECTIONAL = true;
		float _ATTENUATION = 1.0;
		float _SPECULAR_AMOUNT = 0.0;
		vec3 _DIFFUSE_LIGHT = vec3(0.0);
		vec3 _SPECULAR_LIGHT = vec3(0.0);
		{
			/* material */
		}

		vec3 _color = _ALBEDO;
		// light() gives the colour only where ALBEDO is a placeholder, or where no ambient light would show it.
		if (dissolve_has_light && (dissolve_lacks_ambient || ALBEDO == vec3(0.0) || ALBEDO == vec3(1.0))) {
			_color = _ALBEDO * _DIFFUSE_LIGHT + _SPECULAR_LIGHT;
			_color /= max(dissolve_brightest(_color), 1.0);
		}
		if (!dissolve_is_unshaded) {
			_color += dissolve_shader_linear(EMISSION);
		}
		_color = clamp(dissolve_encode_srgb(_color), 0.0, 1.0);

		// How much the spot changes what is behind it.
		float _opacity = dissolve_shows_only_shadows ? 0.0 : clamp(_ALPHA, 0.0, 1.0);
		if (dissolve_adds || dissolve_subtracts) {
			_opacity *= dissolve_brightest(_color);
		} else if (dissolve_multiplies) {
			_opacity = dissolve_brightest(1.0 - _color);
		} else if (dissolve_is_premultiplied) {
			_opacity = max(_opacity, dissolve_brightest(_color) * clamp(_PREMUL_ALPHA_FACTOR, 0.0, 1.0));
		}

		// Two pixels shade points a hair apart. In Gray code, bytes that differ by one cannot mix into a third.
		uvec3 _bytes = uvec3(_color * 255.0 + 0.5);
		_bytes ^= _bytes >> 1u;
		uint _word = uint(sqrt(_opacity) * 63.0 + 0.5);
		_digits = _pixel == 6 ? _bytes >> 3u : (_bytes << 2u) | (uvec3(_word >> 4u, _word >> 2u, _word) & uvec3(3u));
	}
	ALBEDO = dissolve_digits(_digits & uvec3(31u));
}
