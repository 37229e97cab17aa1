// Macros pick a variant, in which a warped pattern glows between plates of crust.
shader_type spatial;

#define GLOWS
#define WARP(uv) ((uv) + 0.1 * sin((uv).yx * 7.0))

uniform sampler2D mask;
uniform bool shows_mask = false;
uniform vec3 crust : source_color = vec3(0.2, 0.15, 0.15);
uniform vec3 melt : source_color = vec3(1.0, 0.45, 0.05);

void fragment() {
	float crack = texture(mask, WARP(UV)).r;
	if (shows_mask) {
		ALBEDO = vec3(crack);
	} else {
		ALBEDO = crust;
	}
#ifdef GLOWS
	EMISSION = melt * crack * 1.5;
#endif
}
