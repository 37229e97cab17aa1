use dissolve_core::tile_table::{Layout, TileTable};
use glam::{Affine3A, IVec3, Vec3, Vec4};
use proptest::prelude::*;

#[test]
fn a_layout_changes_its_own_texels_once() {
    let (mut table, layout) =
        (TileTable::new(2, &[]), Layout { to_cell: Affine3A::from_translation(Vec3::X), pivot: Vec3::Y });
    assert!(table.set_layout(1, layout) && !table.set_layout(1, layout));
    assert_eq!(
        table.texels[3..9],
        [Vec4::ZERO, Vec4::X + Vec4::W, Vec4::Y, Vec4::Z, Vec4::Y + Vec4::W, Vec4::ZERO]
    );
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn a_solid_block_of_cells_is_stored_with_short_searches(corner in any::<[i16; 3]>(), sides in [1_i32..60, 1..4, 1..60]) {
        let (corner, count) = (IVec3::from(corner.map(i32::from)), sides.iter().product::<i32>());
        let cell = |index: i32| corner + IVec3::new(index % sides[0], index / sides[0] % sides[1], index / sides[0] / sides[1]);
        let table = TileTable::new(1, &(0..count).map(|index| (0, cell(index))).collect::<Vec<_>>());
        let runs: Vec<usize> = table.texels[4..].split(|slot| slot.w == 0.0).map(<[Vec4]>::len).collect();
        prop_assert_eq!(runs.iter().sum::<usize>(), count as usize);
        prop_assert!(runs.iter().all(|&run| run < 100));
    }
}
