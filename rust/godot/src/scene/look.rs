//! What draws one pass of a surface.

use godot::classes::Material;
use godot::prelude::*;

/// Real chains have two or three passes.
const MOST_PASSES: usize = 16;

#[derive(Clone, PartialEq)]
pub struct Look {
    /// Gives the shader and the render priority; `None` for the engine's default material.
    pub material: Option<Gd<Material>>,
    /// The server's material that holds the parameters, where that is not `material` itself.
    pub parameters: Option<Rid>,
}

impl Look {
    /// `material` and its next passes.
    pub fn chain(material: Option<Gd<Material>>) -> impl Iterator<Item = Self> {
        let passes = std::iter::successors(material, |material| material.get_next_pass());
        passes.take(MOST_PASSES).map(|material| Self { material: Some(material), parameters: None })
    }
}
