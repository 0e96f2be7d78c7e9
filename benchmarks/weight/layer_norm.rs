//! A block kernel in which each thread keeps 24 striped items across two reductions.

use striate::prelude::*;

const WIDTH: usize = 32 * 24;

#[kernel(block = 32)]
fn layer_norm(block: Block, x: &[f32], out: &mut [f32]) {
    let items = block.load_striped::<f32, 24>(x, 0.0);
    let mean = block.reduce(items.iter().sum::<f32>(), |a, b| a + b) / WIDTH as f32;
    let squares = items.iter().map(|item| (item - mean) * (item - mean)).sum::<f32>();
    let deviation = (block.reduce(squares, |a, b| a + b) / WIDTH as f32).sqrt();
    block.store_striped(out, items.map(|item| (item - mean) / deviation));
}

fn main() -> striate::Result<()> {
    let mut out = [0.0; WIDTH];
    layer_norm::blocks(1).launch(&Device::cpu(), &[1.0, 5.0].repeat(WIDTH / 2), &mut out)?;
    assert_eq!(out[..2], [-1.0, 1.0]);
    Ok(())
}
