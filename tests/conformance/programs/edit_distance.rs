//! Edit distance, with a constant length and an imported `min`.

use std::cmp::min;
use striate::prelude::*;

const LEN: usize = 8;

#[kernel]
fn edit_distance(query: [u8; LEN], word: &[u8; LEN], distance: &mut u32) {
    let mut previous: [u32; LEN + 1] = core::array::from_fn(|i| i as u32);
    let mut current = [0; LEN + 1];
    for (i, a) in word.iter().enumerate() {
        current[0] = i as u32 + 1;
        for (j, b) in query.iter().enumerate() {
            current[j + 1] = min(previous[j] + u32::from(a != b), min(previous[j + 1], current[j]) + 1);
        }
        previous.copy_from_slice(&current);
    }
    *distance = previous[LEN];
}

pub fn check(device: &Device) -> striate::Result<()> {
    let w: Vec<[u8; LEN]> = (0..300usize).map(|i| std::array::from_fn(|k| b"ACGT"[(i >> k) % 4])).collect();
    let mut got = vec![0; 300];
    let mut want = vec![0; 300];
    for (x, d) in w.iter().zip(&mut want) {
        edit_distance(*b"GATTACAG", x, d);
    }
    edit_distance::launch(device, *b"GATTACAG", &w, &mut got)?;
    assert_eq!(got, want);
    Ok(())
}
