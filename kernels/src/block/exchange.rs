//! Moves items between threads, through shared memory.

use striate::prelude::*;

/// Puts item `i` in cell `to(i)`, and gives what is then in each cell `from(i)`.
#[kernel]
fn exchange<T: Copy, const ITEMS: usize>(
    b: Block,
    items: [T; ITEMS],
    to: impl Fn(usize) -> usize,
    from: impl Fn(usize) -> usize,
    cells: &mut [T],
) -> [T; ITEMS] {
    for i in 0..ITEMS {
        cells[to(i)] = items[i];
    }
    b.sync();
    let found = std::array::from_fn(|i| cells[from(i)]);
    b.sync();
    found
}

/// A blocked tile in the striped arrangement.
#[kernel]
pub fn blocked_to_striped<T: Copy, const ITEMS: usize>(
    b: Block,
    items: [T; ITEMS],
    cells: &mut [T],
) -> [T; ITEMS] {
    exchange(b, items, |i| b.thread() * ITEMS + i, |i| i * b.size() + b.thread(), cells)
}

/// A striped tile in the blocked arrangement.
#[kernel]
pub fn striped_to_blocked<T: Copy, const ITEMS: usize>(
    b: Block,
    items: [T; ITEMS],
    cells: &mut [T],
) -> [T; ITEMS] {
    exchange(b, items, |i| i * b.size() + b.thread(), |i| b.thread() * ITEMS + i, cells)
}

/// The blocked tile in which each item is the element that its rank says. The block's ranks must name each element once.
#[kernel]
pub fn scatter_to_blocked<T: Copy, const ITEMS: usize>(
    b: Block,
    items: [T; ITEMS],
    ranks: [u32; ITEMS],
    cells: &mut [T],
) -> [T; ITEMS] {
    exchange(b, items, |i| ranks[i] as usize, |i| b.thread() * ITEMS + i, cells)
}

/// [`scatter_to_blocked`](scatter_to_blocked()), with the result in the striped arrangement.
#[kernel]
pub fn scatter_to_striped<T: Copy, const ITEMS: usize>(
    b: Block,
    items: [T; ITEMS],
    ranks: [u32; ITEMS],
    cells: &mut [T],
) -> [T; ITEMS] {
    exchange(b, items, |i| ranks[i] as usize, |i| i * b.size() + b.thread(), cells)
}
