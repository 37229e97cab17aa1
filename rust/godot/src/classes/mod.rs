//! The classes that users see. They check arguments and pass them on.

mod controller;
mod editor_plugin;
mod effect;
mod hit_data;
mod one_liners;
mod player;
mod sim;
mod volume;

pub use self::controller::DissolveController;
pub use self::effect::DissolveEffect;
