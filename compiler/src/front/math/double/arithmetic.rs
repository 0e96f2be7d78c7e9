//! Polynomials, rounding, scaling and error-free steps, which the functions are built from.

use super::*;

pub const SIGN: u64 = 1 << 63;

/// The exponent's bits, and the sign's above them, into which a negative exponent extends.
pub const EXPONENT: u64 = 0xfff0_0000_0000_0000;

/// A sum with this has no fraction left, and holds the whole number in its low bits.
pub const ROUNDER: f64 = 6755399441055744.0;

/// [`ROUNDER`] plus two exponent biases, which is the form that [`scale`] takes.
pub const BIASED_ROUNDER: f64 = 6755399441057790.0;

/// Horner's rule. The constant term comes first.
pub fn polynomial<const N: usize>(x: f64, coefficients: [f64; N]) -> f64 {
    let mut sum = coefficients[N - 1];
    for i in 1..N {
        sum = sum.mul_add(x, coefficients[N - 1 - i]);
    }
    sum
}

/// The whole number `n` nearest to `x * factor`, and the bits of `n + rounder`.
pub fn nearest(x: f64, factor: f64, rounder: f64) -> (f64, u64) {
    let sum = x.mul_add(factor, rounder).opaque();
    ((sum - rounder).opaque(), sum.to_bits())
}

/// `x * 2^n`, given the bits of `n + BIASED_ROUNDER`. Two steps reach subnormals and infinity.
pub fn scale(x: f64, biased: u64) -> f64 {
    let half = (biased << 51) & EXPONENT;
    let rest = (biased << 52).wrapping_sub(half);
    (x * f64::from_bits(half)).opaque() * f64::from_bits(rest)
}

/// `x * 2^n`, given bits that end in `n`, where both `x` and the result are normal.
pub fn scale_normal(x: f64, n: u64) -> f64 {
    f64::from_bits(x.to_bits().wrapping_add(n << 52))
}

/// Limits `x` to a range. Unlike `min` and `max`, it keeps NaN.
pub fn limit(x: f64, low: f64, high: f64) -> f64 {
    let raised = if x < low { low } else { x };
    if raised > high { high } else { raised }
}

/// Flips the sign of `x` if the top bit of `bits` is set.
pub fn flip_sign(x: f64, bits: u64) -> f64 {
    f64::from_bits(x.to_bits() ^ (bits & SIGN))
}

/// `a + b` and its rounding error, where `a` is zero or no smaller than `b`.
pub fn ordered_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = (a + b).opaque();
    (sum, ((a - sum).opaque() + b).opaque())
}

/// `a * b` as an exact product of the upper halves and a rest. It needs no fused operation.
pub fn split_product(a: f64, b: f64) -> (f64, f64) {
    let a_high = f64::from_bits(a.to_bits() & 0xffff_ffff_f800_0000);
    let b_high = f64::from_bits(b.to_bits() & 0xffff_ffff_f800_0000);
    let rest = (a - a_high).opaque().mul_add(b, a_high * (b - b_high).opaque());
    ((a_high * b_high).opaque(), rest.opaque())
}

/// The upper half of `a * b`.
pub fn upper_product(a: u64, b: u64) -> u64 {
    let a_high = a >> 32;
    let a_low = a & 0xffff_ffff;
    let b_high = b >> 32;
    let b_low = b & 0xffff_ffff;
    let first = a_high * b_low + ((a_low * b_low) >> 32);
    let second = a_low * b_high + (first & 0xffff_ffff);
    a_high * b_high + (first >> 32) + (second >> 32)
}
