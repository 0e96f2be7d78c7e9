//! The kernels of one pass. `starts` has a row for each digit, with a number for each block.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use striate::prelude::*;

#[kernel]
pub const DIGITS: usize = 256;

#[kernel]
const THREADS: usize = 128;

/// An odd number of items keeps threads that read their own in different banks.
#[kernel]
const ITEMS: usize = 15;

/// The keys for each block of a GPU.
#[kernel]
pub const TILE: usize = THREADS * ITEMS;

/// The keys for each block of one thread. They and their places fit a core's own cache.
#[kernel]
pub const SERIAL_TILE: usize = 1 << 16;

/// Which byte of a key a pass sorts by, and the bits to flip in it so that unsigned order is the keys' own. Only the bits
/// of `mask` count.
#[kernel]
#[derive(Clone, Copy)]
pub struct Digit {
    pub word: u32,
    pub shift: u32,
    pub flip: u32,
    pub negative_flip: u32,
    pub mask: u32,
}

#[kernel]
fn digit_of<W: Integer, const N: usize>(digit: Digit, key: &[W; N]) -> u32 {
    let (low, high) = (key[0].cast::<u32>(), key[N - 1].cast::<u32>());
    let flip = if high >> (W::BITS - 1) == 0 { digit.flip } else { digit.negative_flip };
    ((if digit.word == 0 { low } else { high } >> digit.shift) ^ flip) & digit.mask & 0xff
}

#[kernel(block = BLOCK, scalar)]
pub fn count<const BLOCK: usize, W: Integer, const N: usize>(
    b: Block,
    digit: Digit,
    tile: usize,
    keys: &[[W; N]],
    counts: &mut [u32],
) {
    let (own, first) = (b.shared::<AtomicU32, DIGITS>(), b.index() * tile);
    for i in (first + b.thread()..keys.len().min(first + tile)).step_by(BLOCK) {
        own[digit_of(digit, &keys[i]) as usize].fetch_add(1, Relaxed);
    }
    b.sync();
    for row in (b.thread()..DIGITS).step_by(BLOCK) {
        counts[row * b.count() + b.index()] = own[row].load(Relaxed);
    }
}

/// One thread orders its tile's places by digit, and then writes each digit's keys in a run. To deal the keys straight out
/// would be to write 256 streams at once, which evict one another from the cache.
#[kernel(block = 1)]
pub fn deal<W: Integer, const N: usize, V: Element>(
    b: Block,
    digit: Digit,
    starts: &[u32],
    keys: &[[W; N]],
    values: &[V],
    sorted_keys: &mut [[W; N]],
    sorted_values: &mut [V],
) {
    let (first, mut places) = (b.index() * SERIAL_TILE, b.shared::<u16, SERIAL_TILE>());
    let run = |row: usize| {
        let at = row * b.count() + b.index();
        (starts[at], starts.get(at + 1).map_or(keys.len() as u32, |end| *end))
    };
    let (mut next, mut place) = ([0; DIGITS], 0);
    for (row, cursor) in next.iter_mut().enumerate() {
        *cursor = place;
        place += run(row).1 - run(row).0;
    }
    for i in first..keys.len().min(first + SERIAL_TILE) {
        let cursor = &mut next[digit_of(digit, &keys[i]) as usize];
        places[std::mem::replace(cursor, *cursor + 1) as u16 as usize] = i as u16;
    }
    place = 0;
    for row in 0..DIGITS {
        for to in run(row).0..run(row).1 {
            let from = first + places[place as u16 as usize] as usize;
            sorted_keys[to as usize] = keys[from];
            if !values.is_empty() {
                sorted_values[to as usize] = values[from];
            }
            place += 1;
        }
    }
}

/// Sorts a tile's entries by four of their bits, and keeps the order of those that are equal there.
///
/// Each thread counts its own neighbouring entries in sixteen counters, two to a word, and one scan adds them all up.
#[kernel(helper)]
fn sort_by_nibble(b: Block, shift: u32, entries: &mut [u32; TILE], bases: &mut [u32; 16]) {
    let read = |counters: &[u32; 8], nibble: u32| counters[nibble as usize % 8] >> (nibble / 8 * 16) & 0xffff;
    let own: [u32; ITEMS] = std::array::from_fn(|i| entries[b.thread() * ITEMS + i]);
    let (mut counters, mut ranks) = ([0; 8], [0; ITEMS]);
    for i in 0..ITEMS {
        let nibble = own[i] >> shift & 15;
        ranks[i] = read(&counters, nibble);
        counters[nibble as usize % 8] += 1 << (nibble / 8 * 16);
    }
    let before = b.exclusive_scan(counters, [0; 8], |p, q| std::array::from_fn(|i| p[i] + q[i]));
    if b.thread() == THREADS - 1 {
        let mut base = 0;
        for nibble in 0..16 {
            bases[nibble as usize] = base;
            base += read(&before, nibble) + read(&counters, nibble);
        }
    }
    b.sync();
    for i in 0..ITEMS {
        let nibble = own[i] >> shift & 15;
        entries[(bases[nibble as usize] + read(&before, nibble) + ranks[i]) as usize] = own[i];
    }
    b.sync();
}

/// A block sorts its tile's digits in shared memory, so that neighbouring threads then write neighbouring keys. An entry is a
/// digit above a place in the tile, and so is the same size whatever is being sorted.
#[kernel(block = 128, scalar)]
pub fn rank_and_move<W: Integer, const N: usize, V: Element>(
    b: Block,
    digit: Digit,
    starts: &[u32],
    keys: &[[W; N]],
    values: &[V],
    sorted_keys: &mut [[W; N]],
    sorted_values: &mut [V],
) {
    let (mut entries, mut bases, mut shifts) =
        (b.shared::<u32, TILE>(), b.shared::<u32, 16>(), b.shared::<u32, DIGITS>());
    let first = b.index() * TILE;
    let len = TILE.min(keys.len() - first);
    for i in (b.thread()..TILE).step_by(THREADS) {
        // What is past the end has the last digit and the last places, so it stays at the end.
        entries[i] = if i < len { digit_of(digit, &keys[first + i]) } else { 0xff } << 16 | i as u32;
    }
    b.sync();
    for nibble in 0..2 {
        sort_by_nibble(b, 16 + 4 * nibble, &mut entries, &mut bases);
    }
    for i in (b.thread()..len).step_by(THREADS) {
        let row = (entries[i] >> 16) as usize;
        if i == 0 || (entries[i - 1] >> 16) as usize != row {
            shifts[row] = starts[row * b.count() + b.index()].wrapping_sub(i as u32);
        }
    }
    b.sync();
    for i in (b.thread()..len).step_by(THREADS) {
        let from = first + (entries[i] & 0xffff) as usize;
        let to = shifts[(entries[i] >> 16) as usize].wrapping_add(i as u32) as usize;
        sorted_keys[to] = keys[from];
        if !values.is_empty() {
            sorted_values[to] = values[from];
        }
    }
}
