//! Runs the test suites.

mod editor;
mod platforms;
mod release;

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use crate::platform::Platform;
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
    /// Runs the behaviour and pixel suites in a game that is exported for this, in place of all others
    #[arg(long, conflicts_with = "renderer")]
    platform: Option<Platform>,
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

impl Selection {
    fn wants(&self, suite: Suite) -> bool {
        self.suite.is_none_or(|chosen| chosen == suite)
    }

    /// Godot's, and then the runner's.
    fn arguments(&self, suite: Suite) -> Vec<String> {
        let folder =
            format!("{:?}", if suite == Suite::Threaded { Suite::Behaviour } else { suite }).to_lowercase();
        let own = [format!("--suite={folder}"), format!("--filter={}", self.filter.as_deref().unwrap_or(""))];
        let fixed = ["--resolution", "64x64", "--fixed-fps", "60", "--disable-vsync", "--"].into_iter();
        fixed.chain(self.long.then_some("--long=true")).map(str::to_owned).chain(own).collect()
    }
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
    if let Some(platform) = selection.platform {
        return sum_up(&platforms::run(platform, selection)?);
    }
    let wants = |suite: Suite| selection.wants(suite);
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

    let (session, queue) = (Session::open()?.for_small_frames(), Mutex::new(jobs.into_iter()));
    let work = || {
        let jobs = std::iter::from_fn(|| queue.lock().ok()?.next());
        jobs.map(|(suite, renderer)| run_suite(&session, suite, renderer, selection)).collect::<Vec<_>>()
    };
    let results: Vec<Option<usize>> = std::thread::scope(|scope| {
        [(); WORKERS]
            .map(|()| scope.spawn(work))
            .into_iter()
            .flat_map(|worker| worker.join().unwrap_or(vec![None]))
            .collect()
    });
    sum_up(&results)
}

fn sum_up(results: &[Option<usize>]) -> Result<()> {
    let (passed, failed) =
        (results.iter().flatten().sum::<usize>(), results.iter().filter(|result| result.is_none()).count());
    println!("{passed} passed, {failed} failed");
    ensure!(failed == 0, "{failed} of the engine's runs failed");
    ensure!(passed > 0, "no test matches");
    Ok(())
}

fn run_suite(session: &Session, suite: Suite, renderer: Renderer, selection: &Selection) -> Option<usize> {
    let name = format!("{suite:?}-{}", renderer.name()).to_lowercase();
    report(&name, || match suite {
        Suite::Editor => editor::run(session, renderer, &name),
        Suite::Release => release::run(session, renderer, &name),
        _ => run_scripts(session, suite, renderer, &name, selection),
    })
}

/// The number of tests that passed in the log that `run` gives, or `None` if any failed.
fn report(name: &str, run: impl FnOnce() -> Result<String>) -> Option<usize> {
    let started = Instant::now();
    let count = run().and_then(|log| {
        let lines = |start| log.lines().filter_map(move |line| Some(line.strip_prefix(start)?.trim()));
        lines("FIGURE: ").for_each(|figure| println!("  {name}: {figure}"));
        let passed = lines("PASSED: ")
            .filter_map(|count| count.parse().ok())
            .reduce(|sum: usize, count| sum + count)
            .with_context(|| format!("{name} did not finish"))?;
        println!(
            "{name}: {passed} passed and {} skipped in {:.0?}",
            lines("SKIPPED: ").count(),
            started.elapsed()
        );
        Ok(passed)
    });
    count.inspect_err(|error| println!("{error:#}")).ok()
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
    let settings = match (suite, renderer) {
        (Suite::Threaded, _) => "[rendering]\ndriver/threads/thread_model=2\n",
        // Mobile deadlocks if it waits for a new shader while every worker has a pipeline to compile, as two soon do.
        (_, Renderer::Mobile) => {
            "[threading]\nworker_pool/max_threads=32\nworker_pool/low_priority_thread_ratio=0.05\n"
        }
        _ => "",
    };
    let project = stage(name, settings)?;
    if suite == Suite::Examples {
        examples::extract(&project.join("tests/examples/extracted"))?;
    }
    // Under software Vulkan, one process for all the pixel tests' shaders grows past 12 GB.
    let is_vulkan = matches!(renderer, Renderer::ForwardPlus | Renderer::Mobile);
    let batches = if suite == Suite::Pixels && is_vulkan && selection.filter.is_none() { 5 } else { 1 };
    let run_batch = |batch| {
        let mut godot = session.godot(&project, renderer);
        godot.args(selection.arguments(suite)).args(project::models_argument()?);
        let log = if batches > 1 { format!("{name}-{batch}") } else { name.to_owned() };
        run_audited(godot.args([format!("--batch={batch}"), format!("--batches={batches}")]), &log)
    };
    (0..batches).map(run_batch).collect()
}
