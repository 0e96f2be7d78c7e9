//! A distance field, of enums with fields.

use striate::prelude::*;

#[kernel]
#[derive(Clone, Copy)]
pub enum Shape {
    Circle { centre: [f32; 2], radius: f32 },
    Rect { centre: [f32; 2], half: [f32; 2] },
    Ground(f32),
}

#[kernel]
impl Shape {
    fn distance(&self, [x, y]: [f32; 2]) -> f32 {
        match *self {
            Shape::Circle { centre: [cx, cy], radius } => (x - cx).hypot(y - cy) - radius,
            Shape::Rect { centre, half } => {
                ((x - centre[0]).abs() - half[0]).max((y - centre[1]).abs() - half[1])
            }
            Shape::Ground(h) => y - h,
        }
    }
}

#[kernel]
fn field(scene: &[Shape], p: &[f32; 2], d: &mut f32) {
    *d = scene.iter().map(|s| s.distance(*p)).fold(f32::MAX, f32::min);
}

pub fn check(device: &Device) -> striate::Result<()> {
    let scene = [
        Shape::Circle { centre: [3.0, 4.0], radius: 2.0 },
        Shape::Rect { centre: [9.0, 9.0], half: [1.0, 2.0] },
        Shape::Ground(-1.0),
    ];
    let p: Vec<_> = (0..300).map(|i| [(i % 20) as f32, (i / 20) as f32]).collect();
    let mut got = vec![0.0; 300];
    let mut want = vec![0.0; 300];
    for (p, w) in p.iter().zip(&mut want) {
        field(&scene, p, w);
    }
    field::launch(device, &scene, &p, &mut got)?;
    assert!(got.iter().zip(&want).all(|(a, b)| (a - b).abs() < 1e-4));
    Ok(())
}
