//! A block kernel in which each thread keeps 4 × 4 sums.

use striate::prelude::*;

/// The product of square matrices whose side is a multiple of 64.
#[kernel(block = 256)]
fn multiply(block: Block, side: usize, a: &[f32], b: &[f32], product: &mut [f32]) {
    let mut left = block.shared::<[f32; 16], 64>();
    let mut right = block.shared::<[f32; 64], 16>();
    let x = block.thread() % 16;
    let y = block.thread() / 16;
    let top = block.y() * 64;
    let first = block.x() * 64;
    let mut sums = [[0.0; 4]; 4];
    for start in (0..side).step_by(16) {
        for i in 0..4 {
            left[16 * i + y][x] = a[(top + 16 * i + y) * side + start + x];
            right[y][16 * i + x] = b[(start + y) * side + first + 16 * i + x];
        }
        block.sync();
        for term in 0..16 {
            for (i, row) in sums.iter_mut().enumerate() {
                for (j, sum) in row.iter_mut().enumerate() {
                    *sum += left[16 * i + y][term] * right[term][16 * j + x];
                }
            }
        }
        block.sync();
    }
    for (i, row) in sums.iter().enumerate() {
        for (j, sum) in row.iter().enumerate() {
            product[(top + 16 * i + y) * side + first + 16 * j + x] = *sum;
        }
    }
}

fn main() -> striate::Result<()> {
    let ones = [1.0; 64 * 64];
    let mut product = [0.0; 64 * 64];
    multiply::blocks([1, 1]).launch(&Device::cpu(), 64, &ones, &ones, &mut product)?;
    assert_eq!(product, [64.0; 64 * 64]);
    Ok(())
}
