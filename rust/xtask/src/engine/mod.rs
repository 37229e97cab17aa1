//! Finds a Godot 4, or fetches one.

mod debian;
mod download;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub use self::debian::install_packages;
use crate::files;

#[derive(Clone)]
pub struct Engine {
    /// The editor, which also runs projects.
    pub editor: PathBuf,
    /// The release export template, where there is one.
    pub template: Option<PathBuf>,
    /// What both need to find their graphics drivers.
    pub environment: Vec<(&'static str, PathBuf)>,
}

impl Engine {
    /// `$GODOT`, a Godot on the path, Debian's package, or the official download, in that order.
    pub fn find() -> Result<Self> {
        let at = |editor| Self {
            editor,
            template: env::var_os("GODOT_TEMPLATE").map(PathBuf::from),
            environment: Vec::new(),
        };
        if let Some(named) = env::var_os("GODOT").filter(|named| !named.is_empty()) {
            let editor = which::which(&named)
                .with_context(|| format!("GODOT names {}, which is no program", named.display()))?;
            ensure!(
                is_supported(&editor),
                "GODOT names {}, which is not Godot 4.4 or later",
                editor.display()
            );
            return Ok(at(editor));
        }
        if let Some(editor) = ["godot", "godot4"]
            .into_iter()
            .filter_map(|name| which::which(name).ok())
            .find(|found| is_supported(found))
        {
            return Ok(at(editor));
        }
        let version = env::var("GODOT_VERSION").ok();
        if version.is_none() && debian::is_host() {
            return debian::unpack(&files::scratch("engine/debian"));
        }
        let version = version.as_deref().unwrap_or(download::VERSION);
        download::fetch(download::RELEASES, version, &files::scratch("engine").join(version)).map(at)
    }
}

fn is_supported(program: &Path) -> bool {
    let output = Command::new(program).args(["--headless", "--version"]).output();
    output.is_ok_and(|output| String::from_utf8_lossy(&output.stdout).lines().any(is_supported_version))
}

fn is_supported_version(version: &str) -> bool {
    version
        .strip_prefix("4.")
        .and_then(|rest| rest.split('.').next()?.parse::<u32>().ok())
        .is_some_and(|minor| minor >= 4)
}

#[cfg(test)]
mod tests {
    use super::is_supported_version;

    #[test]
    fn versions_from_4_4_are_supported() {
        let versions = ["4.4.stable", "4.6.3.stable.debian", "4.10.dev", "4.3.stable", "3.6.stable", ""];
        assert_eq!(versions.map(is_supported_version), [true, true, true, false, false, false]);
    }
}
