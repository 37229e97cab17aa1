// Spliced in at the end of vertex(). See tile_mask.gdshaderinc.
if (dissolve_is_masked(MODEL_MATRIX)) {
	// One distant point, so that triangles have no area and points and lines are clipped.
	VERTEX = vec3(1e8);
#ifdef DISSOLVE_WRITES_POSITION
	POSITION = vec4(2.0, 2.0, 2.0, 1.0);
#endif
}
