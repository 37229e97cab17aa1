//! The libraries that go into the zip, which one machine builds for all.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::cmd;

use super::{cargo_output, inspect, place};
use crate::tools;

/// That of Godot's own Linux builds.
pub(super) const GLIBC_MINOR: u32 = 28;
const WEB: &str = "wasm32-unknown-emscripten";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Release {
    Linux,
    LinuxArm64,
    Windows,
    Macos,
    Web { has_threads: bool },
}

impl Release {
    pub const ALL: [Self; 6] = [
        Self::Linux,
        Self::LinuxArm64,
        Self::Windows,
        Self::Macos,
        Self::Web { has_threads: false },
        Self::Web { has_threads: true },
    ];

    /// This machine's, if its own linker would tie the library to a newer system than Godot needs.
    pub fn of_linux_host() -> Option<Self> {
        cfg!(target_os = "linux").then_some(if cfg!(target_arch = "aarch64") {
            Self::LinuxArm64
        } else {
            Self::Linux
        })
    }

    fn triples(self) -> &'static [&'static str] {
        match self {
            Self::Linux => &["x86_64-unknown-linux-gnu"],
            Self::LinuxArm64 => &["aarch64-unknown-linux-gnu"],
            Self::Windows => &["x86_64-pc-windows-gnu"],
            Self::Macos => &["x86_64-apple-darwin", "aarch64-apple-darwin"],
            Self::Web { .. } => &[WEB],
        }
    }

    /// Its path in the addon.
    pub fn place(self) -> Result<PathBuf> {
        match self {
            Self::Web { has_threads: false } => Ok("bin/web/dissolve.wasm".into()),
            Self::Web { has_threads: true } => Ok("bin/web/dissolve.threads.wasm".into()),
            _ => place(self.triples()[0]),
        }
    }

    /// Fails unless it can be built, so that a missing tool is named before anything is compiled.
    pub fn set_up(self) -> Result<()> {
        match self {
            Self::Web { .. } => tools::web_shell().map(drop),
            _ => tools::add_rust_targets(&tools::zig_shell()?, self.triples()),
        }
    }

    /// It must have been set up. Gives the library.
    pub fn build(self) -> Result<Vec<u8>> {
        let path = match self {
            Self::Web { has_threads } => build_for_web(has_threads)?,
            _ => self.build_with_zig()?,
        };
        let library = std::fs::read(&path).with_context(|| format!("reading {}", path.display()))?;
        inspect::check(self, &library).with_context(|| format!("{} is unfit for release", path.display()))?;
        Ok(library)
    }

    fn build_with_zig(self) -> Result<PathBuf> {
        let triple = if self == Self::Macos { "universal2-apple-darwin" } else { self.triples()[0] };
        let target =
            if triple.contains("linux") { format!("{triple}.2.{GLIBC_MINOR}") } else { triple.into() };
        let shell = tools::zig_shell()?;
        cmd!(shell, "cargo zigbuild --release --package dissolve --target {target}").run()?;
        Ok(cargo_output(&shell)
            .join(triple)
            .join("release")
            .join(self.place()?.file_name().unwrap_or_default()))
    }
}

/// Godot's web builds have no exceptions, which rustup's standard library needs, so that is built too.
fn build_for_web(has_threads: bool) -> Result<PathBuf> {
    let shell = tools::web_shell()?;
    let threads = r#"["-Ctarget-feature=+atomics", "-Clink-arg=-pthread"]"#;
    let threads = has_threads.then(|| format!("--config=target.{WEB}.rustflags={threads}"));
    // Apart, as `RUSTC_BOOTSTRAP` would have the macros that all targets share compiled again at each change of target.
    let output = cargo_output(&shell).join("web");
    shell.set_var("CARGO_TARGET_DIR", &output);
    cmd!(
        shell,
        "cargo build --release --package dissolve --target {WEB} -Zbuild-std=std,panic_abort {threads...}"
    )
    .run()?;
    Ok(output.join(WEB).join("release/dissolve.wasm"))
}
