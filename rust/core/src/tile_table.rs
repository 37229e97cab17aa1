//! The table that tells a shader which tiles of a GridMap not to draw. `tile_mask.gdshaderinc` reads it.
//!
//! It starts with four texels for each layout, and goes on with a hash table of cells.

use glam::{Affine3A, IVec3, Mat4, Vec3, Vec4};

/// How the tiles of one item of one map are placed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    /// From the world to cell coordinates, which are whole at a cell's origin.
    pub to_cell: Affine3A,
    /// The cell's origin in the space of the tile's mesh.
    pub pivot: Vec3,
}

/// A set of cells for each of some layouts.
#[derive(Debug)]
pub struct TileTable {
    /// What the shader reads.
    pub texels: Vec<Vec4>,
    /// The number of layouts, and of slots for cells.
    pub sizes: [usize; 2],
}

impl TileTable {
    /// Each of `cells` comes with the index of its layout, below `layouts`.
    pub fn new(layouts: usize, cells: &[(usize, IVec3)]) -> Self {
        // At most half full, so that a search soon meets an empty slot.
        let slots = (2 * cells.len() + 1).next_power_of_two().max(64);
        let mut texels = vec![Vec4::ZERO; 4 * layouts + slots];
        let table = &mut texels[4 * layouts..];
        for &(layout, cell) in cells {
            let mut slot = hash(cell) % slots;
            while table[slot].w != 0.0 {
                slot = (slot + 1) % slots;
            }
            table[slot] = cell.as_vec3().extend(layout as f32 + 1.0);
        }
        Self { texels, sizes: [layouts, slots] }
    }

    /// Says whether that changed the table.
    pub fn set_layout(&mut self, index: usize, layout: Layout) -> bool {
        let rows = Mat4::from(layout.to_cell);
        let texels = [rows.row(0), rows.row(1), rows.row(2), layout.pivot.extend(1.0)];
        let known = &mut self.texels[4 * index..][..4];
        let has_changed = *known != texels;
        known.copy_from_slice(&texels);
        has_changed
    }
}

/// `dissolve_cell_hash` is the shader's twin.
pub(crate) fn hash(cell: IVec3) -> usize {
    let mixed = cell.as_uvec3().wrapping_mul([73_856_093, 19_349_663, 83_492_791].into());
    let sum = mixed.x.wrapping_add(mixed.y).wrapping_add(mixed.z);
    ((sum ^ (sum >> 15)).wrapping_mul(739_982_445) >> 8) as usize
}
