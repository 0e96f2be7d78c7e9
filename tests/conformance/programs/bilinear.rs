//! Bilinear sampling, through a struct that holds a slice.

use striate::prelude::*;

#[kernel]
struct Image<'a> {
    pixels: &'a [f32],
    width: usize,
    height: usize,
}

#[kernel]
impl Image<'_> {
    fn texel(&self, x: i32, y: i32) -> f32 {
        let (x, y) = (x.rem_euclid(self.width as i32), y.rem_euclid(self.height as i32));
        self.pixels[y as usize * self.width + x as usize]
    }
    fn sample(&self, u: f32, v: f32) -> f32 {
        let lerp = |a: f32, b: f32, t: f32| a + (b - a) * t;
        let (x, y, fx, fy) = (u.floor() as i32, v.floor() as i32, u - u.floor(), v - v.floor());
        lerp(
            lerp(self.texel(x, y), self.texel(x + 1, y), fx),
            lerp(self.texel(x, y + 1), self.texel(x + 1, y + 1), fx),
            fy,
        )
    }
}

#[kernel]
fn warp(pixels: &[f32], width: usize, uv: &[f32; 2], out: &mut f32) {
    let image = Image { pixels, width, height: pixels.len() / width };
    *out = image.sample(uv[0], uv[1]);
}

pub fn check(device: &Device) -> striate::Result<()> {
    let px: Vec<f32> = (0..256).map(|i| (i * 7 % 31) as f32).collect();
    let uv: Vec<_> = (0..300).map(|i| [i as f32 * 0.25 - 9.0, i as f32 * 0.125]).collect();
    let mut got = vec![0.0; 300];
    let mut want = vec![0.0; 300];
    for (a, w) in uv.iter().zip(&mut want) {
        warp(&px, 16, a, w);
    }
    warp::launch(device, &px, 16, &uv, &mut got)?;
    assert_eq!(got, want);
    Ok(())
}
