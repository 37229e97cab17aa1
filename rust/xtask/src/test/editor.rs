//! Drives the real editor, through a plugin that runs the tests in `tests/editor`.

use anyhow::Result;

use crate::files;
use crate::session::{Renderer, Session, run_audited};

const SETTINGS: &str = r#"config_version=5
[application]
config/name="Dissolve editor tests"
[editor_plugins]
enabled=PackedStringArray("res://tests/editor/plugin.cfg")
"#;

pub fn run(session: &Session, renderer: Renderer, name: &str) -> Result<String> {
    let project = super::stage(name, "")?;
    files::write(&project.join("project.godot"), SETTINGS)?;
    files::remove(&files::scratch("godot-home").join(name))?;
    let screenshots = files::scratch("editor-screenshots");
    std::fs::create_dir_all(&screenshots)?;
    let mut editor = session.godot(&project, renderer);
    // A first launch, with no help in the cache.
    editor.env("XDG_CACHE_HOME", files::scratch("godot-home").join(name));
    editor.args(["--editor", "--single-window", "--resolution", "1700x1150", "--", "--suite=editor"]);
    run_audited(editor.arg(format!("--out={}", screenshots.display())), name)
}
