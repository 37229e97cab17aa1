//! What the classes ask to know.

use dissolve_core::dots::Instance;
use godot::classes::ShaderMaterial;
use godot::prelude::*;

use super::{Runtime, with};
use crate::engine::report;
use crate::run::{self, RunId, SimLink};
use crate::scene::Assets;

/// An answer cannot wait in the queue, so where the runtime is out of reach it is an error and empty.
fn ask<T: Default>(method: &str, question: impl FnOnce(&mut Runtime) -> T) -> T {
    with(question).unwrap_or_else(|| {
        report::error(format!(
            "{method} works only on the main thread, and not from inside a step, so its result is empty."
        ));
        T::default()
    })
}

/// May be called on any thread.
pub fn is_dissolved(target: InstanceId) -> bool {
    with(|_| ());
    run::is_dissolved(target)
}

pub fn dots(method: &str, id: RunId) -> Vec<Instance> {
    ask(method, |runtime| runtime.runs.get(id).map(|run| run.visible_dots()).unwrap_or_default())
}

pub fn materials(id: RunId) -> Vec<Gd<ShaderMaterial>> {
    ask("get_materials", |runtime| {
        runtime.runs.get(id).map(|run| run.materials(&runtime.resources)).unwrap_or_default()
    })
}

/// The number of things of each kind that a sim holds, and that all sims share.
pub fn statistics(link: &SimLink) -> Vec<(&'static str, usize)> {
    ask("get_statistics", |runtime| {
        let Some(sim) = runtime.sim(link) else { return Vec::new() };
        runtime.schedule.wants_step = true;
        let own = [
            ("budget", sim.capacity()),
            ("shaders", runtime.resources.materials.originals.programs.variant_count()),
            ("effects", runtime.runs.all().filter(|(_, run)| run.sim.id == sim.id).count()),
            ("dissolved", runtime.hidden.values().filter(|hidden| hidden.sim == sim.id).count()),
            ("idle_dots", sim.pool.idle_capacity()),
        ];
        own.into_iter().chain(runtime.resources.assets.counts()).collect()
    })
}

/// Lends out the caches of meshes and textures.
pub fn with_assets<T: Default>(method: &str, action: impl FnOnce(&Assets) -> T) -> T {
    ask(method, |runtime| {
        let result = action(&runtime.resources.assets);
        runtime.resources.assets.sweep();
        result
    })
}
