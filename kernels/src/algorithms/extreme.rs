//! The index of the least or the greatest element. Each pass picks one from every tile, until one tile is left.

use super::ordinal::{is_wide_nan, ordinal, wide_ordinal};
use super::{is_cpu, require_length};
use crate::waiting::{value, value_async};
use striate::{Error, Pending, Result, prelude::*};

/// The candidates for each block.
#[kernel]
const TILE: u32 = 4096;

/// The candidates are indices of `x` in ascending order. If there are none, all are.
#[kernel(block = BLOCK, scalar)]
fn pick<const BLOCK: usize, T: Element>(
    b: Block,
    beats: impl Fn(T, T) -> bool,
    candidates: &[u32],
    x: &[T],
    winners: &mut [u32],
) {
    let first = b.index() as u32 * TILE;
    let all = if candidates.is_empty() { x.len() } else { candidates.len() } as u32;
    let index =
        |place: u32| if candidates.is_empty() { first + place } else { candidates[(first + place) as usize] };
    let mut winner = index(0);
    let mut best = x[winner as usize];
    let mut place = b.thread() as u32;
    while place < TILE.min(all - first) {
        let element = x[index(place) as usize];
        if beats(element, best) {
            (winner, best) = (index(place), element);
        }
        place += BLOCK as u32;
    }
    let winner = b.reduce(winner, |p, q| {
        let earlier = p.min(q);
        let later = p.max(q);
        if beats(x[later as usize], x[earlier as usize]) { later } else { earlier }
    });
    if b.thread() == 0 {
        winners[b.index()] = winner;
    }
}

/// Writes the index of the first element that no other beats.
fn find<T: Element>(
    algorithm: &str,
    device: &Device,
    x: View<'_, T>,
    mut out: ViewMut<'_, u32>,
    beats: impl Op<(T, T), bool>,
) -> Result<()> {
    require_length(algorithm, ("out", out.len()), 1)?;
    if x.is_empty() {
        return Err(Error::invalid_argument(format!(
            "`{algorithm}` needs at least one element, and has none"
        )));
    }
    let pass = |candidates: &Buffer<u32>, winners: &mut ViewMut<'_, u32>| match is_cpu(device) {
        true => pick::blocks(winners.len()).launch::<1, T>(device, beats, candidates, &x, winners),
        false => pick::blocks(winners.len()).launch::<256, T>(device, beats, candidates, &x, winners),
    };
    let mut candidates = device.allocate(0)?;
    let mut len = x.len();
    while len > TILE as usize {
        len = len.div_ceil(TILE as usize);
        let mut winners = device.allocate(len)?;
        pass(&candidates, &mut winners.view_mut())?;
        candidates = winners;
    }
    pass(&candidates, &mut out)
}

#[kernel]
fn single_beats(is_max: bool, a: f32, b: f32) -> bool {
    let is_beyond = if is_max { ordinal(a) > ordinal(b) } else { ordinal(a) < ordinal(b) };
    !b.is_nan() & (a.is_nan() | is_beyond)
}

#[kernel]
fn double_beats(is_max: bool, a: [u32; 2], b: [u32; 2]) -> bool {
    let (low, high) = if is_max { (b, a) } else { (a, b) };
    !is_wide_nan(b) & (is_wide_nan(a) | (wide_ordinal(low) < wide_ordinal(high)))
}

fn find_number<T: Number>(
    device: &Device,
    x: View<'_, T>,
    out: ViewMut<'_, u32>,
    is_max: bool,
) -> Result<()> {
    let algorithm = if is_max { "arg_max" } else { "arg_min" };
    if const { !T::IS_FLOAT } {
        find(algorithm, device, x, out, op!(<T: Number> |a: T, b: T| if is_max { a > b } else { a < b }))
    } else if const { size_of::<T>() == 8 } {
        find(algorithm, device, x.cast()?, out, op!(|a: [u32; 2], b: [u32; 2]| double_beats(is_max, a, b)))
    } else {
        let beats = op!(<T: Number> |a: T, b: T| single_beats(is_max, a.cast::<f32>(), b.cast::<f32>()));
        find(algorithm, device, x, out, beats)
    }
}

/// The index of the least number, or of the first of them. If there is a NaN, it is that of the first NaN, as in NumPy.
///
/// `x` must not be empty. It waits for the device.
pub fn arg_min<T: Number>(device: &Device, x: &(impl Input<T> + ?Sized)) -> Result<usize> {
    device.require_blocking("use `arg_min_async`")?;
    value(0, |out| arg_min_into(device, x, out)).map(|index| index as usize)
}

/// [`arg_min`], without blocking.
pub fn arg_min_async<T: Number>(device: &Device, x: &(impl Input<T> + ?Sized)) -> Pending<usize> {
    value_async(device, 0, |out| arg_min_into(device, x, out)).and_then(|index| Ok(index as usize))
}

/// [`arg_min`], into an output of one element. If that is on the device, nothing waits.
pub fn arg_min_into<T: Number>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
    out: &mut (impl Output<u32> + ?Sized),
) -> Result<()> {
    find_number(device, x.view(), out.view_mut(), false)
}

/// The index of the greatest number, or of the first of them. If there is a NaN, it is that of the first NaN, as in NumPy.
///
/// `x` must not be empty. It waits for the device.
pub fn arg_max<T: Number>(device: &Device, x: &(impl Input<T> + ?Sized)) -> Result<usize> {
    device.require_blocking("use `arg_max_async`")?;
    value(0, |out| arg_max_into(device, x, out)).map(|index| index as usize)
}

/// [`arg_max`], without blocking.
pub fn arg_max_async<T: Number>(device: &Device, x: &(impl Input<T> + ?Sized)) -> Pending<usize> {
    value_async(device, 0, |out| arg_max_into(device, x, out)).and_then(|index| Ok(index as usize))
}

/// [`arg_max`], into an output of one element. If that is on the device, nothing waits.
pub fn arg_max_into<T: Number>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
    out: &mut (impl Output<u32> + ?Sized),
) -> Result<()> {
    find_number(device, x.view(), out.view_mut(), true)
}

/// The index of the first element than which none is `less`. For the greatest, turn the comparison round.
///
/// `less` must be a strict weak order, and `x` must not be empty. It waits for the device.
pub fn arg_min_by<T: Element>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
    less: impl Op<(T, T), bool>,
) -> Result<usize> {
    device.require_blocking("use `arg_min_by_async`")?;
    value(0, |out| arg_min_by_into(device, x, out, less)).map(|index| index as usize)
}

/// [`arg_min_by`], without blocking.
pub fn arg_min_by_async<T: Element>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
    less: impl Op<(T, T), bool>,
) -> Pending<usize> {
    value_async(device, 0, |out| arg_min_by_into(device, x, out, less)).and_then(|index| Ok(index as usize))
}

/// [`arg_min_by`], into an output of one element. If that is on the device, nothing waits.
pub fn arg_min_by_into<T: Element>(
    device: &Device,
    x: &(impl Input<T> + ?Sized),
    out: &mut (impl Output<u32> + ?Sized),
    less: impl Op<(T, T), bool>,
) -> Result<()> {
    find("arg_min_by", device, x.view(), out.view_mut(), less)
}
