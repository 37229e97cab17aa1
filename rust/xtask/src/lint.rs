//! Checks the style and the types of all code.

use anyhow::Result;
use xshell::cmd;

use crate::session::{Renderer, Session, run_audited};
use crate::{files, project};

const GDTOOLKIT: &str = "gdtoolkit==4.5.0";

pub fn run() -> Result<()> {
    let shell = files::shell()?;
    cmd!(shell, "cargo fmt --all --check").run()?;
    cmd!(shell, "cargo clippy --workspace --all-targets -- --deny warnings").run()?;

    let environment = files::scratch("gdtoolkit");
    let tools = environment.join(if cfg!(windows) { "Scripts" } else { "bin" });
    if which::which(tools.join("gdlint")).is_err() {
        let python = if cfg!(windows) { "python" } else { "python3" };
        cmd!(shell, "{python} -m venv {environment}").run()?;
        cmd!(shell, "{tools}/python -m pip install --quiet {GDTOOLKIT}").run()?;
    }
    cmd!(shell, "{tools}/gdlint godot_project tests").run()?;

    // The gallery's settings make an untyped declaration an error.
    let session = Session::open()?;
    let project = project::stage("lint", "res://tests/support/type_check.tscn", "")?;
    run_audited(&mut session.godot(&project, Renderer::Headless), "type-check")?;
    println!("Godot's parser finds every script well typed.");
    Ok(())
}
