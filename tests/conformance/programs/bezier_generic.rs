//! A Bézier curve, with generics that operator traits bound.

use std::ops::{Add, Mul};
use striate::prelude::*;

#[kernel]
fn lerp<T>(a: T, b: T, t: f32) -> T
where
    T: Add<Output = T> + Mul<f32, Output = T>,
{
    a * (1.0 - t) + b * t
}

#[kernel]
fn casteljau<T, const N: usize>(mut points: [T; N], t: f32) -> T
where
    T: Copy + Add<Output = T> + Mul<f32, Output = T>,
{
    for level in (1..N).rev() {
        for i in 0..level {
            points[i] = lerp(points[i], points[i + 1], t);
        }
    }
    points[0]
}

#[kernel]
fn ease(curve: [f32; 4], t: &f32, out: &mut f32) {
    debug_assert!((0.0..=1.0).contains(t));
    *out = casteljau(curve, *t);
}

pub fn check(device: &Device) -> striate::Result<()> {
    let t: Vec<f32> = (0..257).map(|i| i as f32 / 256.0).collect();
    let mut got = vec![0.0; 257];
    let mut want = vec![0.0; 257];
    for (t, w) in t.iter().zip(&mut want) {
        ease([0.0, 0.25, 1.5, 1.0], t, w);
    }
    ease::launch(device, [0.0, 0.25, 1.5, 1.0], &t, &mut got)?;
    assert!(got.iter().zip(&want).all(|(a, b)| (a - b).abs() < 1e-6));
    Ok(())
}
