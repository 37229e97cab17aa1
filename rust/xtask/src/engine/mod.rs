//! Finds a Godot 4, or fetches one.

mod debian;
mod download;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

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

    /// The official export templates of its version with these `names`.
    pub fn official_templates(&self, names: &[&str]) -> Result<Vec<PathBuf>> {
        let printed = version_of(&self.editor).context("Godot gives no version")?;
        let version = printed
            .split_once(".stable")
            .context("only stable versions of Godot have templates to download")?
            .0;
        let folder = files::scratch("engine").join(format!("{version}-templates"));
        let folder = download::fetch_templates(download::RELEASES, version, names, &folder)?;
        Ok(names.iter().map(|name| folder.join(name)).collect())
    }
}

/// On Debian, the root of an arm64 system with the distribution's own release template in it, and that template.
pub fn debian_arm64() -> Result<Option<(PathBuf, PathBuf)>> {
    debian::is_host().then(|| debian::unpack_arm64(&files::scratch("engine/debian-arm64"))).transpose()
}

fn is_supported(program: &Path) -> bool {
    version_of(program).is_some()
}

/// `None` unless it is a Godot that is supported.
fn version_of(program: &Path) -> Option<String> {
    let output = Command::new(program).args(["--headless", "--version"]).output().ok()?;
    String::from_utf8_lossy(&output.stdout).lines().find(|line| is_supported_version(line)).map(str::to_owned)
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
