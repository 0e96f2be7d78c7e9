//! The cube root and the hypotenuse.

use super::*;

/// ∛(1 + f) for 1 + f from √½ to √2, to 13 bits.
const CBRT: [f64; 4] = [1.0000692480137454, 0.3336223622316775, -0.11571637573640324, 0.0582207755629933];

/// The parabola through 2^(k/3) at k = -1, 0 and 1.
const CBRT_OF_POWER: [f64; 3] = [1.0, 0.23311026195538673, 0.02681078793948645];

/// Powers of two that bring any number to where its square is normal.
const SHRINK: f64 = 2.409919865102884e-181;
const GROW: f64 = 4.149515568880993e180;

/// A step of Halley's method towards ∛a, which triples the number of correct bits.
fn refine_cbrt(root: f64, a: f64) -> f64 {
    let excess = (root * root).mul_add(root, -a).opaque();
    (-root).mul_add(excess / excess.mul_add(2.0, 3.0 * a), root)
}

pub fn cbrt(x: f64) -> f64 {
    let (e, f) = split(x.abs());
    // |x| is 2^3n a, where a = 2^k (1 + f).
    let (n, bits) = nearest(e, 1.0 / 3.0, ROUNDER);
    let k = n.mul_add(-3.0, e);
    let a = scale_normal(1.0 + f, (k.opaque() + ROUNDER).to_bits());
    let guess = polynomial(f, CBRT) * polynomial(k, CBRT_OF_POWER);
    let root = refine_cbrt(refine_cbrt(guess, a), a);
    if e.abs() < 2000.0 { scale_normal(root, bits).copysign(x) } else { x }
}

pub fn hypot(x: f64, y: f64) -> f64 {
    let large = x.abs().max(y.abs());
    let (before, after) = if large > 1e140 { (SHRINK, GROW) } else { (1.0, 1.0) };
    let (before, after) = if large < 1e-140 { (GROW, SHRINK) } else { (before, after) };
    let a = (x * before).opaque();
    let b = (y * before).opaque();
    let length = a.mul_add(a, b * b).sqrt().opaque() * after;
    // An infinite side wins over NaN.
    if large == f64::INFINITY { large } else { length }
}
