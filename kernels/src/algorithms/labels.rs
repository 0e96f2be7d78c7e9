//! Labels each element with the number of its run or segment, so that work can be cut evenly however long those are.

use super::ordinal::{is_wide_nan, ordinal, wide_ordinal};
use super::scan::{counts_to_ends, counts_to_starts};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use striate::{Error, Result, prelude::*};

/// The labels that stand for segments. An element with any other is in none.
#[kernel]
#[derive(Clone, Copy)]
pub struct Segments {
    first: u32,
    count: u32,
}

/// Every run of keys is a segment.
pub const ALL_RUNS: Segments = Segments { first: 0, count: u32::MAX };

#[kernel]
pub fn is_segment(segments: Segments, label: u32) -> bool {
    label.wrapping_sub(segments.first) < segments.count
}

/// A run ends where `test` of two neighbours gives `at_end`.
#[kernel]
fn mark_ends<K: Element>(t: Thread, test: impl Fn(K, K) -> bool, at_end: bool, keys: &[K], is_end: &mut u32) {
    let i = t.index();
    *is_end = u32::from(i + 1 < keys.len() && test(keys[i], keys[i + 1]) == at_end);
}

#[kernel]
fn singles_differ(a: f32, b: f32) -> bool {
    a.is_nan() || ordinal(a) != ordinal(b)
}

#[kernel]
fn doubles_differ(a: [u32; 2], b: [u32; 2]) -> bool {
    is_wide_nan(a) || wide_ordinal(a) != wide_ordinal(b)
}

fn label_runs<K: Element>(
    device: &Device,
    keys: View<'_, K>,
    test: impl Op<(K, K), bool>,
    at_end: bool,
) -> Result<Buffer<u32>> {
    let mut labels = device.allocate(keys.len())?;
    mark_ends::launch(device, test, at_end, &keys, &mut labels)?;
    counts_to_starts(device, &mut labels).map(|()| labels)
}

/// The number of each key's run, from 0. A run goes on while `same` is true of each key and the next.
pub fn by_sameness<K: Element>(
    device: &Device,
    keys: View<'_, K>,
    same: impl Op<(K, K), bool>,
) -> Result<Buffer<u32>> {
    label_runs(device, keys, same, false)
}

/// The same, for runs of equal numbers.
pub fn by_keys<K: Number>(device: &Device, keys: View<'_, K>) -> Result<Buffer<u32>> {
    if const { !K::IS_FLOAT } {
        label_runs(device, keys, op!(<K: Number> |a: K, b: K| a != b), true)
    } else if const { size_of::<K>() == 8 } {
        label_runs(device, keys.cast()?, op!(doubles_differ), true)
    } else {
        let differ = op!(<K: Number> |a: K, b: K| singles_differ(a.cast::<f32>(), b.cast::<f32>()));
        label_runs(device, keys, differ, true)
    }
}

/// As a fault, a mistake passes to all that is made from the labels, and nothing has to wait for it.
#[kernel(scalar)]
fn mark_offsets(t: Thread, offsets: &[u32], marks: &[AtomicU32]) {
    let previous = offsets[t.index().saturating_sub(1)];
    let offset = offsets[t.index()];
    let len = marks.len() as u32;
    assert!(previous <= offset, "the offsets go down, from {previous} to {offset}");
    assert!(offset <= len, "the offset {offset} is past the end of {len} elements");
    if offset < len {
        marks[offset as usize].fetch_add(1, Relaxed);
    }
}

/// For each of `len` elements, how many of the offsets are at or before it.
#[inline]
pub fn by_offsets(
    algorithm: &str,
    device: &Device,
    offsets: View<'_, u32>,
    len: usize,
) -> Result<(Buffer<u32>, Segments)> {
    let count = count_segments(algorithm, offsets)? as u32;
    let mut labels = device.zeros(len)?;
    mark_offsets::over(offsets.len()).launch(device, &offsets, &mut labels)?;
    counts_to_ends(device, &mut labels)?;
    Ok((labels, Segments { first: 1, count }))
}

/// There is one fewer than there are offsets.
#[inline]
pub fn count_segments(algorithm: &str, offsets: View<'_, u32>) -> Result<usize> {
    let none = || Error::invalid_argument(format!("`{algorithm}` needs at least one offset, and has none"));
    offsets.len().checked_sub(1).ok_or_else(none)
}
