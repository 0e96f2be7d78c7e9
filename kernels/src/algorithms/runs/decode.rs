//! Runs, from their values and lengths. Each item writes an equal part of the output, however long the runs are.

use crate::algorithms::count::Count;
use crate::algorithms::scan::counts_to_ends;
use crate::algorithms::search::first_where;
use crate::algorithms::{is_cpu, require_length, require_same_length};
use striate::{Result, prelude::*};

/// The elements for each item, on the CPU and on a GPU.
const SERIAL: u32 = 4096;
const PARALLEL: u32 = 8;

/// A sum that has wrapped is less than its last term. `end` is an output so that the fault stays with it.
#[kernel(scalar)]
fn check_ends(length: &u32, end: &mut u32) {
    assert!(*end >= *length, "the lengths of the runs add up to more than 4294967295");
}

/// There is at least one run.
#[kernel(scalar)]
fn repeat_values<T: Element>(t: Thread, items: u32, ends: &[u32], values: &[T], out: &mut [T]) {
    let runs = ends.len() as u32;
    let first = t.index() as u32 * items;
    let len = items.min(ends[runs as usize - 1].saturating_sub(first));
    let mut run = 0;
    let mut place = first;
    while place < first + len {
        // The next run will do, but at the start or if it is empty.
        if ends[run as usize] <= place {
            run = first_where(run, runs, |run| ends[run as usize] > place);
        }
        let value = values[run as usize];
        let end = ends[run as usize].min(first + len);
        while place < end {
            out[place as usize] = value;
            place += 1;
        }
        run += 1;
    }
}

/// Where each run ends, if there are as many values.
#[inline]
fn ends_of(algorithm: &str, device: &Device, values: usize, lengths: View<'_, u32>) -> Result<Buffer<u32>> {
    require_same_length(algorithm, [("values", values), ("lengths", lengths.len())])?;
    let mut ends = device.allocate(lengths.len())?;
    ends.copy_from(&lengths)?;
    counts_to_ends(device, &mut ends)?;
    check_ends::launch(device, &lengths, &mut ends).map(|()| ends)
}

fn repeat<T: Element>(
    device: &Device,
    values: View<'_, T>,
    ends: &Buffer<u32>,
    mut out: ViewMut<'_, T>,
) -> Result<()> {
    let items = if is_cpu(device) { SERIAL } else { PARALLEL };
    let parts = if ends.is_empty() { 0 } else { out.len().div_ceil(items as usize) };
    repeat_values::over(parts).launch(device, items, ends, &values, &mut out)
}

fn decode<T: Element>(
    device: &Device,
    values: View<'_, T>,
    ends: &Buffer<u32>,
    len: usize,
) -> Result<Buffer<T>> {
    let mut out = device.allocate(len)?;
    repeat(device, values, ends, out.view_mut()).map(|()| out)
}

/// Each value as many times as its length says, which may be 0. It waits for the device, to learn the sum of the lengths.
///
/// For that to be more than 2³² − 1 is a [`Fault`](striate::Error::Fault).
pub fn run_length_decode<T: Element>(
    device: &Device,
    values: &(impl Input<T> + ?Sized),
    lengths: &(impl Input<u32> + ?Sized),
) -> Result<Buffer<T>> {
    device.require_blocking("use `run_length_decode_async`")?;
    let ends = ends_of("run_length_decode", device, values.len(), lengths.view())?;
    decode(device, values.view(), &ends, Count::Last.read(&ends).wait()?)
}

/// [`run_length_decode`], without blocking.
pub async fn run_length_decode_async<T: Element>(
    device: &Device,
    values: &(impl Input<T> + ?Sized),
    lengths: &(impl Input<u32> + ?Sized),
) -> Result<Buffer<T>> {
    let ends = ends_of("run_length_decode", device, values.len(), lengths.view())?;
    let len = Count::Last.read(&ends).await?;
    decode(device, values.view(), &ends, len)
}

/// [`run_length_decode`], into the start of `out`, with [the sum of the lengths](crate::algorithms#counts-on-the-device) in `count`.
pub fn run_length_decode_into<T: Element>(
    device: &Device,
    values: &(impl Input<T> + ?Sized),
    lengths: &(impl Input<u32> + ?Sized),
    out: &mut (impl Output<T> + ?Sized),
    count: &mut (impl Output<u32> + ?Sized),
) -> Result<()> {
    require_length("run_length_decode_into", ("count", count.len()), 1)?;
    let mut ends = ends_of("run_length_decode_into", device, values.len(), lengths.view())?;
    Count::Last.write(device, &mut ends, out.len(), count.view_mut())?;
    repeat(device, values.view(), &ends, out.view_mut())
}
