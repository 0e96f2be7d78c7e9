//! Logarithms, as the exponent plus the logarithm of a significand near 1.

use super::*;

/// (2 atanh s - 2s) / s³ in s², for |s| ≤ 3 - 2√2.
const LN: [f64; 7] = [
    0.6666666666666734,
    0.3999999999941655,
    0.2857142874206275,
    0.22222198600263182,
    0.1818356315588337,
    0.15314075786382156,
    0.14795735409435645,
];

/// log10 2 in two parts. The first is short, and both are positive, so that infinity passes through.
const LOG10_2_HIGH: f64 = 0.30102999566395283;
const LOG10_2_LOW: f64 = 2.8363394551044964e-14;

/// Writes a positive normal `x` as `2^e (1 + f)`, with `1 + f` from √½ to √2. Returns `e` and `f`.
pub fn split_normal(x: f64) -> (f64, f64) {
    let exponent = x.to_bits().wrapping_sub(std::f64::consts::FRAC_1_SQRT_2.to_bits()) & EXPONENT;
    let significand = f64::from_bits(x.to_bits().wrapping_sub(exponent));
    (((exponent >> 32) as i32 >> 20) as f64, (significand - 1.0).opaque())
}

/// [`split_normal`] for any `x`. Where the logarithm is infinite or NaN, so is `e`, and `f` is finite.
pub fn split(x: f64) -> (f64, f64) {
    let bits = x.to_bits();
    if bits.wrapping_sub(1 << 52) >= 0x7fe0_0000_0000_0000 {
        // A subnormal's bits count units of 2^-1074, also on a device that flushes it.
        let (e, f) = split_normal(f64::from_bits(bits | (1075 << 52)) - 4503599627370496.0);
        let e = if bits < 1 << 52 { e - 1074.0 } else { f64::NAN };
        let e = if bits == f64::INFINITY.to_bits() { f64::INFINITY } else { e };
        return (if bits << 1 == 0 { f64::NEG_INFINITY } else { e }, f);
    }
    split_normal(x)
}

/// ln(1 + f) for `1 + f` from √½ to √2.
fn ln_near_one(f: f64) -> f64 {
    // It is 2 atanh s. Writing 2s as f - sf keeps the error of `s` out of the leading term.
    let s = f / (2.0 + f);
    let z = s * s;
    s.mul_add(z.mul_add(polynomial(z, LN), -f), f).opaque()
}

pub fn ln(x: f64) -> f64 {
    let (e, f) = split(x);
    e.mul_add(std::f64::consts::LN_2, ln_near_one(f))
}

pub fn log2(x: f64) -> f64 {
    let (e, f) = split(x);
    ln_near_one(f).mul_add(std::f64::consts::LOG2_E, e)
}

pub fn log10(x: f64) -> f64 {
    let (e, f) = split(x);
    let rest = ln_near_one(f).mul_add(std::f64::consts::LOG10_E, e * LOG10_2_LOW);
    e.mul_add(LOG10_2_HIGH, rest.opaque())
}

pub fn ln_1p(x: f64) -> f64 {
    let sum = (1.0 + x).opaque();
    // What the sum rounded away, times the logarithm's slope.
    let lost = (x - (sum - 1.0).opaque()).opaque() / sum;
    let result = ln(sum).opaque() + if x > -1.0 && x < 1e15 { lost } else { 0.0 };
    if x.abs() < 1e-17 { x } else { result }
}
