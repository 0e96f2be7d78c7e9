//! Counting triangles, with `binary_search` and a buffer of tuples.

use striate::prelude::*;

#[kernel]
fn neighbours<'a>(offsets: &[u32], targets: &'a [u32], node: u32) -> &'a [u32] {
    &targets[offsets[node as usize] as usize..offsets[node as usize + 1] as usize]
}

#[kernel]
fn common(offsets: &[u32], targets: &[u32], edge: &(u32, u32), count: &mut u32) {
    let (a, b) = (neighbours(offsets, targets, edge.0), neighbours(offsets, targets, edge.1));
    *count = a.iter().filter(|n| b.binary_search(n).is_ok()).count() as u32;
}

pub fn check(device: &Device) -> striate::Result<()> {
    let mut offsets = vec![0u32];
    let mut targets = vec![];
    for i in 0..30u32 {
        targets.extend((0..30u32).filter(|j| (i + 1) * (j + 2) % 5 < 2));
        offsets.push(targets.len() as u32);
    }
    let e: Vec<(u32, u32)> = (0..300).map(|i| (i % 30, i / 10)).collect();
    let mut got = vec![0; 300];
    let mut want = vec![0; 300];
    for (e, w) in e.iter().zip(&mut want) {
        common(&offsets, &targets, e, w);
    }
    common::launch(device, &offsets, &targets, &e, &mut got)?;
    assert_eq!(got, want);
    Ok(())
}
