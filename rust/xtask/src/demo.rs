//! Opens the gallery.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::platform::{Platform, web};
use crate::session::{Renderer, Session, run_audited};
use crate::{files, project};

pub fn run(model: Option<&Path>, renderer: Renderer) -> Result<()> {
    let model = model.map(std::path::absolute).transpose()?;
    if let Some(model) = &model {
        ensure!(model.is_file(), "there is no file {}", model.display());
    }
    let model = model.map(|model| format!("--model={}", model.display()));
    let (session, gallery) = (Session::open()?, files::root().join("godot_project"));
    project::install_addon(&gallery)?;
    let mut godot = session.godot(&gallery, renderer);
    if session.has_real_display() {
        ensure!(godot.arg("--").args(model).status()?.success(), "the gallery failed");
        return Ok(());
    }
    let frames = files::scratch("demo-frames");
    files::remove(&frames)?;
    std::fs::create_dir_all(&frames)?;
    println!("There is no display, so three seconds of the gallery are being rendered.");
    godot
        .arg("--write-movie")
        .arg(frames.join("frame.png"))
        .args(["--fixed-fps", "15", "--quit-after", "45", "--"])
        .args(model);
    run_audited(&mut godot, "demo")?;
    println!("The frames are in {}", frames.display());
    Ok(())
}

/// Exports it for browsers with no threads, which any host can serve, and then serves it if it `should_serve`.
pub fn run_on_web(should_serve: bool) -> Result<()> {
    let (session, project) = (Session::without_library()?, files::scratch("projects/gallery"));
    files::remove(&project)?;
    files::copy_folder(&files::root().join("godot_project"), &project)?;
    let template =
        Platform::Web.templates(&session)?.into_iter().next().context("there is no web template")?;
    let game = template.export(&session, &project, &files::scratch("gallery"), false)?;
    println!("The gallery is exported to {}", game.path.display());
    if !should_serve {
        return Ok(());
    }
    drop(session);
    let server = web::Server::new(&game.path)?;
    println!("Open {} in a browser. Ctrl+C stops the server.", server.address());
    server.serve()
}
