use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier, Mutex, mpsc};
use std::thread;

use dissolve_core::dots::{BATCH, Batch, Instance, Swarm, Tick};
use dissolve_core::field::Ranking;
use dissolve_core::sampling::{Request, sample_until};
use dissolve_core::workers::WorkerPool;
use glam::Vec3;

use crate::fixtures::{VOXELS, cuboid, motion, move_to, sampled};

/// What is drawn of each batch after some frames on a moving box, and how many threads stepped them.
fn drawn(is_heavy: bool) -> (Vec<Vec<Instance>>, usize) {
    let (mut posed, workers) = (cuboid(Vec3::ONE), WorkerPool::new(1));
    let sample = sampled(&posed, 0.0, 10 * BATCH);
    let ranks: Vec<f32> = sample.sites.iter().map(|site| site.rest.y * 0.9 + 0.5).collect();
    let mut batches = Swarm::batches(
        &sample,
        &Ranking { grains: ranks.clone(), ranks, orders: Vec::new() },
        true,
        1,
        VOXELS,
    );
    let (mut drawn, threads) = (vec![Vec::new(); batches.len()], Mutex::new(HashSet::new()));
    let all_threads = Barrier::new(if is_heavy { 2 } else { 1 });
    for frame in 0..20 {
        let (delta, seconds) = (0.04, frame as f32 * 0.04);
        let tick = Tick { delta, seconds, from: seconds - delta, to: seconds, scale: 1.0, forced: false };
        move_to(&mut posed, Vec3::X * seconds);
        let step = |swarm: &mut Swarm| {
            // Each thread's first batch waits for the other's, so the main thread cannot take them all.
            if threads.lock().unwrap().insert(thread::current().id()) {
                all_threads.wait();
            }
            swarm.step(tick, &motion(), Some(&posed))
        };
        workers.for_each(&mut batches, is_heavy, step, |(index, swarm, _)| {
            drawn[index].extend(swarm.instances())
        });
    }
    (drawn, threads.into_inner().unwrap().len())
}

#[test]
fn a_second_thread_helps_and_changes_no_dot() {
    let ((alone, one), (helped, two)) = (drawn(false), drawn(true));
    assert!(alone.len() >= 8 && alone.iter().all(|frames| frames.iter().any(|dot| dot.size > 0.0)));
    assert_eq!([one, two], [1, 2]);
    assert!(alone == helped);
}

#[test]
fn many_jobs_share_the_pools_threads() {
    let (workers, (sender, threads)) = (WorkerPool::new(2), mpsc::channel());
    let spawn = |sender: mpsc::Sender<_>| workers.spawn(move |_| sender.send(thread::current().id()).is_ok());
    let _jobs: Vec<_> = std::iter::repeat_n(sender, 100).map(spawn).collect();
    let threads: HashSet<_> = threads.iter().take(100).collect();
    assert!((1..=2).contains(&threads.len()) && !threads.contains(&thread::current().id()));
}

#[test]
fn dropping_a_job_cancels_it_whether_it_runs_or_waits() {
    let (workers, (sender, events), runs) =
        (WorkerPool::new(1), mpsc::channel(), Arc::new(AtomicUsize::new(0)));
    let running = workers.spawn(move |is_cancelled| {
        sender.send("started").unwrap();
        while !is_cancelled() {
            thread::yield_now();
        }
        sender.send("cancelled").unwrap();
    });
    let counter = Arc::clone(&runs);
    let waiting = workers.spawn(move |_| counter.fetch_add(1, Ordering::Relaxed));
    assert_eq!(events.recv(), Ok("started"));
    drop((waiting, running));
    assert_eq!(events.recv(), Ok("cancelled"));
    let last = workers.spawn(|_| ());
    while !last.is_finished() {
        thread::yield_now();
    }
    assert_eq!(runs.load(Ordering::Relaxed), 0);
}

#[test]
fn a_busy_pool_holds_up_no_frame_no_wait_and_no_shutdown() {
    let workers = WorkerPool::new(1);
    let _endless = workers.spawn(|is_cancelled| {
        while !is_cancelled() {
            thread::yield_now()
        }
    });
    let mut total = 0;
    workers.for_each(&mut [1, 2, 3], true, |item| *item * 2, |(.., doubled)| total += doubled);
    assert_eq!((total, workers.spawn(|_| 7).wait()), (12, Some(&7)));
    drop(workers);
}

#[test]
fn a_panic_gives_no_result_and_leaves_the_pool_working() {
    for workers in [WorkerPool::new(0), WorkerPool::new(1)] {
        let failing = workers.spawn(|_| -> u8 { std::panic::resume_unwind(Box::new(())) });
        while !failing.is_finished() {
            thread::yield_now();
        }
        assert_eq!((failing.wait(), workers.spawn(|_| 7).wait()), (None, Some(&7)));
    }
}

#[test]
fn sampling_stops_soon_after_it_is_cancelled() {
    let (posed, checks) = (cuboid(Vec3::ONE), std::cell::Cell::new(0));
    let request = Request { dot_size: 0.0, max_points: 200_000, snapped: false };
    let sample = sample_until(posed.body(), posed.pose(), request, &|| checks.replace(checks.get() + 1) >= 3);
    assert!(sample.is_none() && checks.get() < 30, "it checked {} times", checks.get());
}
