//! All running effects, of every sim. It lives on the main thread, and is reached only through commands.
//!
//! A command is carried out at once if it can be. From another thread, or from a script that the engine runs in
//! the middle of a step, it waits in a queue until the next flush of deferred calls.

mod budgets;
mod command;
mod endings;
mod frame;
mod queries;
mod runs;
mod starts;
mod volumes;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::init::is_main_thread;
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::command::{Command, RunCommand, Start, StartKind};
use self::frame::Schedule;
pub use self::queries::{
    chunk_positions, dots, front_position, hits, is_dissolved, is_gone_at, materials, rest_bounds, sample,
    statistics,
};
use self::runs::Runs;
use self::volumes::Volumes;
pub use self::volumes::{VolumeSpec, missing_targets};
use crate::engine::connection::any_thread;
use crate::run::{Fading, Hidden, Prewarm, Resources, Sim, SimLink};
use crate::scene::tree_watch;

thread_local! {
    /// There is none without a sim or a volume, so that nothing is left when the engine shuts down.
    static RUNTIME: RefCell<Option<Runtime>> = const { RefCell::new(None) };
}

struct Runtime {
    runs: Runs,
    /// Targets that have dissolved.
    hidden: FxHashMap<InstanceId, Hidden>,
    /// Those of them that are out of the tree, and may be freed there with no signal.
    hidden_outside: FxHashSet<InstanceId>,
    /// Those of them that must be polled.
    hidden_polled: FxHashSet<InstanceId>,
    fading: Vec<(Rc<Sim>, Fading)>,
    prewarms: Vec<(InstanceId, Prewarm)>,
    volumes: Volumes,
    sims: FxHashMap<InstanceId, Rc<Sim>>,
    schedule: Schedule,
    needs_sweep: bool,
    /// Last, as dropping it joins the threads, whose work the runs' drop has cancelled.
    resources: Resources,
}

/// A browser's Godot frees some objects after it has unloaded the library, and these must not start a new runtime.
static IS_LOADED: AtomicBool = AtomicBool::new(false);

fn queue() -> MutexGuard<'static, VecDeque<Command>> {
    static QUEUE: Mutex<VecDeque<Command>> = Mutex::new(VecDeque::new());
    QUEUE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// May be called on any thread, at any time. Commands are carried out in the order in which they come.
pub fn submit(command: Command) {
    queue().push_back(command);
    if with(|_| ()).is_none() && IS_LOADED.load(Ordering::Relaxed) {
        any_thread(|| _ = with(|_| ())).call_deferred(&[]);
    }
}

/// Carries out the commands that wait, and then `action`. `None` off the main thread, and from inside another call.
fn with<T>(action: impl FnOnce(&mut Runtime) -> T) -> Option<T> {
    (is_main_thread() && IS_LOADED.load(Ordering::Relaxed)).then_some(())?;
    RUNTIME.with(|slot| {
        let mut slot = slot.try_borrow_mut().ok()?;
        let runtime = slot.get_or_insert_with(Runtime::new);
        // The lock is let go before each command, which may lead to another.
        let next = || queue().pop_front();
        std::iter::from_fn(next).for_each(|command| runtime.execute(command));
        let result = action(runtime);
        runtime.keep_schedule();
        slot.take_if(|runtime| runtime.sims.is_empty() && runtime.volumes.is_empty());
        Some(result)
    })
}

pub fn start_up() {
    IS_LOADED.store(true, Ordering::Relaxed);
}

/// Ends everything, as the library is about to be unloaded.
pub fn shut_down() {
    IS_LOADED.store(false, Ordering::Relaxed);
    let commands = std::mem::take(&mut *queue());
    drop((commands, RUNTIME.take()));
}

impl Runtime {
    fn new() -> Self {
        tree_watch::set_listener(frame::request_step);
        let (runs, hidden, hidden_outside, hidden_polled, fading, prewarms, volumes, sims, schedule) =
            Default::default();
        let resources = Resources::new();
        Self {
            runs,
            hidden,
            hidden_outside,
            hidden_polled,
            fading,
            prewarms,
            volumes,
            sims,
            schedule,
            needs_sweep: false,
            resources,
        }
    }

    /// `None` if its node has been freed.
    fn sim(&mut self, link: &SimLink) -> Option<Rc<Sim>> {
        link.id.lookup_validity().then_some(())?;
        let sim = self.sims.entry(link.id).or_insert_with(|| Rc::new(Sim::new(link)));
        sim.configure(link.settings);
        Some(Rc::clone(sim))
    }
}
