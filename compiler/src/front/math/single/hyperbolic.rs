//! The hyperbolic functions and their inverses.

use super::*;

/// (sinh r - r) / r³ in r², for |r| ≤ ln 2 / 2.
const SINH: [f32; 3] = [0.16666667, 0.008333175, 0.00019974068];

/// (cosh r - 1) / r² in r², for |r| ≤ ln 2 / 2.
const COSH: [f32; 3] = [0.5, 0.04166646, 0.0013935438];

/// (tanh a - a) / a³ in a², for |a| ≤ 5/8.
const TANH: [f32; 5] = [-0.3333328, 0.13331406, -0.053736515, 0.020628167, -0.005692296];

/// (e^2r - 1) / r for |r| ≤ ln 2 / 4.
const EXP_OF_TWICE: [f32; 5] = [1.9999994, 1.9999659, 1.3334119, 0.67037195, 0.26526994];

/// From here on, x² ± 1 is x² and x + 1 is x.
const HUGE: f32 = 1e9;

/// (e^|x| + sign e^-|x|) / 2. The power of two is applied last, so nothing overflows before the result.
fn exponential_mean(x: f32, sign: f32) -> f32 {
    let a = x.abs();
    let (r, biased) = reduce_by_ln_2(if a > 90.0 { 90.0 } else { a });
    let z = r * r;
    let odd = (r * z).mul_add(polynomial(z, SINH), r).opaque();
    let even = z * polynomial(z, COSH);
    // The second exponential is 2^-2n times the size of the first.
    let n = biased.wrapping_sub(BIASED_ROUNDER.to_bits()).min(30);
    let ratio = sign * f32::from_bits((127 - 2 * n) << 23);
    let sum = (1.0 + ratio).opaque();
    let difference = (1.0 - ratio).opaque();
    scale(sum + difference.mul_add(odd, sum * even).opaque(), biased.wrapping_sub(1))
}

pub fn sinh(x: f32) -> f32 {
    exponential_mean(x, -1.0).copysign(x)
}

pub fn cosh(x: f32) -> f32 {
    exponential_mean(x, 1.0)
}

pub fn tanh(x: f32) -> f32 {
    let a = x.abs();
    let z = a * a;
    let near_zero = (a * z).mul_add(polynomial(z, TANH), a);
    // The result's slope falls so fast that ln 2 in one part is enough.
    let limited = if a > 10.0 { 10.0 } else { a };
    let (n, bits) = nearest(limited, 2.0 * std::f32::consts::LOG2_E, ROUNDER);
    let r = n.mul_add(-0.5 * std::f32::consts::LN_2, limited);
    let power = scale_normal(polynomial(r, EXP_OF_TWICE).mul_add(r, 1.0), bits);
    flip_sign(if a > 0.625 { 1.0 - 2.0 / (power + 1.0) } else { near_zero }, x.to_bits())
}

pub fn asinh(x: f32) -> f32 {
    let a = x.abs();
    // a + √(a² + 1) - 1, without the cancellation.
    let above_one = a + a * a / (1.0 + a.mul_add(a, 1.0).sqrt());
    let (argument, offset) = if a > HUGE { (a, std::f32::consts::LN_2) } else { (above_one, 0.0) };
    (ln_1p(argument) + offset).copysign(x)
}

pub fn acosh(x: f32) -> f32 {
    let t = (x - 1.0).opaque();
    let above_one = t + t.mul_add(t, 2.0 * t).sqrt();
    let (argument, offset) = if x > HUGE { (x, std::f32::consts::LN_2) } else { (above_one, 0.0) };
    if x < 1.0 { f32::NAN } else { ln_1p(argument) + offset }
}

pub fn atanh(x: f32) -> f32 {
    let a = x.abs();
    // (1 + a) / (1 - a) - 1, with an exact leading term.
    let above_one = 2.0 * a.mul_add(a / (1.0 - a), a);
    let end = if a == 1.0 { f32::INFINITY } else { f32::NAN };
    (if a >= 1.0 { end } else { 0.5 * ln_1p(above_one) }).copysign(x)
}
