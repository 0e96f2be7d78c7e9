//! Bins whose edges are given.

use super::tally_into;
use crate::algorithms::ordinal::{is_wide_nan, ordinal, wide_ordinal};
use striate::{Error, Result, prelude::*};

/// As a fault, a mistake stays with the counts, and nothing has to wait for it.
#[kernel(scalar)]
fn open_bins<T: Element>(is_below: impl Fn(T, T) -> bool, low: &T, high: &T, count: &mut u32) {
    assert!(is_below(*low, *high), "the edges of `histogram_with_edges` do not ascend");
    *count = 0;
}

fn count<T: Element>(
    device: &Device,
    x: View<'_, T>,
    edges: View<'_, T>,
    is_below: impl Op<(T, T), bool>,
) -> Result<Buffer<u32>> {
    let bins = edges.len() - 1;
    let mut counts = device.allocate(bins)?;
    open_bins::launch(device, is_below, &edges.slice(..bins)?, &edges.slice(1..)?, &mut counts)?;
    // There is nothing to guess a bin by, so each search starts at the first.
    let no_guess = op!(<T: Element> |_x: T| 0.0f32);
    tally_into(device, x, edges, &mut counts, is_below, no_guess, (0.0, 0.0)).map(|()| counts)
}

#[kernel]
fn single_is_below(a: f32, b: f32) -> bool {
    !a.is_nan() & !b.is_nan() & (ordinal(a) < ordinal(b))
}

#[kernel]
fn double_is_below(a: [u32; 2], b: [u32; 2]) -> bool {
    !is_wide_nan(a) & !is_wide_nan(b) & (wide_ordinal(a) < wide_ordinal(b))
}

/// For each `i`, counts the numbers in `edges[i]..edges[i + 1]`. NaN, and what is outside the edges, is not counted.
///
/// There must be two edges or more, and they may be infinite. One that is NaN, or not above the one before, is a
/// [`Fault`](Error::Fault).
pub fn histogram_with_edges<T: Number>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
    edges: &(impl Input<T> + ?Sized),
) -> Result<Buffer<u32>> {
    let x = x.view();
    let edges = edges.view();
    if edges.len() < 2 {
        return Err(Error::invalid_argument(format!(
            "`histogram_with_edges` needs at least 2 edges, and has {}",
            edges.len()
        )));
    }
    if const { !T::IS_FLOAT } {
        count(device, x, edges, op!(<T: Number> |a: T, b: T| a < b))
    } else if const { size_of::<T>() == 8 } {
        count(device, x.cast()?, edges.cast()?, op!(double_is_below))
    } else {
        count(
            device,
            x,
            edges,
            op!(<T: Number> |a: T, b: T| single_is_below(a.cast::<f32>(), b.cast::<f32>())),
        )
    }
}
