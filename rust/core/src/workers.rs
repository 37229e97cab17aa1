//! The one pool of threads: for jobs that take several frames, and for help with a heavy frame.

use std::iter::from_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak, mpsc};
use std::thread::{self, JoinHandle};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

/// More would only wait for the one thread that uploads.
const MAX_THREADS: usize = 3;

/// Starts its threads when they are first needed. Dropping it cancels all jobs and joins the threads.
pub struct WorkerPool {
    size: usize,
    /// Holds `None` where it has no threads, or none can be started.
    threads: OnceLock<Option<(ThreadPool, Vec<JoinHandle<()>>)>>,
    state: Arc<PoolState>,
}

#[derive(Default)]
struct PoolState {
    /// Queued or running.
    jobs: AtomicUsize,
    is_closing: AtomicBool,
}

/// Tells long work that nobody wants its result any more.
pub type IsCancelled<'a> = &'a dyn Fn() -> bool;
type Work<T> = Box<dyn FnOnce(IsCancelled) -> T + Send>;

/// Work on the pool. It is cancelled when the last `Arc` of it is dropped.
pub struct Job<T>(Arc<Task<T>>);

struct Task<T> {
    /// Taken by whichever thread gets to it first.
    work: Mutex<Option<Work<T>>>,
    /// Holds `None` after a panic.
    result: OnceLock<Option<T>>,
}

impl<T> Task<T> {
    fn run(&self, is_cancelled: IsCancelled) {
        if let Some(work) = self.work.lock().ok().and_then(|mut work| work.take()) {
            _ = self.result.set(catch_unwind(AssertUnwindSafe(|| work(is_cancelled))).ok());
        }
    }
}

impl<T> Job<T> {
    /// A job whose result is already known.
    pub fn finished(result: T) -> Arc<Self> {
        Arc::new(Self(Arc::new(Task { work: Mutex::new(None), result: Some(result).into() })))
    }

    /// Whether [`Self::wait`] would return at once.
    pub fn is_finished(&self) -> bool {
        self.0.result.get().is_some()
    }

    /// The result, or `None` if the work panicked. Work that is still queued is done on this thread.
    pub fn wait(&self) -> Option<&T> {
        self.0.run(&|| false);
        self.0.result.wait().as_ref()
    }
}

impl Default for WorkerPool {
    /// Leaves a core to the main thread. A browser starts a thread only between frames, so a wait for one could hang.
    fn default() -> Self {
        if cfg!(target_family = "wasm") {
            return Self::new(0);
        }
        let cores = thread::available_parallelism().map_or(1, usize::from);
        Self::new((cores - 1).clamp(1, MAX_THREADS))
    }
}

impl WorkerPool {
    /// A pool of `size` threads. With none, all work is done by the caller.
    pub fn new(size: usize) -> Self {
        Self { size, threads: OnceLock::new(), state: Arc::default() }
    }

    fn pool(&self) -> Option<&ThreadPool> {
        self.threads.get_or_init(|| start_threads(self.size)).as_ref().map(|(pool, _)| pool)
    }

    /// Queues `work`, which should return early once it is cancelled.
    pub fn spawn<T: Send + Sync + 'static>(
        &self,
        work: impl FnOnce(IsCancelled) -> T + Send + 'static,
    ) -> Arc<Job<T>> {
        let task =
            Arc::new(Task { work: Mutex::new(Some(Box::new(work) as Work<T>)), result: OnceLock::new() });
        let job = Arc::new(Job(Arc::clone(&task)));
        let Some(pool) = self.pool() else {
            job.wait();
            return job;
        };
        let (handle, state): (Weak<Job<T>>, _) = (Arc::downgrade(&job), Arc::clone(&self.state));
        state.jobs.fetch_add(1, Ordering::Relaxed);
        pool.spawn_fifo(move || {
            let is_cancelled = || handle.strong_count() == 0 || state.is_closing.load(Ordering::Relaxed);
            if !is_cancelled() {
                task.run(&is_cancelled);
            }
            state.jobs.fetch_sub(1, Ordering::Relaxed);
        });
        job
    }

    /// Does `work` on each item, and hands it to `finish` with its index, on this thread and in any order.
    ///
    /// Idle threads take some of the work if it `is_heavy`: well above the tenth of a millisecond that waking takes.
    pub fn for_each<T: Send + Sync, R: Send>(
        &self,
        items: &mut [T],
        is_heavy: bool,
        work: impl Fn(&mut T) -> R + Sync,
        finish: impl FnMut((usize, &T, R)),
    ) {
        let (count, queue) = (items.len(), Mutex::new(items.iter_mut().enumerate()));
        let work_on_next = &|| {
            let (index, item) = queue.lock().ok()?.next()?;
            let result = work(item);
            Some((index, &*item, result))
        };
        // The scope waits for every helper to start, so none may be queued behind a job.
        let idle = self.size.saturating_sub(self.state.jobs.load(Ordering::Relaxed));
        let Some(pool) = (is_heavy && idle > 0).then(|| self.pool()).flatten() else {
            return from_fn(work_on_next).for_each(finish);
        };
        let (sender, done) = mpsc::sync_channel(count);
        pool.in_place_scope(|scope| {
            for sender in std::iter::repeat_n(sender, idle) {
                scope.spawn(move |_| from_fn(work_on_next).for_each(|item| _ = sender.send(item)));
            }
            from_fn(|| done.try_recv().ok().or_else(work_on_next).or_else(|| done.recv().ok()))
                .for_each(finish);
        });
    }
}

fn start_threads(count: usize) -> Option<(ThreadPool, Vec<JoinHandle<()>>)> {
    let mut threads = Vec::new();
    let builder = (count > 0).then(|| ThreadPoolBuilder::new().num_threads(count))?.spawn_handler(|worker| {
        threads.push(thread::Builder::new().name("dissolve".into()).spawn(|| worker.run())?);
        Ok(())
    });
    Some((builder.build().ok()?, threads))
}

impl Drop for WorkerPool {
    /// No thread may outlive the library.
    fn drop(&mut self) {
        self.state.is_closing.store(true, Ordering::Relaxed);
        if let Some((pool, threads)) = self.threads.take().flatten() {
            drop(pool);
            threads.into_iter().for_each(|thread| _ = thread.join());
        }
    }
}
