//! Has the editor export a project.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::files;
use crate::library::Release;
use crate::session::{Renderer, Session, run_audited};

pub struct Preset<'a> {
    pub release: Release,
    pub template: &'a Path,
    /// It holds tests or benchmarks, which read their own scripts and fixtures, and a page reports their log.
    pub is_driven: bool,
}

impl Preset<'_> {
    /// Gives the program or the page in `folder`. `name` is that of the log.
    pub fn export(&self, session: &Session, project: &Path, folder: &Path, name: &str) -> Result<PathBuf> {
        let (platform, file, mut options) = match self.release {
            Release::Windows => {
                ("Windows Desktop", "game.exe", "application/modify_resources=false".to_owned())
            }
            Release::Web { has_threads } => (
                "Web",
                "index.html",
                format!("variant/extensions_support=true\nvariant/thread_support={has_threads}"),
            ),
            Release::LinuxArm64 => {
                ("Linux", "game.arm64", r#"binary_format/architecture="arm64""#.to_owned())
            }
            Release::Linux | Release::Macos => ("Linux", "game.x86_64", String::new()),
        };
        let mut included = r#"include_filter="""#;
        if self.is_driven {
            included = "include_filter=\"*.txt\"\nscript_export_mode=0";
            options +=
                "\nhtml/custom_html_shell=\"res://tests/support/page.html\"\nhtml/canvas_resize_policy=1";
        }
        let preset = format!(
            "[preset.0]\nname=\"Game\"\nplatform=\"{platform}\"\nrunnable=true\nexport_filter=\"all_resources\"\n{included}\n\
             exclude_filter=\"\"\n[preset.0.options]\ncustom_template/release={:?}\n{options}\n",
            self.template
        );
        files::write(&project.join("export_presets.cfg"), preset)?;
        std::fs::create_dir_all(folder)?;
        let mut editor = session.godot(project, Renderer::Headless);
        run_audited(editor.args(["--export-release", "Game"]).arg(folder.join(file)), name)?;
        Ok(folder.join(file))
    }
}
