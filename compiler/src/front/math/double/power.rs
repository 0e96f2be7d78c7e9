//! Powers and logarithms to any base, which need a logarithm with more bits than an `f64` has.

use super::*;

/// What 2/3 has beyond its nearest `f64`.
const TWO_THIRDS_LOW: f64 = 3.700743415417188e-17;

/// (2 atanh s - 2s - 2s³/3) / s⁵ in s², for |s| ≤ 3 - 2√2.
const LN_TAIL: [f64; 8] = [
    0.3999999999999998,
    0.2857142857144384,
    0.22222222217789642,
    0.18181818844019423,
    0.1538455842573927,
    0.13336264642617576,
    0.11675777124633693,
    0.11981788411313658,
];

/// ln(2^e (1 + f)) as a sum of two parts, good to about 63 bits.
fn extended_ln(e: f64, f: f64) -> (f64, f64) {
    // ln(1 + f) is 2 atanh s, where s = f / (2 + f).
    let inverse = 1.0 / (2.0 + f);
    let s = (f * inverse).opaque();
    let (sf, sf_low) = split_product(s, f);
    let s_low = ((s.mul_add(-2.0, f).opaque() - sf).opaque() - sf_low) * inverse;

    // The terms after 2s are up to 1% of the sum, so they too need two parts: s³ times a factor.
    let z = (s * s).opaque();
    let cube = (z * s).opaque();
    let cube_low = s.residual(s, -z).mul_add(s, z.residual(s, -cube));
    let (factor, factor_low) = ordered_sum(2.0 / 3.0, z.mul_add(polynomial(z, LN_TAIL), TWO_THIRDS_LOW));
    let tail = (cube * factor).opaque();
    let tail_low = cube.mul_add(factor_low, cube_low.mul_add(factor, cube.residual(factor, -tail)));
    let slope = z.mul_add(2.0, 2.0).mul_add(z, 2.0);

    let (head, head_low) = ordered_sum(e * LN_2_HIGH, 2.0 * s);
    let (sum, sum_low) = ordered_sum(head, tail);
    ordered_sum(sum, e.mul_add(LN_2_LOW, s_low.mul_add(slope, tail_low) + (head_low + sum_low)))
}

pub fn powf(x: f64, y: f64) -> f64 {
    let (e, f) = split(x.abs());
    let (high, low) = extended_ln(e, f);
    let (product, product_low) = split_product(y, high);
    let (n, biased) = nearest(y * high, std::f64::consts::LOG2_E, BIASED_ROUNDER);
    let rest = n.mul_add(-LN_2_LOW, y.mul_add(low, product_low)).opaque();
    let power = exp_near_zero(n.mul_add(-LN_2_HIGH, product).opaque() + rest);
    // As integers, the bits of NaN are above every number's.
    if n.abs().to_bits() > 1021.0_f64.to_bits()
        || x.to_bits() >= f64::INFINITY.to_bits()
        || y == 1.0
        || x == 0.0
    {
        let n = if e.abs() == f64::INFINITY { y * e } else { n };
        let magnitude = if n > 1025.0 { f64::INFINITY } else { scale(power, biased) };
        return finish_power(if n < -1076.0 { 0.0 } else { magnitude }, x, y);
    }
    scale_normal(power, biased.wrapping_sub(2046))
}

/// Turns |x|^y into x^y, and settles the cases that a logarithm cannot.
pub fn finish_power(magnitude: f64, x: f64, y: f64) -> f64 {
    let whole = y.trunc() == y;
    let odd = whole && (0.5 * y).trunc() != 0.5 * y;
    let signed = if odd { magnitude.copysign(x) } else { magnitude };
    let undefined = x.is_nan() || y.is_nan() || (!whole && x < 0.0 && x > f64::NEG_INFINITY);
    let result = if undefined { f64::NAN } else { signed };
    let result = if y == 1.0 { x } else { result };
    let one = y == 0.0 || x == 1.0 || (x == -1.0 && y.abs() == f64::INFINITY);
    if one { 1.0 } else { result }
}

/// ln x, rounded from its extended form.
fn rounded_logarithm(x: f64) -> f64 {
    let (e, f) = split(x);
    if e.abs() < 2000.0 { extended_ln(e, f).0 } else { e }
}

/// The errors of two calls of [`ln`] could add up to more than 4 ULP.
pub fn log(x: f64, base: f64) -> f64 {
    rounded_logarithm(x) / rounded_logarithm(base)
}
