//! Runs the benchmarks in a release build of the engine.

use std::path::PathBuf;

use anyhow::Result;

use crate::platform::Platform;
use crate::session::{Renderer, Session, run_audited};
use crate::{files, project};

pub fn run(filter: Option<&str>, renderer: Option<Renderer>) -> Result<()> {
    let (session, project) = (Session::open()?, stage()?);
    for renderer in
        renderer.map_or(vec![Renderer::ForwardPlus, Renderer::Compatibility], |chosen| vec![chosen])
    {
        let mut godot = session.release(&project, renderer)?.unwrap_or_else(|| {
            println!("GODOT_TEMPLATE names no release template, so this is the editor's slower build.");
            session.godot(&project, renderer)
        });
        godot.args(arguments(filter)).args(project::models_argument()?);
        print_rows(&run_audited(&mut godot, &format!("bench-{}", renderer.name()))?);
    }
    Ok(())
}

/// In a game that is exported for another platform.
pub fn run_on(platform: Platform, filter: Option<&str>) -> Result<()> {
    let session = Session::without_library()?;
    for template in platform.templates(&session)? {
        let name = format!("bench-{}", template.name());
        let game = template.export(&session, &stage()?, &files::scratch("exports").join(&name), true)?;
        print_rows(&game.run(&session, platform.renderer(), &arguments(filter), &name)?);
    }
    Ok(())
}

fn stage() -> Result<PathBuf> {
    project::stage("bench", "res://bench/bench.tscn", project::EXPORT_AS_TEXT)
}

fn arguments(filter: Option<&str>) -> [String; 5] {
    ["--fixed-fps", "60", "--disable-vsync", "--", &format!("--filter={}", filter.unwrap_or(""))]
        .map(str::to_owned)
}

fn print_rows(log: &str) {
    log.lines().filter_map(|line| line.strip_prefix("BENCH:")).for_each(|row| println!("{}", row.trim()));
}
