//! A launch on the CPU allocates nothing. This is the only test here, since it counts for the whole process.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use striate::prelude::*;
use striate_kernels::{grid::laplacian, linear::saxpy};
use striate_tests::Outcome;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        // SAFETY: as above.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[kernel]
fn count_down(from: u32, out: &mut f32) {
    for i in 0..from {
        *out += i as f32;
    }
}

#[kernel(scalar)]
fn wary(x: &f32) {
    if x.is_nan() {
        println!("{x}");
    }
}

/// The fewest allocations in any of a few rounds of launches, since the harness and the pool's threads
/// allocate for themselves as they start.
fn allocations(side: usize) -> striate::Result<usize> {
    let device = Device::cpu();
    let mut fewest = usize::MAX;
    let x = device.zeros(side * side)?;
    let mut y = device.zeros(side * side)?;
    let mut host = vec![0.0; side * side];
    for _ in 0..5 {
        let before = ALLOCATIONS.load(Relaxed);
        for _ in 0..25 {
            saxpy::launch(&device, 2.0, &x, &mut y)?;
            laplacian::over([side, side]).launch(&device, &y, &mut host)?;
            count_down::launch(&Device::cpu(), 3, &mut host)?;
            wary::launch(&device, &x)?;
        }
        fewest = fewest.min(ALLOCATIONS.load(Relaxed) - before);
    }
    Ok(fewest)
}

#[test]
fn a_launch_allocates_nothing() -> Outcome {
    assert_eq!(allocations(33)?, 0, "small launches, on the calling thread");
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build()?;
    assert_eq!(pool.install(|| allocations(700))?, 0, "large launches, spread over a pool");
    Ok(())
}
