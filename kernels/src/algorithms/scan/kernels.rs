//! The two passes, each in two shapes. `totals` has the running total of every chunk but the last.

use striate::prelude::*;

#[kernel]
pub const CHUNK: usize = 16;

/// The total of at least one element.
#[kernel]
fn total<T: Copy>(f: impl Fn(T, T) -> T, len: usize, element: impl Fn(usize) -> T) -> T {
    (1..len).fold(element(0), |sum, i| f(sum, element(i)))
}

/// All that comes before a chunk, given the running totals of the chunks.
#[kernel]
fn all_before<T: Copy>(f: impl Fn(T, T) -> T, init: Option<T>, totals: &[T], chunk: usize) -> Option<T> {
    match init {
        _ if chunk == 0 => init,
        Some(init) => Some(f(init, totals[chunk - 1])),
        None => Some(totals[chunk - 1]),
    }
}

/// Scans `len` elements from `first` on, of `x` or, if that is empty, of `out` itself. An exclusive scan always has
/// something before it.
#[kernel(helper)]
fn scan_chunk<T: Copy>(
    f: impl Fn(T, T) -> T,
    before: Option<T>,
    exclusive: bool,
    x: &[T],
    out: &mut [T],
    first: usize,
    len: usize,
) {
    let value = if x.is_empty() { out[first] } else { x[first] };
    let mut sum = before.map_or(value, |before| f(before, value));
    out[first] = if exclusive { before.unwrap_or(value) } else { sum };
    for i in 1..len {
        let next = f(sum, if x.is_empty() { out[first + i] } else { x[first + i] });
        out[first + i] = if exclusive { sum } else { next };
        sum = next;
    }
}

/// Each thread has `CHUNKS` chunks where they lie. The last chunk's total is never needed, so all are whole.
#[kernel(block = BLOCK, scalar)]
pub fn total_chunks<const BLOCK: usize, const CHUNKS: usize, T: Element>(
    b: Block,
    f: impl Fn(T, T) -> T,
    x: &[T],
    totals: &mut [T],
) {
    let first = (b.index() * BLOCK + b.thread()) * CHUNKS;
    for chunk in first..totals.len().min(first + CHUNKS) {
        totals[chunk] = total(&f, CHUNK, |i| x[chunk * CHUNK + i]);
    }
}

#[kernel(block = BLOCK, scalar)]
pub fn scan_chunks<const BLOCK: usize, const CHUNKS: usize, T: Element>(
    b: Block,
    f: impl Fn(T, T) -> T,
    init: Option<T>,
    totals: &[T],
    x: &[T],
    out: &mut [T],
) {
    let first = (b.index() * BLOCK + b.thread()) * CHUNKS;
    for chunk in first..(totals.len() + 1).min(first + CHUNKS) {
        let (before, start) = (all_before(&f, init, totals, chunk), chunk * CHUNK);
        // A whole chunk has a loop of a known length.
        if chunk < totals.len() {
            scan_chunk(&f, before, init.is_some(), x, out, start, CHUNK);
        } else {
            scan_chunk(&f, before, init.is_some(), x, out, start, out.len() - start);
        }
    }
}

#[kernel]
pub const THREADS: usize = 64;

/// A GPU's threads should read neighbouring elements, so here a block's chunks pass through shared memory. A spare cell
/// after each keeps the threads in different banks.
#[kernel]
const CELLS: usize = THREADS * (CHUNK + 1);

/// Where a thread's striped item is.
#[kernel]
fn cell(b: Block, item: usize) -> usize {
    let offset = item * THREADS + b.thread();
    offset + offset / CHUNK
}

#[kernel]
fn load<T: Copy>(b: Block, x: &[T]) -> Shared<T, CELLS> {
    let mut tile = b.shared::<T, CELLS>();
    for (i, item) in b.load_striped::<T, CHUNK>(x, tile[CHUNK]).into_iter().enumerate() {
        tile[cell(b, i)] = item;
    }
    b.sync();
    tile
}

#[kernel(block = 64, scalar)]
pub fn total_tiles<T: Element>(b: Block, f: impl Fn(T, T) -> T, x: &[T], totals: &mut [T]) {
    let (tile, chunk) = (load(b, x), b.index() * THREADS + b.thread());
    if chunk < totals.len() {
        totals[chunk] = total(f, CHUNK, |i| tile[b.thread() * (CHUNK + 1) + i]);
    }
}

#[kernel(block = 64, scalar)]
pub fn scan_tiles<T: Element>(
    b: Block,
    f: impl Fn(T, T) -> T,
    init: Option<T>,
    totals: &[T],
    x: &[T],
    out: &mut [T],
) {
    let (mut tile, chunk) = (load(b, if x.is_empty() { out } else { x }), b.index() * THREADS + b.thread());
    if chunk <= totals.len() {
        let (before, len) = (all_before(&f, init, totals, chunk), CHUNK.min(out.len() - chunk * CHUNK));
        scan_chunk(&f, before, init.is_some(), &x[..0], &mut tile[..], b.thread() * (CHUNK + 1), len);
    }
    b.sync();
    b.store_striped::<T, CHUNK>(out, std::array::from_fn(|i| tile[cell(b, i)]));
}
