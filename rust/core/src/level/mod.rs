//! A snapshot of the level around an effect, which dots collide with.

mod heightmap;
mod survey;

pub use self::heightmap::Heightmap;
pub(crate) use self::heightmap::Step;
pub use self::survey::{Area, Colliders, Ground, Survey};
