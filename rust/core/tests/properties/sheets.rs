use dissolve_core::geometry::Geometry;
use dissolve_core::sheets::are_sheets;
use glam::Vec3;
use proptest::prelude::*;

/// Some of the six faces of a box, each triangle with vertices of its own.
fn faces(size: Vec3, faces: std::ops::Range<usize>) -> Geometry {
    let whole = Geometry::shell(Vec3::ZERO, size);
    let corners = whole.triangles[2 * faces.start..2 * faces.end].as_flattened();
    let positions = corners.iter().map(|&corner| whole.positions[corner as usize]).collect();
    Geometry::new(positions, &[], dissolve_core::geometry::Topology::Triangles)
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn a_face_is_a_sheet_until_other_surfaces_close_it(size in prop::array::uniform3(1.0_f32..2.0), scale in -3_i32..4) {
        let size = Vec3::from(size) * 10.0_f32.powi(scale);
        let (lid, rest) = (faces(size, 0..1), faces(size, 1..6));
        prop_assert_eq!(are_sheets(&[&lid]), [true]);
        prop_assert_eq!(are_sheets(&[&rest]), [false]);
        prop_assert_eq!(are_sheets(&[&lid, &rest]), [false, false]);
        prop_assert_eq!(are_sheets(&[&Geometry::default()]), [false]);
    }
}
