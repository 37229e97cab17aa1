//! Lists what is drawn under a node, and tells when that list has changed.

use std::rc::Rc;

use glam::{Affine3A, Mat3A, Vec3A};
use godot::classes::{BoneAttachment3D, GridMap, Skeleton3D, Viewport, VisualInstance3D};
use godot::prelude::*;

use super::grid::Grid;
use super::tree_watch::TreeWatch;
use super::{Assets, Source};
use crate::engine::connection::Connection;
use crate::engine::convert::ToCore;
use crate::engine::optional::GridMapMethods;
use crate::engine::report;

/// Nodes in this group are left alone, with their children.
pub const IGNORE_GROUP: &str = "dissolve_ignore";
const MAX_PARTS: usize = 20_000;
const MAX_NODES: usize = 200_000;
const MAX_DEPTH: usize = 512;

/// Something drawn, and its place in a target.
#[derive(Clone)]
pub struct Entry {
    pub source: Rc<Source>,
    /// From its node's space to the target's frame, at rest.
    pub rest: Affine3A,
    /// It or an ancestor below the root is hidden. The root's own flag is left out, so that a target can be shown
    /// after its effect has begun.
    pub is_hidden: bool,
}

pub struct Listing {
    pub root: Gd<Node3D>,
    watch: TreeWatch,
    /// Each with its signature when it was listed.
    maps: Vec<(Gd<GridMap>, Option<u64>)>,
    /// To the maps and their libraries. New tiles' shaders take a deferred call to fetch, so polling is too late.
    connections: Vec<Connection>,
}

#[derive(Clone, Copy)]
struct Place {
    rest: Affine3A,
    is_hidden: bool,
    depth: usize,
    /// Its parent is a Node3D, so its transform is relative to that.
    is_relative: bool,
}

/// Whether effects on the ancestors of `node` leave it alone. A viewport's contents are a picture, not a part.
pub fn is_boundary(node: &Gd<Node>, ignore_group: &StringName) -> bool {
    node.is_in_group(ignore_group) || node.clone().try_cast::<Viewport>().is_ok()
}

/// A position and rotation, without scale or mirroring. `None` if it is not finite.
pub fn frame_of(placement: Affine3A) -> Option<Affine3A> {
    let up = placement.y_axis.normalize_or(Vec3A::Y);
    let right = up.cross(placement.z_axis).normalize_or(up.any_orthonormal_vector());
    placement
        .is_finite()
        .then(|| Affine3A { matrix3: Mat3A::from_cols(right, up, right.cross(up)), ..placement })
}

/// Whether it scales everything down to a point.
pub(super) fn is_collapsed(transform: &Affine3A) -> bool {
    transform.matrix3.abs_diff_eq(Mat3A::ZERO, 2e-5)
}

impl Listing {
    pub fn new(root: &Gd<Node3D>) -> Self {
        let watch = TreeWatch::new(root.instance_id(), vec![root.instance_id()]);
        Self { root: root.clone(), watch, maps: Vec::new(), connections: Vec::new() }
    }

    /// Whether it must be polled: a GridMap has no signal for its cells.
    pub fn has_maps(&self) -> bool {
        !self.maps.is_empty()
    }

    /// Whether [`Self::list`] should be called again.
    pub fn take_change(&self, assets: &Assets) -> bool {
        let has_changed = |(map, signature): &(Gd<GridMap>, Option<u64>)| {
            !map.is_instance_valid() || Grid::read(map, assets).map(|grid| grid.signature()) != *signature
        };
        self.watch.take_change() || self.maps.iter().any(has_changed)
    }

    /// Reads no mesh, so that a target past a limit is refused quickly. The root must exist.
    pub fn list(&mut self, assets: &Assets) -> Result<Vec<Entry>, String> {
        self.watch.take_change();
        self.maps.clear();
        self.connections.clear();
        let mut entries = Vec::new();
        for (node, Place { rest, is_hidden, .. }) in self.walk()? {
            let entry = |source| Entry { source, rest, is_hidden };
            match node.try_cast::<VisualInstance3D>() {
                Ok(visual) => entries.extend(Source::of_node(visual).map(entry)),
                Err(map) => {
                    let map = map.cast::<GridMap>();
                    let grid = Grid::read(&map, assets);
                    entries.extend(grid.iter().flat_map(Grid::sources).map(entry));
                    self.connections.push(self.watch.include(&map));
                    self.connections
                        .extend(map.get_mesh_library().map(|library| self.watch.include(&library)));
                    self.maps.push((map, grid.map(|grid| grid.signature())));
                }
            }
        }
        Ok(entries)
    }

    /// The visual instances and GridMaps, in the tree's order.
    fn walk(&self) -> Result<Vec<(Gd<Node3D>, Place)>, String> {
        // A node out of the tree has no global transform, and nothing of it is drawn.
        let is_in_tree = self.root.is_inside_tree();
        let global = |node: &Node3D| {
            if is_in_tree { node.get_global_transform().to_core() } else { Affine3A::IDENTITY }
        };
        let to_frame = frame_of(global(&self.root)).unwrap_or_default().inverse();
        let (ignore_group, mut found, mut visited) = (StringName::from(IGNORE_GROUP), Vec::new(), 0);
        let top = Place { rest: to_frame, is_hidden: false, depth: 0, is_relative: false };
        let mut stack = vec![(self.root.clone().upcast::<Node>(), top)];
        while let Some((node, mut place)) = stack.pop() {
            let spatial = node.clone().try_cast::<Node3D>().ok();
            let is_spatial = spatial.is_some();
            if let Some(spatial) = spatial {
                let is_relative = place.is_relative && !spatial.is_set_as_top_level();
                place.rest =
                    if is_relative { place.rest * local_rest(&spatial) } else { to_frame * global(&spatial) };
                // A target that grows from nothing is measured at the size that it is growing to.
                if place.depth == 0 && is_collapsed(&place.rest) {
                    place.rest.matrix3 = Mat3A::IDENTITY;
                }
                place.is_hidden =
                    place.depth > 0 && ((place.is_relative && place.is_hidden) || !spatial.is_visible());
                if spatial.clone().try_cast::<VisualInstance3D>().is_ok()
                    || spatial.clone().try_cast::<GridMap>().is_ok()
                {
                    found.push((spatial, place));
                }
            }
            let below = Place { depth: place.depth + 1, is_relative: is_spatial, ..place };
            let children = (0..node.get_child_count()).rev().filter_map(|index| node.get_child(index));
            stack.extend(
                children.filter(|child| !is_boundary(child, &ignore_group)).map(|child| (child, below)),
            );
            visited += 1;
            let counts = [
                (found.len(), MAX_PARTS, "parts"),
                (visited, MAX_NODES, "nodes"),
                (place.depth, MAX_DEPTH, "levels"),
            ];
            if let Some((_, limit, what)) = counts.into_iter().find(|(count, limit, _)| count > limit) {
                return Err(format!(
                    "the target {} has more than {limit} {what}",
                    report::node_name(&self.root)
                ));
            }
        }
        Ok(found)
    }
}

/// A node's own transform; or for a BoneAttachment3D, that of its bone at rest.
fn local_rest(node: &Gd<Node3D>) -> Affine3A {
    let bone_rest = || {
        let bone = node.clone().try_cast::<BoneAttachment3D>().ok()?.get_bone_idx();
        let skeleton = node.get_parent()?.try_cast::<Skeleton3D>().ok()?;
        (0..skeleton.get_bone_count()).contains(&bone).then(|| skeleton.get_bone_global_rest(bone))
    };
    bone_rest().unwrap_or_else(|| node.get_transform()).to_core()
}
