//! The plain loops that stand in for a launch.

use striate::Thread;

/// Calls a one-dimensional kernel for each output.
pub fn each_item<T>(out: &mut [T], kernel: impl Fn(Thread, &mut T)) {
    let len = out.len();
    out.iter_mut().enumerate().for_each(|(index, out)| kernel(Thread::new(index, len), out));
}

/// Fills a grid from each cell's `x` and `y`. The loops are nested, since a `Thread` divides to find those.
pub fn each_cell<T>(out: &mut [T], width: usize, cell: impl Fn(usize, usize) -> T) {
    for (y, row) in out.chunks_exact_mut(width).enumerate() {
        for (x, out) in row.iter_mut().enumerate() {
            *out = cell(x, y);
        }
    }
}
