/// Texels along each side of a baked volume.
pub const SIDE: usize = 64;
/// Noise cells along each side of a baked volume.
pub const CELLS: usize = 8;
