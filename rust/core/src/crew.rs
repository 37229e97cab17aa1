//! Threads that help with a frame's work, where there is enough of it.

use std::iter::from_fn;
use std::sync::{Mutex, OnceLock, mpsc};
use std::thread::{self, JoinHandle};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

/// More would only wait for the one thread that uploads.
const MOST_HELPERS: usize = 3;

/// Starts its threads when they are first wanted, and joins them on drop.
#[derive(Default)]
pub struct Crew {
    /// Holds `None` with one core, or where there are no threads, as on the web.
    helpers: OnceLock<Option<(ThreadPool, Vec<JoinHandle<()>>)>>,
}

impl Crew {
    /// Does `work` on each item and hands it to `finish` with its index, on this thread and in any order.
    ///
    /// Other threads take some of the work if it `is_heavy`: well above the tenth of a millisecond that waking takes.
    pub fn relay<T: Send + Sync, R: Send>(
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
        let Some((pool, threads)) = is_heavy.then(|| self.helpers.get_or_init(hire).as_ref()).flatten()
        else {
            return from_fn(work_on_next).for_each(finish);
        };
        let (sender, done) = mpsc::sync_channel(count);
        pool.in_place_scope(|scope| {
            for sender in std::iter::repeat_n(sender, threads.len()) {
                scope.spawn(move |_| from_fn(work_on_next).for_each(|item| _ = sender.send(item)));
            }
            from_fn(|| done.try_recv().ok().or_else(work_on_next).or_else(|| done.recv().ok()))
                .for_each(finish);
        });
    }
}

fn hire() -> Option<(ThreadPool, Vec<JoinHandle<()>>)> {
    let count = (thread::available_parallelism().ok()?.get() - 1).min(MOST_HELPERS);
    let mut threads = Vec::new();
    let builder = (count > 0).then(|| ThreadPoolBuilder::new().num_threads(count))?.spawn_handler(|helper| {
        threads.push(thread::Builder::new().name("dissolve".into()).spawn(|| helper.run())?);
        Ok(())
    });
    Some((builder.build().ok()?, threads))
}

impl Drop for Crew {
    /// No thread may outlive the library.
    fn drop(&mut self) {
        if let Some((pool, threads)) = self.helpers.take().flatten() {
            drop(pool);
            threads.into_iter().for_each(|thread| _ = thread.join());
        }
    }
}
