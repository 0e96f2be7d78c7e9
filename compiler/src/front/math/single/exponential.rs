//! Exponentials, as `2^n` times a polynomial in what is left of the argument.

use super::*;

/// ln 2 in two parts. The first is short, so that its product with an exponent is exact.
pub const LN_2_HIGH: f32 = 0.69314575;
pub const LN_2_LOW: f32 = 1.4286068e-6;

/// (e^r - 1 - r) / r² for |r| ≤ ln 2 / 2, with the least relative error in e^r.
const EXP: [f32; 5] = [0.49999994, 0.16666521, 0.041668277, 0.008368687, 0.0013819825];

/// The same, with the least relative error in e^r - 1.
const EXP_M1: [f32; 5] = [0.49999997, 0.16666546, 0.041667435, 0.008366272, 0.0013870696];

/// (2^r - 1 - r ln 2) / r² for |r| ≤ 1/2.
const EXP2: [f32; 5] = [0.24022648, 0.055503596, 0.009618499, 0.0013390974, 0.00015329299];

/// Writes `x` as `n ln 2 + r`. Returns `r`, and `n` in the form that [`scale`] takes.
pub fn reduce_by_ln_2(x: f32) -> (f32, u32) {
    let (n, biased) = nearest(x, std::f32::consts::LOG2_E, BIASED_ROUNDER);
    (n.mul_add(-LN_2_LOW, n.mul_add(-LN_2_HIGH, x).opaque()), biased)
}

/// e^r for |r| ≤ ln 2 / 2.
pub fn exp_near_zero(r: f32) -> f32 {
    polynomial(r, EXP).mul_add(r, 1.0).mul_add(r, 1.0)
}

/// 2^r for |r| ≤ 1/2.
pub fn exp2_near_zero(r: f32) -> f32 {
    polynomial(r, EXP2).mul_add(r, std::f32::consts::LN_2).mul_add(r, 1.0)
}

pub fn exp(x: f32) -> f32 {
    let (r, biased) = reduce_by_ln_2(limit(x, -105.0, 89.0));
    scale(exp_near_zero(r), biased)
}

pub fn exp2(x: f32) -> f32 {
    let x = limit(x, -151.0, 128.0);
    let sum = (x + BIASED_ROUNDER).opaque();
    scale(exp2_near_zero(x - (sum - BIASED_ROUNDER).opaque()), sum.to_bits())
}

pub fn exp_m1(x: f32) -> f32 {
    let (r, biased) = reduce_by_ln_2(limit(x, -20.0, 89.0));
    let small = (r * r).mul_add(polynomial(r, EXP_M1), r).opaque();
    // Half of 2^n is finite even where 2^n is not.
    let half = f32::from_bits(biased.wrapping_sub(128) << 23);
    let result = half.mul_add(small, (half - 0.5).opaque()).opaque() * 2.0;
    if x.abs() < 1e-8 { x } else { result }
}
