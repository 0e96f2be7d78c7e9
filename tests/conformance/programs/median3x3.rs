//! A median filter, with `sort_unstable`.

use striate::prelude::*;

#[kernel]
fn median(width: usize, height: usize, src: &[u8], at: &u32, out: &mut u8) {
    let (x, y) = (*at as usize % width, *at as usize / width);
    let mut window = [0u8; 9];
    for (k, slot) in window.iter_mut().enumerate() {
        let sx = (x + k % 3).saturating_sub(1).min(width - 1);
        let sy = (y + k / 3).saturating_sub(1).min(height - 1);
        *slot = src[sy * width + sx];
    }
    window.sort_unstable();
    *out = window[4];
}

pub fn check(device: &Device) -> striate::Result<()> {
    let src: Vec<u8> = (0..300u32).map(|i| (i * 97 % 251) as u8).collect();
    let at: Vec<u32> = (0..300).collect();
    let mut got = vec![0; 300];
    let mut want = vec![0; 300];
    for (a, w) in at.iter().zip(&mut want) {
        median(20, 15, &src, a, w);
    }
    median::launch(device, 20, 15, &src, &at, &mut got)?;
    assert_eq!(got, want);
    Ok(())
}
