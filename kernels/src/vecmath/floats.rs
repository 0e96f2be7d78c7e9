//! Sums and distances that are worked out in a float `S`.
//!
//! Each is attempted with plain arithmetic. Only if that may have overflowed or underflowed does a second pass read the
//! vectors again, with exponents that have no bounds.

use super::reductions::add;
use super::second_pass::{Measure, TILE, finish, total_tiles};
use crate::algorithms::{is_cpu, transform_reduce_into, transform2_reduce_into, view_of};
use crate::summation;
use striate::{Error, Result, prelude::*};

pub fn sum<T: Number, S: Float>(device: &Device, a: View<'_, T>, out: &mut ViewMut<'_, T>) -> Result<()> {
    let widen = op!(<T: Number, S: Float> |x: T| x.cast::<S>());
    compute(device, Measure::Sum, a, a, out, |sum| {
        transform_reduce_into(device, &a, sum, widen, S::ZERO, add())
    })
}

pub fn squared_norm<T: Number, S: Float>(
    device: &Device,
    a: View<'_, T>,
    out: &mut ViewMut<'_, T>,
) -> Result<()> {
    let lift = summation::lift::<S>();
    let square = op!(<T: Number, S: Float> |x: T| lifted_product::<S>(lift, x.cast::<S>(), x.cast::<S>()));
    compute(device, Measure::Dot, a, a, out, |sum| {
        transform_reduce_into(device, &a, sum, square, S::ZERO, add())
    })
}

pub fn dot<T: Number, S: Float>(
    device: &Device,
    a: View<'_, T>,
    b: View<'_, T>,
    out: &mut ViewMut<'_, T>,
) -> Result<()> {
    let lift = summation::lift::<S>();
    let product =
        op!(<T: Number, S: Float> |x: T, y: T| lifted_product::<S>(lift, x.cast::<S>(), y.cast::<S>()));
    compute(device, Measure::Dot, a, b, out, |sum| {
        transform2_reduce_into(device, &a, &b, sum, product, S::ZERO, add())
    })
}

pub fn squared_euclidean<T: Number, S: Float>(
    device: &Device,
    a: View<'_, T>,
    b: View<'_, T>,
    out: &mut ViewMut<'_, T>,
) -> Result<()> {
    let lift = summation::lift::<S>();
    let squared_gap = op!(<T: Number, S: Float> |x: T, y: T| {
        let gap = x.cast::<S>() - y.cast::<S>();
        lifted_product::<S>(lift, gap, gap)
    });
    compute(device, Measure::SquaredEuclidean, a, b, out, |sum| {
        transform2_reduce_into(device, &a, &b, sum, squared_gap, S::ZERO, add())
    })
}

pub fn cosine<T: Number, S: Float>(
    device: &Device,
    a: View<'_, T>,
    b: View<'_, T>,
    out: &mut ViewMut<'_, T>,
) -> Result<()> {
    let terms = op!(<T: Number, S: Float> |x: T, y: T| {
        let x = x.cast::<S>();
        let y = y.cast::<S>();
        [x * y, x * x, y * y]
    });
    let add = op!(<S: Float> |x: [S; 3], y: [S; 3]| [x[0] + y[0], x[1] + y[1], x[2] + y[2]]);
    compute::<T, S>(device, Measure::Cosine, a, b, out, |sums| {
        transform2_reduce_into(device, &a, &b, &mut sums.view_mut().cast()?, terms, [S::ZERO; 3], add)
    })
}

#[kernel]
fn lifted_product<S: Float>(lift: S, x: S, y: S) -> S {
    x * lift * y
}

/// Writes a measure to `out`, given a plain way to `attempt` its sums.
///
/// Where the host has to wait for the attempt anyway, it judges that itself. Otherwise the second pass is queued, and its
/// blocks end at once if the attempt was sound.
#[inline]
fn compute<T: Number, S: Float>(
    device: &Device,
    measure: Measure,
    a: View<'_, T>,
    b: View<'_, T>,
    out: &mut ViewMut<'_, T>,
    attempt: impl FnOnce(&mut ViewMut<'_, S>) -> Result<()>,
) -> Result<()> {
    let waits = !out.device().kind().is_gpu()
        || (out.device() == device
            && [a, b].iter().any(|x| is_cpu(x.device()))
            && device.require_blocking("").is_ok());
    if !waits {
        let mut sums = device.zeros(3)?;
        attempt(&mut sums.slice_mut(..measure.sums())?)?;
        return second_pass(device, measure, &sums, a, b, out);
    }
    let mut sums = [S::ZERO; 3];
    match attempt(&mut view_of(&mut sums[..measure.sums()])) {
        Ok(()) if measure.is_sound(sums) => out.fill(measure.result(measure.attempted(sums))),
        // `checked` reports a NaN that an overflow made. Any fault that the vectors are to blame for comes again.
        Ok(()) | Err(Error::Fault { .. }) => {
            second_pass(device, measure, &device.upload(&[S::INFINITY; 3])?, a, b, out)
        }
        error => error,
    }
}

fn second_pass<T: Number, S: Float>(
    device: &Device,
    measure: Measure,
    attempt: &Buffer<S>,
    a: View<'_, T>,
    b: View<'_, T>,
    out: &mut ViewMut<'_, T>,
) -> Result<()> {
    if const { T::IS_FLOAT && size_of::<T>() == 4 } {
        recompute_singles(
            device,
            measure,
            attempt.cast()?,
            [a.cast()?, b.cast()?],
            &mut out.view_mut().cast()?,
        )
    } else {
        recompute::<T, S>(device, measure, attempt.cast()?, [a, b], out)
    }
}

fn recompute<T: Number, S: Float>(
    device: &Device,
    measure: Measure,
    attempt: View<'_, [S; 3]>,
    [a, b]: [View<'_, T>; 2],
    out: &mut ViewMut<'_, T>,
) -> Result<()> {
    let tiles = a.len().div_ceil(TILE);
    let mut totals = device.allocate(tiles * measure.sums())?;
    total_tiles::blocks([tiles, measure.sums()]).launch(device, measure, &attempt, &a, &b, &mut totals)?;
    finish::launch(device, measure, &attempt, &totals, out)
}

/// It is compiled with the library, for the reason given in [`unbounded`](crate::unbounded).
#[inline(never)]
fn recompute_singles(
    device: &Device,
    measure: Measure,
    attempt: View<'_, [f32; 3]>,
    vectors: [View<'_, f32>; 2],
    out: &mut ViewMut<'_, f32>,
) -> Result<()> {
    recompute(device, measure, attempt, vectors, out)
}
