//! Renders the manual's pictures.

use anyhow::{Context, Result};
use xshell::cmd;

use crate::session::{Renderer, Session, run_audited};
use crate::{files, project, tools};

pub fn run(filter: Option<&str>, renderer: Renderer) -> Result<()> {
    let models = project::models_argument()?
        .context("set DISSOLVE_MODELS to the folder of models that docs/development.md lists")?;
    let folder = if renderer == Renderer::ForwardPlus {
        files::root().join("docs/images")
    } else {
        files::scratch("shots")
    };
    let thumbnails = if renderer == Renderer::ForwardPlus {
        files::addon().join("editor/thumbnails")
    } else {
        folder.join("thumbnails")
    };
    let frames = tempfile::tempdir()?;
    [&folder, &thumbnails].into_iter().try_for_each(std::fs::create_dir_all)?;
    tools::install_packages(&[("img2webp", "webp")])?;
    let session = Session::open()?;
    let mut godot = session.godot(&project::stage("shots", "res://shots/shots.tscn", "")?, renderer);
    godot.args([
        "--fixed-fps",
        "30",
        "--",
        &models,
        &format!("--out={}", folder.display()),
        &format!("--thumbnails={}", thumbnails.display()),
        &format!("--frames={}", frames.path().display()),
        &format!("--filter={}", filter.unwrap_or("")),
    ]);
    run_audited(&mut godot, "shots")?;
    let (shell, animation) = (files::shell()?, folder.join("showcase.webp"));
    let frames = shell.read_dir(frames.path())?;
    if !frames.is_empty() {
        cmd!(shell, "img2webp -lossy -q 55 -m 6 -d 67 {frames...} -o {animation}").quiet().run()?;
    }
    println!("The pictures are in {}", folder.display());
    Ok(())
}
