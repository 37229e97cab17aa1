//! What is worked out once for all instances of a model: probes, rest textures and samples.

use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::{Arc, OnceLock, Weak};
use std::thread::JoinHandle;

use dissolve_core::albedo::Texels;
use dissolve_core::body::{Body, Pose};
use dissolve_core::geometry::Geometry;
use dissolve_core::posed::Posed;
use dissolve_core::sampling::{self, Probes, Request, Sample};
use godot::classes::ImageTexture;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::rest_texture;

/// Surveys that no effect uses are kept up to this number, and their samples up to this many dots.
const KEPT_SURVEYS: usize = 256;
const KEPT_DOTS: usize = 2_000_000;
/// A target that keeps changing leaves a survey behind each time, and its effect may never end.
const USES_BETWEEN_SWEEPS: u64 = 16;
const SAMPLES_IN_A_SURVEY: usize = 8;
/// Sampling goes to a thread beyond this much work, which is about three milliseconds.
const INLINE_WORK: usize = 150_000;

/// A sample, which may still be in the making.
#[derive(Clone, Default)]
pub struct Sampling(Arc<OnceLock<Arc<Sample>>>);

impl Sampling {
    pub fn get(&self) -> Option<&Arc<Sample>> {
        self.0.get()
    }

    pub fn wait(&self) -> &Arc<Sample> {
        self.0.wait()
    }
}

pub struct Survey {
    pub probes: Probes,
    rest_textures: RefCell<FxHashMap<usize, Option<Gd<ImageTexture>>>>,
    /// By request and pose, the last used last.
    samples: RefCell<Vec<((Request, u64), Sampling)>>,
    /// These also keep the addresses in the survey's key from being reused.
    geometries: Vec<Weak<Geometry>>,
    textures: Vec<Weak<Texels>>,
}

impl Survey {
    pub fn rest_texture(&self, body: &Body, piece: usize) -> Option<Gd<ImageTexture>> {
        let make = || rest_texture(body.pieces[piece].vertices(&body.rest));
        self.rest_textures.borrow_mut().entry(piece).or_insert_with(make).clone()
    }

    fn dots(&self) -> usize {
        self.samples
            .borrow()
            .iter()
            .filter_map(|(_, sampling)| sampling.get())
            .map(|sample| sample.sites.len())
            .sum()
    }
}

#[derive(Default)]
pub struct Surveys {
    /// By the body's hash, each with the time of its last use.
    entries: RefCell<FxHashMap<u64, (Rc<Survey>, u64)>>,
    clock: Cell<u64>,
    swept_at: Cell<u64>,
    workers: RefCell<Vec<JoinHandle<()>>>,
}

fn hash_of(value: &impl std::hash::Hash) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(value)
}

impl Surveys {
    pub fn of(&self, body: &Body) -> Rc<Survey> {
        let survey = || Survey {
            probes: Probes::new(body),
            rest_textures: RefCell::default(),
            samples: RefCell::default(),
            geometries: body.pieces.iter().map(|piece| Arc::downgrade(&piece.geometry)).collect(),
            textures: body
                .pieces
                .iter()
                .filter_map(|piece| piece.albedo.texture.as_ref().map(Arc::downgrade))
                .collect(),
        };
        self.clock.update(|time| time + 1);
        let mut entries = self.entries.borrow_mut();
        let entry = entries.entry(hash_of(body)).or_insert_with(|| (Rc::new(survey()), 0));
        entry.1 = self.clock.get();
        Rc::clone(&entry.0)
    }

    /// Loose dots ride any pose, so their first sample serves for all. Voxels are snapped in the present one.
    pub fn sample(&self, survey: &Survey, posed: &Posed, request: Request) -> Sampling {
        // The target itself may be hidden for now, and shown before its dots are needed.
        let mut pose = posed.pose().clone();
        pose.parts
            .iter_mut()
            .zip(&posed.body().rest.parts)
            .for_each(|(part, rest)| part.hidden = rest.hidden);
        let key = (request, if request.snapped { hash_of(&pose) } else { 0 });
        let mut samples = survey.samples.borrow_mut();
        let sampling = match samples.iter().position(|(known, _)| *known == key) {
            Some(index) => samples.remove(index).1,
            None => self.start(Arc::clone(posed.body()), pose, request),
        };
        if samples.len() == SAMPLES_IN_A_SURVEY {
            samples.remove(0);
        }
        samples.push((key, sampling.clone()));
        sampling
    }

    fn start(&self, body: Arc<Body>, pose: Pose, request: Request) -> Sampling {
        if let Some(sample) = sampling::sample_within(&body, &pose, request, INLINE_WORK) {
            return Sampling(Arc::new(Arc::new(sample).into()));
        }
        let sampling = Sampling::default();
        let result = sampling.clone();
        let work = move || _ = result.0.set(Arc::new(sampling::sample(&body, &pose, request)));
        // Spawning fails where there are no threads, as on the web.
        match std::thread::Builder::new().name("dissolve".into()).spawn(work.clone()) {
            Ok(worker) => self.workers.borrow_mut().push(worker),
            Err(_) => work(),
        }
        sampling
    }

    pub fn is_due_for_a_sweep(&self) -> bool {
        self.clock.get() - self.swept_at.get() >= USES_BETWEEN_SWEEPS
    }

    /// Drops the surveys of changed or freed resources, then the least recently used until the rest fit.
    pub fn sweep(&self) {
        self.swept_at.set(self.clock.get());
        self.workers
            .borrow_mut()
            .extract_if(.., |worker| worker.is_finished())
            .for_each(|worker| _ = worker.join());
        let mut entries = self.entries.borrow_mut();
        entries.retain(|_, (survey, _)| {
            survey.geometries.iter().all(|geometry| geometry.strong_count() > 0)
                && survey.textures.iter().all(|texels| texels.strong_count() > 0)
        });
        let idle = entries.iter().filter(|(_, (survey, _))| Rc::strong_count(survey) == 1);
        let mut idle: Vec<_> =
            idle.map(|(&key, (survey, used))| (std::cmp::Reverse(*used), key, survey.dots())).collect();
        idle.sort_unstable();
        let mut dots = 0;
        for (newer, (_, key, count)) in idle.into_iter().enumerate() {
            dots += count;
            if newer >= KEPT_SURVEYS || (newer > 0 && dots > KEPT_DOTS) {
                entries.remove(&key);
            }
        }
    }

    pub fn len(&self) -> usize {
        self.entries.borrow().len()
    }
}

impl Drop for Surveys {
    /// No worker may outlive the library.
    fn drop(&mut self) {
        self.workers.take().into_iter().for_each(|worker| _ = worker.join());
    }
}
