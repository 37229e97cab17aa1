//! Builds the extension.

mod inspect;
mod release;

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

pub use self::release::Release;
use crate::{files, tools};

/// Where in the addon `dissolve.gdextension` looks for a target triple's library.
fn place(triple: &str) -> Result<PathBuf> {
    let architecture = triple.split('-').next().unwrap_or_default();
    let systems = [
        ("android", format!("android-{architecture}/libdissolve.so")),
        ("linux", format!("linux-{architecture}/libdissolve.so")),
        ("windows", format!("windows-{architecture}/dissolve.dll")),
        ("darwin", "macos/libdissolve.dylib".to_owned()),
        ("ios", format!("ios-{architecture}/libdissolve.dylib")),
    ];
    let place = systems.into_iter().find(|(system, _)| triple.contains(system));
    Ok(PathBuf::from("bin").join(place.with_context(|| format!("`build` makes no library for {triple}"))?.1))
}

/// Where Cargo puts what it builds.
fn cargo_output(shell: &Shell) -> PathBuf {
    shell.var_os("CARGO_TARGET_DIR").map_or_else(|| files::scratch(""), |folder| files::root().join(folder))
}

/// Builds into the addon with this machine's own linker, for it or for a `target` triple.
pub fn build(target: Option<&str>) -> Result<()> {
    let shell = files::shell()?;
    let triple = target
        .map_or_else(|| cmd!(shell, "rustc --print host-tuple").read(), |triple| Ok(triple.to_owned()))?;
    let (place, flags) = (place(&triple)?, target.map(|triple| format!("--target={triple}")));
    tools::add_rust_targets(&shell, &[&triple])?;
    cmd!(shell, "cargo build --release --package dissolve {flags...}").run()?;
    let built = cargo_output(&shell).join(target.unwrap_or("")).join("release");
    files::copy(&built.join(place.file_name().unwrap_or_default()), &files::addon().join(place))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_library_goes_where_the_manifest_looks() {
        let manifest = std::fs::read_to_string(files::addon().join("dissolve.gdextension")).unwrap();
        let others =
            ["aarch64-pc-windows-msvc", "aarch64-linux-android", "x86_64-linux-android", "aarch64-apple-ios"];
        let places = Release::ALL.map(|release| release.place().unwrap()).into_iter();
        let places: Vec<_> = places.chain(others.map(|triple| place(triple).unwrap())).collect();
        let entries: Vec<_> = manifest.lines().filter_map(|line| line.split_once(" = \"bin/")).collect();
        assert_eq!(entries.len(), places.len());
        for (tags, file) in entries {
            assert!(places.contains(&PathBuf::from("bin").join(file.trim_end_matches('"'))), "{file}");
            // A double-precision Godot would load it and panic.
            assert!(tags.split('.').any(|tag| tag == "single"), "{tags}");
        }
    }
}
