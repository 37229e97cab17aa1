//! Puts an owner's decision on the server, in the way that its kind of part needs.

use std::rc::Rc;

use glam::{Affine3A, Mat4};
use godot::classes::MultiMesh;
use godot::classes::multi_mesh::TransformFormat;
use godot::prelude::*;

use super::originals::Originals;
use super::overrides::{Assignment, Hiding, MaterialOverride};
use super::tile_masks::{MaskedCells, TileMasks};
use super::{Materials, Proxy};
use crate::engine::scenario_of;
use crate::scene::{Assets, Kind, Source};

/// Dropping it shows the part as the game has it. It must be dropped before the materials that it was given.
pub(super) enum Output {
    /// The part's own instance.
    Instance { materials: Option<MaterialOverride>, hiding: Option<Hiding> },
    /// The map's tiles are masked, and a copy of them is drawn unless they are hidden.
    Cells { copy: Option<PartProxy>, mask: MaskedCells, is_hidden: bool },
}

impl Output {
    pub fn new(source: &Rc<Source>, masks: &TileMasks, originals: &Originals) -> Self {
        match masks.mask(source, originals) {
            Some(mask) => Self::Cells { copy: None, mask, is_hidden: false },
            None => Self::Instance { materials: None, hiding: None },
        }
    }

    pub fn set_hidden(&mut self, source: &Rc<Source>, wanted: bool) {
        match self {
            Self::Instance { hiding: Some(hiding), .. } if wanted => hiding.apply(),
            Self::Instance { hiding, .. } => *hiding = wanted.then(|| Hiding::new(source)),
            Self::Cells { copy, is_hidden, .. } => {
                *is_hidden = wanted;
                copy.iter_mut().filter(|_| wanted).for_each(|copy| copy.proxy.place(None));
            }
        }
    }

    pub fn is_hidden(&self) -> bool {
        matches!(self, Self::Instance { hiding: Some(_), .. } | Self::Cells { is_hidden: true, .. })
    }

    pub fn clear_materials(&mut self) {
        match self {
            Self::Instance { materials, .. } => *materials = None,
            Self::Cells { copy, .. } => *copy = None,
        }
    }

    /// They are drawn from the next [`Self::refresh`] on.
    pub fn set_materials(&mut self, source: &Rc<Source>, new: &Materials, assets: &Assets) {
        self.clear_materials();
        match self {
            Self::Cells { copy, .. } => *copy = Some(PartProxy::new(source, new, assets)),
            Self::Instance { materials, .. } => {
                *materials = Some(MaterialOverride::new(
                    source,
                    assignment(new, multimesh_of(source).as_ref(), assets),
                ))
            }
        }
    }

    /// Runs before each frame in which it is not hidden. `margin` is given when a cut has moved.
    pub fn refresh(&mut self, source: &Source, margin: Option<f32>) {
        match self {
            Self::Instance { materials: Some(materials), .. } => {
                materials.apply();
                margin
                    .filter(|&margin| margin > 0.0)
                    .into_iter()
                    .for_each(|margin| materials.set_margin(margin));
            }
            Self::Cells { copy: Some(PartProxy { proxy, .. }), mask, .. } => {
                proxy.set_scenario(scenario_of(&source.node));
                proxy.place(source.transform().filter(|_| mask.is_on() && source.is_visible()));
                margin.into_iter().for_each(|margin| proxy.set_margin(margin));
            }
            _ => {}
        }
    }
}

/// A proxy that draws a whole part with other materials.
pub struct PartProxy {
    pub proxy: Proxy,
    _assignment: Assignment,
    _multimesh: Option<Gd<MultiMesh>>,
}

impl PartProxy {
    /// The source must be alive.
    pub fn new(source: &Source, materials: &Materials, assets: &Assets) -> Self {
        let multimesh = multimesh_of(source);
        let base = match (&multimesh, &source.geometry) {
            (Some(multimesh), _) => multimesh.get_rid(),
            (None, Some(node)) => node.get_base(),
            (None, None) => source.mesh().map_or(Rid::Invalid, |mesh| mesh.get_rid()),
        };
        let (proxy, assignment) = (Proxy::new(base), assignment(materials, multimesh.as_ref(), assets));
        proxy.imitate(source);
        assignment.apply(proxy.instance);
        Self { proxy, _assignment: assignment, _multimesh: multimesh }
    }
}

fn assignment(materials: &Materials, multimesh: Option<&Gd<MultiMesh>>, assets: &Assets) -> Assignment {
    multimesh.map_or_else(
        || Assignment::for_mesh(materials),
        |multimesh| Assignment::for_multimesh(materials, multimesh, assets),
    )
}

/// A node's own MultiMesh, or a new one for a group of cells.
fn multimesh_of(source: &Source) -> Option<Gd<MultiMesh>> {
    let group = match &source.kind {
        Kind::MultiMesh(node) => return node.get_multimesh(),
        Kind::Cells(group) => group,
        _ => return None,
    };
    let rows = |&transform: &Affine3A| (0..3).flat_map(move |row| Mat4::from(transform).row(row).to_array());
    let mut multimesh = MultiMesh::new_gd();
    multimesh.set_transform_format(TransformFormat::TRANSFORM_3D);
    multimesh.set_mesh(&group.tile.mesh);
    multimesh.set_instance_count(group.transforms.len() as i32);
    multimesh.set_buffer(&group.transforms.iter().flat_map(rows).collect());
    Some(multimesh)
}
