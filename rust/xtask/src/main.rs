//! Every chore, behind `cargo xtask`. Each does all its own set-up.

mod bench;
mod bindings;
mod demo;
mod dist;
mod engine;
mod examples;
mod files;
mod library;
mod lint;
mod log_audit;
mod platform;
mod project;
mod session;
mod shots;
mod test;
mod tools;

use std::path::PathBuf;

use clap::Parser;

use self::library::Release;
use self::platform::Platform;
use self::session::Renderer;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Builds the optimised library into addons/dissolve/bin
    Build {
        /// A Rust target triple other than this machine's
        #[arg(long)]
        target: Option<String>,
    },
    /// Opens the gallery; with no display, renders it to a folder of frames
    Demo {
        /// A glTF file to show in place of the built-in figure
        model: Option<PathBuf>,
        #[arg(long, default_value = "forward_plus")]
        renderer: Renderer,
        /// Exports it to target/gallery, and serves that
        #[arg(long, conflicts_with_all = ["model", "renderer"])]
        web: bool,
        /// Only exports it
        #[arg(long, requires = "web")]
        no_serve: bool,
    },
    /// Runs the Rust tests, then the GDScript suites in a real Godot
    Test(test::Selection),
    /// Runs rustfmt, clippy, gdlint and Godot's own type check
    Lint,
    /// Measures each feature beside a peer in the same run
    Bench {
        /// Runs only the groups whose names contain this
        filter: Option<String>,
        /// Defaults to Forward+ and Compatibility
        #[arg(long)]
        renderer: Option<Renderer>,
        /// Runs them in a game that is exported for this
        #[arg(long, conflicts_with = "renderer")]
        platform: Option<Platform>,
    },
    /// Renders the pictures in docs/images, from the models in $DISSOLVE_MODELS
    Shots {
        /// Renders only the pictures whose names contain this
        filter: Option<String>,
        /// Another renderer's pictures go to target/shots instead
        #[arg(long, default_value = "forward_plus")]
        renderer: Renderer,
    },
    /// Packs the addon into a zip under target/dist
    Dist {
        /// Builds for Windows, macOS, Linux and the web, and not only for this machine
        #[arg(long)]
        all: bool,
    },
}

fn main() -> anyhow::Result<()> {
    let task = Task::parse();
    bindings::update()?;
    match task {
        Task::Build { target } => library::build(target.as_deref()),
        Task::Demo { web: true, no_serve, .. } => demo::run_on_web(!no_serve),
        Task::Demo { model, renderer, .. } => demo::run(model.as_deref(), renderer),
        Task::Test(selection) => test::run(&selection),
        Task::Lint => lint::run(),
        Task::Bench { filter, platform: Some(platform), .. } => bench::run_on(platform, filter.as_deref()),
        Task::Bench { filter, renderer, .. } => bench::run(filter.as_deref(), renderer),
        Task::Shots { filter, renderer } => shots::run(filter.as_deref(), renderer),
        Task::Dist { all } => {
            dist::pack(if all { &Release::ALL } else { &[] }).map(|zip| println!("{}", zip.display()))
        }
    }
}
