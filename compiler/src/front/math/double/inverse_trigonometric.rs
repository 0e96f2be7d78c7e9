//! Arcsine, arccosine and arctangent.

use super::*;

/// (asin s - s) / s³ in s², for |s| ≤ 1/2.
const ASIN: [f64; 12] = [
    0.16666666666665383,
    0.07500000000342938,
    0.04464285682355327,
    0.0303819593287514,
    0.022371753576810052,
    0.017359770369777636,
    0.01388460520772094,
    0.01217323809945053,
    0.006511020273548017,
    0.01957347609483268,
    -0.016293435262227027,
    0.03195854998242343,
];

/// (atan t - t) / t³ in t², for |t| ≤ 1.
const ATAN: [f64; 20] = [
    -0.33333333333332804,
    0.19999999999939963,
    -0.14285714283163478,
    0.11111111049800224,
    -0.09090908076863556,
    0.07692295031067983,
    -0.06666544034757603,
    0.05881430803880715,
    -0.0525777586135849,
    0.04737396624278493,
    -0.04259959449607734,
    0.03749304029140285,
    -0.031279014503286344,
    0.023700072540071095,
    -0.015536061517666162,
    0.008366276351745486,
    -0.0034921694821380043,
    0.0010472919855986187,
    -0.0001992182115045856,
    1.796124438825021e-5,
];

/// asin a for `a` up to 1/2. Above that, where asin grows too steep for a polynomial, half of acos a.
fn folded_asin(a: f64) -> f64 {
    let z = if a > 0.5 { a.mul_add(-0.5, 0.5) } else { a * a };
    let s = if a > 0.5 { z.sqrt() } else { a };
    let angle = (s * z).mul_add(polynomial(z, ASIN), s).opaque();
    if a > 1.0 { f64::NAN } else { angle }
}

pub fn asin(x: f64) -> f64 {
    let angle = folded_asin(x.abs());
    (if x.abs() > 0.5 { angle.mul_add(-2.0, std::f64::consts::FRAC_PI_2) } else { angle }).copysign(x)
}

pub fn acos(x: f64) -> f64 {
    let angle = folded_asin(x.abs()).copysign(x);
    let end = if x < 0.0 { std::f64::consts::PI } else { 0.0 };
    if x.abs() > 0.5 { angle.mul_add(2.0, end) } else { std::f64::consts::FRAC_PI_2 - angle }
}

/// atan t for `t` from 0 to 1.
fn atan_to_one(t: f64) -> f64 {
    let z = t * t;
    let angle = (t * z).mul_add(polynomial(z, ATAN), t).opaque();
    if t == 1.0 { std::f64::consts::FRAC_PI_4 } else { angle }
}

pub fn atan(x: f64) -> f64 {
    let a = x.abs();
    let angle = atan_to_one(if a > 1.0 { 1.0 / a } else { a });
    (if a > 1.0 { std::f64::consts::FRAC_PI_2 - angle } else { angle }).copysign(x)
}

pub fn atan2(y: f64, x: f64) -> f64 {
    let steep = y.abs() > x.abs();
    let (small, large) = if steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    // Two infinities make a diagonal, and two zeros lie on the axis.
    let slope = if small == large { 1.0 } else { small / large };
    let angle = atan_to_one(if small == 0.0 { 0.0 } else { slope });
    let axis = if x.to_bits() & SIGN == 0 { 0.0 } else { std::f64::consts::PI };
    let axis = if steep { std::f64::consts::FRAC_PI_2 } else { axis };
    let result = axis + flip_sign(if steep { -angle } else { angle }, x.to_bits());
    if x.is_nan() || y.is_nan() { f64::NAN } else { result.copysign(y) }
}
