//! `mma.sync.aligned.m16n8k16.row.col`, with the fragments that the specification's "Matrix Fragments for mma.m16n8k16" lays out.
//!
//! The specification leaves the order and the rounding of the additions open. Here the sum is exact to `f64`, and then rounded once.

use crate::block::WARP_SIZE;

/// The registers that a thread gives: four of A, two of B and four of C.
pub(crate) const SOURCES: usize = 10;

/// Each thread's four elements of D. `widen` gives the bits of the `f32` that a half's stand for.
pub(crate) fn multiply_add(
    widen: fn(u64) -> u64,
    sources: &[[u64; SOURCES]; WARP_SIZE],
) -> [[u64; 4]; WARP_SIZE] {
    let single = |bits: u64| f64::from(f32::from_bits(bits as u32));
    let mut a = [[0.0; 16]; 16];
    let mut b = [[0.0; 8]; 16];
    for (lane, registers) in sources.iter().enumerate() {
        let group = lane >> 2;
        let within = lane % 4;
        let element =
            |first: usize, i: usize| single(widen(registers[first + i / 2] >> (i % 2 * 16) & 0xffff));
        for i in 0..8 {
            let row = if matches!(i, 0 | 1 | 4 | 5) { group } else { group + 8 };
            a[row][within * 2 + (i & 1) + if i < 4 { 0 } else { 8 }] = element(0, i);
        }
        for i in 0..4 {
            b[within * 2 + (i & 1) + if i < 2 { 0 } else { 8 }][group] = element(4, i);
        }
    }
    std::array::from_fn(|lane| {
        std::array::from_fn(|i| {
            let row = (lane >> 2) + if i < 2 { 0 } else { 8 };
            let column = lane % 4 * 2 + (i & 1);
            let sum = (0..16).fold(single(sources[lane][6 + i]), |sum, k| sum + a[row][k] * b[k][column]);
            (sum as f32).to_bits().into()
        })
    })
}
