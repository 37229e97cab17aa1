//! The Dissolve GDExtension: the classes that users see, and the adapters between the engine and the core.

mod classes;
mod clouds;
mod connection;
mod convert;
mod report;
mod run;
mod scene;
mod services;
mod surface;

use godot::prelude::*;

struct Dissolve;

// SAFETY: gdext asks that this be the library's only entry point, and that no script frees an object
// while a call into the library is using it.
#[gdextension]
unsafe impl ExtensionLibrary for Dissolve {}
