//! Exports a project for another platform, with the addon from the zip, and runs it on this machine.

mod emulators;
pub mod export;
pub mod web;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use self::export::Preset;
use crate::library::Release;
use crate::session::{Renderer, Session, run_audited};
use crate::{dist, engine, files};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Platform {
    /// Under Wine
    Windows,
    /// In headless Chromium, with threads and without
    Web,
    /// Under qemu-user, headless
    LinuxArm64,
}

/// An export template, and the library that goes with it.
pub struct Template {
    path: PathBuf,
    pub release: Release,
}

/// An exported project.
pub struct Game {
    /// Its program, or its page.
    pub path: PathBuf,
    release: Release,
}

impl Platform {
    /// Those that `$GODOT_TEMPLATE` lists; or else Debian's, or the official ones.
    pub fn templates(self, session: &Session) -> Result<Vec<Template>> {
        let official: &[&str] = match self {
            Self::Windows => &["windows_release_x86_64.exe"],
            Self::Web => &["web_dlink_nothreads_release.zip", "web_dlink_release.zip"],
            Self::LinuxArm64 => &["linux_release.arm64"],
        };
        let paths = if let Some(listed) = env::var_os("GODOT_TEMPLATE").filter(|listed| !listed.is_empty()) {
            env::split_paths(&listed).map(std::path::absolute).collect::<Result<_, _>>()?
        } else if let Some((_, template)) =
            (self == Self::LinuxArm64).then(engine::debian_arm64).transpose()?.flatten()
        {
            vec![template]
        } else {
            session.engine.official_templates(official)?
        };
        let template = |path: PathBuf| {
            ensure!(path.is_file(), "GODOT_TEMPLATE names {}, which is no file", path.display());
            let release = match self {
                Self::Windows => Release::Windows,
                Self::LinuxArm64 => Release::LinuxArm64,
                // Official templates say so in their names, and so do those that SCons builds.
                Self::Web => Release::Web {
                    has_threads: !path
                        .file_name()
                        .unwrap_or_default()
                        .to_string_lossy()
                        .contains("nothreads"),
                },
            };
            Ok(Template { path, release })
        };
        paths.into_iter().map(template).collect()
    }

    pub fn renderer(self) -> Renderer {
        if self == Self::LinuxArm64 { Renderer::Headless } else { Renderer::Compatibility }
    }
}

impl Template {
    pub fn name(&self) -> &'static str {
        match self.release {
            Release::Web { has_threads: true } => "web-threads",
            Release::Web { has_threads: false } => "web",
            Release::Windows => "windows",
            _ => "linux-arm64",
        }
    }

    /// A page that `is_driven` reports to [`Game::run`], in place of showing a loading screen.
    pub fn export(&self, session: &Session, project: &Path, folder: &Path, is_driven: bool) -> Result<Game> {
        dist::unpack(&dist::pack(&[self.release])?, project)?;
        let preset = Preset { release: self.release, template: &self.path, is_driven };
        files::remove(folder)?;
        Ok(Game {
            path: preset.export(session, project, folder, &format!("export-{}", self.name()))?,
            release: self.release,
        })
    }
}

impl Game {
    /// Gives its audited log.
    pub fn run(
        &self,
        session: &Session,
        renderer: Renderer,
        arguments: &[String],
        name: &str,
    ) -> Result<String> {
        let arguments: Vec<&str> =
            renderer.arguments().into_iter().chain(arguments.iter().map(String::as_str)).collect();
        let mut emulator = match self.release {
            Release::Web { .. } => return web::run(&self.path, &arguments, name),
            Release::Windows => emulators::wine(session)?,
            _ => emulators::qemu()?,
        };
        run_audited(emulator.arg(&self.path).args(arguments), name)
    }
}
