// Turns a material into a query: where does it draw each of a list of spots, and in what colour?
// A MultiMesh draws one triangle for each spot, which covers a cell of eight pixels in a row.
// A channel holds a digit of five bits, as the sRGB byte 100 + 5 * digit. Finer steps would not survive
// Mobile's 10-bit buffer and its debanding.
//   Pixels 0 to 5: how far the material moves the spot, in world x, y and z; the top 30 bits of each float.
//   Pixel 6: the top five bits of the colour's sRGB bytes, in Gray code. Empty where the spot is discarded.
//   Pixel 7: their low three bits, each above two bits of a word that holds the square root of the opacity.
render_mode unshaded, cull_disabled, fog_disabled, depth_test_disabled, depth_draw_never;

#include "color.gdshaderinc"

// Texels of each spot: position and VERTEX_ID, normal and INSTANCE_ID, tangent, UV and UV2, COLOR,
// INSTANCE_CUSTOM, CUSTOM0 to CUSTOM3, and the gradients of u and v.
uniform highp sampler2D dissolve_spots : filter_nearest, repeat_disable;
// The spot, and the cell, of this MultiMesh's first instance.
uniform int dissolve_first_spot;
uniform int dissolve_first_cell;
// The real camera's projection, as Camera3D gives it, and the size of its viewport.
uniform mat4 dissolve_camera_projection;
uniform vec2 dissolve_camera_size;

// The top 30 bits of the spot's offset, each above two bits of a pixel scale's exponent; and its SCREEN_UV in two halves.
varying flat uvec4 dissolve_place;

// How much farther apart the real camera's pixels lie on the surface than a cell's do.
float dissolve_scale_of(uint _exponent) {
	return exp2(float(_exponent) / 4.0 - 4.0);
}

float dissolve_pixel_scale() {
	uvec3 _bits = dissolve_place.xyz & uvec3(3u);
	return dissolve_scale_of((_bits.x << 4u) | (_bits.y << 2u) | _bits.z);
}

vec4 dissolve_attribute(int _spot, int _slot) {
	int _texel = _spot * 12 + _slot;
	int _row = textureSize(dissolve_spots, 0).x;
	return texelFetch(dissolve_spots, ivec2(_texel % _row, _texel / _row), 0);
}

// What PROJECTION_MATRIX is for the real camera: y points down and depth is reversed.
mat4 dissolve_real_projection() {
	mat4 _correction = mat4(1.0);
	_correction[1][1] = -1.0;
	_correction[2][2] = 0.5 * (CLIP_SPACE_FAR - 1.0);
	_correction[3][2] = 0.5 * (CLIP_SPACE_FAR + 1.0);
	return _correction * dissolve_camera_projection;
}

// The point in view space that the real camera draws at a position in clip space.
vec3 dissolve_unproject(vec4 _clip, mat4 _lens) {
	// Depth comes from w unless that was divided out: w is more precise, and view models squash z.
	float _z = -_clip.w;
	if (_lens[2][3] == 0.0 || abs(abs(_clip.w) - 1.0) < 0.000001) {
		_z = (_lens[3][2] * _clip.w - _lens[3][3] * _clip.z) / (_lens[2][3] * _clip.z - _lens[2][2] * _clip.w);
		_clip *= (_lens[2][3] * _z + _lens[3][3]) / _clip.w;
	}
	return vec3((_clip.xy - _lens[2].xy * _z - _lens[3].xy) / vec2(_lens[0][0], _lens[1][1]), _z);
}

// The exact sRGB curves, so that every renderer gives the same bytes.
vec3 dissolve_decode_srgb(vec3 _srgb) {
	vec3 _curve = pow((max(_srgb, 0.0) + 0.055) / 1.055, vec3(2.4));
	return mix(_curve, _srgb / 12.92, lessThan(_srgb, vec3(0.04045)));
}

vec3 dissolve_encode_srgb(vec3 _linear) {
	vec3 _curve = 1.055 * pow(max(_linear, 0.0), vec3(1.0 / 2.4)) - 0.055;
	return mix(_curve, _linear * 12.92, lessThan(_linear, vec3(0.0031308)));
}

vec3 dissolve_shader_linear(vec3 _color) {
	return OUTPUT_IS_SRGB ? dissolve_decode_srgb(_color) : _color;
}

float dissolve_brightest(vec3 _color) {
	return max(_color.r, max(_color.g, _color.b));
}

// The ALBEDO that comes out of the renderer as three digits.
vec3 dissolve_digits(uvec3 _digits) {
	vec3 _linear = dissolve_decode_srgb((100.0 + 5.0 * vec3(_digits)) / 255.0);
	return OUTPUT_IS_SRGB ? dissolve_srgb(_linear) : _linear;
}
