//! Does what a new user does: unzips the addon into an empty project, imports a model, plays it and exports it.

use std::fs;

use anyhow::{Result, ensure};

use crate::library::Release;
use crate::platform::export::Preset;
use crate::session::{Renderer, Session, run_audited};
use crate::{dist, files};

pub fn run(session: &Session, renderer: Renderer, name: &str) -> Result<String> {
    let folder = tempfile::Builder::new().prefix("mön jeu ").tempdir()?;
    let game = folder.path().join("game");
    files::copy_folder(&files::root().join("tests/release"), &game)?;
    fs::rename(game.join("project.cfg"), game.join("project.godot"))?;
    dist::unpack(&dist::pack(&[])?, &game)?;
    for file in ["README.md", "LICENSE", "THIRD_PARTY_NOTICES.md"] {
        ensure!(game.join("addons/dissolve").join(file).is_file(), "the zip has no {file}");
    }

    let step = |step: &str, renderer: Renderer, arguments: &[&str]| {
        run_audited(session.godot(&game, renderer).args(arguments), &format!("{name}-{step}"))
    };
    step("model", Renderer::Headless, &["--script", "make_model.gd"])?;
    step("import", Renderer::Headless, &["--import"])?;
    let picture = |which: &str| folder.path().join(which).with_extension("png");
    let play = |mut godot: std::process::Command, which: &str| {
        godot.args(["--fixed-fps", "60", "--quit-after", "600", "--"]).arg(picture(which));
        run_audited(&mut godot, &format!("{name}-{which}"))
    };
    let log = play(session.godot(&game, renderer), "project")?;
    let Some(template) = &session.engine.template else {
        println!("GODOT_TEMPLATE names no release template, so the export is left out.");
        return Ok(log);
    };

    let preset = Preset { release: Release::Linux, template, is_driven: false };
    let exported = preset.export(session, &game, folder.path(), &format!("{name}-export"))?;
    files::remove(&game)?;
    let log = play(session.program(&exported, renderer), "exported")?;
    files::copy(&picture("exported"), &files::scratch("editor-screenshots/exported.png"))?;
    ensure!(
        fs::read(picture("project"))? == fs::read(picture("exported"))?,
        "the exported game draws another picture"
    );
    Ok(log)
}
