// A card that turns to the camera, and shows the frame of an atlas that suits the direction.
shader_type spatial;

uniform sampler2D paint : source_color;
varying flat vec2 frame;

void vertex() {
	vec3 seen_from = (CAMERA_POSITION_WORLD - NODE_POSITION_WORLD) * mat3(MODEL_MATRIX);
	frame = 0.5 * step(0.0, seen_from.xz);
	MODELVIEW_MATRIX = VIEW_MATRIX * mat4(INV_VIEW_MATRIX[0], INV_VIEW_MATRIX[1], INV_VIEW_MATRIX[2], MODEL_MATRIX[3]);
}

void fragment() {
	ALBEDO = texture(paint, frame + 0.05 + UV * 0.4).rgb;
	ALPHA = float(abs(UV.x - 0.5) < 0.5 * UV.y);
	ALPHA_SCISSOR_THRESHOLD = 0.5;
}
