//! What draws one pass of a surface.

use std::rc::Rc;

use godot::classes::Material;
use godot::prelude::*;

/// Real chains have two or three passes.
const MAX_PASSES: usize = 16;

#[derive(Clone, Default, PartialEq)]
pub struct Look {
    /// `None` for the engine's default material.
    pub material: Option<Gd<Material>>,
    /// Shader parameters that replace the material's own, for a sprite or a label.
    pub overrides: Vec<(&'static str, Variant)>,
}

/// For each surface of a part, its passes in order, those of the overlay included.
pub type Looks = Rc<[Vec<Look>]>;

/// `material` and its next passes.
pub fn passes(material: Option<Gd<Material>>) -> impl Iterator<Item = Gd<Material>> {
    std::iter::successors(material, |material| material.get_next_pass()).take(MAX_PASSES)
}

impl Look {
    /// One for each of [`passes`].
    pub fn chain(material: Option<Gd<Material>>) -> impl Iterator<Item = Self> {
        passes(material).map(|material| Self { material: Some(material), overrides: Vec::new() })
    }
}
