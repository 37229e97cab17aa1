//! Reads the user's scene into the core's terms, part by part. Nothing here changes what is drawn.

mod albedo;
mod assets;
mod attributes;
mod backlog;
mod camera;
mod flats;
pub mod grid;
pub mod instances;
mod listing;
mod look;
mod meshes;
mod model_cache;
mod part;
mod reader;
mod section;
mod skin;
mod source;
mod target;
pub mod textures;
pub mod tree_watch;

pub use self::albedo::FAINT;
pub use self::assets::Assets;
pub use self::attributes::{Attributes, SpotTexels};
pub use self::camera::{camera_of, screen_share};
pub use self::listing::{IGNORE_GROUP, Listing, is_boundary};
pub use self::look::{Look, Looks};
pub use self::meshes::{CUSTOMS, array_at, holds_bytes};
pub use self::model_cache::Sampling;
pub use self::part::Part;
pub use self::reader::ReadOptions;
pub use self::section::{Section, SectionId};
pub use self::source::{Kind, PartId, Source};
pub use self::target::{Change, Scope, Target};
