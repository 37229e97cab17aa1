use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use crate::fixtures::motion;
use crate::swarms::Rig;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call is passed on to the system allocator unchanged, and the counter allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller upholds this same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the pointer came from `alloc` above, and so from the system allocator.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn stepping_allocates_nothing() {
    let mut rig = Rig::new(1);
    rig.step(0.0, 0.0, &motion());
    let before = ALLOCATIONS.get();
    (0..100).for_each(|frame| _ = rig.step(1.0 / 60.0, (frame as f32 / 30.0).sin().abs(), &motion()));
    assert!(before > 0 && ALLOCATIONS.get() == before);
}
