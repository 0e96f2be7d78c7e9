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

/// Scans `len` elements into `out`, from `first` on. Where `element` gives none, it is that of `out` itself. An exclusive
/// scan always has something before it.
#[kernel(helper)]
fn scan_chunk<T: Copy>(
    f: impl Fn(T, T) -> T,
    before: Option<T>,
    exclusive: bool,
    element: impl Fn(usize) -> Option<T>,
    out: &mut [T],
    first: usize,
    len: usize,
) {
    let value = element(0).unwrap_or_else(|| out[first]);
    let mut sum = before.map_or(value, |before| f(before, value));
    out[first] = if exclusive { before.unwrap_or(value) } else { sum };
    for i in 1..len {
        let next = f(sum, element(i).unwrap_or_else(|| out[first + i]));
        out[first + i] = if exclusive { sum } else { next };
        sum = next;
    }
}

/// An item is a chunk, so no index needs a check.
#[kernel(scalar)]
pub fn total_chunks<T: Element>(f: impl Fn(T, T) -> T, x: &[T; CHUNK], sum: &mut T) {
    *sum = total(f, CHUNK, |i| x[i]);
}

/// The chunks between the first and the last. Only an `EXCLUSIVE` scan has an `init`; to know which it is saves the CPU
/// a choice for each element.
#[kernel(scalar)]
pub fn scan_inner_chunks<const EXCLUSIVE: bool, T: Element>(
    f: impl Fn(T, T) -> T,
    init: Option<T>,
    total: &T,
    x: &[T; CHUNK],
    out: &mut [T; CHUNK],
) {
    let before = init.map_or(*total, |init| f(init, *total));
    scan_chunk(&f, Some(before), EXCLUSIVE, |i| Some(x[i]), out, 0, CHUNK);
}

#[kernel(scalar)]
pub fn scan_inner_chunks_in_place<const EXCLUSIVE: bool, T: Element>(
    f: impl Fn(T, T) -> T,
    init: Option<T>,
    total: &T,
    x: &mut [T; CHUNK],
) {
    let before = init.map_or(*total, |init| f(init, *total));
    scan_chunk(&f, Some(before), EXCLUSIVE, |_| None, x, 0, CHUNK);
}

/// The first chunk, which has no total before it, and the last, which may not be whole. Here and below, an empty `x` stands
/// for `out`.
#[kernel(scalar)]
pub fn scan_outer_chunks<T: Element>(
    t: Thread,
    f: impl Fn(T, T) -> T,
    init: Option<T>,
    totals: &[T],
    x: &[T],
    out: &mut [T],
) {
    let chunk = t.index() * totals.len();
    let (before, first) = (all_before(&f, init, totals, chunk), chunk * CHUNK);
    let len = CHUNK.min(out.len() - first);
    scan_chunk(&f, before, init.is_some(), |i| x.get(first + i).copied(), out, first, len);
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
        scan_chunk(&f, before, init.is_some(), |_| None, &mut tile[..], b.thread() * (CHUNK + 1), len);
    }
    b.sync();
    b.store_striped::<T, CHUNK>(out, std::array::from_fn(|i| tile[cell(b, i)]));
}
