//! The error function.

use super::*;

/// Where the two approximations meet.
const ERF_SPLIT: f32 = 0.875;

/// erf(a) / a - 1 in a², up to the split.
const ERF: [f32; 6] = [0.12837915, -0.37612557, 0.112825245, -0.026793953, 0.005035869, -0.0006222404];

/// log2(1 - erf a) in a less the split, up to a = 4, with the least error in erf a.
const LOG2_ERFC: [f32; 7] =
    [-2.2113981, -3.5060637, -1.1924789, -0.06750788, 0.016037377, -0.002844924, 0.00026410617];

pub fn erf(x: f32) -> f32 {
    let a = x.abs();
    let near_zero = polynomial(a * a, ERF).mul_add(a, a);
    // From 4 on, the result rounds to 1.
    let exponent = polynomial((if a > 4.0 { 4.0 } else { a }) - ERF_SPLIT, LOG2_ERFC);
    let sum = (exponent + ROUNDER).opaque();
    let complement = scale_normal(exp2_near_zero(exponent - (sum - ROUNDER).opaque()), sum.to_bits());
    flip_sign(if a > ERF_SPLIT { 1.0 - complement } else { near_zero }, x.to_bits())
}
