use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use dissolve_core::dots::Swarm;
use dissolve_core::field::Ranking;
use dissolve_core::geometry::{Geometry, Topology};
use dissolve_core::posed::Posed;
use dissolve_core::sampling::{self, Probes, Request};
use glam::{Vec3, vec3};

use crate::fixtures::{VOXELS, copies, cuboid, motion, move_to, posed};
use crate::swarms::Rig;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static BYTES: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call is passed on to the system allocator unchanged, and the counter allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        BYTES.set(BYTES.get() + layout.size() as isize);
        PEAK.set(PEAK.get().max(BYTES.get()));
        // SAFETY: the caller upholds this same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        BYTES.set(BYTES.get() - layout.size() as isize);
        // SAFETY: the pointer came from `alloc` above, and so from the system allocator.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn stepping_allocates_nothing() {
    let mut rig = Rig::new(1);
    let mut allocations_of_step = |frame: usize| {
        move_to(&mut rig.posed, Vec3::X * frame as f32);
        let before = ALLOCATIONS.get();
        rig.step(1.0 / 60.0, (frame as f32 / 30.0).sin().abs(), &motion());
        ALLOCATIONS.get() - before
    };
    assert!(allocations_of_step(0) > 0, "the first step makes the pose's table");
    assert_eq!((1..100).map(allocations_of_step).sum::<usize>(), 0);
}

/// The bytes that an effect keeps for each dot, and the most that it holds while it starts.
fn memory(posed: &Posed, max_points: usize) -> (f32, f32) {
    let before = BYTES.get();
    PEAK.set(before);
    let _probes = Probes::new(posed.body());
    let sample =
        sampling::sample(posed.body(), posed.pose(), Request { dot_size: 0.0, max_points, snapped: false });
    let ranks = vec![0.5; sample.sites.len()];
    let _batches = Swarm::batches(
        &sample,
        &Ranking { grains: ranks.clone(), ranks, orders: Vec::new() },
        true,
        1,
        VOXELS,
    );
    ((BYTES.get() - before) as f32 / sample.sites.len() as f32, (PEAK.get() - before) as f32)
}

#[test]
fn a_dot_takes_under_200_bytes_with_its_instance() {
    let (bytes, _) = memory(&cuboid(Vec3::ONE), 50_000);
    assert!((100.0..=200.0 - 32.0).contains(&bytes), "a dot takes {bytes} bytes");
}

#[test]
fn ten_times_the_dots_triangles_or_parts_take_about_ten_times_the_memory() {
    let ribbon = |count: usize| {
        let corner = |index: usize| vec3(index as f32 / count as f32, (index % 2) as f32 * 0.01, 0.0);
        posed(Geometry::new((0..count).map(corner).collect(), &[], Topology::Strip))
    };
    let peaks = [
        [5_000, 50_000].map(|dots| memory(&cuboid(Vec3::ONE), dots).1),
        [20_000, 200_000].map(|triangles| memory(&ribbon(triangles), 1000).1),
        [500, 5_000].map(|parts| memory(&copies(Geometry::shell(Vec3::ZERO, Vec3::ONE), parts), 1000).1),
    ];
    for [tenth, whole] in peaks {
        assert!((2.0..=11.0).contains(&(whole / tenth)), "{tenth} bytes grew to {whole}");
    }
}
