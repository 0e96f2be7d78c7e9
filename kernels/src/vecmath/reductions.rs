//! One number from one or two vectors.

use crate::algorithms::{
    reduce_into, require_same_length, transform, transform_reduce_into, transform2_reduce_into,
};
use striate::{Result, prelude::*};

/// Defines a function that returns its number, and its twin, whose `$body` writes that to `$out`.
macro_rules! reductions {
    ($($(#[$doc:meta])* $name:ident, $into:ident($device:ident, $a:ident $(, $b:ident)?; $out:ident) $body:block)*) => {$(
        $(#[$doc])*
        pub fn $name<T: Number>(
            $device: &Device,
            $a: &(impl Input<T> + ?Sized),
            $($b: &(impl Input<T> + ?Sized),)?
        ) -> Result<T> {
            let mut number = [T::ZERO];
            $into($device, $a, $($b,)? &mut number).map(|()| number[0])
        }

        #[doc = concat!("[`", stringify!($name), "`], into an output of one element. If that is on the device, nothing waits.")]
        pub fn $into<T: Number>(
            $device: &Device,
            $a: &(impl Input<T> + ?Sized),
            $($b: &(impl Input<T> + ?Sized),)?
            $out: &mut (impl Output<T> + ?Sized),
        ) -> Result<()> {
            $(require_same_length(stringify!($name), [("a", $a.len()), ("b", $b.len())])?;)?
            require_same_length(stringify!($into), [("the result", 1), ("out", $out.len())])?;
            let ($a, $($b,)? $out) = ($a.view(), $($b.view(),)? &mut $out.view_mut());
            $body
        }
    )*};
}

/// Calls a function that sums in the type of its output. For a half, that is an `f32`, which is then rounded.
macro_rules! accumulate {
    ($function:ident($device:ident, $($input:ident),*; $out:ident)) => {
        if const { size_of::<T>() == 2 } && is_float::<T>() {
            let mut single = $device.zeros::<f32>(1)?;
            $function($device, $($input,)* &mut single.view_mut())?;
            transform($device, &single, $out, op!(<T: Number> |total: f32| T::cast_from(total)))
        } else {
            $function($device, $($input,)* $out)
        }
    };
}

reductions! {
    /// The greatest element. It skips NaNs, and with nothing else gives −∞, or an integer's `MIN`.
    max_horizontal, max_horizontal_into(device, a; out) {
        reduce_into(device, &a, out, T::cast_from(f32::NEG_INFINITY), op!(<T: Number> |x: T, y: T| x.max(y)))
    }

    /// The least element. It skips NaNs, and with nothing else gives ∞, or an integer's `MAX`.
    min_horizontal, min_horizontal_into(device, a; out) {
        reduce_into(device, &a, out, T::cast_from(f32::INFINITY), op!(<T: Number> |x: T, y: T| x.min(y)))
    }

    /// The sum of the elements.
    sum, sum_into(device, a; out) { accumulate!(elements(device, a; out)) }

    /// The sum of the elements' squares.
    squared_norm, squared_norm_into(device, a; out) { accumulate!(squares(device, a; out)) }

    /// The sum of each `a[i] * b[i]`.
    dot, dot_into(device, a, b; out) { accumulate!(products(device, a, b; out)) }

    /// The sum of the square of each `a[i] - b[i]`.
    squared_euclidean, squared_euclidean_into(device, a, b; out) { accumulate!(squared_gaps(device, a, b; out)) }

    /// The cosine distance: 1 less the cosine of the angle between two vectors. It is 0 if both norms are zero, and 1 if one is.
    ///
    /// For integers it is worked out in `f32`, and rounded to 0, 1 or 2.
    cosine, cosine_into(device, a, b; out) {
        if const { size_of::<T>() == 8 } && is_float::<T>() {
            cosine_in::<T, f64>(device, a, b, out)
        } else {
            cosine_in::<T, f32>(device, a, b, out)
        }
    }
}

#[inline]
fn is_float<T: Number>() -> bool {
    T::cast_from(0.5) != T::ZERO
}

fn add<S: Number>() -> impl Op<(S, S), S> {
    op!(<S: Number> |x: S, y: S| x + y)
}

fn elements<T: Number, S: Number>(device: &Device, a: View<'_, T>, out: &mut ViewMut<'_, S>) -> Result<()> {
    transform_reduce_into(device, &a, out, op!(<T: Number, S: Number> |x: T| x.cast::<S>()), S::ZERO, add())
}

fn squares<T: Number, S: Number>(device: &Device, a: View<'_, T>, out: &mut ViewMut<'_, S>) -> Result<()> {
    let square = op!(<T: Number, S: Number> |x: T| x.cast::<S>() * x.cast::<S>());
    transform_reduce_into(device, &a, out, square, S::ZERO, add())
}

fn products<T: Number, S: Number>(
    device: &Device,
    a: View<'_, T>,
    b: View<'_, T>,
    out: &mut ViewMut<'_, S>,
) -> Result<()> {
    let product = op!(<T: Number, S: Number> |x: T, y: T| x.cast::<S>() * y.cast::<S>());
    transform2_reduce_into(device, &a, &b, out, product, S::ZERO, add())
}

fn squared_gaps<T: Number, S: Number>(
    device: &Device,
    a: View<'_, T>,
    b: View<'_, T>,
    out: &mut ViewMut<'_, S>,
) -> Result<()> {
    let squared_gap = op!(<T: Number, S: Number> |x: T, y: T| {
        let gap = x.cast::<S>() - y.cast::<S>();
        gap * gap
    });
    transform2_reduce_into(device, &a, &b, out, squared_gap, S::ZERO, add())
}

/// From the dot product and both squared norms.
#[kernel]
fn cosine_distance<S: Float>([dot, first, second]: [S; 3]) -> S {
    // One root makes a vector's distance from itself exactly zero, but the product may not fit.
    let (small, large) = (first.min(second), first.max(second));
    if first == S::ZERO || second == S::ZERO {
        if first == second { S::ZERO } else { S::ONE }
    } else if small > S::from_f32(1e-18) && large < S::from_f32(1e18) {
        S::ONE - dot / (first * second).sqrt()
    } else {
        S::ONE - dot / first.sqrt() / second.sqrt()
    }
}

fn cosine_in<T: Number, S: Float>(
    device: &Device,
    a: View<'_, T>,
    b: View<'_, T>,
    out: &mut ViewMut<'_, T>,
) -> Result<()> {
    let terms = op!(<T: Number, S: Float> |x: T, y: T| {
        let (x, y) = (x.cast::<S>(), y.cast::<S>());
        [x * y, x * x, y * y]
    });
    let add = op!(<S: Float> |x: [S; 3], y: [S; 3]| [x[0] + y[0], x[1] + y[1], x[2] + y[2]]);
    let (mut sums, rounds) = (device.zeros(1)?, !is_float::<T>());
    transform2_reduce_into(device, &a, &b, &mut sums, terms, [S::ZERO; 3], add)?;
    let finish = op!(<T: Number, S: Float> |sums: [S; 3]| {
        let distance = cosine_distance(sums);
        T::cast_from(if rounds { distance.round() } else { distance })
    });
    transform(device, &sums, out, finish)
}
