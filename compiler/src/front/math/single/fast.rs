//! What `fast_math` uses: `gpu_` functions on the GPU's approximations, and `fast_` ones for the CPU.
//!
//! The `fast_` ones are good to about 1e-5: absolute for sine and cosine, up to |x| = 10,000, and relative
//! for the rest. Their logarithms are for positive normal numbers.

use super::*;

/// (2^r - 1) / r for |r| ≤ 1/2.
const FAST_EXP2: [f32; 4] = [0.6931242, 0.24024096, 0.05590651, 0.00958297];

/// log2(1 + f) / f for 1 + f from √½ to √2.
const FAST_LOG2: [f32; 7] =
    [1.4426965, -0.72136354, 0.48062646, -0.3593727, 0.2957047, -0.2693124, 0.17159699];

/// (sin r - r) / r³ in r², for |r| ≤ π/2.
const FAST_SIN: [f32; 3] = [-0.16665675, 0.008312278, -0.0001848942];

/// (cos r - 1) / r² in r², for |r| ≤ π/2.
const FAST_COS: [f32; 3] = [-0.49993524, 0.041506432, -0.0012755312];

/// What π has beyond its nearest `f32`.
const PI_LOW: f32 = -8.742278e-8;

/// Zero below 2^-126.5, and infinite above 2^127.5.
pub fn fast_exp2(x: f32) -> f32 {
    let x = limit(x, -127.0, 128.0);
    let rounder = ROUNDER + 127.0;
    let sum = (x + rounder).opaque();
    let r = x - (sum - rounder).opaque();
    polynomial(r, FAST_EXP2).mul_add(r, 1.0) * f32::from_bits(sum.to_bits() << 23)
}

pub fn fast_exp(x: f32) -> f32 {
    fast_exp2(x * std::f32::consts::LOG2_E)
}

pub fn fast_log2(x: f32) -> f32 {
    let (e, f) = split_normal(x);
    polynomial(f, FAST_LOG2).mul_add(f, e)
}

pub fn fast_ln(x: f32) -> f32 {
    fast_log2(x) * std::f32::consts::LN_2
}

/// The error grows with `y` and with the result's exponent.
pub fn fast_powf(x: f32, y: f32) -> f32 {
    let logarithm = if x == 0.0 { f32::NEG_INFINITY } else { fast_log2(x.abs()) };
    let magnitude = fast_exp2(y * logarithm);
    if x <= 0.0 { finish_power(magnitude, x, y) } else { magnitude }
}

/// Writes `x` as `n π + r`. Returns `r`, and the parity of `n` as a sign bit.
fn reduce_by_pi(x: f32) -> (f32, u32) {
    let (n, bits) = nearest(x, std::f32::consts::FRAC_1_PI, ROUNDER);
    (n.mul_add(-PI_LOW, n.mul_add(-std::f32::consts::PI, x).opaque()), bits << 31)
}

pub fn fast_sin(x: f32) -> f32 {
    let (r, sign) = reduce_by_pi(x);
    let z = r * r;
    flip_sign((r * z).mul_add(polynomial(z, FAST_SIN), r), sign)
}

pub fn fast_cos(x: f32) -> f32 {
    let (r, sign) = reduce_by_pi(x);
    let z = r * r;
    flip_sign(z.mul_add(polynomial(z, FAST_COS), 1.0), sign)
}

pub fn gpu_exp2(x: f32) -> f32 {
    x.hardware_exp2()
}

pub fn gpu_exp(x: f32) -> f32 {
    (x * std::f32::consts::LOG2_E).hardware_exp2()
}

pub fn gpu_log2(x: f32) -> f32 {
    x.hardware_log2()
}

pub fn gpu_ln(x: f32) -> f32 {
    x.hardware_log2() * std::f32::consts::LN_2
}

pub fn gpu_log10(x: f32) -> f32 {
    x.hardware_log2() * std::f32::consts::LOG10_2
}

pub fn gpu_powf(x: f32, y: f32) -> f32 {
    // WGSL leaves the logarithm of zero undefined.
    let logarithm = if x == 0.0 { f32::NEG_INFINITY } else { x.abs().hardware_log2() };
    let magnitude = (y * logarithm).hardware_exp2();
    if x <= 0.0 { finish_power(magnitude, x, y) } else { magnitude }
}

pub fn gpu_sin(x: f32) -> f32 {
    x.hardware_sin()
}

pub fn gpu_cos(x: f32) -> f32 {
    x.hardware_cos()
}

pub fn gpu_tan(x: f32) -> f32 {
    x.hardware_sin() / x.hardware_cos()
}

pub fn gpu_tanh(x: f32) -> f32 {
    let power = (limit(x, -10.0, 10.0) * (2.0 * std::f32::consts::LOG2_E)).hardware_exp2();
    // Near zero the subtraction cancels, and two terms of the series do better.
    if x.abs() < 0.0625 { x * (x * x).mul_add(-1.0 / 3.0, 1.0) } else { 1.0 - 2.0 / (power + 1.0) }
}
