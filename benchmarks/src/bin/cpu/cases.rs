//! Each kernel's data, and its three implementations.

use crate::contest::{Aligned, Contest, Row};
use anyhow::Result;
use std::hint::black_box;
use striate::Thread;
use striate_benchmarks::kernels::*;

/// Two arrays of this many words fit a 32 KiB first-level cache with room to spare.
const STREAM: usize = 3072;
const GRID: [usize; 2] = [256, 128];
const TABLE: usize = 1024;
pub const PICTURE: [usize; 2] = [768, 512];
pub const LIMIT: u32 = 256;

pub const ALL: [fn(&Contest) -> Result<Row>; 5] =
    [run_saxpy, run_mandelbrot, run_stencil, run_hash, run_lookup];

fn floats(len: usize) -> Aligned<f32> {
    Aligned::new(&scattered(len, 1000).into_iter().map(|x| x as f32 / 7.0).collect::<Vec<_>>())
}

fn run_saxpy(contest: &Contest) -> Result<Row> {
    let (a, x) = (black_box(0.3), &*floats(STREAM));
    contest.run(
        "saxpy",
        STREAM,
        |device, y| saxpy::launch(device, a, x, y),
        |y| x.iter().zip(y).for_each(|(x, y)| saxpy(a, x, y)),
        // SAFETY: both slices have `STREAM` elements.
        |ispc, y| unsafe { (ispc.saxpy)(STREAM as i32, a, x.as_ptr(), y.as_mut_ptr()) },
    )
}

fn run_mandelbrot(contest: &Contest) -> Result<Row> {
    let ([width, height], limit) = black_box((PICTURE, LIMIT));
    contest.run(
        "mandelbrot",
        width * height,
        |device, out| mandelbrot::over([width, height]).launch(device, limit, out),
        |out| {
            out.iter_mut()
                .enumerate()
                .for_each(|(i, out)| mandelbrot(Thread::new(i, [width, height]), limit, out))
        },
        // SAFETY: the output has an element for each point.
        |ispc, out| unsafe { (ispc.mandelbrot)(width as i32, height as i32, limit, out.as_mut_ptr()) },
    )
}

fn run_stencil(contest: &Contest) -> Result<Row> {
    let [width, height] = black_box(GRID);
    let input = &*floats(width * height);
    // Nested loops, as one would write them without `Thread`, which divides to find the row.
    let plain = |out: &mut [f32]| {
        for (y, row) in out.chunks_exact_mut(width).enumerate() {
            for (x, out) in row.iter_mut().enumerate() {
                let i = y * width + x;
                let at = |inside: bool, index: usize| input[if inside { index } else { i }];
                let sides = at(x > 0, i.wrapping_sub(1)) + at(x + 1 < width, i + 1);
                *out =
                    sides + at(y > 0, i.wrapping_sub(width)) + at(y + 1 < height, i + width) - 4.0 * input[i];
            }
        }
    };
    contest.run(
        "stencil",
        input.len(),
        |device, out| laplacian::over([width, height]).launch(device, input, out),
        plain,
        // SAFETY: both slices have an element for each cell.
        |ispc, out| unsafe {
            (ispc.laplacian)(width as i32, height as i32, input.as_ptr(), out.as_mut_ptr())
        },
    )
}

fn run_hash(contest: &Contest) -> Result<Row> {
    let keys = &*Aligned::new(&scattered(STREAM, u32::MAX));
    contest.run(
        "hash",
        STREAM,
        |device, out| hash::launch(device, keys, out),
        |out| keys.iter().zip(out).for_each(|(key, out)| hash(key, out)),
        // SAFETY: both slices have `STREAM` elements.
        |ispc, out| unsafe { (ispc.hash)(STREAM as i32, keys.as_ptr(), out.as_mut_ptr()) },
    )
}

fn run_lookup(contest: &Contest) -> Result<Row> {
    let (table, indices) = (&*floats(TABLE), &*Aligned::new(&scattered(STREAM, TABLE as u32)));
    contest.run(
        "lookup",
        STREAM,
        |device, out| lookup::launch(device, table, indices, out),
        |out| indices.iter().zip(out).for_each(|(index, out)| lookup(table, index, out)),
        // SAFETY: there are `STREAM` indices and outputs, and each index is within the table.
        |ispc, out| unsafe {
            (ispc.lookup)(STREAM as i32, table.as_ptr(), indices.as_ptr(), out.as_mut_ptr())
        },
    )
}
