//! A bouncing ball, with glam's vectors.

use glam::Vec3;
use striate::prelude::*;

#[kernel]
fn bounce(dt: f32, pos: &mut Vec3, vel: &mut Vec3) {
    *vel += Vec3::NEG_Y * 10.0 * dt;
    *pos += *vel * dt;
    if pos.y < 0.0 {
        pos.y = -pos.y;
        *vel = vel.reflect(Vec3::Y) * 0.5;
    }
}

pub fn check(device: &Device) -> striate::Result<()> {
    let mut p: Vec<_> = (0..300).map(|i| Vec3::new(i as f32, (i % 3) as f32, 1.0)).collect();
    let mut v = vec![Vec3::new(1.0, -4.0, 0.0); 300];
    let mut ep = p.clone();
    let mut ev = v.clone();
    for (a, b) in ep.iter_mut().zip(&mut ev) {
        bounce(0.25, a, b);
    }
    bounce::launch(device, 0.25, &mut p, &mut v)?;
    assert_eq!((p, v), (ep, ev));
    Ok(())
}
