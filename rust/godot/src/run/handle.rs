//! What scripts can learn of effects from any thread, and at any moment.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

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

    /// Whether its effect is running, or has left a target hidden or in another material.
    pub fn holds_a_target(&self) -> bool {
        self.is_held.load(Ordering::Relaxed)
    }
}

/// A run's side of its controller. It finishes that exactly once: with `false` on drop, unless it has completed.
pub struct Handle {
    controller: Gd<RefCounted>,
    pub status: Arc<Status>,
}

impl Handle {
    /// `controller` has a static method `_emit_finished(controller, completed)`.
    pub fn new(controller: Gd<RefCounted>, status: Arc<Status>) -> Self {
        status.is_held.store(true, Ordering::Relaxed);
        status.is_running.store(true, Ordering::Relaxed);
        Self { controller, status }
    }

    /// The signal is deferred, so that it can still be awaited and its handlers can call anything.
    pub fn finish(&self, completed: bool) {
        self.status.is_hibernating.store(false, Ordering::Relaxed);
        if self.status.is_running.swap(false, Ordering::Relaxed) {
            self.controller.callable("_emit_finished").call_deferred(vslice![self.controller, completed]);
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
fn marks() -> MutexGuard<'static, BTreeMap<InstanceId, usize>> {
    static MARKS: Mutex<BTreeMap<InstanceId, usize>> = Mutex::new(BTreeMap::new());
    MARKS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn is_dissolved(target: InstanceId) -> bool {
    marks().contains_key(&target)
}

/// Makes [`is_dissolved`] true of a target until it is dropped.
pub(super) struct DissolvedMark(InstanceId);

impl DissolvedMark {
    pub fn new(target: InstanceId) -> Self {
        *marks().entry(target).or_default() += 1;
        Self(target)
    }
}

impl Drop for DissolvedMark {
    fn drop(&mut self) {
        let mut marks = marks();
        if let Some(others @ 1..) = marks.remove(&self.0).map(|count| count - 1) {
            marks.insert(self.0, others);
        }
    }
}
