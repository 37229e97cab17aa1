//! Puts together Godot projects that hold the addon.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::files;

/// For a staged project that is exported. Converting would change the tests' fixtures, and load their scenes.
pub const EXPORT_AS_TEXT: &str = "[editor]\nexport/convert_text_resources_to_binary=false\n";

/// Copies the built addon into `project`.
pub fn install_addon(project: &Path) -> Result<()> {
    files::remove(&project.join("addons/dissolve"))?;
    files::copy_folder(&files::addon(), &project.join("addons/dissolve"))?;
    list_extension(project)
}

/// A game loads only the extensions on this list, and a first headless import that finds a new one aborts on exit.
pub fn list_extension(project: &Path) -> Result<()> {
    files::write(&project.join(".godot/extension_list.cfg"), "res://addons/dissolve/dissolve.gdextension\n")
}

/// A fresh copy of the gallery with the tests in it, which starts in `main_scene` and has further `settings`.
pub fn stage(name: &str, main_scene: &str, settings: &str) -> Result<PathBuf> {
    let project = files::scratch("projects").join(name);
    files::remove(&project)?;
    files::copy_folder(&files::root().join("godot_project"), &project)?;
    files::copy_folder(&files::root().join("tests"), &project.join("tests"))?;
    install_addon(&project)?;
    files::write(&project.join(".godot/global_script_class_cache.cfg"), "list=[]\n")?;
    // Of two values of one setting, the later holds.
    let own = std::fs::read_to_string(project.join("project.godot"))?;
    files::write(
        &project.join("project.godot"),
        format!("{own}\n[application]\nrun/main_scene=\"{main_scene}\"\n{settings}"),
    )?;
    Ok(project)
}

/// The folder of glTF files that the further tests, benchmarks and pictures use, as an argument for a script.
pub fn models_argument() -> Result<Option<String>> {
    let Some(folder) = std::env::var_os("DISSOLVE_MODELS").filter(|folder| !folder.is_empty()) else {
        return Ok(None);
    };
    let folder = std::path::absolute(folder)?;
    anyhow::ensure!(folder.is_dir(), "DISSOLVE_MODELS names {}, which is not a folder", folder.display());
    Ok(Some(format!("--models={}", folder.display())))
}
