//! Functions of each element and either another vector's or one value.

use super::destination::{Destination, Sealed};
use crate::algorithms::{require_same_length, transform, transform2};
use striate::{Result, prelude::*};

/// Defines each operation once, as a function of `a` and `b`, and from that its two forms.
macro_rules! elementwise {
    ($($name:ident, $vector:ident, $value:ident: $what:literal, |$a:ident, $b:ident| $body:expr;)*) => {$(
        #[kernel]
        fn $name<T: Number>($a: T, $b: T) -> T {
            $body
        }

        #[doc = concat!("Sets each element of `out` to ", $what, ", for those of `a` and `b` in its place.")]
        pub fn $vector<'o, T: Number, O: Destination<T> + ?Sized>(
            device: &Device,
            a: &(impl Input<T> + ?Sized),
            b: &(impl Input<T> + ?Sized),
            out: &'o mut O,
        ) -> Result<O::Written<'o>> {
            let mut out = Sealed::output(out);
            require_same_length(stringify!($vector), [("a", a.len()), ("b", b.len())])?;
            require_same_length(stringify!($vector), [("a", a.len()), ("out", len(&out))])?;
            transform2(device, a, b, &mut out, op!(<T: Number> |x: T, y: T| $name(x, y)))?;
            Ok(O::written(out))
        }

        #[doc = concat!("Sets each element of `out` to ", $what, ", for that of `a` in its place, with `value` as `b`.")]
        pub fn $value<'o, T: Number, O: Destination<T> + ?Sized>(
            device: &Device,
            value: T,
            a: &(impl Input<T> + ?Sized),
            out: &'o mut O,
        ) -> Result<O::Written<'o>> {
            let mut out = Sealed::output(out);
            require_same_length(stringify!($value), [("a", a.len()), ("out", len(&out))])?;
            transform(device, a, &mut out, op!(<T: Number> |x: T| $name(x, value)))?;
            Ok(O::written(out))
        }
    )*};
}

#[inline]
fn len<T: Number>(out: &impl Output<T>) -> usize {
    out.len()
}

elementwise! {
    greater_of, max_vector, max_value: "`a.max(b)`, which skips a NaN", |a, b| a.max(b);
    lesser_of, min_vector, min_value: "`a.min(b)`, which skips a NaN", |a, b| a.min(b);
    plus, add_vector, add_value: "`a + b`", |a, b| a + b;
    minus, sub_vector, sub_value: "`a - b`", |a, b| a - b;
    times, mul_vector, mul_value: "`a * b`", |a, b| a * b;
    over, div_vector, div_value: "`a / b`", |a, b| a / b;
    equal, eq_vector, eq_value: "1 if `a == b` and otherwise 0", |a, b| if a == b { T::ONE } else { T::ZERO };
    unequal, neq_vector, neq_value: "1 if `a != b` and otherwise 0", |a, b| if a != b { T::ONE } else { T::ZERO };
    less, lt_vector, lt_value: "1 if `a < b` and otherwise 0", |a, b| if a < b { T::ONE } else { T::ZERO };
    at_most, lte_vector, lte_value: "1 if `a <= b` and otherwise 0", |a, b| if a <= b { T::ONE } else { T::ZERO };
    greater, gt_vector, gt_value: "1 if `a > b` and otherwise 0", |a, b| if a > b { T::ONE } else { T::ZERO };
    at_least, gte_vector, gte_value: "1 if `a >= b` and otherwise 0", |a, b| if a >= b { T::ONE } else { T::ZERO };
}
