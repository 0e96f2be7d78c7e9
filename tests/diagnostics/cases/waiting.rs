use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use striate::prelude::*;

#[kernel]
fn locked_sum(x: &u32, lock: &[AtomicU32], total: &[AtomicU32]) {
    while lock[0].swap(1, Relaxed) == 1 {}
    total[0].store(total[0].load(Relaxed) + *x, Relaxed);
    lock[0].store(0, Relaxed);
}

#[kernel(helper)]
fn acquire(lock: &AtomicU32) {
    loop {
        if lock.compare_exchange(0, 1, Relaxed, Relaxed).is_ok() {
            return;
        }
    }
}

#[kernel]
fn through_a_helper(x: &u32, locks: &[AtomicU32]) {
    acquire(&locks[*x as usize]);
}

#[kernel]
fn after_its_neighbour(t: Thread, sums: &mut [u32]) {
    while sums[t.index()] == 0 {}
    sums[t.index() + 1] = sums[t.index()] + 1;
}

fn main() {}
