//! Overrides on server instances, which undo themselves on drop.
//!
//! Targets can nest, so an instance keeps a stack of claims. The newest materials win, and any claim hides.

use std::cell::RefCell;

use godot::classes::{GeometryInstance3D, Material, MeshInstance3D, RenderingServer, VisualInstance3D};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use crate::scene::Slot;

/// The claims on one instance, each with its ticket, oldest first.
type Stack = Vec<(u64, Override)>;

thread_local! {
    /// The last ticket, and each instance's claims.
    static CLAIMS: RefCell<(u64, FxHashMap<Rid, Stack>)> = RefCell::default();
}

#[derive(PartialEq)]
pub enum Override {
    /// Through the layer mask, which survives changes of visibility and leaving the tree.
    Hidden,
    /// A material for each surface of the mesh.
    Surfaces(Vec<Rid>),
    /// One material for all, as a MultiMesh takes no others.
    Whole(Rid),
    /// Another MultiMesh, whose mesh has the materials.
    Base(Rid),
}

pub struct Claim {
    slot: Slot,
    ticket: u64,
}

impl Claim {
    pub fn new(slot: Slot, wanted: Override) -> Self {
        let ticket = CLAIMS.with_borrow_mut(|(ticket, claims)| {
            *ticket += 1;
            claims.entry(slot.instance).or_default().push((*ticket, wanted));
            *ticket
        });
        let claim = Self { slot, ticket };
        claim.reassert();
        claim
    }

    pub fn node(&self) -> Option<Gd<Node3D>> {
        self.slot.node()
    }

    /// Applies it again, after the node's own setters have overwritten the server.
    pub fn reassert(&self) {
        CLAIMS.with_borrow(|(_, claims)| {
            let stack = &claims[&self.slot.instance];
            stack
                .iter()
                .filter(|(ticket, _)| *ticket == self.ticket)
                .for_each(|(_, own)| apply(self.slot, stack, own));
        });
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        CLAIMS.with_borrow_mut(|(_, claims)| {
            let Some(stack) = claims.get_mut(&self.slot.instance) else { return };
            if let Some(index) = stack.iter().position(|(ticket, _)| *ticket == self.ticket) {
                let (_, own) = stack.remove(index);
                apply(self.slot, stack, &own);
            }
            if stack.is_empty() {
                claims.remove(&self.slot.instance);
            }
        });
    }
}

/// Brings the server in line with `stack`, in the respect that `changed` concerns.
fn apply(slot: Slot, stack: &[(u64, Override)], changed: &Override) {
    let Ok(owner) = Gd::<Object>::try_from_instance_id(slot.owner) else { return };
    let mut server = RenderingServer::singleton();
    let mut overrides = stack.iter().rev().map(|(_, wanted)| wanted);
    if *changed == Override::Hidden {
        let layers = || owner.try_cast::<VisualInstance3D>().map_or(1, |node| node.get_layer_mask());
        let is_hidden = overrides.any(|wanted| *wanted == Override::Hidden);
        return set_layers(slot, if is_hidden { 0 } else { layers() });
    }

    let wanted = overrides.find(|wanted| **wanted != Override::Hidden);
    let node = owner.try_cast::<GeometryInstance3D>().ok();
    let rid = |material: Option<Gd<Material>>| material.map_or(Rid::Invalid, |material| material.get_rid());
    let (whole, overlay) = match (wanted, &node) {
        (Some(Override::Whole(material)), _) => (*material, Rid::Invalid),
        (None, Some(node)) => (rid(node.get_material_override()), rid(node.get_material_overlay())),
        _ => (Rid::Invalid, Rid::Invalid),
    };
    server.instance_geometry_set_material_override(slot.instance, whole);
    server.instance_geometry_set_material_overlay(slot.instance, overlay);
    match (wanted, changed, &node) {
        (Some(Override::Base(copy)), ..) => server.instance_set_base(slot.instance, *copy),
        (_, Override::Base(_), Some(node)) => server.instance_set_base(slot.instance, node.get_base()),
        _ => {}
    }
    if let Override::Surfaces(changed) = changed {
        let mesh_node = node.clone().and_then(|node| node.try_cast::<MeshInstance3D>().ok());
        let count = match (&mesh_node, node.as_ref().map(|node| node.get_base())) {
            (_, Some(Rid::Invalid)) => 0,
            (Some(node), _) => node.get_surface_override_material_count(),
            (None, Some(mesh)) => server.mesh_get_surface_count(mesh),
            (None, None) => changed.len() as i32,
        };
        for surface in 0..count {
            let material = match wanted {
                Some(Override::Surfaces(materials)) => {
                    materials.get(surface as usize).or(materials.last()).copied()
                }
                _ => mesh_node.as_ref().map(|node| rid(node.get_surface_override_material(surface))),
            };
            server.instance_set_surface_override_material(
                slot.instance,
                surface,
                material.unwrap_or(Rid::Invalid),
            );
        }
    }
    if wanted.is_none() {
        server.instance_set_extra_visibility_margin(
            slot.instance,
            node.map_or(0.0, |node| node.get_extra_cull_margin()),
        );
    }
}

/// Forward+ tests the present mask when it parts an instance from a light, so a mask changed in between leaves the
/// light with a dangling pointer. Hiding the instance parts them first.
fn set_layers(slot: Slot, layers: u32) {
    let mut server = RenderingServer::singleton();
    let is_visible = slot.node().is_some_and(|node| node.is_inside_tree() && node.is_visible_in_tree());
    if is_visible {
        server.instance_set_visible(slot.instance, false);
    }
    server.instance_set_layer_mask(slot.instance, layers);
    if is_visible {
        server.instance_set_visible(slot.instance, true);
    }
}
