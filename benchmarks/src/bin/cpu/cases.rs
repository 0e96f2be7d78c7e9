//! Each kernel's data, and its three implementations.

use crate::contest::{Contest, Row};
use anyhow::Result;
use std::hint::black_box;
use std::ops::Range;
use striate::Thread;
use striate_benchmarks::aligned::Aligned;
use striate_benchmarks::kernels::*;
use striate_benchmarks::ray_tracer::{ray_trace, scene};

/// Two arrays of this many words fit a 32 KiB first-level cache with room to spare.
const STREAM: usize = 3072;
/// Four arrays of this many take the same room.
const OPTIONS: usize = STREAM / 2;
const GRID: [usize; 2] = [256, 128];
const TABLE: usize = 1024;
const VIEW: [usize; 2] = [256, 256];
const BOUNCES: u32 = 4;
const TAPS: usize = 32;
const EULER_STEPS: u32 = 64;
const BODIES: usize = 512;
pub const PICTURE: [usize; 2] = [768, 512];
pub const LIMIT: u32 = 256;

/// A name, and the function that runs the contest.
pub type Case = (&'static str, fn(&Contest) -> Result<Row>);

pub const ALL: [Case; 15] = [
    ("saxpy", run_saxpy),
    ("hash", run_hash),
    ("silu", run_silu),
    ("black_scholes", run_black_scholes),
    ("mandelbrot", run_mandelbrot),
    ("ray_tracer", run_ray_tracer),
    ("curvature", run_curvature),
    ("stencil", run_stencil),
    ("lookup", run_lookup),
    ("permute", run_permute),
    ("convolve", run_convolve),
    ("bounce", run_bounce),
    ("blend", run_blend),
    ("lorenz", run_lorenz),
    ("potential", run_potential),
];

fn floats(len: usize) -> Aligned<f32> {
    Aligned::new(&scattered(len, 1000).into_iter().map(|x| x as f32 / 7.0).collect::<Vec<_>>())
}

/// Numbers all over a range. Those of one `stream` are unrelated to those of another.
fn spread(len: usize, stream: usize, Range { start, end }: Range<f32>) -> Aligned<f32> {
    const STEPS: u32 = 1 << 20;
    let number = |&step: &u32| start + (end - start) * step as f32 / STEPS as f32;
    Aligned::new(&scattered((stream + 1) * len, STEPS)[stream * len..].iter().map(number).collect::<Vec<_>>())
}

fn run_saxpy(contest: &Contest) -> Result<Row> {
    let (a, x) = (black_box(0.3), &*floats(STREAM));
    contest.run(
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
        STREAM,
        |device, out| lookup::launch(device, table, indices, out),
        |out| indices.iter().zip(out).for_each(|(index, out)| lookup(table, index, out)),
        // SAFETY: there are `STREAM` indices and outputs, and each index is within the table.
        |ispc, out| unsafe {
            (ispc.lookup)(STREAM as i32, table.as_ptr(), indices.as_ptr(), out.as_mut_ptr())
        },
    )
}

fn run_silu(contest: &Contest) -> Result<Row> {
    let x = &*spread(STREAM, 0, -8.0..8.0);
    contest.run_within(
        // Each `exp` is within a few units in the last place, and nothing after it cancels.
        |found: f32, expected| (found - expected).abs() <= 8.0 * f32::EPSILON * expected.abs(),
        STREAM,
        |device, out| silu::launch(device, x, out),
        |out| x.iter().zip(out).for_each(|(x, out)| silu(x, out)),
        // SAFETY: both slices have `STREAM` elements.
        |ispc, out| unsafe { (ispc.silu)(STREAM as i32, x.as_ptr(), out.as_mut_ptr()) },
    )
}

fn run_black_scholes(contest: &Contest) -> Result<Row> {
    const DEAREST: f32 = 150.0;
    let (rate, volatility) = black_box((0.05, 0.2));
    let (spot, strike) = (&*spread(OPTIONS, 0, 50.0..DEAREST), &*spread(OPTIONS, 1, 50.0..DEAREST));
    let years = &*spread(OPTIONS, 2, 0.25..5.0);
    contest.run_within(
        // A price is the difference of two terms, so its error follows their size and not its own.
        |found: f32, expected| (found - expected).abs() <= 8.0 * f32::EPSILON * DEAREST,
        OPTIONS,
        |device, call| black_scholes::launch(device, rate, volatility, spot, strike, years, call),
        |call| {
            for (((spot, strike), years), call) in spot.iter().zip(strike).zip(years).zip(call) {
                black_scholes(rate, volatility, spot, strike, years, call);
            }
        },
        |ispc, call| {
            let (spot, strike, years) = (spot.as_ptr(), strike.as_ptr(), years.as_ptr());
            // SAFETY: all four slices have `OPTIONS` elements.
            unsafe {
                (ispc.black_scholes)(OPTIONS as i32, rate, volatility, spot, strike, years, call.as_mut_ptr())
            }
        },
    )
}

/// No pixel may differ, even on a silhouette: all three do the same IEEE operations in the same order.
fn run_ray_tracer(contest: &Contest) -> Result<Row> {
    let ([width, height], bounces) = black_box((VIEW, BOUNCES));
    let spheres = &*Aligned::new(&scene());
    contest.run(
        width * height,
        |device, out| ray_trace::over([width, height]).launch(device, spheres, bounces, out),
        |out| {
            out.iter_mut()
                .enumerate()
                .for_each(|(i, out)| ray_trace(Thread::new(i, [width, height]), spheres, bounces, out))
        },
        |ispc, out| {
            let [width, height, count] = [width, height, spheres.len()].map(|n| n as i32);
            // SAFETY: there are `count` spheres, with C's layout, and the output has an element for each pixel.
            unsafe { (ispc.ray_trace)(width, height, count, spheres.as_ptr(), bounces, out.as_mut_ptr()) }
        },
    )
}

fn run_curvature(contest: &Contest) -> Result<Row> {
    let input = &*floats(STREAM + 6);
    contest.run(
        STREAM,
        |device, out| curvature::launch(device, input, out),
        |out| input.windows(7).zip(out).for_each(|(window, out)| curvature(Thread::new(0, 1), window, out)),
        // SAFETY: the output has `STREAM` elements, and the input six more.
        |ispc, out| unsafe { (ispc.curvature)(STREAM as i32, input.as_ptr(), out.as_mut_ptr()) },
    )
}

fn run_permute(contest: &Contest) -> Result<Row> {
    const LEN: usize = 2 * STREAM / 3;
    let (keys, mut indices) = (scattered(LEN, u32::MAX), Vec::from_iter(0..LEN as u32));
    indices.sort_by_key(|&index| keys[index as usize]);
    let (indices, x) = (&*Aligned::new(&indices), &*floats(LEN));
    contest.run(
        LEN,
        |device, out| permute::launch(device, indices, x, out),
        |out| indices.iter().zip(x).for_each(|(index, x)| permute(index, x, out)),
        // SAFETY: all three slices have `LEN` elements, and each index is below that.
        |ispc, out| unsafe { (ispc.permute)(LEN as i32, indices.as_ptr(), x.as_ptr(), out.as_mut_ptr()) },
    )
}

fn run_convolve(contest: &Contest) -> Result<Row> {
    let (taps, signal) = (black_box(&*floats(TAPS)).to_vec(), &*floats(STREAM + TAPS - 1));
    contest.run(
        STREAM,
        |device, out| convolve::launch(device, &taps, signal, out),
        |out| {
            let windows = signal.windows(taps.len());
            windows.zip(out).for_each(|(window, out)| convolve(Thread::new(0, 1), &taps, window, out))
        },
        // SAFETY: the output has `STREAM` elements, and the signal enough more for the last one's taps.
        |ispc, out| unsafe {
            (ispc.convolve)(STREAM as i32, TAPS as i32, taps.as_ptr(), signal.as_ptr(), out.as_mut_ptr())
        },
    )
}

fn run_bounce(contest: &Contest) -> Result<Row> {
    const LEN: usize = STREAM / 4;
    let (step, numbers) = (black_box(0.1), spread(4 * LEN, 0, -1.0..4.0));
    let ball = |&[x, y, across, up]: &[f32; 4]| Ball { position: [x, y], velocity: [across, up] };
    let before = &*Aligned::new(&Vec::from_iter(numbers.as_chunks().0.iter().map(ball)));
    contest.run(
        LEN,
        |device, after| bounce::launch(device, step, before, after),
        |after| before.iter().zip(after).for_each(|(before, after)| bounce(step, before, after)),
        // SAFETY: both slices have `LEN` balls, with C's layout, which fill whole gangs.
        |ispc, after| unsafe { (ispc.bounce)(LEN as i32, step, before.as_ptr(), after.as_mut_ptr()) },
    )
}

fn run_blend(contest: &Contest) -> Result<Row> {
    const LEN: usize = 2 * STREAM;
    let words = scattered(LEN, u32::MAX);
    let [front, back, opacity] = &[0, 1, 2]
        .map(|byte| Aligned::new(&Vec::from_iter(words.iter().map(|word| word.to_le_bytes()[byte]))));
    contest.run(
        LEN,
        |device, out| blend::launch(device, &**front, &**back, &**opacity, out),
        |out| {
            for (((front, back), opacity), out) in front.iter().zip(&**back).zip(&**opacity).zip(out) {
                blend(front, back, opacity, out);
            }
        },
        // SAFETY: all four slices have `LEN` elements.
        |ispc, out| unsafe {
            (ispc.blend)(LEN as i32, front.as_ptr(), back.as_ptr(), opacity.as_ptr(), out.as_mut_ptr())
        },
    )
}

fn run_lorenz(contest: &Contest) -> Result<Row> {
    const LEN: usize = STREAM / 2;
    let steps = black_box(EULER_STEPS);
    let start = &*Aligned::new(&Vec::from_iter(spread(LEN, 0, -15.0..15.0).iter().map(|&x| f64::from(x))));
    contest.run(
        LEN,
        |device, end| lorenz::launch(device, steps, start, end),
        |end| start.iter().zip(end).for_each(|(start, end)| lorenz(steps, start, end)),
        // SAFETY: both slices have `LEN` elements.
        |ispc, end| unsafe { (ispc.lorenz)(LEN as i32, steps, start.as_ptr(), end.as_mut_ptr()) },
    )
}

fn run_potential(contest: &Contest) -> Result<Row> {
    let numbers = spread(4 * BODIES, 0, 0.5..2.0);
    let bodies: &[[f32; 4]] = numbers.as_chunks().0;
    // A block kernel cannot be called as a plain function.
    let plain = |out: &mut [f32]| {
        for ([x, y, z, _], out) in bodies.iter().zip(out) {
            *out = bodies.iter().fold(0.0, |sum, body| {
                let (dx, dy, dz) = (body[0] - x, body[1] - y, body[2] - z);
                sum - body[3] / (dx * dx + dy * dy + dz * dz + 0.01).sqrt()
            });
        }
    };
    contest.run(
        BODIES,
        |device, out| potential::blocks(BODIES / BODIES_A_BLOCK).launch(device, bodies, out),
        plain,
        // SAFETY: both slices have an element for each body, and those fill whole gangs.
        |ispc, out| unsafe { (ispc.potential)(BODIES as i32, bodies.as_ptr(), out.as_mut_ptr()) },
    )
}
