// A GridMap's own instances cannot be reached, so this goes into the materials of its tiles' meshes.
// It skips the tiles that Dissolve hides or draws itself, and leaves every other use of the mesh as it was.

#include "cell_hash.gdshaderinc"

// Four texels for each layout, then a hash table of cells.
uniform highp sampler2D dissolve_tiles : filter_nearest, repeat_disable;
// The number of layouts, and of slots for cells.
uniform ivec2 dissolve_tile_counts;

vec4 dissolve_tile_texel(int _index) {
	int _row = textureSize(dissolve_tiles, 0).x;
	return texelFetch(dissolve_tiles, ivec2(_index % _row, _index / _row), 0);
}

bool dissolve_has_cell(vec3 _cell, int _layout) {
	int _hash = dissolve_cell_hash(_cell);
	for (int _step = 0; _step < dissolve_tile_counts.y; _step++) {
		vec4 _slot = dissolve_tile_texel(4 * dissolve_tile_counts.x + (_hash + _step) % dissolve_tile_counts.y);
		if (_slot.w == 0.0 || _slot == vec4(_cell, float(_layout + 1))) {
			return _slot.w != 0.0;
		}
	}
	return false;
}

bool dissolve_is_masked(mat4 _model) {
	for (int _layout = 0; _layout < dissolve_tile_counts.x; _layout++) {
		int _first = 4 * _layout;
		vec4 _origin = _model * dissolve_tile_texel(_first + 3);
		vec3 _at = vec3(dot(dissolve_tile_texel(_first), _origin), dot(dissolve_tile_texel(_first + 1), _origin),
				dot(dissolve_tile_texel(_first + 2), _origin));
		if (distance(_at, round(_at)) < 0.005 && dissolve_has_cell(round(_at), _layout)) {
			return true;
		}
	}
	return false;
}
