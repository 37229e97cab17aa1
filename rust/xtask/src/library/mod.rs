//! Builds the extension into the addon.

use anyhow::{Context, Result};
use xshell::cmd;

use crate::files;

/// The folder under `bin` that `dissolve.gdextension` names for a target triple, and the library's file name.
fn place(triple: &str) -> Option<(String, &'static str)> {
    let architecture = triple.split('-').next()?;
    let systems = [
        ("android", format!("android-{architecture}"), "libdissolve.so"),
        ("linux", format!("linux-{architecture}"), "libdissolve.so"),
        ("windows", format!("windows-{architecture}"), "dissolve.dll"),
        ("darwin", "macos".to_owned(), "libdissolve.dylib"),
        ("ios", format!("ios-{architecture}"), "libdissolve.dylib"),
        ("emscripten", "web".to_owned(), "dissolve.wasm"),
    ];
    systems.into_iter().find(|(system, ..)| triple.contains(system)).map(|(_, folder, file)| (folder, file))
}

pub fn build(target: Option<&str>) -> Result<()> {
    let shell = files::shell()?;
    let triple = target
        .map_or_else(|| cmd!(shell, "rustc --print host-tuple").read(), |triple| Ok(triple.to_owned()))?;
    let (folder, file) = place(&triple).with_context(|| format!("Godot does not run on {triple}"))?;
    let flags = target.map(|triple| format!("--target={triple}"));
    // A side module needs a standard library built with its own flags, which takes a nightly compiler.
    let web_flags = triple.contains("emscripten").then_some("-Zbuild-std=std,panic_abort");
    cmd!(shell, "cargo build --release --package dissolve {flags...} {web_flags...}").run()?;
    let built = shell
        .var_os("CARGO_TARGET_DIR")
        .map_or_else(|| files::scratch(""), |folder| files::root().join(folder));
    files::copy(
        &built.join(target.unwrap_or("")).join("release").join(file),
        &files::addon().join("bin").join(folder).join(file),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_library_goes_where_the_manifest_looks() {
        let manifest = std::fs::read_to_string(files::addon().join("dissolve.gdextension")).unwrap();
        let triples = [
            "x86_64-unknown-linux-gnu",
            "aarch64-unknown-linux-gnu",
            "x86_64-pc-windows-msvc",
            "aarch64-pc-windows-msvc",
            "aarch64-apple-darwin",
            "aarch64-linux-android",
            "x86_64-linux-android",
            "aarch64-apple-ios",
            "wasm32-unknown-emscripten",
        ];
        for triple in triples {
            let (folder, file) = place(triple).unwrap();
            assert!(manifest.contains(&format!("\"bin/{folder}/{file}\"")), "{triple}");
        }
        assert_eq!(manifest.matches("\"bin/").count(), triples.len());
    }
}
