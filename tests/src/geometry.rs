//! Helpers that the suite calls across a crate boundary.

use striate::kernel;

#[kernel]
fn square(x: u32) -> u32 {
    x * x
}

/// The squared length of a vector, by way of a private helper.
#[kernel]
pub fn squared_length((x, y): (u32, u32)) -> u32 {
    square(x) + square(y)
}

/// The element `step` after `at`. It faults in this file if there is none.
#[kernel]
pub fn neighbour(cells: &[u32], at: usize, step: usize) -> u32 {
    cells[at + step]
}
