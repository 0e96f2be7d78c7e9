//! Converts between `f32` and the bits of a half with integer operations, which no driver can fold
//! away or flush to zero.

use crate::ir::{Prim::*, Scalar::*, *};

/// The difference between the exponent biases of `f32` and `f16`, in an `f32`'s exponent field.
const REBIAS: i128 = (127 - 15) << 23;

/// The `f32` that a half's bits stand for.
pub(super) fn widen(new: &mut Builder, half: Scalar, bits: Value) -> Value {
    if half == BF16 {
        let raised = new.apply_int(Shl, bits, 16);
        return new.bitcast(raised, F32);
    }
    let sign = new.apply_int(And, bits, 0x8000);
    let magnitude = new.apply_int(And, bits, 0x7fff);
    let raised = new.apply_int(Shl, magnitude, 13);
    let normal = new.apply_int(Add, raised, REBIAS);
    let special = new.apply_int(Add, raised, 2 * REBIAS);
    let count = new.cast(magnitude, F32);
    let unit = new.constant(Const::from_float(F32, 2f64.powi(-24)));
    let subnormal = new.apply(Mul, [count, unit]);
    let subnormal = new.bitcast(subnormal, U32);
    let is_subnormal = new.apply_int(Lt, magnitude, 0x400);
    let is_finite = new.apply_int(Lt, magnitude, 0x7c00);
    let finite = new.apply(Select, [is_subnormal, subnormal, normal]);
    let magnitude = new.apply(Select, [is_finite, finite, special]);
    let sign = new.apply_int(Shl, sign, 16);
    let joined = new.apply(Or, [magnitude, sign]);
    new.bitcast(joined, F32)
}

/// The bits of the nearest half, or of the even one in a tie.
pub(super) fn narrow(new: &mut Builder, half: Scalar, single: Value) -> Value {
    let bits = new.bitcast(single, U32);
    let magnitude = new.apply_int(And, bits, I32.max());
    let upper = new.apply_int(Shr, bits, 16);
    let (rounded, nan) = if half == BF16 {
        let by = new.int(U32, 16);
        (shift_to_nearest(new, magnitude, by), 0x7fc0)
    } else {
        (finite_f16(new, magnitude), 0x7e00)
    };
    let is_number = new.apply_int(Le, magnitude, 0x7f80_0000);
    let nan = new.int(U32, nan);
    let magnitude = new.apply(Select, [is_number, rounded, nan]);
    let sign = new.apply_int(And, upper, 0x8000);
    new.apply(Or, [magnitude, sign])
}

/// A subnormal result comes from the whole significand, shifted further the smaller it is.
fn finite_f16(new: &mut Builder, magnitude: Value) -> Value {
    let exponent = new.apply_int(Shr, magnitude, 23);
    let fraction = new.apply_int(And, magnitude, 0x7f_ffff);
    let is_subnormal = new.apply_int(Lt, exponent, 113);
    let significand = new.apply_int(Or, fraction, 1 << 23);
    let rebiased = new.apply_int(Sub, magnitude, REBIAS);
    let top = new.int(U32, 126);
    let further = new.apply(Sub, [top, exponent]);
    let further = new.apply_int(Min, further, 31);
    let usual = new.int(U32, 13);
    let source = new.apply(Select, [is_subnormal, significand, rebiased]);
    let by = new.apply(Select, [is_subnormal, further, usual]);
    let rounded = shift_to_nearest(new, source, by);
    new.apply_int(Min, rounded, 0x7c00)
}

/// `bits >> by`, rounded to even.
fn shift_to_nearest(new: &mut Builder, bits: Value, by: Value) -> Value {
    let kept = new.apply(Shr, [bits, by]);
    let one = new.int(U32, 1);
    let less = new.apply_int(Sub, by, 1);
    let odd = new.apply_int(And, kept, 1);
    let half = new.apply(Shl, [one, less]);
    let under_half = new.apply_int(Sub, half, 1);
    let nudge = new.apply(Add, [under_half, odd]);
    let nudged = new.apply(Add, [bits, nudge]);
    new.apply(Shr, [nudged, by])
}
