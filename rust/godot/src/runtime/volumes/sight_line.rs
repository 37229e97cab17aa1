//! Stands a sight line on its character's feet, and finds the cameras that may look along it.

use dissolve_core::volume::{Shape, Volume};
use glam::{Affine3A, Vec3};
use godot::classes::camera_3d::ProjectionType;
use godot::classes::{Mesh, Viewport, VisualInstance3D};
use godot::prelude::*;

use crate::engine::convert::ToCore;
use crate::engine::{ancestors, scenario_of};

/// What a sight line looks at: the nearest body above it, or else its parent, unless that is the scene's root.
pub(super) fn character_of(volume: &Gd<Node3D>) -> Option<Gd<Node>> {
    let parent = volume.get_parent()?;
    let is_viewport = |node: &Gd<Node>| node.is_class("Viewport");
    let tree = volume.get_tree();
    let is_under_root = parent.get_parent() == tree.get_root().map(Gd::upcast);
    let is_scene =
        is_viewport(&parent) || is_under_root || tree.get_edited_scene_root().as_ref() == Some(&parent);
    let mut above = ancestors(parent.clone()).take_while(|node| !is_viewport(node));
    above.find(|node| node.is_class("CollisionObject3D")).or((!is_scene).then_some(parent))
}

/// The height of the lowest point of a body's shapes; or with none, of what the node or its children draw.
fn lowest_point(character: &Gd<Node>) -> Option<f32> {
    let nodes = || character.get_children().iter_shared().chain([character.clone()]).collect::<Vec<_>>();
    let lowest = |bounds_of: &dyn Fn(&Gd<Node>) -> Option<Aabb>| {
        let bottom = |node: Gd<Node>| {
            let bounds = bounds_of(&node)?;
            Some((node.try_cast::<Node3D>().ok()?.get_global_transform() * bounds).position.y)
        };
        nodes().into_iter().filter_map(bottom).reduce(f32::min)
    };
    let of_shape = |node: &Gd<Node>| {
        node.is_class("CollisionShape3D").then_some(())?;
        let mut shape = node.get("shape").try_to::<Gd<Resource>>().ok()?;
        Some(shape.call("get_debug_mesh", &[]).try_to::<Gd<Mesh>>().ok()?.get_aabb())
    };
    let of_drawing = |node: &Gd<Node>| {
        let drawn = node.clone().try_cast::<VisualInstance3D>().ok();
        drawn
            .filter(|drawn| drawn.is_class("MeshInstance3D") || drawn.is_class("SpriteBase3D"))
            .map(|drawn| drawn.get_aabb())
    };
    lowest(&of_shape).or_else(|| lowest(&of_drawing))
}

/// `placement` is where `volume` is drawn, which lags its transform under physics interpolation.
pub(super) fn place(shape: Shape, volume: &Gd<Node3D>, placement: Affine3A) -> Option<Volume> {
    let feet = character_of(volume).as_ref().and_then(lowest_point);
    let drop = feet.map_or(0.0, |feet| volume.get_global_position().y - feet);
    Volume::sight_line(shape, Vec3::from(placement.translation) - Vec3::Y * drop, placement.y_axis.length())
}

/// A box from `volume` to each camera that looks into one of the `scenarios`.
pub(super) fn reaches(volume: &Volume, node: &Gd<Node3D>, scenarios: &[Rid]) -> Vec<Volume> {
    let reach = |viewport: Gd<Node>| {
        let camera = viewport.try_cast::<Viewport>().ok()?.get_camera_3d()?;
        scenarios.contains(&scenario_of(&camera)).then_some(())?;
        let eye = camera.get_camera_transform().to_core();
        let is_parallel = camera.get_projection() == ProjectionType::ORTHOGONAL;
        volume.seen_from(eye.translation.into(), is_parallel.then_some(eye.z_axis.into()))
    };
    node.get_tree().get_nodes_in_group("_viewports").iter_shared().filter_map(reach).collect()
}
