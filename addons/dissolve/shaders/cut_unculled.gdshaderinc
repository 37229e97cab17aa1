// Spliced in at the start of fragment() where an interior has stopped back faces being culled. That makes the engine
// turn the normals of all that it takes for back faces, which in a mirrored picture are the front ones.
if (dissolve_is_mirrored(MODEL_MATRIX, VIEW_MATRIX, PROJECTION_MATRIX, OUTPUT_IS_SRGB)) {
	NORMAL = -NORMAL;
}
