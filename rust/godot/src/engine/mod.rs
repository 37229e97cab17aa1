//! Plumbing over the engine's bindings, which knows nothing of effects.

pub mod connection;
pub mod convert;
pub mod optional;
pub mod report;
pub mod resource_cache;

use godot::classes::{DisplayServer, Engine, GDExtensionManager, RenderingServer};
use godot::prelude::*;

pub fn scene_tree() -> Option<Gd<SceneTree>> {
    Engine::singleton().get_main_loop()?.try_cast().ok()
}

/// That of the `.gdextension` file, wherever the addon was put.
pub fn addon_folder() -> GString {
    let extensions = GDExtensionManager::singleton().get_loaded_extensions();
    let ours = extensions.as_slice().iter().find(|path| path.get_file() == "dissolve.gdextension");
    ours.map(|path| path.get_base_dir()).unwrap_or_default()
}

pub fn is_editor() -> bool {
    Engine::singleton().is_editor_hint()
}

/// A headless server runs effects, but makes no materials or instances.
pub fn is_headless() -> bool {
    DisplayServer::singleton().get_name() == "headless"
}

/// The varyings that Forward+ or Mobile leaves to a shader on this device. Compatibility sets no limit of its own.
pub fn free_varyings() -> usize {
    // `LIMIT_MAX_SHADER_VARYINGS`, which has no name in the API, and those that the renderers take for themselves.
    const LIMIT: i32 = 48;
    const RESERVED: usize = 15;
    // By name, so that RenderingDevice is not bound.
    let device = RenderingServer::singleton().call("get_rendering_device", &[]).try_to::<Gd<Object>>();
    let limit = device.ok().map(|mut device| device.call("limit_get", vslice![LIMIT]).to::<i64>() as usize);
    limit.filter(|&limit| limit > RESERVED).map_or(usize::MAX, |limit| limit - RESERVED)
}

/// `node` and its ancestors.
pub fn ancestors(node: Gd<Node>) -> impl Iterator<Item = Gd<Node>> {
    std::iter::successors(Some(node), |node| node.get_parent())
}

/// The scenario that a node is drawn in; invalid out of the tree.
pub fn scenario_of(node: &Node3D) -> Rid {
    let world = node.is_inside_tree().then(|| node.get_world_3d()).flatten();
    world.map_or(Rid::Invalid, |world| world.get_scenario())
}

pub fn hash_of(value: impl std::hash::Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, value)
}
