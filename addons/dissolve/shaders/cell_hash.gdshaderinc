// From 0 up to 2 to the 24th.
int dissolve_cell_hash(vec3 _cell) {
	uvec3 _mixed = uvec3(ivec3(_cell)) * uvec3(73856093u, 19349663u, 83492791u);
	uint _sum = _mixed.x + _mixed.y + _mixed.z;
	return int(((_sum ^ (_sum >> 15u)) * 739982445u) >> 8u);
}
