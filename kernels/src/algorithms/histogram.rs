//! How many numbers fall in each of some equal bins.

use super::is_cpu;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use striate::{Error, Result, prelude::*};

/// A block counts this many bins in shared memory, and any further ones where they are.
#[kernel]
const SHARED_BINS: usize = 2048;

/// The elements for each block.
#[kernel]
const TILE: usize = 1 << 15;

/// The bin of a number that is within the edges. Arithmetic gives a guess, but the edges decide, so every device agrees.
#[kernel]
fn bin_of<T: Number>(value: T, edges: &[T], bins_per_unit: f32) -> usize {
    let guess = ((value.cast::<f32>() - edges[0].cast::<f32>()) * bins_per_unit) as u32;
    let (mut low, mut high) = (guess.min(edges.len() as u32 - 2) as usize, edges.len() - 1);
    if value < edges[low] {
        (low, high) = (0, low);
    } else if value < edges[low + 1] {
        return low;
    }
    while high - low > 1 {
        let middle = low + (high - low) / 2;
        if value < edges[middle] { high = middle } else { low = middle }
    }
    low
}

#[kernel(block = BLOCK, scalar)]
fn tally<const BLOCK: usize, T: Number>(
    b: Block,
    edges: &[T],
    bins_per_unit: f32,
    x: &[T],
    counts: &[AtomicU32],
) {
    let (own, first) = (b.shared::<AtomicU32, SHARED_BINS>(), b.index() * TILE);
    for i in (first + b.thread()..x.len().min(first + TILE)).step_by(BLOCK) {
        if edges[0] <= x[i] && x[i] < edges[counts.len()] {
            let bin = bin_of(x[i], edges, bins_per_unit);
            if bin < SHARED_BINS { &own[bin] } else { &counts[bin] }.fetch_add(1, Relaxed);
        }
    }
    b.sync();
    for bin in (b.thread()..counts.len().min(SHARED_BINS)).step_by(BLOCK) {
        let count = own[bin].load(Relaxed);
        if count > 0 {
            counts[bin].fetch_add(count, Relaxed);
        }
    }
}

/// The least number of a bin.
fn edge<T: Number>(range: &Range<T>, bin: usize, bins: usize) -> T {
    if bin == 0 || bin == bins {
        return if bin == 0 { range.start } else { range.end };
    } else if T::cast_from(0.5) != T::ZERO {
        // The difference of two halves cannot overflow.
        let [start, end] = [range.start, range.end].map(|bound| bound.cast::<f64>() / 2.0);
        let edge = 2.0 * (start + (end - start) / bins as f64 * bin as f64);
        return T::cast_from(edge).clamp(range.start, range.end);
    }
    let width = range.end.cast::<u64>().wrapping_sub(range.start.cast());
    let offset = (u128::from(width) * bin as u128).div_ceil(bins as u128);
    T::cast_from(range.start.cast::<u64>().wrapping_add(offset as u64))
}

/// Counts the numbers in each of `bins` equal parts of a range. NaN, and what is outside the range, is not counted.
///
/// For integers the bin is exactly `(x - start) * bins / (end - start)`. For floats, the edges between bins are rounded to `T`.
pub fn histogram<T: Number>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
    bins: usize,
    range: Range<T>,
) -> Result<Buffer<u32>> {
    let Range { start, end } = range;
    if bins == 0 || bins >= u32::MAX as usize || !(T::MIN <= start && start < end && end <= T::MAX) {
        let needs = "it needs 1 to 4294967294 bins, and a finite range that is not empty";
        return Err(Error::invalid_argument(format!(
            "`histogram` was given {bins} bins over {start}..{end}; {needs}"
        )));
    }
    let (mut counts, mut edges) = (device.zeros(bins)?, device.zeros(bins + 1)?);
    // A piece at a time, so that the host needs little memory however many bins there are.
    for first in (0..=bins).step_by(1 << 16) {
        let piece = Vec::from_iter((first..=bins).take(1 << 16).map(|bin| edge(&range, bin, bins)));
        edges.slice_mut(first..first + piece.len())?.copy_from(&piece)?;
    }
    let (bins_per_unit, tally) =
        (bins as f64 / (end.cast::<f64>() - start.cast::<f64>()), tally::blocks(x.len().div_ceil(TILE)));
    match is_cpu(device) {
        true => tally.launch::<1, T>(device, &edges, bins_per_unit as f32, x, &mut counts)?,
        false => tally.launch::<256, T>(device, &edges, bins_per_unit as f32, x, &mut counts)?,
    }
    Ok(counts)
}
