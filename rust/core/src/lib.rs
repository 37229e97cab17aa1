//! Dissolve's mathematics: the field, sampling, skinning, dots and shader splicing.
//!
//! Nothing here knows what a node is. Lengths are metres and times are seconds.

pub mod albedo;
pub mod body;
pub mod budget;
pub mod chunks;
pub mod dots;
pub mod field;
pub mod fit;
pub mod fracture;
pub mod geometry;
pub mod hits;
mod lanes;
pub mod level;
pub mod marks;
pub mod morph;
pub mod noise_volume;
pub mod phase;
pub mod posed;
pub mod sampling;
pub mod shader;
pub mod sheets;
mod shells;
pub mod thinning;
pub mod tile_table;
pub mod volume;
pub mod warp;
pub mod workers;
