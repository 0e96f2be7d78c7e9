//! A function of each element.
//!
//! A launch of items is already rocPRIM's `transform_kernel`: each block takes a striped tile, and only the last is guarded.

use super::require_same_length;
use striate::{Result, prelude::*};

/// The share of a transform that one block takes: `ITEMS` elements for each of `BLOCK` threads.
///
/// On the CPU the threads are SIMD lanes, and only `ITEMS` counts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tile<const BLOCK: usize, const ITEMS: usize>;

#[kernel]
fn map<A: Element, R: Element>(f: impl Fn(A) -> R, x: &A, out: &mut R) {
    *out = f(*x);
}

#[kernel]
fn map2<A: Element, B: Element, R: Element>(f: impl Fn(A, B) -> R, a: &A, b: &B, out: &mut R) {
    *out = f(*a, *b);
}

#[kernel]
fn map_in_place<T: Element>(f: impl Fn(T) -> T, x: &mut T) {
    *x = f(*x);
}

#[kernel(block = BLOCK, items = ITEMS)]
fn map_tiled<const BLOCK: usize, const ITEMS: usize, A: Element, R: Element>(
    f: impl Fn(A) -> R,
    x: &A,
    out: &mut R,
) {
    *out = f(*x);
}

#[kernel(block = BLOCK, items = ITEMS)]
fn map2_tiled<const BLOCK: usize, const ITEMS: usize, A: Element, B: Element, R: Element>(
    f: impl Fn(A, B) -> R,
    a: &A,
    b: &B,
    out: &mut R,
) {
    *out = f(*a, *b);
}

/// Sets each `out[i]` to `f(x[i])`.
pub fn transform<A: Element, R: Element>(
    device: &Device,
    x: &(impl Input<A> + ?Sized),
    out: &mut (impl Output<R> + ?Sized),
    f: impl Op<(A,), R>,
) -> Result<()> {
    map::launch(device, f, x, out)
}

/// Replaces each `x[i]` with `f(x[i])`.
pub fn transform_in_place<T: Element>(
    device: &Device,
    x: &mut (impl Output<T> + ?Sized),
    f: impl Op<(T,), T>,
) -> Result<()> {
    map_in_place::launch(device, f, x)
}

/// Sets each `out[i]` to `f(a[i], b[i])`.
pub fn transform2<A: Element, B: Element, R: Element>(
    device: &Device,
    a: &(impl Input<A> + ?Sized),
    b: &(impl Input<B> + ?Sized),
    out: &mut (impl Output<R> + ?Sized),
    f: impl Op<(A, B), R>,
) -> Result<()> {
    map2::launch(device, f, a, b, out)
}

/// [`transform`], with a tile shape such as `Tile::<128, 8>` in place of the device's own choice.
pub fn transform_tiled<const BLOCK: usize, const ITEMS: usize, A: Element, R: Element>(
    device: &Device,
    _: Tile<BLOCK, ITEMS>,
    x: &(impl Input<A> + ?Sized),
    out: &mut (impl Output<R> + ?Sized),
    f: impl Op<(A,), R>,
) -> Result<()> {
    map_tiled::launch::<BLOCK, ITEMS, A, R>(device, f, x, out)
}

/// [`transform2`], with a tile shape in place of the device's own choice.
pub fn transform2_tiled<const BLOCK: usize, const ITEMS: usize, A: Element, B: Element, R: Element>(
    device: &Device,
    _: Tile<BLOCK, ITEMS>,
    a: &(impl Input<A> + ?Sized),
    b: &(impl Input<B> + ?Sized),
    out: &mut (impl Output<R> + ?Sized),
    f: impl Op<(A, B), R>,
) -> Result<()> {
    map2_tiled::launch::<BLOCK, ITEMS, A, B, R>(device, f, a, b, out)
}

/// Sets each `out[i]` to `f(x[i], x[i - 1])`, and `out[0]` to `x[0]`. With a subtraction, it undoes an inclusive sum.
pub fn adjacent_difference<T: Element>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
    out: &mut (impl Output<T> + ?Sized),
    f: impl Op<(T, T), T>,
) -> Result<()> {
    require_same_length("adjacent_difference", [("x", x.len()), ("out", out.len())])?;
    let Some(last) = x.len().checked_sub(1) else { return Ok(()) };
    let x = x.view();
    let mut out = out.view_mut();
    map2::launch(device, f, &x.slice(1..)?, &x.slice(..last)?, &mut out.slice_mut(1..)?)?;
    out.slice_mut(..1)?.copy_from(&x.slice(..1)?)
}
