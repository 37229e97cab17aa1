//! What draws one pass of a surface.

use std::rc::Rc;

use godot::classes::{GeometryInstance3D, Material};
use godot::prelude::*;

use super::Source;

/// Real chains have two or three passes.
const MAX_PASSES: usize = 16;

#[derive(Clone, Default, PartialEq)]
pub struct Look {
    /// `None` for the engine's default material.
    pub material: Option<Gd<Material>>,
    /// Shader parameters that replace the material's own, for a sprite or a label.
    pub overrides: Vec<(&'static str, Variant)>,
    /// Set where it draws a copy of this node, whose instance uniforms it then has as its own.
    pub copied_node: Option<InstanceId>,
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
        passes(material).map(|material| Self { material: Some(material), ..Self::default() })
    }

    /// The same for a copy of `source`.
    pub fn for_copy_of(&self, source: &Source) -> Self {
        Self { copied_node: Some(source.node.instance_id_unchecked()), ..self.clone() }
    }

    /// The value that the copied node has for an instance uniform; nil if it has none.
    pub fn instance_parameter(&self, name: &StringName) -> Variant {
        let node =
            self.copied_node.and_then(|node| Gd::<GeometryInstance3D>::try_from_instance_id(node).ok());
        node.map(|node| node.get_instance_shader_parameter(name)).unwrap_or_default()
    }
}
