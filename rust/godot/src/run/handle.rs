//! What scripts can learn of effects from any thread, and at any moment.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use dissolve_core::marks::Marks;
use godot::prelude::*;

/// Names one run for ever. Later runs have higher numbers.
#[derive(Clone, Copy, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct RunId(u64);

impl Default for RunId {
    /// A new one.
    fn default() -> Self {
        static LAST: AtomicU64 = AtomicU64::new(0);
        Self(LAST.fetch_add(1, Ordering::Relaxed))
    }
}

/// What a controller knows of its effect, even after that has gone.
#[derive(Default)]
pub struct Status {
    pub id: RunId,
    /// The bits of an `f64`.
    progress: AtomicU64,
    /// There is a [`Handle`] for it.
    is_held: AtomicBool,
    is_running: AtomicBool,
    is_surface_changing: AtomicBool,
    /// The target, or a morph's source.
    pub target: OnceLock<InstanceId>,
    pub is_hibernating: AtomicBool,
    /// Its target has nothing to draw.
    pub is_empty: AtomicBool,
}

impl Status {
    pub fn progress(&self) -> f64 {
        f64::from_bits(self.progress.load(Ordering::Relaxed))
    }

    pub fn set_progress(&self, progress: f64) {
        self.progress.store(progress.to_bits(), Ordering::Relaxed);
    }

    pub fn is_finished(&self) -> bool {
        !self.is_running.load(Ordering::Relaxed)
    }

    pub fn is_surface_finished(&self) -> bool {
        !self.is_surface_changing.load(Ordering::Relaxed)
    }

    /// Whether its effect is running, or has left a target hidden or in another material.
    pub fn holds_a_target(&self) -> bool {
        self.is_held.load(Ordering::Relaxed)
    }
}

/// The controllers that have not finished, by their targets.
fn controllers() -> MutexGuard<'static, BTreeMap<InstanceId, Vec<InstanceId>>> {
    static CONTROLLERS: Mutex<BTreeMap<InstanceId, Vec<InstanceId>>> = Mutex::new(BTreeMap::new());
    CONTROLLERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// That of the newest effect on `target` that has not finished, even if it has yet to start.
pub fn controller_of(target: InstanceId) -> Option<Gd<RefCounted>> {
    // The lock is held until there is a reference, as the controller's handle keeps it alive only while it is listed.
    controllers().get(&target)?.last().and_then(|&id| Gd::try_from_instance_id(id).ok())
}

/// A run's side of its controller. It finishes that exactly once: with `false` on drop, unless it has completed.
///
/// Signals and marks are deferred, so that they can still be awaited and their handlers can call anything.
pub struct Handle {
    controller: Gd<RefCounted>,
    pub status: Arc<Status>,
    targets: Vec<InstanceId>,
    marks: RefCell<Marks<Callable>>,
}

impl Handle {
    /// `controller` has a static method `_emit(controller, signal, completed)`.
    pub fn new(controller: Gd<RefCounted>, status: Arc<Status>) -> Self {
        for flag in [&status.is_held, &status.is_running, &status.is_surface_changing] {
            flag.store(true, Ordering::Relaxed);
        }
        Self { controller, status, targets: Vec::new(), marks: RefCell::default() }
    }

    /// Has [`controller_of`] give its controller for `target`, until it finishes.
    pub fn list_under(&mut self, target: InstanceId) {
        controllers().entry(target).or_default().push(self.controller.instance_id());
        self.status.target.get_or_init(|| target);
        self.targets.push(target);
    }

    pub fn add_mark(&self, at: f64, progress: f64, callable: Callable) {
        self.marks.borrow_mut().add(at, progress, callable);
    }

    pub fn set_progress(&self, progress: f64) {
        self.status.set_progress(progress);
        let mut marks = self.marks.borrow_mut();
        marks
            .cross(progress)
            .into_iter()
            .filter(|call| call.is_valid())
            .for_each(|call| call.call_deferred(&[]));
    }

    fn emit_once(&self, is_due: &AtomicBool, signal: &str, completed: bool) {
        if is_due.swap(false, Ordering::Relaxed) {
            self.controller.callable("_emit").call_deferred(vslice![self.controller, signal, completed]);
        }
    }

    pub fn finish_surface(&self, completed: bool) {
        self.emit_once(&self.status.is_surface_changing, "surface_finished", completed);
    }

    pub fn finish(&self, completed: bool) {
        self.status.is_hibernating.store(false, Ordering::Relaxed);
        self.finish_surface(completed);
        self.emit_once(&self.status.is_running, "finished", completed);
        drop(self.marks.take());
        for target in &self.targets {
            let mut listed = controllers();
            let mut others = listed.remove(target).unwrap_or_default();
            others.retain(|&id| id != self.controller.instance_id());
            listed.extend((!others.is_empty()).then_some((*target, others)));
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.finish(false);
        self.status.is_held.store(false, Ordering::Relaxed);
    }
}

/// How many marks each dissolved target has.
fn dissolved() -> MutexGuard<'static, BTreeMap<InstanceId, usize>> {
    static MARKS: Mutex<BTreeMap<InstanceId, usize>> = Mutex::new(BTreeMap::new());
    MARKS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn is_dissolved(target: InstanceId) -> bool {
    dissolved().contains_key(&target)
}

/// Makes [`is_dissolved`] true of a target until it is dropped.
pub(super) struct DissolvedMark(InstanceId);

impl DissolvedMark {
    pub fn new(target: InstanceId) -> Self {
        *dissolved().entry(target).or_default() += 1;
        Self(target)
    }
}

impl Drop for DissolvedMark {
    fn drop(&mut self) {
        let mut marks = dissolved();
        if let Some(others @ 1..) = marks.remove(&self.0).map(|count| count - 1) {
            marks.insert(self.0, others);
        }
    }
}
