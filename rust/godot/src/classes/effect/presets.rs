//! The `.tres` files in the addon's `presets` folder.

use godot::classes::ResourceLoader;
use godot::classes::resource_loader::CacheMode;
use godot::prelude::*;

use super::DissolveEffect;
use crate::engine::addon_folder;

fn folder() -> GString {
    addon_folder().path_join("presets")
}

pub fn names() -> Vec<String> {
    let files = ResourceLoader::singleton().list_directory(&folder());
    let mut names: Vec<String> = files
        .as_slice()
        .iter()
        .filter_map(|file| Some(file.to_string().strip_suffix(".tres")?.to_owned()))
        .collect();
    names.sort();
    names
}

pub fn load(name: &str) -> Option<Gd<DissolveEffect>> {
    let name = name.trim().to_lowercase().replace(['-', ' '], "_");
    let path = folder().path_join(&format!("{name}.tres"));
    let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    let mut loader = ResourceLoader::singleton();
    if !is_plain || !loader.exists(&path) {
        return None;
    }
    let loaded = loader.load_ex(&path).cache_mode(CacheMode::IGNORE).done()?;
    // A duplicate has no path, so a scene that stores it does not point at the preset's file.
    loaded.duplicate_resource_ex().deep_internal().done().try_cast().ok()
}
