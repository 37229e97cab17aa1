//! Does what a new user does: unzips the addon into an empty project, imports a model, plays it and exports it.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Result, ensure};

use crate::session::{Renderer, Session, run_audited};
use crate::{dist, files, project};

pub fn run(session: &Session, renderer: Renderer, name: &str) -> Result<String> {
    let folder = tempfile::Builder::new().prefix("mön jeu ").tempdir()?;
    let game = folder.path().join("game");
    files::copy_folder(&files::root().join("tests/release"), &game)?;
    fs::rename(game.join("project.cfg"), game.join("project.godot"))?;
    zip::ZipArchive::new(File::open(dist::pack()?)?)?.extract(&game)?;
    for file in ["README.md", "LICENSE", "THIRD_PARTY_NOTICES.md"] {
        ensure!(game.join("addons/dissolve").join(file).is_file(), "the zip has no {file}");
    }
    project::list_extension(&game)?;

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

    let exported = folder.path().join("exported.x86_64");
    files::write(&game.join("export_presets.cfg"), export_preset(template))?;
    step("export", Renderer::Headless, &["--export-release", "Linux", &exported.to_string_lossy()])?;
    files::remove(&game)?;
    let log = play(session.program(&exported, renderer), "exported")?;
    files::copy(&picture("exported"), &files::scratch("editor-screenshots/exported.png"))?;
    ensure!(
        fs::read(picture("project"))? == fs::read(picture("exported"))?,
        "the exported game draws another picture"
    );
    Ok(log)
}

fn export_preset(template: &Path) -> String {
    let preset = "[preset.0]\nname=\"Linux\"\nplatform=\"Linux\"\nrunnable=true\nexport_filter=\"all_resources\"\ninclude_filter=\"\"\nexclude_filter=\"\"\n";
    format!(
        "{preset}[preset.0.options]\ncustom_template/release={template:?}\nbinary_format/architecture=\"x86_64\"\n"
    )
}
