//! Checks the style and the types of all code.

use anyhow::Result;
use xshell::cmd;

use crate::session::{Renderer, Session, run_audited};
use crate::{files, project, tools};

const GDTOOLKIT: &str = "gdtoolkit==4.5.0";

pub fn run() -> Result<()> {
    let shell = files::shell()?;
    cmd!(shell, "cargo fmt --all --check").run()?;
    cmd!(shell, "cargo clippy --workspace --all-targets -- --deny warnings").run()?;

    let tools = tools::python_programs(&[GDTOOLKIT])?;
    cmd!(shell, "{tools}/gdlint addons godot_project tests").run()?;

    // The gallery's settings make an untyped declaration an error.
    let session = Session::open()?;
    let project = project::stage("lint", "res://tests/support/type_check.tscn", "")?;
    run_audited(&mut session.godot(&project, Renderer::Headless), "type-check")?;
    println!("Godot's parser finds every script well typed.");
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use crate::files;

    /// The library's modules, from the bottom up.
    const LAYERS: [&str; 10] =
        ["engine", "spec", "physics", "scene", "surface", "clouds", "run", "runtime", "classes", "help"];

    #[test]
    fn no_import_of_the_library_runs_upward() {
        let (source, mut imports) = (files::root().join("rust/godot/src"), 0);
        let paths = walkdir::WalkDir::new(&source).into_iter().map(|entry| entry.unwrap().into_path());
        for path in paths.filter(|path| path.is_file() && !path.ends_with("lib.rs")) {
            let layer_of = |text: &str| {
                let name = text.split(|letter: char| !letter.is_alphabetic()).next().unwrap();
                LAYERS
                    .iter()
                    .position(|layer| *layer == name)
                    .unwrap_or_else(|| panic!("{name:?} is no layer"))
            };
            let own = layer_of(path.strip_prefix(&source).unwrap().to_str().unwrap());
            for import in fs::read_to_string(&path).unwrap().split("crate::").skip(1) {
                assert!(layer_of(import) <= own, "{} imports {}", path.display(), LAYERS[layer_of(import)]);
                imports += 1;
            }
        }
        assert!(imports > 100);
    }
}
