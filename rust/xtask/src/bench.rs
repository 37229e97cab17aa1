//! Runs the benchmarks in a release build of the engine.

use anyhow::Result;

use crate::project;
use crate::session::{Renderer, Session, run_audited};

pub fn run(filter: Option<&str>, renderer: Option<Renderer>) -> Result<()> {
    let (session, project) = (Session::open()?, project::stage("bench", "res://bench/bench.tscn", "")?);
    for renderer in
        renderer.map_or(vec![Renderer::ForwardPlus, Renderer::Compatibility], |chosen| vec![chosen])
    {
        let mut godot = session.release(&project, renderer)?.unwrap_or_else(|| {
            println!("GODOT_TEMPLATE names no release template, so this is the editor's slower build.");
            session.godot(&project, renderer)
        });
        godot
            .args([
                "--fixed-fps",
                "60",
                "--disable-vsync",
                "--",
                &format!("--filter={}", filter.unwrap_or("")),
            ])
            .args(project::models_argument()?);
        let log = run_audited(&mut godot, &format!("bench-{}", renderer.name()))?;
        log.lines().filter_map(|line| line.strip_prefix("BENCH:")).for_each(|row| println!("{}", row.trim()));
    }
    Ok(())
}
