//! Sine, cosine and tangent. They share all but their last steps.

use super::*;

/// (sin r - r) / r³ in r², for |r| ≤ π/4.
const SIN: [f32; 3] = [-0.16666654, 0.008332106, -0.00019507846];

/// (cos r - 1) / r² in r², for |r| ≤ π/4.
const COS: [f32; 4] = [-0.5, 0.041666646, -0.0013887308, 2.4432107e-5];

/// Writes |x| as `n π/2 + r`. Returns sin r, cos r and bits that end in the last two of `n`.
fn reduced_sin_cos(x: f32) -> (f32, f32, u32) {
    let (high, low, quadrant) = reduce_angle(x.abs());
    let r = high + low;
    let z = r * r;
    let sine = high + (r * z).mul_add(polynomial(z, SIN), low).opaque();
    (sine, z.mul_add(polynomial(z, COS), 1.0), quadrant)
}

pub fn sin(x: f32) -> f32 {
    let (sine, cosine, quadrant) = reduced_sin_cos(x);
    flip_sign(if quadrant & 1 == 0 { sine } else { cosine }, (quadrant << 30) ^ x.to_bits())
}

pub fn cos(x: f32) -> f32 {
    let (sine, cosine, quadrant) = reduced_sin_cos(x);
    flip_sign(if quadrant & 1 == 0 { cosine } else { sine }, quadrant.wrapping_add(1) << 30)
}

pub fn tan(x: f32) -> f32 {
    let (sine, cosine, quadrant) = reduced_sin_cos(x);
    let (above, below) = if quadrant & 1 == 0 { (sine, cosine) } else { (cosine, sine) };
    flip_sign(above / below, (quadrant << 31) ^ x.to_bits())
}
