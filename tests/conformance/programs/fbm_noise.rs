//! Fractal noise, with a nested function.

use striate::prelude::*;

mod noise {
    use striate::prelude::*;
    #[kernel]
    fn hash(x: i32, y: i32) -> f32 {
        let h = (x as u32).wrapping_mul(374_761_393) ^ (y as u32).wrapping_mul(668_265_263);
        let h = (h ^ (h >> 13)).wrapping_mul(1_274_126_177);
        f32::from_bits(0x3f80_0000 | (h >> 9)) - 1.0
    }
    #[kernel]
    pub fn value(x: f32, y: f32) -> f32 {
        fn smooth(t: f32) -> f32 {
            t * t * (3.0 - 2.0 * t)
        }
        let (ix, iy) = (x.floor() as i32, y.floor() as i32);
        let (u, v) = (smooth(x - x.floor()), smooth(y - y.floor()));
        let top = hash(ix, iy) * (1.0 - u) + hash(ix + 1, iy) * u;
        let bottom = hash(ix, iy + 1) * (1.0 - u) + hash(ix + 1, iy + 1) * u;
        top * (1.0 - v) + bottom * v
    }
}

#[kernel]
fn terrain(octaves: u32, p: &[f32; 2], height: &mut f32) {
    *height = (0..octaves)
        .map(|o| {
            let f = (1 << o) as f32;
            noise::value(p[0] * f, p[1] * f) / f
        })
        .sum();
}

pub fn check(device: &Device) -> striate::Result<()> {
    let p: Vec<_> = (0..300).map(|i| [i as f32 * 0.13 - 9.0, i as f32 * 0.07]).collect();
    let mut got = vec![0.0; 300];
    let mut want = vec![0.0; 300];
    for (p, w) in p.iter().zip(&mut want) {
        terrain(4, p, w);
    }
    terrain::launch(device, 4, &p, &mut got)?;
    assert!(got.iter().zip(&want).all(|(a, b)| (a - b).abs() < 1e-4));
    Ok(())
}
