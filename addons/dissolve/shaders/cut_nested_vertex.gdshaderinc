// Wraps the vertex code of several cuts, so that each reads the vertex as it was before any filaments moved it.
// The second section follows each cut.
vec3 _unmoved = VERTEX;
vec3 _offset = vec3(0.0);
// <cut>
_offset += VERTEX - _unmoved;
VERTEX = _unmoved;
// <cut>
VERTEX += _offset;
