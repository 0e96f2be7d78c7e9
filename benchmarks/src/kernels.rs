//! The kernels, written as a user would write them. The files in `peers/` do the same work.

use striate::prelude::*;
pub use striate_kernels::{grid::laplacian, linear::saxpy};

/// The steps before each point of a picture of the Mandelbrot set escapes.
#[kernel]
pub fn mandelbrot(t: Thread, limit: u32, out: &mut u32) {
    let re = -2.0 + t.x() as f32 * (3.0 / t.width() as f32);
    let im = -1.0 + t.y() as f32 * (2.0 / t.height() as f32);
    let (mut x, mut y, mut steps) = (0.0, 0.0, 0);
    while steps < limit && x * x + y * y <= 4.0 {
        (x, y) = (x * x - y * y + re, 2.0 * x * y + im);
        steps += 1;
    }
    *out = steps;
}

/// The final mix of MurmurHash3.
#[kernel]
pub fn hash(key: &u32, out: &mut u32) {
    let mut h = *key;
    h = (h ^ h >> 16).wrapping_mul(0x85eb_ca6b);
    h = (h ^ h >> 13).wrapping_mul(0xc2b2_ae35);
    *out = h ^ h >> 16;
}

/// Looks each index up in a table.
#[kernel]
pub fn lookup(table: &[f32], index: &u32, out: &mut f32) {
    *out = table[*index as usize];
}

/// The SiLU activation function.
#[kernel]
pub fn silu(x: &f32, out: &mut f32) {
    *out = *x / (1.0 + (-*x).exp());
}

/// The chance that a standard normal variable is below `x`, by Abramowitz and Stegun's formula 26.2.17.
#[kernel]
fn normal_cdf(x: f32) -> f32 {
    let k = 1.0 / (1.0 + 0.231_641_9 * x.abs());
    let series =
        k * (0.319_381_53 + k * (-0.356_563_78 + k * (1.781_477_9 + k * (-1.821_255_9 + k * 1.330_274_5))));
    let tail = 0.398_942_3 * (-0.5 * x * x).exp() * series;
    if x < 0.0 { tail } else { 1.0 - tail }
}

/// The Black-Scholes price of a European call option.
#[kernel]
pub fn black_scholes(rate: f32, volatility: f32, spot: &f32, strike: &f32, years: &f32, call: &mut f32) {
    let deviation = volatility * years.sqrt();
    let d1 = ((*spot / *strike).ln() + rate * *years) / deviation + 0.5 * deviation;
    *call = *spot * normal_cdf(d1) - *strike * (-rate * *years).exp() * normal_cdf(d1 - deviation);
}

/// Well-mixed numbers below `limit`, the same in every run.
pub fn scattered(len: usize, limit: u32) -> Vec<u32> {
    let number = |i| {
        let mut mixed = 0;
        hash(&(i as u32), &mut mixed);
        mixed % limit
    };
    (0..len).map(number).collect()
}
