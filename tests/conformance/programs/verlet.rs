//! Verlet integration, with operators and a constant struct.

use std::ops::{Add, Mul, Sub};
use striate::prelude::*;

#[kernel]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vec2 {
    x: f32,
    y: f32,
}

#[kernel]
impl Vec2 {
    const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }
}
#[kernel]
impl Add for Vec2 {
    type Output = Self;
    fn add(self, o: Self) -> Self {
        Self::new(self.x + o.x, self.y + o.y)
    }
}
#[kernel]
impl Sub for Vec2 {
    type Output = Self;
    fn sub(self, o: Self) -> Self {
        Self::new(self.x - o.x, self.y - o.y)
    }
}
#[kernel]
impl Mul<f32> for Vec2 {
    type Output = Self;
    fn mul(self, s: f32) -> Self {
        Self::new(self.x * s, self.y * s)
    }
}

const GRAVITY: Vec2 = Vec2::new(0.0, -9.75);

#[kernel]
fn verlet(dt: f32, pos: &mut Vec2, prev: &mut Vec2) {
    let next = *pos + (*pos - *prev) + GRAVITY * (dt * dt);
    *prev = std::mem::replace(pos, next);
    if pos.y < 0.0 {
        pos.y = 0.0;
    }
}

pub fn check(device: &Device) -> striate::Result<()> {
    let mut p: Vec<_> = (0..300).map(|i| Vec2::new(i as f32, (i % 7) as f32)).collect();
    let mut q: Vec<_> = (0..300).map(|i| Vec2::new(i as f32 - 0.5, (i % 5) as f32)).collect();
    let mut ep = p.clone();
    let mut eq = q.clone();
    for (a, b) in ep.iter_mut().zip(&mut eq) {
        verlet(0.125, a, b);
    }
    verlet::launch(device, 0.125, &mut p, &mut q)?;
    assert_eq!((p, q), (ep, eq));
    Ok(())
}
