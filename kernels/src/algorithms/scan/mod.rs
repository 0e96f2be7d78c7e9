//! Running totals.
//!
//! The elements are cut into chunks of 16. One pass finds each chunk's total, those are scanned in the same way, and a
//! second pass goes through each chunk from the total of all before it. Both shapes of the passes do the same arithmetic.

mod kernels;
pub mod segmented;

use super::{is_cpu, require_same_length};
use kernels::*;
use striate::{Result, prelude::*};

/// Whether a GPU moves these elements through shared memory. Any but a lone number might not fit, and gain less.
const fn is_tiled<T: Element>() -> bool {
    T::IS_PLAIN && size_of::<T>() == align_of::<T>() && size_of::<T>() <= 8
}

/// Scans `x` into `out`, or `out` itself if `x` is `None`. Only an exclusive scan has an `init`.
fn scan<const EXCLUSIVE: bool, T: Element>(
    device: &Device,
    x: Option<View<'_, T>>,
    out: &mut ViewMut<'_, T>,
    init: Option<T>,
    f: impl Op<(T, T), T>,
) -> Result<()> {
    let Some(whole) = out.len().div_ceil(CHUNK).checked_sub(1) else { return Ok(()) };
    let (mut totals, source) = (device.allocate(whole)?, x.unwrap_or(out.view()));
    if const { is_tiled::<T>() } && !is_cpu(device) {
        total_tiles::blocks(whole.div_ceil(THREADS)).launch(device, f, &source, &mut totals)?;
    } else {
        total_chunks::launch(device, f, &source.slice(..whole * CHUNK)?.cast()?, &mut totals)?;
    }
    scan::<false, T>(device, None, &mut totals.view_mut(), None, f)?;
    let x = x.map_or_else(|| totals.slice(..0), Ok)?;
    if const { is_tiled::<T>() } && !is_cpu(device) {
        return scan_tiles::blocks(whole / THREADS + 1).launch(device, f, init, &totals, &x, out);
    }
    scan_outer_chunks::over(whole.min(1) + 1).launch(device, f, init, &totals, &x, out)?;
    if whole < 2 {
        return Ok(());
    }
    let (inner, totals) = (CHUNK..whole * CHUNK, &totals.slice(..whole - 1)?);
    let out = &mut out.slice_mut(inner.clone())?.cast()?;
    match x.is_empty() {
        true => scan_inner_chunks_in_place::launch::<EXCLUSIVE, T>(device, f, init, totals, out),
        false => {
            scan_inner_chunks::launch::<EXCLUSIVE, T>(device, f, init, totals, &x.slice(inner)?.cast()?, out)
        }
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
    scan::<false, T>(device, Some(x.view()), &mut out.view_mut(), None, f)
}

/// [`inclusive_scan`], with the results in place of `x`.
pub fn inclusive_scan_in_place<T: Element>(
    device: &Device,
    x: &mut (impl Output<T> + ?Sized),
    f: impl Op<(T, T), T>,
) -> Result<()> {
    scan::<false, T>(device, None, &mut x.view_mut(), None, f)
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
    scan::<true, T>(device, Some(x.view()), &mut out.view_mut(), Some(init), f)
}

/// [`exclusive_scan`], with the results in place of `x`.
pub fn exclusive_scan_in_place<T: Element>(
    device: &Device,
    x: &mut (impl Output<T> + ?Sized),
    init: T,
    f: impl Op<(T, T), T>,
) -> Result<()> {
    scan::<true, T>(device, None, &mut x.view_mut(), Some(init), f)
}

/// The other algorithms share this one instance of the kernels.
fn add_counts() -> impl Op<(u32, u32), u32> {
    op!(|a: u32, b: u32| a.wrapping_add(b))
}

/// Turns counts into where each starts.
pub(super) fn counts_to_starts(device: &Device, counts: &mut Buffer<u32>) -> Result<()> {
    exclusive_scan_in_place(device, counts, 0, add_counts())
}

/// Turns counts into where each ends.
pub(super) fn counts_to_ends(device: &Device, counts: &mut Buffer<u32>) -> Result<()> {
    inclusive_scan_in_place(device, counts, add_counts())
}
