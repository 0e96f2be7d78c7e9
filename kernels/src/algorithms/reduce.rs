//! All elements combined into one. Each pass turns every tile into one value, until one tile is left.

use striate::{Error, Result, prelude::*};

/// The elements for each thread.
#[kernel]
const ITEMS: usize = 16;

/// The elements for each block.
#[kernel]
const TILE: usize = 256 * ITEMS;

/// The pass that has one block is the last, and takes in `init`.
#[kernel(block = 256)]
fn reduce_tiles<A: Element, T: Element>(
    b: Block,
    map: impl Fn(A) -> T,
    init: T,
    f: impl Fn(T, T) -> T,
    x: &[A],
    totals: &mut [T],
) {
    // There is no identity to pad the last tile with, so what is past its end is skipped.
    let (t, left) = (b.thread() as u32, x.len() as u32 - b.index() as u32 * TILE as u32);
    let items = b.load_striped::<A, ITEMS>(x, x[0]);
    let mut own = map(items[0]);
    for i in 1..ITEMS {
        if t + 256 * (i as u32) < left {
            own = f(own, map(items[i]));
        }
    }
    let (_, total) = b.reduce((t < left, own), |p, q| {
        (
            p.0 || q.0,
            if p.0 && q.0 {
                f(p.1, q.1)
            } else if p.0 {
                p.1
            } else {
                q.1
            },
        )
    });
    if t == 0 {
        totals[b.index()] = if b.count() == 1 { f(init, total) } else { total };
    }
}

/// It is one type for each `T`, so that `reduce` needs one instance of the kernel.
fn unchanged<T: Element>() -> impl Op<(T,), T> {
    op!(<T: Element> |x: T| x)
}

/// Combines `init` and all of `x` with `f`, which must be associative and commutative. `init` need be no identity.
pub fn reduce<T: Element>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
    init: T,
    f: impl Op<(T, T), T>,
) -> Result<T> {
    transform_reduce(device, x, unchanged(), init, f)
}

/// [`reduce`], into an output of one element. If that is on the device, nothing waits.
pub fn reduce_into<T: Element>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
    out: &mut (impl Output<T> + ?Sized),
    init: T,
    f: impl Op<(T, T), T>,
) -> Result<()> {
    transform_reduce_into(device, x, out, unchanged(), init, f)
}

/// Combines `init` and `map` of each element, as [`reduce`] does, with no buffer between the two.
pub fn transform_reduce<A: Element, T: Element>(
    device: &Device,
    x: &(impl Input<A> + ?Sized),
    map: impl Op<(A,), T>,
    init: T,
    f: impl Op<(T, T), T>,
) -> Result<T> {
    let mut total = [init];
    transform_reduce_into(device, x, &mut total, map, init, f).map(|()| total[0])
}

/// [`transform_reduce`], into an output of one element. If that is on the device, nothing waits.
pub fn transform_reduce_into<A: Element, T: Element>(
    device: &Device,
    x: &(impl Input<A> + ?Sized),
    out: &mut (impl Output<T> + ?Sized),
    map: impl Op<(A,), T>,
    init: T,
    f: impl Op<(T, T), T>,
) -> Result<()> {
    let (x, mut out) = (x.view(), out.view_mut());
    if out.len() != 1 {
        return Err(Error::length_mismatch(format!(
            "a reduction gives 1 element, but `out` has {}",
            out.len()
        )));
    } else if x.is_empty() {
        return out.fill(init);
    } else if x.len() <= TILE {
        return reduce_tiles::blocks(1).launch(device, map, init, f, &x, &mut out);
    }
    let mut totals = device.zeros(x.len().div_ceil(TILE))?;
    reduce_tiles::blocks(totals.len()).launch(device, map, init, f, &x, &mut totals)?;
    reduce_into(device, &totals, &mut out, init, f)
}
