//! The error function.

use super::*;

/// erf(a) / a - 1 in a², up to a = 1.
const ERF: [f64; 12] = [
    0.12837916709551256,
    -0.3761263890318355,
    0.11283791670945247,
    -0.026866170643275133,
    0.005223977607415066,
    -0.0008548325989315777,
    0.00012055295309693604,
    -1.4924744466207702e-5,
    1.6447515361759606e-6,
    -1.6209158983284127e-7,
    1.3722906232195044e-8,
    -7.801063583358247e-10,
];

/// log2(1 - erf a) in a - 1, from a = 1 to 6, with the least error in erf a.
const LOG2_ERFC: [f64; 18] = [
    -2.6684166967815997,
    -3.807225345853571,
    -1.2163466576880573,
    -0.05995998999699487,
    0.014475749634908677,
    -0.002853507042868818,
    0.0003423701631362505,
    3.7951784421452716e-5,
    -3.926773147859179e-5,
    1.3992276013845922e-5,
    -3.1163236948040303e-6,
    3.2606249416301365e-7,
    6.688894164408237e-8,
    -4.153503523936882e-8,
    1.04585878530784e-8,
    -1.5689197440529222e-9,
    1.3599783341124469e-10,
    -5.2657162445290345e-12,
];

pub fn erf(x: f64) -> f64 {
    let a = x.abs();
    let near_zero = polynomial(a * a, ERF).mul_add(a, a);
    // From 6 on, the result rounds to 1.
    let exponent = polynomial((if a > 6.0 { 6.0 } else { a }) - 1.0, LOG2_ERFC);
    let sum = (exponent + ROUNDER).opaque();
    let complement = scale_normal(exp2_near_zero(exponent - (sum - ROUNDER).opaque()), sum.to_bits());
    flip_sign(if a > 1.0 { 1.0 - complement } else { near_zero }, x.to_bits())
}
