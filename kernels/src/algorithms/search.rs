//! Binary search, for many needles at once.

use super::require_same_length;
use striate::{Result, prelude::*};

/// The first of `low..high` that `holds` is true of, or else `high`. It must be true of all that follow that one.
#[kernel]
pub fn first_where(mut low: u32, mut high: u32, holds: impl Fn(u32) -> bool) -> u32 {
    while low < high {
        let middle = low + (high - low) / 2;
        if holds(middle) { high = middle } else { low = middle + 1 }
    }
    low
}

#[kernel(scalar)]
fn find_bounds<T: Element>(
    less: impl Fn(T, T) -> bool,
    is_upper: bool,
    sorted: &[T],
    needle: &T,
    bound: &mut u32,
) {
    *bound = first_where(0, sorted.len() as u32, |i| {
        let element = sorted[i as usize];
        if is_upper { less(*needle, element) } else { !less(element, *needle) }
    });
}

/// Sets each `out[i]` to the first place at which `needles[i]` could go into `sorted`: the number of elements that are less.
///
/// `sorted` must be in the order of `less`, or the places are unspecified. The needles may be in any.
pub fn lower_bound<T: Element>(
    device: &Device,
    sorted: &(impl Input<T> + ?Sized),
    needles: &(impl Input<T> + ?Sized),
    out: &mut (impl Output<u32> + ?Sized),
    less: impl Op<(T, T), bool>,
) -> Result<()> {
    require_same_length("lower_bound", [("needles", needles.len()), ("out", out.len())])?;
    find_bounds::launch(device, less, false, &sorted.view(), &needles.view(), &mut out.view_mut())
}

/// [`lower_bound`], but the last such place: the number of elements that are not greater.
pub fn upper_bound<T: Element>(
    device: &Device,
    sorted: &(impl Input<T> + ?Sized),
    needles: &(impl Input<T> + ?Sized),
    out: &mut (impl Output<u32> + ?Sized),
    less: impl Op<(T, T), bool>,
) -> Result<()> {
    require_same_length("upper_bound", [("needles", needles.len()), ("out", out.len())])?;
    find_bounds::launch(device, less, true, &sorted.view(), &needles.view(), &mut out.view_mut())
}
