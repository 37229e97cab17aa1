//! Opens the gallery.

use std::path::Path;

use anyhow::{Result, ensure};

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
