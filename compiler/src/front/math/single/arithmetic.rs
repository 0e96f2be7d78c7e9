//! Polynomials, rounding, scaling and error-free steps, which the functions are built from.

use super::*;

pub const SIGN: u32 = 1 << 31;

/// The exponent's bits, and the sign's above them, into which a negative exponent extends.
pub const EXPONENT: u32 = 0xff80_0000;

/// A sum with this has no fraction left, and holds the whole number in its low bits.
pub const ROUNDER: f32 = 12582912.0;

/// [`ROUNDER`] plus two exponent biases, which is the form that [`scale`] takes.
pub const BIASED_ROUNDER: f32 = 12583166.0;

/// Horner's rule. The constant term comes first.
pub fn polynomial<const N: usize>(x: f32, coefficients: [f32; N]) -> f32 {
    let mut sum = coefficients[N - 1];
    for i in 1..N {
        sum = sum.mul_add(x, coefficients[N - 1 - i]);
    }
    sum
}

/// The whole number `n` nearest to `x * factor`, and the bits of `n + rounder`.
pub fn nearest(x: f32, factor: f32, rounder: f32) -> (f32, u32) {
    let sum = x.mul_add(factor, rounder).opaque();
    ((sum - rounder).opaque(), sum.to_bits())
}

/// `x * 2^n`, given the bits of `n + BIASED_ROUNDER`. Two steps reach subnormals and infinity.
pub fn scale(x: f32, biased: u32) -> f32 {
    let half = (biased << 22) & EXPONENT;
    let rest = (biased << 23).wrapping_sub(half);
    (x * f32::from_bits(half)).opaque() * f32::from_bits(rest)
}

/// `x * 2^n`, given bits that end in `n`, where both `x` and the result are normal.
pub fn scale_normal(x: f32, n: u32) -> f32 {
    f32::from_bits(x.to_bits().wrapping_add(n << 23))
}

/// Limits `x` to a range. Unlike `min` and `max`, it keeps NaN.
pub fn limit(x: f32, low: f32, high: f32) -> f32 {
    let raised = if x < low { low } else { x };
    if raised > high { high } else { raised }
}

/// Flips the sign of `x` if the top bit of `bits` is set.
pub fn flip_sign(x: f32, bits: u32) -> f32 {
    f32::from_bits(x.to_bits() ^ (bits & SIGN))
}
