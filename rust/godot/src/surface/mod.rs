//! Cuts and hides surfaces, through the rendering server alone, so that nothing of it is saved or replicated.

mod ambience;
mod claims;
mod cut;
mod fingerprint;
mod ghost;
mod noise;
mod originals;
mod probe;
mod programs;
mod uniforms;

pub use self::ambience::Ambience;
pub use self::claims::{Claim, Override};
pub use self::cut::{Cut, RestSource, Wearer};
pub use self::ghost::Ghost;
pub use self::noise::NoiseTextures;
pub use self::originals::Originals;
pub use self::uniforms::{Dress, Edge, gradient_texture};
