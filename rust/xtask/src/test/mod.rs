//! Runs the test suites.

mod editor;
mod release;

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use crate::session::{Renderer, Session, run_audited};
use crate::{examples, files, project};

const DRAWING: &[Renderer] = &[Renderer::ForwardPlus, Renderer::Mobile, Renderer::Compatibility];
/// Software rendering keeps about this many engines busy on a small machine.
const WORKERS: usize = 2;

#[derive(clap::Args)]
pub struct Selection {
    /// Runs only the GDScript tests whose "file: method" contains this
    filter: Option<String>,
    /// Runs only this suite
    #[arg(long)]
    suite: Option<Suite>,
    /// Runs only on this renderer
    #[arg(long)]
    renderer: Option<Renderer>,
    /// Runs the random-action and soak tests at full length
    #[arg(long)]
    long: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Suite {
    /// Unit and property tests, without the engine
    Rust,
    /// Rendered frames
    Pixels,
    /// Rendered frames of the files in $DISSOLVE_MODELS
    Models,
    /// Signals, budgets and dots, on a server and in a game
    Behaviour,
    /// The behaviour suite with a separate render thread
    Threaded,
    /// The examples in the manual and the help, and the gallery's scenes
    Examples,
    /// The real editor
    Editor,
    /// The zip in an empty project, imported and exported
    Release,
}

const PLAN: &[(Suite, &[Renderer])] = &[
    (Suite::Pixels, DRAWING),
    (Suite::Models, DRAWING),
    (Suite::Behaviour, &[Renderer::Compatibility, Renderer::Headless]),
    // With a render thread, the Vulkan renderers report errors of their own as they exit.
    (Suite::Threaded, &[Renderer::Compatibility]),
    (Suite::Examples, &[Renderer::Compatibility]),
    (Suite::Editor, &[Renderer::Compatibility]),
    (Suite::Release, &[Renderer::Compatibility]),
];

pub fn run(selection: &Selection) -> Result<()> {
    let wants = |suite: Suite| selection.suite.is_none_or(|chosen| chosen == suite);
    if wants(Suite::Rust) && selection.filter.is_none() {
        let shell = files::shell()?;
        cmd!(shell, "cargo test --package dissolve-core --package xtask").run()?;
    }
    let has_models = project::models_argument()?.is_some();
    if !has_models && wants(Suite::Models) {
        println!("DISSOLVE_MODELS names no folder of glTF files, so that suite is left out.");
    }
    let jobs: Vec<(Suite, Renderer)> = (PLAN
        .iter()
        .filter(|(suite, _)| wants(*suite) && (has_models || *suite != Suite::Models)))
    .filter(|(suite, _)| selection.filter.is_none() || !matches!(suite, Suite::Editor | Suite::Release))
    .flat_map(|&(suite, renderers)| renderers.iter().map(move |&renderer| (suite, renderer)))
    .filter(|(_, renderer)| selection.renderer.is_none_or(|chosen| chosen == *renderer))
    .collect();
    if selection.suite == Some(Suite::Rust) {
        return Ok(());
    }

    let (session, queue) = (Session::open()?, Mutex::new(jobs.into_iter()));
    let work = || {
        let jobs = std::iter::from_fn(|| queue.lock().ok()?.next());
        jobs.map(|(suite, renderer)| report(&session, suite, renderer, selection)).collect::<Vec<_>>()
    };
    let results: Vec<Option<usize>> = std::thread::scope(|scope| {
        [(); WORKERS]
            .map(|()| scope.spawn(work))
            .into_iter()
            .flat_map(|worker| worker.join().unwrap_or(vec![None]))
            .collect()
    });
    let (passed, failed) =
        (results.iter().flatten().sum::<usize>(), results.iter().filter(|result| result.is_none()).count());
    println!("{passed} passed, {failed} failed");
    ensure!(failed == 0, "{failed} of the engine's runs failed");
    ensure!(passed > 0, "no test matches");
    Ok(())
}

/// The number of tests that passed, or `None` if any failed.
fn report(session: &Session, suite: Suite, renderer: Renderer, selection: &Selection) -> Option<usize> {
    let (name, started) = (format!("{suite:?}-{}", renderer.name()).to_lowercase(), Instant::now());
    let log = match suite {
        Suite::Editor => editor::run(session, renderer, &name),
        Suite::Release => release::run(session, renderer, &name),
        _ => run_scripts(session, suite, renderer, &name, selection),
    };
    let count = log.and_then(|log| {
        log.lines()
            .filter_map(|line| line.strip_prefix("FIGURE: "))
            .for_each(|figure| println!("  {name}: {figure}"));
        log.lines()
            .find_map(|line| line.strip_prefix("PASSED: ")?.trim().parse().ok())
            .with_context(|| format!("{name} did not finish"))
    });
    match &count {
        Ok(count) => println!("{name}: {count} tests in {:.0?}", started.elapsed()),
        Err(error) => println!("{error:#}"),
    }
    count.ok()
}

/// The gallery with the tests in it. Unlike the gallery's own scripts, they need not be typed.
fn stage(name: &str, settings: &str) -> Result<PathBuf> {
    let settings = format!("[debug]\ngdscript/warnings/untyped_declaration=0\n{settings}");
    project::stage(name, "res://tests/support/runner.tscn", &settings)
}

fn run_scripts(
    session: &Session,
    suite: Suite,
    renderer: Renderer,
    name: &str,
    selection: &Selection,
) -> Result<String> {
    let project = stage(
        name,
        if suite == Suite::Threaded { "[rendering]\ndriver/threads/thread_model=2\n" } else { "" },
    )?;
    if suite == Suite::Examples {
        examples::extract(&project.join("tests/examples/extracted"))?;
    }
    let folder =
        if suite == Suite::Threaded { "behaviour".into() } else { format!("{suite:?}").to_lowercase() };
    let mut godot = session.godot(&project, renderer);
    godot.args([
        "--resolution",
        "64x64",
        "--fixed-fps",
        "60",
        "--disable-vsync",
        "--",
        &format!("--suite={folder}"),
    ]);
    godot
        .arg(format!("--filter={}", selection.filter.as_deref().unwrap_or("")))
        .args(project::models_argument()?);
    run_audited(godot.args(selection.long.then_some("--long=true")), name)
}
