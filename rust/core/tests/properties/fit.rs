use dissolve_core::fit::scale_for;
use glam::vec3;

#[test]
fn sizes_are_sensible_for_things_of_any_shape() {
    let cases = [
        ("a character", vec3(0.6, 2.0, 0.4), 2.0),
        ("a coin", vec3(0.05, 0.004, 0.05), 0.05),
        ("a sword", vec3(0.16, 1.0, 0.03), 0.8),
        ("a wall", vec3(10.0, 3.0, 0.3), 10.0),
        ("a tower", vec3(8.0, 30.0, 8.0), 30.0),
        ("a town on its ground", vec3(2000.0, 20.0, 2000.0), 50.0),
        ("a point", vec3(0.0, 0.0, 0.0), 2.0),
    ];
    for (what, sides, size) in cases {
        assert!((2.0 * scale_for(sides) / size - 1.0).abs() < 1e-3, "{what} gets {}", scale_for(sides));
    }
}
