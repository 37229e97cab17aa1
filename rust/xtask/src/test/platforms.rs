//! Runs the suites in a game that is exported for another platform.

use anyhow::Result;

use super::{Selection, Suite, report};
use crate::files;
use crate::platform::Platform;
use crate::project::EXPORT_AS_TEXT;
use crate::session::{Renderer, Session};

/// The dummy audio driver cannot play the web's samples.
const STREAMED_AUDIO: &str = "[audio]\ngeneral/default_playback_type.web=0\n";

/// For each run, the number of tests that passed, or `None` if any failed.
pub fn run(platform: Platform, selection: &Selection) -> Result<Vec<Option<usize>>> {
    let (session, renderer, mut results) =
        (Session::without_library()?.for_small_frames(), platform.renderer(), Vec::new());
    for template in platform.templates(&session)? {
        let project = super::stage(template.name(), &[EXPORT_AS_TEXT, STREAMED_AUDIO].concat())?;
        let game =
            template.export(&session, &project, &files::scratch("exports").join(template.name()), true)?;
        let suites =
            [Suite::Behaviour].into_iter().chain((renderer != Renderer::Headless).then_some(Suite::Pixels));
        for suite in suites.filter(|&suite| selection.wants(suite)) {
            let name = format!("{suite:?}-{}", template.name()).to_lowercase();
            results.push(report(&name, || game.run(&session, renderer, &selection.arguments(suite), &name)));
        }
    }
    Ok(results)
}
