//! Sine, cosine and tangent. They share all but their last steps.

use super::*;

/// (sin r - r) / r³ in r², for |r| ≤ π/4.
const SIN: [f64; 6] = [
    -0.1666666666666663,
    0.008333333333321853,
    -0.00019841269829374674,
    2.755731354576534e-6,
    -2.505073572887927e-8,
    1.5895520725294482e-10,
];

/// (cos r - 1) / r² in r², for |r| ≤ π/4.
const COS: [f64; 7] = [
    -0.5,
    0.04166666666666659,
    -0.0013888888888872186,
    2.4801587288295396e-5,
    -2.755731401512711e-7,
    2.0875678085821583e-9,
    -1.1357336792080519e-11,
];

/// Writes |x| as `n π/2 + r`. Returns sin r, cos r and bits that end in the last two of `n`.
fn reduced_sin_cos(x: f64) -> (f64, f64, u64) {
    let (high, low, quadrant) = reduce_angle(x.abs());
    let r = high + low;
    let z = r * r;
    let sine = high + (r * z).mul_add(polynomial(z, SIN), low).opaque();
    (sine, z.mul_add(polynomial(z, COS), 1.0), quadrant)
}

pub fn sin(x: f64) -> f64 {
    let (sine, cosine, quadrant) = reduced_sin_cos(x);
    flip_sign(if quadrant & 1 == 0 { sine } else { cosine }, (quadrant << 62) ^ x.to_bits())
}

pub fn cos(x: f64) -> f64 {
    let (sine, cosine, quadrant) = reduced_sin_cos(x);
    flip_sign(if quadrant & 1 == 0 { cosine } else { sine }, quadrant.wrapping_add(1) << 62)
}

pub fn tan(x: f64) -> f64 {
    let (sine, cosine, quadrant) = reduced_sin_cos(x);
    let (above, below) = if quadrant & 1 == 0 { (sine, cosine) } else { (cosine, sine) };
    flip_sign(above / below, (quadrant << 63) ^ x.to_bits())
}
