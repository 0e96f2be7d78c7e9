//! Exponentials, as `2^n` times a polynomial in what is left of the argument.

use super::*;

/// ln 2 in two parts. The first is short, so that its product with an exponent is exact.
pub const LN_2_HIGH: f64 = 0.6931471805598903;
pub const LN_2_LOW: f64 = 5.497923018708371e-14;

/// (e^r - 1 - r) / r² for |r| ≤ ln 2 / 2, with the least relative error in e^r.
const EXP: [f64; 10] = [
    0.5000000000000011,
    0.16666666666666452,
    0.04166666666652805,
    0.008333333333476686,
    0.0013888888943998522,
    0.00019841269535680092,
    2.4801492794837115e-5,
    2.7557565626893164e-6,
    2.763034638640325e-7,
    2.500553541214361e-8,
];

/// The same, with the least relative error in e^r - 1.
const EXP_M1: [f64; 11] = [
    0.5,
    0.16666666666666677,
    0.041666666666666685,
    0.008333333333321792,
    0.0013888888888893742,
    0.00019841269885367355,
    2.4801587278858162e-5,
    2.7557245110032037e-6,
    2.7557329588970886e-7,
    2.510870743576919e-8,
    2.0893926069028664e-9,
];

/// (2^r - 1 - r ln 2) / r² for |r| ≤ 1/2.
const EXP2: [f64; 10] = [
    0.24022650695910108,
    0.05550410866482172,
    0.00961812910760158,
    0.0013333558146546541,
    0.00015403530449086168,
    1.525273363370678e-5,
    1.3215438804304172e-6,
    1.0178160143264358e-7,
    7.0732393775767525e-9,
    4.4388529043055393e-10,
];

/// Writes `x` as `n ln 2 + r`. Returns `r`, and `n` in the form that [`scale`] takes.
pub fn reduce_by_ln_2(x: f64) -> (f64, u64) {
    let (n, biased) = nearest(x, std::f64::consts::LOG2_E, BIASED_ROUNDER);
    (n.mul_add(-LN_2_LOW, n.mul_add(-LN_2_HIGH, x).opaque()), biased)
}

/// e^r for |r| ≤ ln 2 / 2.
pub fn exp_near_zero(r: f64) -> f64 {
    polynomial(r, EXP).mul_add(r, 1.0).mul_add(r, 1.0)
}

/// 2^r for |r| ≤ 1/2.
pub fn exp2_near_zero(r: f64) -> f64 {
    polynomial(r, EXP2).mul_add(r, std::f64::consts::LN_2).mul_add(r, 1.0)
}

pub fn exp(x: f64) -> f64 {
    let (r, biased) = reduce_by_ln_2(limit(x, -746.0, 710.0));
    scale(exp_near_zero(r), biased)
}

pub fn exp2(x: f64) -> f64 {
    let x = limit(x, -1076.0, 1024.0);
    let sum = (x + BIASED_ROUNDER).opaque();
    scale(exp2_near_zero(x - (sum - BIASED_ROUNDER).opaque()), sum.to_bits())
}

pub fn exp_m1(x: f64) -> f64 {
    let (r, biased) = reduce_by_ln_2(limit(x, -40.0, 710.0));
    let small = (r * r).mul_add(polynomial(r, EXP_M1), r).opaque();
    // Half of 2^n is finite even where 2^n is not.
    let half = f64::from_bits(biased.wrapping_sub(1024) << 52);
    let result = half.mul_add(small, (half - 0.5).opaque()).opaque() * 2.0;
    if x.abs() < 1e-17 { x } else { result }
}
