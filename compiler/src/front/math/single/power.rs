//! Powers and logarithms to any base, which need a logarithm with more bits than an `f32` has.

use super::*;

/// What 2 / ln 2 has beyond its nearest `f32`.
const TWO_LOG2_E_LOW: f32 = 3.851926e-8;

/// (2 atanh s - 2s) / (s³ ln 2) in s², for |s| ≤ 3 - 2√2.
const LOG2_TAIL: [f32; 4] = [0.9617967, 0.5770788, 0.41192728, 0.33648953];

/// log2(2^e (1 + f)) as a sum of two parts, good to about 30 bits.
fn extended_log2(e: f32, f: f32) -> (f32, f32) {
    // ln(1 + f) is 2 atanh s, where s = f / (2 + f).
    let inverse = 1.0 / (2.0 + f);
    let s = (f * inverse).opaque();
    let s_low = (-s).residual(f, s.mul_add(-2.0, f).opaque()) * inverse;
    let z = s * s;
    let factor = 2.0 * std::f32::consts::LOG2_E;
    let head = s.mul_add(factor, e).opaque();
    let head_low = s.residual(factor, (e - head).opaque()).opaque();
    let tail = z.mul_add(polynomial(z, LOG2_TAIL), TWO_LOG2_E_LOW);
    let low = s_low.mul_add(z.mul_add(factor, factor), head_low);
    let high = s.mul_add(tail, head).opaque();
    (high, s.residual(tail, (head - high).opaque()).opaque() + low)
}

pub fn powf(x: f32, y: f32) -> f32 {
    let (e, f) = split(x.abs());
    let (high, low) = extended_log2(e, f);
    let (n, biased) = nearest(y, high, BIASED_ROUNDER);
    let power = exp2_near_zero(y.mul_add(low, y.residual(high, -n).opaque()));
    // As integers, the bits of NaN are above every number's.
    if n.abs().to_bits() > 125.0_f32.to_bits()
        || x.to_bits() >= f32::INFINITY.to_bits()
        || y == 1.0
        || x == 0.0
    {
        let n = if e.abs() == f32::INFINITY { y * e } else { n };
        let magnitude = if n > 129.0 { f32::INFINITY } else { scale(power, biased) };
        return finish_power(if n < -151.0 { 0.0 } else { magnitude }, x, y);
    }
    scale_normal(power, biased.wrapping_sub(254))
}

/// Turns |x|^y into x^y, and settles the cases that a logarithm cannot.
pub fn finish_power(magnitude: f32, x: f32, y: f32) -> f32 {
    let whole = y.trunc() == y;
    let odd = whole && (0.5 * y).trunc() != 0.5 * y;
    let signed = if odd { magnitude.copysign(x) } else { magnitude };
    let undefined = x.is_nan() || y.is_nan() || (!whole && x < 0.0 && x > f32::NEG_INFINITY);
    let result = if undefined { f32::NAN } else { signed };
    let result = if y == 1.0 { x } else { result };
    let one = y == 0.0 || x == 1.0 || (x == -1.0 && y.abs() == f32::INFINITY);
    if one { 1.0 } else { result }
}

/// log2 x, rounded from its extended form.
fn rounded_logarithm(x: f32) -> f32 {
    let (e, f) = split(x);
    let (high, low) = extended_log2(e, f);
    if e.abs() < 200.0 { high + low } else { e }
}

/// The errors of two calls of [`ln`] could add up to more than 4 ULP.
pub fn log(x: f32, base: f32) -> f32 {
    rounded_logarithm(x) / rounded_logarithm(base)
}
