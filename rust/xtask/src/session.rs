//! Runs Godot: on the user's display, or else on a virtual one.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};

use crate::engine::Engine;
use crate::tools::install_packages;
use crate::{files, library, log_audit};

pub const TIME_LIMIT: Duration = Duration::from_secs(45 * 60);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Renderer {
    ForwardPlus,
    Mobile,
    Compatibility,
    Headless,
}

impl Renderer {
    pub fn name(self) -> &'static str {
        match self {
            Self::ForwardPlus => "forward_plus",
            Self::Mobile => "mobile",
            Self::Compatibility => "gl_compatibility",
            Self::Headless => "headless",
        }
    }

    /// Those that make Godot use it, with no sound.
    pub fn arguments(self) -> Vec<&'static str> {
        let own =
            if self == Self::Headless { vec!["--headless"] } else { vec!["--rendering-method", self.name()] };
        [vec!["--audio-driver", "Dummy"], own].concat()
    }
}

/// A process that is ended on drop.
pub struct Guarded(pub Child);

impl Drop for Guarded {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// An engine and a display for it.
pub struct Session {
    pub engine: Engine,
    virtual_display: Option<(String, Guarded)>,
    has_small_frames: bool,
}

impl Session {
    /// Builds the library too.
    pub fn open() -> Result<Self> {
        library::build(None)?;
        Self::without_library()
    }

    /// For projects that get their addon from the zip.
    pub fn without_library() -> Result<Self> {
        let has_display = !cfg!(target_os = "linux")
            || ["DISPLAY", "WAYLAND_DISPLAY"]
                .iter()
                .any(|name| env::var_os(name).is_some_and(|value| !value.is_empty()));
        Ok(Self {
            engine: Engine::find()?,
            virtual_display: (!has_display).then(start_xvfb).transpose()?,
            has_small_frames: false,
        })
    }

    /// Has Mesa's software renderers leave shaders unoptimised, which halves the time of a test.
    pub fn for_small_frames(self) -> Self {
        Self { has_small_frames: true, ..self }
    }

    pub fn has_real_display(&self) -> bool {
        self.virtual_display.is_none()
    }

    /// The editor's program on `project`. It runs the game unless told otherwise.
    pub fn godot(&self, project: &Path, renderer: Renderer) -> Command {
        let mut command = self.program(&self.engine.editor, renderer);
        command.arg("--path").arg(project);
        command
    }

    /// The release template on `project`, if there is one. It must lie beside the project, as it takes no `--path`.
    pub fn release(&self, project: &Path, renderer: Renderer) -> Result<Option<Command>> {
        let Some(template) = &self.engine.template else { return Ok(None) };
        let game = project.join(format!("game{}", env::consts::EXE_SUFFIX));
        files::copy(template, &game)?;
        let mut command = self.program(&game, renderer);
        command.current_dir(project);
        Ok(Some(command))
    }

    pub fn program(&self, program: &Path, renderer: Renderer) -> Command {
        let mut command = self.on_display(program);
        command.envs(self.engine.environment.iter().cloned()).args(renderer.arguments());
        command
    }

    pub fn on_display(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.envs(self.virtual_display.iter().map(|(display, _)| ("DISPLAY", display)));
        command.envs(self.has_small_frames.then_some(("GALLIVM_PERF", "nopt")));
        command
    }
}

fn start_xvfb() -> Result<(String, Guarded)> {
    install_packages(&[("Xvfb", "xvfb")])?;
    let arguments = ["-displayfd", "1", "-screen", "0", "1920x1200x24", "-nolisten", "tcp", "-noreset"];
    let mut server =
        Guarded(Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?);
    let number = BufReader::new(server.0.stdout.take().context("Xvfb has no output")?)
        .lines()
        .next()
        .context("Xvfb did not start")??;
    Ok((format!(":{number}"), server))
}

pub fn log_path(name: &str) -> PathBuf {
    files::scratch("logs").join(name).with_added_extension("log")
}

/// Runs `command` with its output in a log, and gives that after an [`audit`].
pub fn run_audited(command: &mut Command, name: &str) -> Result<String> {
    let path = log_path(name);
    files::write(&path, "")?;
    let file = File::options().append(true).open(&path)?;
    // Settings and `user://` stay apart from the user's own, and from those of a run beside this one.
    let home = files::scratch("godot-home").join(name);
    let variables: &[&str] = match env::consts::OS {
        "windows" => &["APPDATA"],
        "macos" => &["HOME"],
        _ => &["XDG_CONFIG_HOME", "XDG_DATA_HOME"],
    };
    fs::create_dir_all(&home)?;
    command
        .envs(variables.iter().map(|name| (name, &home)))
        .stdin(Stdio::null())
        .stdout(file.try_clone()?)
        .stderr(file);
    let (mut process, started) = (Guarded(command.spawn().context("starting Godot")?), Instant::now());
    let status = loop {
        match process.0.try_wait()? {
            Some(status) => break status,
            None => ensure!(started.elapsed() < TIME_LIMIT, "{name} is stuck; see {}", path.display()),
        }
        thread::sleep(Duration::from_millis(50));
    };
    audit(name, status.code())
}

/// Gives the log of a run that ended with this exit `code`. Any but 0, or anything unexpected in the log, is an error.
pub fn audit(name: &str, code: Option<i32>) -> Result<String> {
    let path = log_path(name);
    let log = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
    let faults = log_audit::faults(&log);
    let shown = faults.iter().take(40).cloned().collect::<Vec<_>>().join("\n");
    let ending = code.map_or("it crashed".into(), |code| format!("exit code {code}"));
    ensure!(
        code == Some(0) && faults.is_empty(),
        "{name} failed ({ending}); see {}\n{shown}",
        path.display()
    );
    Ok(log)
}
