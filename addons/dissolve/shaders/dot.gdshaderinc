// Unpacks a dot, which arrives as the eight floats of a 2D instance transform.

#include "color.gdshaderinc"

// The glow's colour in linear light, and its energy.
uniform vec4 glow;
// In sRGB; its alpha is how far it replaces a loose dot's own colour.
uniform vec4 tint;
// Tints the glow over a dot's life, from right to left; in sRGB.
uniform sampler2D glow_gradient : hint_default_white, filter_linear, repeat_disable;

// Some Vulkan devices leave a shader one varying, so the albedo goes in COLOR.
varying flat vec3 dot_emission;

struct Dot {
	vec3 position;
	float size;
	vec3 albedo;
	vec3 emission;
	float turn;
	float seed;
};

// The quickest dots cool by the power `cooling` of the life that they have left.
Dot unpack_dot(mat4 model, float cooling, bool as_srgb) {
	uint bits = uint(model[0].y);
	vec3 srgb = vec3(uvec3(bits >> 16u, bits >> 8u, bits) & uvec3(255u)) / 255.0;
	float life = model[1].y;
	float seed = model[3].y;
	srgb = mix(srgb, tint.rgb * (0.85 + 0.3 * fract(seed * 311.7)), life > 0.0 ? tint.a : 0.0);
	// A few dots stay hot as sparks while most cool to the colour they came from.
	float heat = life > 0.0 ? pow(max(1.0 - life, 1e-4), mix(cooling, 0.6, sqrt(fract(seed * 59.3)))) : 0.0;
	vec3 emission = glow.rgb * dissolve_linear(textureLod(glow_gradient, vec2(heat, 0.5), 0.0).rgb) * glow.a * heat;
	// A hot dot shows its glow alone, or lighting would wash the colour out.
	vec3 albedo = dissolve_linear(srgb) * (1.0 - min(glow.a * heat, 1.0));
	return Dot(vec3(model[0].x, model[1].x, model[2].x), model[3].x,
			as_srgb ? dissolve_srgb(albedo) : albedo, as_srgb ? dissolve_srgb(emission) : emission, model[2].y, seed);
}
