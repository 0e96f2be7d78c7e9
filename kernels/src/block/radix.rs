//! A stable radix sort of a blocked tile, three bits at a time from the lowest.

use super::exchange::scatter_to_blocked;
use std::ops::Range;
use striate::prelude::*;

/// The count of a digit, among eight that are two to a word: the first four are in the low halves.
#[kernel]
fn count_of(counts: [u32; 4], digit: u32) -> u32 {
    counts[digit as usize % 4] >> (digit / 4 * 16) & 0xffff
}

#[kernel]
fn add_counts(p: [u32; 4], q: [u32; 4]) -> [u32; 4] {
    [p[0] + q[0], p[1] + q[1], p[2] + q[2], p[3] + q[3]]
}

/// Where a stable sort puts each digit. Each thread counts its own, and one scan adds all those counts up.
#[kernel]
fn ranks_of<const ITEMS: usize>(b: Block, digits: [u32; ITEMS]) -> [u32; ITEMS] {
    let mut counts = [0; 4];
    let mut own_ranks = [0; ITEMS];
    for i in 0..ITEMS {
        own_ranks[i] = count_of(counts, digits[i]);
        counts[digits[i] as usize % 4] += 1 << (digits[i] / 4 * 16);
    }
    let [first, second, third, fourth] = b.reduce(counts, add_counts);
    let lows = (first + second + third + fourth) << 16;
    let starts = [lows, lows + first, lows + first + second, lows + first + second + third];
    let before = b.exclusive_scan(counts, starts, add_counts);
    std::array::from_fn(|i| count_of(before, digits[i]) + own_ranks[i])
}

/// Sorts a blocked tile of up to 65,535 items by some bits of each one's `key`. Those that are equal there keep their order.
///
/// The bits are those of the key with any sign bit flipped, and all threads must give the same. For a descending order give `!key`,
/// and for an `f32` its [`float_key`](float_key()). Besides `cells`, it takes 16 bytes of shared memory for each thread.
#[kernel]
pub fn sort_by_key<T: Copy, K: Integer, const ITEMS: usize>(
    b: Block,
    mut items: [T; ITEMS],
    bits: Range<u32>,
    key: impl Fn(T) -> K,
    cells: &mut [T],
) -> [T; ITEMS] {
    assert!(b.size() * ITEMS <= 0xffff, "a block can sort at most 65535 items");
    assert!(bits.start <= bits.end && bits.end <= K::BITS, "the bits to sort by are not among the key's");
    let mut shift = bits.start;
    while shift < bits.end.min(K::BITS) {
        let mask = (1 << (bits.end - shift).min(3)) - 1;
        let digits = std::array::from_fn(|i| ((key(items[i]) ^ K::MIN) >> shift).cast::<u32>() & mask);
        items = scatter_to_blocked(b, items, ranks_of::<ITEMS>(b, digits), cells);
        shift += 3;
    }
    items
}

/// Sorts a blocked tile of integers into ascending order. Fill a tile that is not whole with `K::MAX`.
#[kernel]
pub fn sort<K: Integer, const ITEMS: usize>(b: Block, keys: [K; ITEMS], cells: &mut [K]) -> [K; ITEMS] {
    sort_by_key(b, keys, 0..K::BITS, |key| key, cells)
}

/// Sorts keys as [`sort`](sort()) does, and moves each value with its key. Equal keys keep their order.
#[kernel]
pub fn sort_pairs<K: Integer, V: Copy, const ITEMS: usize>(
    b: Block,
    keys: [K; ITEMS],
    values: [V; ITEMS],
    cells: &mut [(K, V)],
) -> ([K; ITEMS], [V; ITEMS]) {
    let pairs: [(K, V); ITEMS] = std::array::from_fn(|i| (keys[i], values[i]));
    let sorted = sort_by_key(b, pairs, 0..K::BITS, |pair| pair.0, cells);
    (std::array::from_fn(|i| sorted[i].0), std::array::from_fn(|i| sorted[i].1))
}

/// A key whose order is [`total_cmp`](f32::total_cmp)'s.
#[kernel]
pub fn float_key(x: f32) -> u32 {
    let bits = x.to_bits();
    if bits >> 31 == 0 { bits | 1 << 31 } else { !bits }
}
