// Facets are coloured by a normal that comes from derivatives.
shader_type spatial;

void fragment() {
	vec3 facet = normalize(cross(dFdy(VERTEX), dFdx(VERTEX)));
	ALBEDO = 0.5 + 0.4 * facet;
}
