//! Running totals.
//!
//! The elements are cut into chunks of 16. One pass finds each chunk's total, those are scanned in the same way, and a
//! second pass goes through each chunk from the total of all before it. Both shapes of the passes do the same arithmetic.

mod kernels;

use super::{is_cpu, require_same_length};
use kernels::{CHUNK, THREADS, scan_chunks, scan_tiles, total_chunks, total_tiles};
use striate::{Result, prelude::*};

/// The chunks for each block of one thread.
const SERIAL_CHUNKS: usize = 1024;

/// Whether a GPU moves these elements through shared memory. Any but a lone number might not fit, and gain less.
const fn is_tiled<T>() -> bool {
    size_of::<T>() == align_of::<T>()
}

/// Scans `x` into `out`, or `out` itself if `x` is `None`. With an `init` it is exclusive.
fn scan<T: Element>(
    device: &Device,
    x: Option<View<'_, T>>,
    out: &mut ViewMut<'_, T>,
    init: Option<T>,
    f: impl Op<(T, T), T>,
) -> Result<()> {
    let (chunks, serial) = (out.len().div_ceil(CHUNK), is_cpu(device));
    let Some(whole) = chunks.checked_sub(1) else { return Ok(()) };
    let (mut totals, source) = (device.zeros(whole)?, x.unwrap_or(out.view()));
    let blocks = |chunks: usize| chunks.div_ceil(if serial { SERIAL_CHUNKS } else { THREADS });
    if serial {
        total_chunks::blocks(blocks(whole)).launch::<1, SERIAL_CHUNKS, T>(device, f, &source, &mut totals)?;
    } else if const { is_tiled::<T>() } {
        total_tiles::blocks(blocks(whole)).launch(device, f, &source, &mut totals)?;
    } else {
        total_chunks::blocks(blocks(whole)).launch::<THREADS, 1, T>(device, f, &source, &mut totals)?;
    }
    scan(device, None, &mut totals.view_mut(), None, f)?;
    let x = &x.map_or_else(|| totals.slice(..0), Ok)?;
    if serial {
        scan_chunks::blocks(blocks(chunks)).launch::<1, SERIAL_CHUNKS, T>(device, f, init, &totals, x, out)
    } else if const { is_tiled::<T>() } {
        scan_tiles::blocks(blocks(chunks)).launch(device, f, init, &totals, x, out)
    } else {
        scan_chunks::blocks(blocks(chunks)).launch::<THREADS, 1, T>(device, f, init, &totals, x, out)
    }
}

/// Sets each `out[i]` to `x[0]` to `x[i]` combined in that order. `f` must be associative.
pub fn inclusive_scan<T: Element>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
    out: &mut (impl Output<T> + ?Sized),
    f: impl Op<(T, T), T>,
) -> Result<()> {
    require_same_length("inclusive_scan", [("x", x.len()), ("out", out.len())])?;
    scan(device, Some(x.view()), &mut out.view_mut(), None, f)
}

/// [`inclusive_scan`], with the results in place of `x`.
pub fn inclusive_scan_in_place<T: Element>(
    device: &Device,
    x: &mut (impl Output<T> + ?Sized),
    f: impl Op<(T, T), T>,
) -> Result<()> {
    scan(device, None, &mut x.view_mut(), None, f)
}

/// Sets each `out[i]` to `init` and the elements before `x[i]` combined in that order. `f` must be associative.
pub fn exclusive_scan<T: Element>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
    out: &mut (impl Output<T> + ?Sized),
    init: T,
    f: impl Op<(T, T), T>,
) -> Result<()> {
    require_same_length("exclusive_scan", [("x", x.len()), ("out", out.len())])?;
    scan(device, Some(x.view()), &mut out.view_mut(), Some(init), f)
}

/// [`exclusive_scan`], with the results in place of `x`.
pub fn exclusive_scan_in_place<T: Element>(
    device: &Device,
    x: &mut (impl Output<T> + ?Sized),
    init: T,
    f: impl Op<(T, T), T>,
) -> Result<()> {
    scan(device, None, &mut x.view_mut(), Some(init), f)
}

/// Turns counts into where each starts. The other algorithms share this one instance.
pub(super) fn counts_to_starts(device: &Device, counts: &mut Buffer<u32>) -> Result<()> {
    exclusive_scan_in_place(device, counts, 0, op!(|a: u32, b: u32| a + b))
}
