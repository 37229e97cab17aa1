//! Renders the manual's pictures.

use anyhow::{Context, Result};

use crate::session::{Renderer, Session, run_audited};
use crate::{files, project};

pub fn run(filter: Option<&str>, renderer: Renderer) -> Result<()> {
    let models = project::models_argument()?
        .context("set DISSOLVE_MODELS to the folder of models that docs/development.md lists")?;
    let folder = if renderer == Renderer::ForwardPlus {
        files::root().join("docs/images")
    } else {
        files::scratch("shots")
    };
    std::fs::create_dir_all(&folder)?;
    let session = Session::open()?;
    let mut godot = session.godot(&project::stage("shots", "res://shots/shots.tscn", "")?, renderer);
    godot.args([
        "--fixed-fps",
        "30",
        "--",
        &models,
        &format!("--out={}", folder.display()),
        &format!("--filter={}", filter.unwrap_or("")),
    ]);
    run_audited(&mut godot, "shots")?;
    println!("The pictures are in {}", folder.display());
    Ok(())
}
