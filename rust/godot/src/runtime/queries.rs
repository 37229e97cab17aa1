//! What the classes ask to know.

use dissolve_core::dots::Instance;
use dissolve_core::sampling::{self, Request};
use dissolve_core::shader::SpotAnswer;
use glam::Vec3;
use godot::classes::{RenderingServer, ShaderMaterial};
use godot::prelude::*;

use super::{Runtime, with};
use crate::engine::report;
use crate::run::{self, Resources, Run, RunId, SavedHit, SimLink};
use crate::scene::{ReadOptions, Scope, Section, Target};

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

pub fn chunk_positions(id: RunId) -> Vec<Vec3> {
    ask("get_chunk_positions", |runtime| {
        runtime.runs.get(id).map(|run| run.chunk_positions()).unwrap_or_default()
    })
}

/// Asks about a run as its targets stand now. `None` once it has ended.
fn ask_run<T>(method: &str, id: RunId, question: impl FnOnce(&Run) -> T) -> Option<T> {
    ask(method, |runtime| {
        let run = runtime.runs.wake(id).filter(|run| run.is_present())?;
        run.read_poses();
        runtime.schedule.wants_step |= run.needs_step;
        Some(question(run))
    })
}

pub fn front_position(id: RunId) -> Option<Vec3> {
    ask_run("get_front_position", id, Run::front_position)
}

pub fn is_gone_at(id: RunId, point: Vec3) -> Option<bool> {
    ask_run("is_gone_at", id, |run| run.is_gone_at(point))
}

pub fn hits(id: RunId) -> Vec<SavedHit> {
    ask_run("get_hits", id, |run| run.source().saved_hits()).unwrap_or_default()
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
            ("budget", sim.budget.capacity()),
            ("shaders", runtime.resources.materials.originals.programs.variant_count()),
            ("effects", runtime.runs.all().filter(|(_, run)| run.sim.id == sim.id).count()),
            ("dissolved", runtime.hidden.values().filter(|hidden| hidden.sim == sim.id).count()),
            ("lights", runtime.resources.lights.in_use()),
            ("sounds", runtime.resources.sounds.in_use()),
            ("idle_dots", sim.pool.idle_capacity()),
        ];
        own.into_iter()
            .chain(runtime.resources.assets.counts())
            .chain(runtime.resources.physics.counts())
            .collect()
    })
}

/// The corners of the box of `target` at rest, in its frame. `None` if it is no target.
pub fn rest_bounds(target: &Variant) -> Option<[Vec3; 2]> {
    with(|runtime| {
        let (root, options) =
            (report::target_in(target, "target").ok()?, ReadOptions { has_colors: false, replacement: None });
        let target = Target::read(Scope::Tree(&root), options, true, &runtime.resources.assets).ok()?;
        Some([target.main().probes().min, target.main().probes().max])
    })?
}

/// The positions and sRGB colours of the voxels of `target`.
pub fn sample(target: &Variant, request: Request) -> (Vec<Vec3>, Vec<[u8; 3]>) {
    ask("sample", |runtime| {
        let (resources, options) = (&runtime.resources, ReadOptions { has_colors: true, replacement: None });
        let target = report::target_in(target, "target")
            .and_then(|root| Target::read(Scope::Tree(&root), options, false, &resources.assets))
            .inspect_err(|cause| report::error(format!("{cause}, so its sample is empty.")));
        let voxels = target.map(|target| voxels_of(target.main(), request, resources)).unwrap_or_default();
        resources.sweep();
        voxels
    })
}

fn voxels_of(section: &Section, request: Request, resources: &Resources) -> (Vec<Vec3>, Vec<[u8; 3]>) {
    let mut sample = sampling::sample(section.posed.body(), section.posed.pose(), request);
    if let Some(mut query) = resources.query(&sample, section) {
        resources.materials.originals.begin_frame();
        query.submit(&resources.materials.originals);
        // A shader answers only by being drawn, and the caller cannot wait for the next frame.
        if query.is_submitted() {
            RenderingServer::singleton().force_draw_ex().swap_buffers(false).done();
        }
        let answers = query.read();
        sample = sample.as_drawn(&answers).filtered(|site| !SpotAnswer::is_discarded(&answers[site]));
    }
    (sample.positions(&section.posed).collect(), sample.colors)
}
