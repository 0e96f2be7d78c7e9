//! Logarithms, as the exponent plus the logarithm of a significand near 1.

use super::*;

/// (ln(1 + f) - f) / f² for 1 + f from √½ to √2.
const LN: [f32; 8] =
    [-0.4999999, 0.33333948, -0.25001782, 0.19962151, -0.16570109, 0.14916925, -0.14309362, 0.087394334];

/// log10 2 in two parts. The first is short, and both are positive, so that infinity passes through.
const LOG10_2_HIGH: f32 = 0.3010254;
const LOG10_2_LOW: f32 = 4.605039e-6;

/// Writes a positive normal `x` as `2^e (1 + f)`, with `1 + f` from √½ to √2. Returns `e` and `f`.
pub fn split_normal(x: f32) -> (f32, f32) {
    let exponent = x.to_bits().wrapping_sub(std::f32::consts::FRAC_1_SQRT_2.to_bits()) & EXPONENT;
    let significand = f32::from_bits(x.to_bits().wrapping_sub(exponent));
    (((exponent as i32) >> 23) as f32, (significand - 1.0).opaque())
}

/// [`split_normal`] for any `x`. Where the logarithm is infinite or NaN, so is `e`, and `f` is finite.
pub fn split(x: f32) -> (f32, f32) {
    let bits = x.to_bits();
    if bits.wrapping_sub(1 << 23) >= 0x7f00_0000 {
        // A subnormal's bits count units of 2^-149, also on a device that flushes it.
        let (e, f) = split_normal(bits as i32 as f32);
        let e = if bits < 1 << 23 { e - 149.0 } else { f32::NAN };
        let e = if bits == f32::INFINITY.to_bits() { f32::INFINITY } else { e };
        return (if bits << 1 == 0 { f32::NEG_INFINITY } else { e }, f);
    }
    split_normal(x)
}

/// ln(1 + f) for `1 + f` from √½ to √2.
fn ln_near_one(f: f32) -> f32 {
    (f * f).mul_add(polynomial(f, LN), f).opaque()
}

pub fn ln(x: f32) -> f32 {
    let (e, f) = split(x);
    e.mul_add(std::f32::consts::LN_2, ln_near_one(f))
}

pub fn log2(x: f32) -> f32 {
    let (e, f) = split(x);
    ln_near_one(f).mul_add(std::f32::consts::LOG2_E, e)
}

pub fn log10(x: f32) -> f32 {
    let (e, f) = split(x);
    let rest = ln_near_one(f).mul_add(std::f32::consts::LOG10_E, e * LOG10_2_LOW);
    e.mul_add(LOG10_2_HIGH, rest.opaque())
}

pub fn ln_1p(x: f32) -> f32 {
    let sum = (1.0 + x).opaque();
    // What the sum rounded away, times the logarithm's slope.
    let lost = (x - (sum - 1.0).opaque()).opaque() / sum;
    let result = ln(sum).opaque() + if x > -1.0 && x < 1e7 { lost } else { 0.0 };
    if x.abs() < 1e-8 { x } else { result }
}
