//! Cuts and hides surfaces, through the rendering server alone, so that nothing of it is saved or replicated.

mod cut;
mod fade;
mod fingerprint;
mod hit_set;
mod materials;
mod noise;
mod originals;
mod output;
mod overrides;
mod owner;
mod owners;
mod programs;
mod proxy;
mod shader_probe;
mod spliced_material;
mod spot_query;
mod tile_masks;
mod uniforms;

pub use self::cut::{Cut, Holes};
pub use self::hit_set::HitSet;
pub use self::materials::{MaterialCache, Materials, PlacedCut, RestSource};
pub use self::noise::NoiseTextures;
pub use self::output::PartProxy;
pub use self::overrides::Assignment;
pub use self::owner::{PartCut, Request, Visibility};
pub use self::owners::{Claim, Owners};
pub use self::proxy::{Proxy, set_layers};
pub use self::spot_query::{Answers, SpotQuery};
