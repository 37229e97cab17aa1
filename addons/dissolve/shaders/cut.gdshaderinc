// The cut. Dissolve splices this into every shader that it meets, so there is no need to include it.
// To choose where the cut falls in your own shader, include this file at the top, then
// cut_vertex.gdshaderinc inside vertex() and cut_fragment.gdshaderinc inside fragment().
// Dissolve sets the uniforms and the DISSOLVE_ switches. Until then, nothing is cut.

#include "color.gdshaderinc"

const bool dissolve_cut_is_included = true;

// Some Vulkan devices leave a shader one varying. With no room for the second, a fragment's own values stand in.
#if !defined(DISSOLVE_ONE_VARYING) && (defined(DISSOLVE_WORLD_SPACE) || defined(DISSOLVE_VOLUMES) || defined(DISSOLVE_TEXTURE))
#define DISSOLVE_TWO_VARYINGS
#endif

// The rest position and u; the position in the world and v. All are as they were before vertex() moved them.
varying vec4 dissolve_rest;
#ifdef DISSOLVE_TWO_VARYINGS
varying vec4 dissolve_world;
#endif

// In keys: the threshold, 1 / the edge's width and 1 / the filaments' trail. Then the edge's fade-in.
uniform vec4 dissolve_front = vec4(-10000.0, 1.0, 1.0, 0.0);
// The edge's colour in linear light, and its emission energy.
uniform vec4 dissolve_edge;
// The factors of the pattern and of the noise in a key.
uniform vec2 dissolve_weights = vec2(1.0);
uniform mat4 dissolve_to_noise = mat4(1.0);
uniform sampler3D dissolve_noise : filter_linear, repeat_enable;

#ifdef DISSOLVE_REST_TEXTURE
// Each vertex's rest position, by index.
uniform sampler2D dissolve_rest_positions : filter_nearest, repeat_disable;
#endif
uniform mat4 dissolve_to_rest = mat4(1.0);

#ifdef DISSOLVE_SHARDS
// A row for each shard: the three rows of how it has moved in the world; then how far it has burnt, how hot it is inside,
// 1 if its caps are drawn, and 1 if it is loose. A rest position's w is its shard, or on a cap, -1 less that.
uniform sampler2D dissolve_shards : filter_nearest, repeat_disable;
#endif

#if defined(DISSOLVE_AXIS) || defined(DISSOLVE_POINT)
// An axis pattern's plane, or a point pattern's centre and 1 / reach.
uniform vec4 dissolve_order;
#endif

#ifdef DISSOLVE_TEXTURE
uniform sampler2D dissolve_pattern : filter_linear, repeat_enable;
#endif

#ifdef DISSOLVE_GRADIENT
// In sRGB, from the edge's outer rim to the cut.
uniform sampler2D dissolve_gradient : filter_linear, repeat_disable;
#endif

#ifdef DISSOLVE_INTERIOR
// In linear light.
uniform vec3 dissolve_interior;
#endif

#if defined(DISSOLVE_FILAMENTS) || defined(DISSOLVE_WARP) || defined(DISSOLVE_LIT_INTERIOR)
// The middle of the target in the world, and its size.
uniform vec4 dissolve_bounds;
#endif

vec3 dissolve_in_noise(vec3 _rest, vec3 _world) {
#ifdef DISSOLVE_WORLD_SPACE
	return (dissolve_to_noise * vec4(_world, 1.0)).xyz;
#else
	return (dissolve_to_noise * vec4(_rest, 1.0)).xyz;
#endif
}

float dissolve_grain(vec3 _at) {
	return textureLod(dissolve_noise, _at, 0.0).r + 0.14 * textureLod(dissolve_noise, _at.zxy * 3.71, 0.0).r - 0.57;
}

#ifdef DISSOLVE_FRAY
// How far fine noise moves the edge, in edge widths.
uniform float dissolve_fray;

// From about -1 to 1.
float dissolve_fibres(vec3 _at) {
	return 3.2 * textureLod(dissolve_noise, _at.yzx * 7.3, 0.0).r + 2.2 * textureLod(dissolve_noise, _at * 19.1, 0.0).r
			+ 1.4 * textureLod(dissolve_noise, _at.zxy * 47.9, 0.0).r - 3.4;
}
#endif

#ifdef DISSOLVE_SCORCH
// In linear light, each with its strength. The first stains the surface, and the second covers it.
uniform vec4 dissolve_scorch;
uniform vec4 dissolve_char;
// Where the band ends, in edge widths from the front and from a volume; and the char's roughness.
uniform vec3 dissolve_scorch_band;
#endif

// The surface is gone where this is below the threshold.
float dissolve_key(float _grain, vec3 _rest, vec2 _uv) {
#if defined(DISSOLVE_AXIS)
	float _order = dot(dissolve_order, vec4(_rest, 1.0));
#elif defined(DISSOLVE_POINT)
	float _order = distance(_rest, dissolve_order.xyz) * dissolve_order.w;
#elif defined(DISSOLVE_TEXTURE)
	float _order = textureLod(dissolve_pattern, _uv, 0.0).r;
#else
	float _order = 0.0;
#endif
	return dot(dissolve_weights, vec2(_order, _grain));
}

#ifdef DISSOLVE_VOLUMES
#include "volumes.gdshaderinc"
#endif

#ifdef DISSOLVE_HITS
#include "hits.gdshaderinc"
#endif

#ifdef DISSOLVE_FILAMENTS
#include "filaments.gdshaderinc"
#endif

#ifdef DISSOLVE_WARP
#include "warp.gdshaderinc"
#endif

#ifdef DISSOLVE_LIT_INTERIOR
#include "interior.gdshaderinc"
#endif

// Burns a colour and adds its glow. Nearness runs from 0 at the edge's outer rim to 1 at the cut.
// An edge with no warmth is only charred.
void dissolve_burn(float _nearness, float _warmth, float _strength, inout vec3 _albedo, inout vec3 _emission) {
	float _heat = _nearness * _warmth;
#ifdef DISSOLVE_GRADIENT
	vec4 _paint = textureLod(dissolve_gradient, vec2(_heat, 0.5), 0.0);
	vec3 _color = dissolve_linear(_paint.rgb);
	_albedo = mix(_albedo, _color, _paint.a * smoothstep(0.0, 0.25, _nearness) * _strength);
#else
	vec3 _color = dissolve_edge.rgb;
	_albedo = mix(_albedo, _color * _heat, smoothstep(0.0, 0.4, _nearness) * _strength);
#endif
	_emission += _color * (dissolve_edge.a * _heat * _heat * _strength);
}

#ifdef DISSOLVE_CULLED_FRONT
// This is a later pass of a material that shows the screen behind it, such as the outline of glass.
uniform bool dissolve_is_behind_glass;
#endif

// Whether the engine leaves FRONT_FACING the wrong way round, as it does for a mirrored instance or camera.
// Forward+ and Mobile also do where they draw with y up, as into a reflection probe.
bool dissolve_is_mirrored(mat4 _model, mat4 _view, mat4 _projection, bool _is_compatibility) {
	bool _is_y_up = !_is_compatibility && _projection[1][1] > 0.0;
	return ((determinant(mat3(_model)) < 0.0) != (determinant(mat3(_view)) < 0.0)) != _is_y_up;
}
