//! The hyperbolic functions and their inverses.

use super::*;

/// (sinh r - r) / r³ in r², for |r| ≤ ln 2 / 2.
const SINH: [f64; 5] = [
    0.16666666666666677,
    0.008333333333321397,
    0.00019841269886770277,
    2.755724351306445e-6,
    2.5109295206297523e-8,
];

/// (cosh r - 1) / r² in r², for |r| ≤ ln 2 / 2.
const COSH: [f64; 5] = [
    0.5000000000000013,
    0.04166666666651048,
    0.0013888888948352294,
    2.48014885110462e-5,
    2.763180806723635e-7,
];

/// (tanh a - a) / a³ in a², for |a| ≤ 5/8.
const TANH: [f64; 11] = [
    -0.33333333333332854,
    0.13333333333261976,
    -0.053968253931225854,
    0.02186948757530774,
    -0.008863220993893974,
    0.0035919891126791025,
    -0.001454958600768691,
    0.0005863157269389833,
    -0.0002285627203616894,
    7.714281512029102e-5,
    -1.6071869554347112e-5,
];

/// (e^2r - 1) / r for |r| ≤ ln 2 / 4.
const EXP_OF_TWICE: [f64; 11] = [
    2.0,
    2.0000000000000044,
    1.3333333333333162,
    0.6666666666644488,
    0.26666666667125394,
    0.08888888924159054,
    0.025396825005670517,
    0.006349182155478301,
    0.00141094736009693,
    0.0002829347469967693,
    5.1211336524070114e-5,
];

/// From here on, x² ± 1 is x² and x + 1 is x.
const HUGE: f64 = 1e18;

/// (e^|x| + sign e^-|x|) / 2. The power of two is applied last, so nothing overflows before the result.
fn exponential_mean(x: f64, sign: f64) -> f64 {
    let a = x.abs();
    let (r, biased) = reduce_by_ln_2(if a > 711.0 { 711.0 } else { a });
    let z = r * r;
    let odd = (r * z).mul_add(polynomial(z, SINH), r).opaque();
    let even = z * polynomial(z, COSH);
    // The second exponential is 2^-2n times the size of the first.
    let n = biased.wrapping_sub(BIASED_ROUNDER.to_bits()).min(60);
    let ratio = sign * f64::from_bits((1023 - 2 * n) << 52);
    let sum = (1.0 + ratio).opaque();
    let difference = (1.0 - ratio).opaque();
    scale(sum + difference.mul_add(odd, sum * even).opaque(), biased.wrapping_sub(1))
}

pub fn sinh(x: f64) -> f64 {
    exponential_mean(x, -1.0).copysign(x)
}

pub fn cosh(x: f64) -> f64 {
    exponential_mean(x, 1.0)
}

pub fn tanh(x: f64) -> f64 {
    let a = x.abs();
    let z = a * a;
    let near_zero = (a * z).mul_add(polynomial(z, TANH), a);
    // The result's slope falls so fast that ln 2 in one part is enough.
    let limited = if a > 20.0 { 20.0 } else { a };
    let (n, bits) = nearest(limited, 2.0 * std::f64::consts::LOG2_E, ROUNDER);
    let r = n.mul_add(-0.5 * std::f64::consts::LN_2, limited);
    let power = scale_normal(polynomial(r, EXP_OF_TWICE).mul_add(r, 1.0), bits);
    flip_sign(if a > 0.625 { 1.0 - 2.0 / (power + 1.0) } else { near_zero }, x.to_bits())
}

pub fn asinh(x: f64) -> f64 {
    let a = x.abs();
    // a + √(a² + 1) - 1, without the cancellation.
    let above_one = a + a * a / (1.0 + a.mul_add(a, 1.0).sqrt());
    let (argument, offset) = if a > HUGE { (a, std::f64::consts::LN_2) } else { (above_one, 0.0) };
    (ln_1p(argument) + offset).copysign(x)
}

pub fn acosh(x: f64) -> f64 {
    let t = (x - 1.0).opaque();
    let above_one = t + t.mul_add(t, 2.0 * t).sqrt();
    let (argument, offset) = if x > HUGE { (x, std::f64::consts::LN_2) } else { (above_one, 0.0) };
    if x < 1.0 { f64::NAN } else { ln_1p(argument) + offset }
}

pub fn atanh(x: f64) -> f64 {
    let a = x.abs();
    // (1 + a) / (1 - a) - 1, with an exact leading term.
    let above_one = 2.0 * a.mul_add(a / (1.0 - a), a);
    let end = if a == 1.0 { f64::INFINITY } else { f64::NAN };
    (if a >= 1.0 { end } else { 0.5 * ln_1p(above_one) }).copysign(x)
}
