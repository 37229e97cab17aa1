//! The Dissolve GDExtension: the classes that users see, and the adapters between the engine and the core.

mod classes;
mod clouds;
mod connection;
mod convert;
mod help;
mod report;
mod run;
mod scene;
mod services;
mod surface;

use godot::classes::Engine;
use godot::prelude::*;

struct Dissolve;

// SAFETY: gdext asks that this be the library's only entry point, and that no script frees an object
// while a call into the library is using it.
#[gdextension]
unsafe impl ExtensionLibrary for Dissolve {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Editor && Engine::singleton().is_editor_hint() {
            help::register();
        }
    }
}
