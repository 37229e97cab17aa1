//! Places in the checkout, and copying between them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;
use xshell::{Shell, cmd};

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("xtask is two levels down").to_owned()
}

pub fn addon() -> PathBuf {
    root().join("addons/dissolve")
}

/// A place for what the tasks make.
pub fn scratch(name: &str) -> PathBuf {
    root().join("target").join(name)
}

/// A shell in the checkout's root.
pub fn shell() -> Result<Shell> {
    let shell = Shell::new()?;
    shell.change_dir(root());
    Ok(shell)
}

pub fn cargo_metadata() -> Result<serde_json::Value> {
    let shell = shell()?;
    Ok(serde_json::from_str(&cmd!(shell, "cargo metadata --format-version 1").read()?)?)
}

/// The files under `folder` in order, relative to it, without Godot's own cache.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_shown = |entry: &walkdir::DirEntry| entry.file_name() != ".godot";
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown);
    let entries: Vec<_> = entries.collect::<Result<_, _>>()?;
    entries
        .iter()
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| Ok(entry.path().strip_prefix(folder)?.to_owned()))
        .collect()
}

pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    Ok(Shell::new()?.write_file(path, contents)?)
}

/// Makes a new file, as overwriting a library in place would crash an editor that has it loaded.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    remove(to)?;
    fs::create_dir_all(to.parent().context("a file has a folder")?)?;
    fs::copy(from, to).map(drop).with_context(|| format!("copying {} to {}", from.display(), to.display()))
}

pub fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    list(from)?.iter().try_for_each(|file| copy(&from.join(file), &to.join(file)))
}

/// Removes a file or folder, if there is one.
pub fn remove(path: &Path) -> Result<()> {
    Ok(Shell::new()?.remove_path(path)?)
}
