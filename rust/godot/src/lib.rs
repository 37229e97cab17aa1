//! The Dissolve GDExtension: the classes that users see, and the adapters between the engine and the core.
//!
//! A module imports only those that come before it here: `engine`, `spec`, `physics`, `scene`, `surface`, `clouds`,
//! `run`, `runtime`, `classes`, `help`.

#![expect(clippy::redundant_field_names, reason = "the code that `GodotClass` derives has them")]

mod classes;
mod clouds;
mod engine;
mod help;
mod physics;
mod run;
mod runtime;
mod scene;
mod spec;
mod surface;

use godot::prelude::*;

struct Dissolve;

// SAFETY: gdext asks that this be the library's only entry point, and that no script frees an object
// while a call into the library is using it.
#[gdextension]
unsafe impl ExtensionLibrary for Dissolve {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            runtime::start_up();
        }
        if stage == InitStage::Editor && engine::is_editor() {
            help::register();
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            runtime::shut_down();
        }
    }
}
