//! Arcsine, arccosine and arctangent.

use super::*;

/// (asin s - s) / s³ in s², for |s| ≤ 1/2.
const ASIN: [f32; 5] = [0.16666754, 0.07495252, 0.04547604, 0.024152093, 0.042211797];

/// (atan t - t) / t³ in t², for |t| ≤ 1.
const ATAN: [f32; 8] =
    [-0.33333153, 0.19993769, -0.14211024, 0.10665893, -0.075519934, 0.043209426, -0.01636652, 0.0029203598];

/// asin a for `a` up to 1/2. Above that, where asin grows too steep for a polynomial, half of acos a.
fn folded_asin(a: f32) -> f32 {
    let z = if a > 0.5 { a.mul_add(-0.5, 0.5) } else { a * a };
    let s = if a > 0.5 { z.sqrt() } else { a };
    let angle = (s * z).mul_add(polynomial(z, ASIN), s).opaque();
    if a > 1.0 { f32::NAN } else { angle }
}

pub fn asin(x: f32) -> f32 {
    let angle = folded_asin(x.abs());
    (if x.abs() > 0.5 { angle.mul_add(-2.0, std::f32::consts::FRAC_PI_2) } else { angle }).copysign(x)
}

pub fn acos(x: f32) -> f32 {
    let angle = folded_asin(x.abs()).copysign(x);
    let end = if x < 0.0 { std::f32::consts::PI } else { 0.0 };
    if x.abs() > 0.5 { angle.mul_add(2.0, end) } else { std::f32::consts::FRAC_PI_2 - angle }
}

/// atan t for `t` from 0 to 1.
fn atan_to_one(t: f32) -> f32 {
    let z = t * t;
    let angle = (t * z).mul_add(polynomial(z, ATAN), t).opaque();
    if t == 1.0 { std::f32::consts::FRAC_PI_4 } else { angle }
}

pub fn atan(x: f32) -> f32 {
    let a = x.abs();
    let angle = atan_to_one(if a > 1.0 { 1.0 / a } else { a });
    (if a > 1.0 { std::f32::consts::FRAC_PI_2 - angle } else { angle }).copysign(x)
}

pub fn atan2(y: f32, x: f32) -> f32 {
    let steep = y.abs() > x.abs();
    let (small, large) = if steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    // Two infinities make a diagonal, and two zeros lie on the axis.
    let slope = if small == large { 1.0 } else { small / large };
    let angle = atan_to_one(if small == 0.0 { 0.0 } else { slope });
    let axis = if x.to_bits() & SIGN == 0 { 0.0 } else { std::f32::consts::PI };
    let axis = if steep { std::f32::consts::FRAC_PI_2 } else { axis };
    let result = axis + flip_sign(if steep { -angle } else { angle }, x.to_bits());
    if x.is_nan() || y.is_nan() { f32::NAN } else { result.copysign(y) }
}
