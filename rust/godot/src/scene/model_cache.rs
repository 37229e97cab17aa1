//! What is worked out once for all instances of a model: probes, rest textures, samples and shards.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use dissolve_core::albedo::Texels;
use dissolve_core::body::{Body, Pose};
use dissolve_core::fracture;
use dissolve_core::geometry::Geometry;
use dissolve_core::posed::Posed;
use dissolve_core::sampling::{self, Probes, Request, Sample};
use dissolve_core::sheets::are_sheets;
use dissolve_core::workers::{Job, WorkerPool};
use godot::classes::ImageTexture;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::ShardModel;
use super::listing::is_collapsed;
use super::textures::rest_texture;
use crate::engine::{hash_of, report};

/// Models that no effect uses are kept up to this number, and their samples up to this many dots.
const KEPT_MODELS: usize = 256;
const KEPT_DOTS: usize = 2_000_000;
/// A part that keeps changing leaves a model behind each time, and its effect may never end.
const USES_BETWEEN_SWEEPS: u64 = 16;
/// Of its samples, and of its sets of shards.
const KEPT_OF_A_MODEL: usize = 8;
/// Sampling goes to the worker pool beyond this much work, which is about three milliseconds.
const INLINE_WORK: usize = 150_000;

/// A sample, which may still be in the making. Work that nobody holds one of these for is cancelled.
#[derive(Clone)]
pub struct Sampling(Arc<Job<Arc<Sample>>>);

impl Sampling {
    pub fn is_finished(&self) -> bool {
        self.0.is_finished()
    }

    pub fn wait(&self) -> Arc<Sample> {
        self.0.wait().cloned().unwrap_or_else(|| {
            report::bug("sampling failed, so an effect has no dots.");
            Arc::default()
        })
    }
}

/// A request, and a hash of the pose and of which parts break.
type ShardKey = (fracture::Request, u64);

pub(super) struct Model {
    probes: OnceCell<Probes>,
    rest_textures: RefCell<FxHashMap<usize, Option<Gd<ImageTexture>>>>,
    /// By a part's first piece, whether each surface is an open sheet.
    sheets: RefCell<FxHashMap<usize, Vec<bool>>>,
    /// By request and pose, the last used last.
    samples: RefCell<Vec<((Request, u64), Sampling)>>,
    /// Likewise.
    shards: RefCell<Vec<(ShardKey, Rc<ShardModel>)>>,
    /// These also keep the addresses in the model's key from being reused.
    geometries: Vec<Weak<Geometry>>,
    textures: Vec<Weak<Texels>>,
}

impl Model {
    pub fn probes(&self, body: &Body) -> &Probes {
        self.probes.get_or_init(|| Probes::new(body))
    }

    pub fn rest_texture(&self, body: &Body, piece: usize) -> Option<Gd<ImageTexture>> {
        let make = || rest_texture(body.pieces[piece].vertices(&body.rest));
        self.rest_textures.borrow_mut().entry(piece).or_insert_with(make).clone()
    }

    /// Whether a surface of the part with these `pieces` has no inside.
    pub fn is_sheet(&self, body: &Body, pieces: Range<usize>, surface: usize) -> bool {
        let find = || {
            are_sheets(&body.pieces[pieces.clone()].iter().map(|piece| &*piece.geometry).collect::<Vec<_>>())
        };
        self.sheets.borrow_mut().entry(pieces.start).or_insert_with(find)[surface]
    }

    /// Loose dots ride any pose, so their first sample serves for all. Voxels are snapped in the present one.
    pub fn sample(&self, posed: &Posed, request: Request, workers: &WorkerPool) -> Sampling {
        let (pose, body) = (usable_pose(posed), Arc::clone(posed.body()));
        let key = (request, if request.snapped { hash_of(&pose) } else { 0 });
        recent(&mut self.samples.borrow_mut(), key, || {
            Sampling(match sampling::sample_within(&body, &pose, request, INLINE_WORK) {
                Some(sample) => Job::finished(Arc::new(sample)),
                None => workers.spawn(move |is_cancelled| {
                    Arc::new(sampling::sample_until(&body, &pose, request, is_cancelled).unwrap_or_default())
                }),
            })
        })
    }

    pub fn shards(&self, key: ShardKey, make: impl FnOnce() -> ShardModel) -> Rc<ShardModel> {
        recent(&mut self.shards.borrow_mut(), key, || Rc::new(make()))
    }

    fn cancel_unwanted_work(&self) {
        self.samples
            .borrow_mut()
            .retain(|(_, Sampling(job))| job.is_finished() || Arc::strong_count(job) > 1);
        self.shards.borrow_mut().retain(|(_, shards)| shards.is_cut() || Rc::strong_count(shards) > 1);
    }

    fn dots(&self) -> usize {
        let samples = self.samples.borrow();
        let finished = samples.iter().filter(|(_, sampling)| sampling.is_finished());
        finished.filter_map(|(_, Sampling(job))| job.wait()).map(|sample| sample.sites.len()).sum::<usize>()
            + self.shards.borrow().iter().map(|(_, shards)| shards.weight()).sum::<usize>()
    }

    fn is_current(&self) -> bool {
        self.geometries.iter().all(|geometry| geometry.strong_count() > 0)
            && self.textures.iter().all(|texels| texels.strong_count() > 0)
    }
}

/// The pose to sample or cut in. The target itself may be hidden or scaled to nothing for now, and shown later.
pub(super) fn usable_pose(posed: &Posed) -> Pose {
    let rest = &posed.body().rest;
    let mut pose = if posed.pose().joints.iter().all(is_collapsed) { rest } else { posed.pose() }.clone();
    pose.parts.iter_mut().zip(&rest.parts).for_each(|(part, rest)| part.hidden = rest.hidden);
    pose
}

/// The value for `key`, which is made if it is not among the last few that were used.
fn recent<K: PartialEq, V: Clone>(list: &mut Vec<(K, V)>, key: K, make: impl FnOnce() -> V) -> V {
    let known = list.iter().position(|(known, _)| *known == key).map(|index| list.remove(index).1);
    let value = known.unwrap_or_else(make);
    if list.len() == KEPT_OF_A_MODEL {
        list.remove(0);
    }
    list.push((key, value.clone()));
    value
}

#[derive(Default)]
pub struct ModelCache {
    /// By the body's hash, each with the time of its last use.
    entries: RefCell<FxHashMap<u64, (Rc<Model>, u64)>>,
    clock: Cell<u64>,
    swept_at: Cell<u64>,
}

impl ModelCache {
    pub(super) fn of(&self, body: &Body) -> Rc<Model> {
        let pieces = || body.pieces.iter();
        let model = || Model {
            probes: OnceCell::new(),
            rest_textures: RefCell::default(),
            sheets: RefCell::default(),
            samples: RefCell::default(),
            shards: RefCell::default(),
            geometries: pieces().map(|piece| Arc::downgrade(&piece.geometry)).collect(),
            textures: pieces()
                .filter_map(|piece| piece.albedo.texture.as_ref().map(Arc::downgrade))
                .collect(),
        };
        self.clock.update(|time| time + 1);
        let mut entries = self.entries.borrow_mut();
        let entry = entries.entry(hash_of(body)).or_insert_with(|| (Rc::new(model()), 0));
        entry.1 = self.clock.get();
        Rc::clone(&entry.0)
    }

    pub fn is_due_for_a_sweep(&self) -> bool {
        self.clock.get() - self.swept_at.get() >= USES_BETWEEN_SWEEPS
    }

    /// Drops the models of changed or freed resources, then the least recently used until the rest fit.
    pub(super) fn sweep(&self) {
        self.swept_at.set(self.clock.get());
        let mut entries = self.entries.borrow_mut();
        entries.values().for_each(|(model, _)| model.cancel_unwanted_work());
        entries.retain(|_, (model, _)| Rc::strong_count(model) > 1 || model.is_current());
        let idle = entries.iter().filter(|(_, (model, _))| Rc::strong_count(model) == 1);
        let mut idle: Vec<_> =
            idle.map(|(&key, (model, used))| (std::cmp::Reverse(*used), key, model.dots())).collect();
        idle.sort_unstable();
        let mut dots = 0;
        for (newer, (_, key, count)) in idle.into_iter().enumerate() {
            dots += count;
            if newer >= KEPT_MODELS || (newer > 0 && dots > KEPT_DOTS) {
                entries.remove(&key);
            }
        }
    }

    pub(super) fn len(&self) -> usize {
        self.entries.borrow().len()
    }
}
