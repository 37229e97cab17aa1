// Unpacks a dot, which arrives as the eight floats of a 2D instance transform.

#if defined(DOT_PREPASS)
render_mode depth_prepass_alpha;
#elif defined(DOT_WRITES_DEPTH)
render_mode depth_draw_always;
#endif

#include "color.gdshaderinc"

// The glow's colour in linear light, and its energy.
uniform vec4 glow;
// In sRGB; its alpha is how far it replaces a loose dot's own colour.
uniform vec4 tint;
// Tints the glow over a dot's life, from right to left; in sRGB.
uniform sampler2D glow_gradient : hint_default_white, filter_linear, repeat_disable;

#ifdef DOT_CURVES
// Life runs from left to right. The rows are a second tint, the glow in sRGB, and size and alpha.
uniform sampler2D over_life : filter_linear, repeat_disable;

vec4 at_life(float life, float row) {
	float width = float(textureSize(over_life, 0).x);
	return textureLod(over_life, vec2((life * (width - 1.0) + 0.5) / width, (row + 0.5) / 3.0), 0.0);
}
#endif

#ifdef DOT_TEXTURE
uniform sampler2D dot_texture : source_color, filter_linear_mipmap, repeat_disable;
// The columns and rows of a flipbook.
uniform vec2 frames = vec2(1.0);
#endif

// Some Vulkan devices leave a shader one varying, so the albedo goes in COLOR.
varying flat vec3 dot_emission;

struct Dot {
	vec3 position;
	float size;
	vec4 color;
	vec3 emission;
	float life;
	float turn;
	float seed;
};

// The quickest dots cool by the power `cooling` of the life that they have left.
Dot unpack_dot(mat4 model, float cooling, bool as_srgb) {
	uint bits = uint(model[0].y);
	vec3 srgb = vec3(uvec3(bits >> 16u, bits >> 8u, bits) & uvec3(255u)) / 255.0;
	float life = model[1].y;
	float seed = model[3].y;
	float loose = life > 0.0 ? 1.0 : 0.0;
	float shade = 0.85 + 0.3 * fract(seed * 311.7);
	srgb = mix(srgb, tint.rgb * shade, tint.a * loose);
	vec2 size_and_alpha = vec2(1.0);
#ifdef DOT_CURVES
	vec4 later_tint = at_life(life, 0.0);
	srgb = mix(srgb, later_tint.rgb * shade, later_tint.a * loose);
	size_and_alpha = mix(size_and_alpha, at_life(life, 2.0).xy, loose);
#endif
#ifdef DOT_GLOW_CURVE
	vec4 hue = at_life(life, 1.0);
	vec3 emission = dissolve_linear(hue.rgb) * hue.a * glow.a * (0.4 + 1.2 * fract(seed * 59.3)) * loose;
	float brightness = max(emission.r, max(emission.g, emission.b));
#else
	// A few dots stay hot as sparks while most cool to the colour they came from.
	float heat = pow(max(1.0 - life, 1e-4), mix(cooling, 0.6, sqrt(fract(seed * 59.3)))) * loose;
	vec3 emission = glow.rgb * dissolve_linear(textureLod(glow_gradient, vec2(heat, 0.5), 0.0).rgb) * glow.a * heat;
	float brightness = glow.a * heat;
#endif
	// A hot dot shows its glow alone, or lighting would wash the colour out.
	vec3 albedo = dissolve_linear(srgb) * (1.0 - min(brightness, 1.0));
	return Dot(vec3(model[0].x, model[1].x, model[2].x), model[3].x * size_and_alpha.x,
			vec4(as_srgb ? dissolve_srgb(albedo) : albedo, size_and_alpha.y),
			as_srgb ? dissolve_srgb(emission) : emission, life, model[2].y, seed);
}

// Corners are added in view space, where they keep their precision far from the origin.
vec3 in_view(vec3 position, mat4 view, mat4 inverse_view) {
	return mat3(view) * (position - inverse_view[3].xyz);
}

// About an axis of the dot's own.
vec3 tumbled(vec3 vector, Dot speck) {
	vec3 axis = normalize(fract(vec3(17.3, 131.7, 997.1) * speck.seed) - 0.4999);
	return mix(axis * dot(axis, vector), vector, cos(speck.turn)) + cross(axis, vector) * sin(speck.turn);
}

// A flipbook plays once over a dot's life.
vec2 in_frame(vec2 uv, float life) {
#ifdef DOT_TEXTURE
	float frame = floor(min(life, 0.999) * frames.x * frames.y);
	float row = floor((frame + 0.5) / frames.x);
	return (uv + vec2(frame - row * frames.x, row)) / frames;
#else
	return uv;
#endif
}

// The dot's texture; or without one, white with the shape's own `alpha`.
vec4 paint(vec2 uv, float alpha) {
#ifdef DOT_TEXTURE
	return texture(dot_texture, uv);
#else
	return vec4(1.0, 1.0, 1.0, alpha);
#endif
}
