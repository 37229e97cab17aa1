//! The camera that a target is seen through, and what it sees.

use glam::Vec3;
use godot::classes::camera_3d::ProjectionType;
use godot::classes::{Camera3D, EditorInterface, GeometryInstance3D, RenderingServer};
use godot::prelude::*;

use super::Source;
use crate::engine::convert::ToCore;
use crate::engine::is_editor;

/// An instance with more `transparency` than this counts as unseen.
const FADED: f32 = 0.9;
/// What is behind the camera counts this much, as the camera may turn.
const BEHIND: f32 = 0.1;

/// That of the node's viewport; or in the editor, of its first view.
pub fn camera_of(node: &Node3D) -> Option<Gd<Camera3D>> {
    let viewport = match is_editor() {
        true => EditorInterface::singleton().get_editor_viewport_3d().map(Gd::upcast),
        false => node.get_viewport(),
    };
    viewport?.get_camera_3d().filter(|camera| camera.is_inside_tree())
}

/// Roughly the share of the screen that a ball covers. With no camera, it is taken to be ten metres away.
pub fn screen_share(camera: Option<&Camera3D>, centre: Vec3, radius: f32) -> f32 {
    let (half_height, factor) = camera.map_or((10.0, 1.0), |camera| {
        let placement = camera.get_camera_transform().to_core();
        let offset = centre - Vec3::from(placement.translation);
        let half_height = match camera.get_projection() {
            ProjectionType::ORTHOGONAL => camera.get_size() / 2.0,
            _ => offset.length() * (camera.get_fov().to_radians() / 2.0).tan(),
        };
        (half_height, if offset.dot(placement.z_axis.into()) > radius { BEHIND } else { 1.0 })
    });
    ((radius / half_height).powi(2).min(1.0) * factor).max(1e-9)
}

/// Whether `source` is faded out, or is a level of detail for another distance. It must be alive.
pub(super) fn is_faded_or_out_of_range(source: &Source, camera: Option<&Camera3D>) -> bool {
    let Some(node) = source.geometry.as_deref().filter(|node| node.is_inside_tree()) else { return false };
    // Only Forward+ draws an instance's transparency.
    let is_faded = node.get_transparency() > FADED
        && RenderingServer::singleton().get_current_rendering_method() == "forward_plus";
    let is_out_of_range = |camera| {
        let parent = Some(node.get_visibility_parent()).filter(|path| !path.is_empty());
        let parent = parent.and_then(|path| node.try_get_node_as::<GeometryInstance3D>(&path));
        // A visibility parent stands in for its children unless it is too near to be drawn itself.
        range_order(node, camera).is_ne() || parent.is_some_and(|parent| range_order(&parent, camera).is_ge())
    };
    is_faded || camera.is_some_and(is_out_of_range)
}

/// Whether the camera is nearer than the node's visibility range, within it, or beyond it.
fn range_order(node: &GeometryInstance3D, camera: &Camera3D) -> std::cmp::Ordering {
    let (begin, end) = (node.get_visibility_range_begin(), node.get_visibility_range_end());
    if begin <= 0.0 && end <= 0.0 {
        return std::cmp::Ordering::Equal;
    }
    let distance =
        (node.get_global_transform() * node.get_aabb().center()).distance_to(camera.get_global_position());
    (end > 0.0 && distance > end).cmp(&(distance < begin))
}
