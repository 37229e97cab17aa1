// Spliced in at the start of fragment() where an interior has stopped back faces being culled. That makes the engine
// turn the normals of all that it takes for back faces, which on a mirrored instance are the front ones.
if (determinant(mat3(MODEL_MATRIX)) < 0.0) {
	NORMAL = -NORMAL;
}
