//! Counts the machine instructions of some kernels, beside the same kernels in CUDA C. It needs no GPU.
//!
//! Usage: `sass [ARCH]`, with `ptxas` and `nvdisasm` on the `PATH` and NVRTC on the library path.

mod listing;
mod tools;

use anyhow::Result;
use listing::{Counts, Unit};
use striate::half::f16;
use striate::prelude::*;
use striate_benchmarks::kernels::{hash, lookup, mandelbrot, saxpy};
use striate_benchmarks::naive::five_point;
use striate_benchmarks::tiled::multiply;

#[kernel(scalar)]
fn scale_halves(by: f32, x: &mut f16) {
    *x = f16::from_f32(x.to_f32() * by);
}

/// A thread has one item, as in the peer.
#[kernel(scalar, items = 1)]
fn gather_points(points: &[[f32; 4]], index: &u32, out: &mut [f32; 4]) {
    *out = points[*index as usize];
}

fn main() -> Result<()> {
    let arch = &std::env::args().nth(1).unwrap_or_else(|| "sm_90".into());
    let cases = [
        (saxpy::kernel(), Unit::Item { bytes: 4 }),
        (hash::kernel(), Unit::Item { bytes: 4 }),
        (lookup::kernel(), Unit::Item { bytes: 4 }),
        (scale_halves::kernel(), Unit::Item { bytes: 2 }),
        (gather_points::kernel(), Unit::Item { bytes: 16 }),
        (five_point::kernel(), Unit::Item { bytes: 4 }),
        (mandelbrot::kernel(), Unit::Trip { opcode: "FSETP", count: 1 }),
        (multiply::kernel(), Unit::Trip { opcode: "FFMA", count: 16 }),
    ];
    let source = include_str!("../../../peers/counted.cu");
    let checked = tools::compile(source, arch, &["-DCHECKED"])?;
    let unchecked = tools::compile(source, arch, &[])?;

    println!(
        "{arch}: instructions for an item or a trip, registers, spilled bytes, and the bits of global and shared accesses"
    );
    println!(
        "{:<15}{:<32}{:<32}{:<32}{:>9}{:>11}",
        "", "Striate", "CUDA C", "unchecked", "ratio", "unchecked"
    );
    for (kernel, unit) in cases {
        let ours = striate::__private::testing::launched_ptx(kernel, arch, [1024, 1024, 1])?;
        let count = |ptx: &str| Counts::of(&tools::assemble(ptx, kernel.name(), arch)?, unit);
        let [ours, checked, unchecked] = [count(&ours)?, count(&checked)?, count(&unchecked)?];
        let [ratio, other] = [&checked, &unchecked].map(|peer| ours.instructions / peer.instructions);
        println!("{:<15}{ours:<32}{checked:<32}{unchecked:<32}{ratio:>8.2}x{other:>10.2}x", kernel.name());
    }
    Ok(())
}
