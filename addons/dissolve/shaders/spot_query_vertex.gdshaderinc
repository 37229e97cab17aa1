// The vertex() of a query. See spot_query.gdshaderinc.
// A local named like a built-in takes that built-in's place in the material's code below it.
void vertex() {
	int _spot = dissolve_first_spot + INSTANCE_ID;
	vec4 _point = dissolve_attribute(_spot, 0);
	vec4 _normal = dissolve_attribute(_spot, 1);
	_normal.z = _normal.xyz == vec3(0.0) ? 1.0 : _normal.z;
	vec4 _tangent = dissolve_attribute(_spot, 2);
	vec4 _uvs = dissolve_attribute(_spot, 3);
	mat4 _lens = dissolve_real_projection();

	// In pixels from between the cell's last two. The far corner is the middle one, as no API takes flat
	// varyings from that.
	vec2 _corner = VERTEX_ID == 1 ? vec2(-7.0, 0.0) : vec2(1.0, VERTEX_ID == 0 ? -0.75 : 0.75);

	// The corners lie a hair apart on the surface, so that derivatives give its slope and never zero.
	vec3 _world = (MODEL_MATRIX * vec4(_point.xyz, 1.0)).xyz;
	vec3 _to_camera = INV_VIEW_MATRIX[3].xyz - _world;
	float _least = 0.00002 * length(_to_camera) + 0.0000005 * length(_world) + 0.0000001;
	float _pixel = 2.0 * abs((_lens * (VIEW_MATRIX * vec4(_world, 1.0))).w / _lens[1][1]) / dissolve_camera_size.y;
	uint _exponent = uint(clamp(4.0 * log2(max(_pixel / _least, 0.0625)) + 16.0, 0.0, 63.0));
	float _hair = max(_pixel / dissolve_scale_of(_exponent), _least);
	vec3 _right = normalize(cross(abs(_normal.y) < 0.9 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0), _normal.xyz));
	vec3 _down = cross(_right, _normal.xyz);
	vec3 _world_right = mat3(MODEL_MATRIX) * _right;
	vec3 _world_down = mat3(MODEL_MATRIX) * _down;
	_down *= dot(cross(_world_down, _world_right), _to_camera) < 0.0 ? -1.0 : 1.0;
	vec2 _apart = _corner * _hair / max(vec2(length(_world_right), length(_world_down)), 0.000001);

	vec3 _step = _right * _apart.x + _down * _apart.y;
	VERTEX = _point.xyz + _step;
	NORMAL = _normal.xyz;
	TANGENT = _tangent.xyz;
	BINORMAL = cross(_normal.xyz, _tangent.xyz) * _tangent.w;
	UV = _uvs.xy + vec2(dot(dissolve_attribute(_spot, 10).xyz, _step), dot(dissolve_attribute(_spot, 11).xyz, _step));
	UV2 = _uvs.zw;
	COLOR = dissolve_attribute(_spot, 4);
	if (dissolve_is_in_world) {
		VERTEX = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
		NORMAL = MODEL_NORMAL_MATRIX * NORMAL;
		TANGENT = MODEL_NORMAL_MATRIX * TANGENT;
		BINORMAL = MODEL_NORMAL_MATRIX * BINORMAL;
	}
	vec3 _unmoved = ((dissolve_is_in_world ? VIEW_MATRIX : MODELVIEW_MATRIX) * vec4(VERTEX, 1.0)).xyz;

	int _VERTEX_ID = int(_point.w);
	int _INSTANCE_ID = int(_normal.w);
	vec4 _INSTANCE_CUSTOM = dissolve_attribute(_spot, 5);
	vec4 _CUSTOM0 = dissolve_attribute(_spot, 6);
	vec4 _CUSTOM1 = dissolve_attribute(_spot, 7);
	vec4 _CUSTOM2 = dissolve_attribute(_spot, 8);
	vec4 _CUSTOM3 = dissolve_attribute(_spot, 9);
	uvec4 _BONE_INDICES = uvec4(0u);
	vec4 _BONE_WEIGHTS = vec4(0.0);
	mat4 _PROJECTION_MATRIX = _lens;
	mat4 _INV_PROJECTION_MATRIX = inverse(_lens);
	vec2 _VIEWPORT_SIZE = dissolve_camera_size;
	vec4 _POSITION = vec4(0.0);
	float _POINT_SIZE = 1.0;
	float _Z_CLIP_SCALE = 1.0;
	{
		/* material */
	}

	vec3 _drawn = VERTEX;
	if (!dissolve_skips_transform) {
		_drawn = ((dissolve_is_in_world ? VIEW_MATRIX : MODELVIEW_MATRIX) * vec4(VERTEX, 1.0)).xyz;
	}
	vec4 _clip = _POSITION == vec4(0.0) ? _PROJECTION_MATRIX * vec4(_drawn, 1.0) : _POSITION;
	if (_POSITION != vec4(0.0) || _PROJECTION_MATRIX != _lens) {
		_drawn = dissolve_unproject(_clip, _lens);
	}
	uvec2 _screen = uvec2(fract(0.5 * _clip.xy / _clip.w + 0.5) * 65535.0);
	vec3 _offset = mat3(INV_VIEW_MATRIX) * (_drawn - _unmoved);
	uvec3 _low_bits = uvec3(_exponent >> 4u, _exponent >> 2u, _exponent) & uvec3(3u);
	dissolve_place = uvec4((floatBitsToUint(_offset) >> 2u << 2u) | _low_bits, (_screen.x << 16u) | _screen.y);

	int _columns = int(VIEWPORT_SIZE.x) / 8;
	int _index = dissolve_first_cell + INSTANCE_ID;
	vec2 _cell = vec2(float(_index % _columns * 8) + 7.0, float(_index / _columns) + 0.5);
	POSITION = vec4(2.0 * (_cell + _corner) / VIEWPORT_SIZE - 1.0, 0.5, 1.0);
}
