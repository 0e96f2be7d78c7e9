//! Inputs that are the same in every run.

use std::ops::Range;
use striate_benchmarks::aligned::Aligned;
use striate_benchmarks::kernels::scattered;

/// Two arrays of this many words fit a 32 KiB first-level cache with room to spare.
pub const STREAM: usize = 3072;

pub fn floats(len: usize) -> Aligned<f32> {
    Aligned::new(&scattered(len, 1000).into_iter().map(|x| x as f32 / 7.0).collect::<Vec<_>>())
}

/// Numbers all over a range. Those of one `stream` are unrelated to those of another.
pub fn spread(len: usize, stream: usize, Range { start, end }: Range<f32>) -> Aligned<f32> {
    const STEPS: u32 = 1 << 20;
    let number = |&step: &u32| start + (end - start) * step as f32 / STEPS as f32;
    Aligned::new(&scattered((stream + 1) * len, STEPS)[stream * len..].iter().map(number).collect::<Vec<_>>())
}

/// Well-mixed bytes, none of them above `most`.
pub fn bytes(len: usize, most: u8) -> Aligned<u8> {
    Aligned::new(&Vec::from_iter(scattered(len, u32::from(most) + 1).into_iter().map(|byte| byte as u8)))
}
