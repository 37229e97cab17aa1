//! Reads the user's scene into the core's terms. Nothing here changes what is drawn.

mod albedo;
mod assets;
mod backlog;
mod drawn;
mod flats;
mod grid_bake;
mod look;
mod meshes;
mod part;
mod resource_cache;
mod skin;
mod survey;
mod target;
mod textures;

pub use self::assets::Assets;
pub use self::grid_bake::GridBake;
pub use self::look::Look;
pub use self::meshes::array_at;
pub use self::part::{Kind, Part, Slot};
pub use self::resource_cache::ResourceCache;
pub use self::survey::{Sampling, Survey};
pub use self::target::{Detail, IGNORE_GROUP, Target};
pub use self::textures::rest_texture;
