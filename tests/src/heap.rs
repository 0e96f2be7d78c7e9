//! Counts the bytes that each thread allocates, in a suite that makes [`Counting`] its global allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// What a thread has done with the heap.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// All the bytes that it has allocated.
    pub allocated: usize,
    /// Those, less what it has freed.
    pub held: isize,
    /// The most that it has held.
    pub peak: isize,
}

const NONE: Usage = Usage { allocated: 0, held: 0, peak: 0 };

thread_local! {
    static USAGE: Cell<Usage> = const { Cell::new(NONE) };
}

/// The system's allocator, with counts for [`usage`].
pub struct Counting;

fn count(change: isize) {
    let Usage { allocated, held, peak } = USAGE.get();
    let allocated = allocated.saturating_add(change.max(0) as usize);
    let held = held.wrapping_add(change);
    USAGE.set(Usage { allocated, held, peak: peak.max(held) });
}

// SAFETY: every call is passed on to the system's allocator unchanged, and counting allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// What `work` gives, and what this thread did with the heap meanwhile.
pub fn usage<T>(work: impl FnOnce() -> T) -> (T, Usage) {
    USAGE.set(NONE);
    let result = work();
    let usage = USAGE.get();
    assert!(usage.allocated > 0, "`Counting` is not the global allocator");
    (result, usage)
}
