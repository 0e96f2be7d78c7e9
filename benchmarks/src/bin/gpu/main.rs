//! The GPU benchmark: each kernel on each GPU, beside a copy, CUDA C and CUB, and hand-written wgpu code.
//!
//! With `--list` it only says which devices open, and why the others do not. With a device's spec it times only that,
//! at full size even if it is emulated.

mod by_hand;
mod cases;
mod nvcc;

use anyhow::{Context, Result, ensure};
use striate::Device;

/// Elements in 1 GiB of words.
const LARGEST: usize = 1 << 28;
/// Enough to check that the benchmark runs.
const SMALLEST: usize = 1 << 14;

fn main() -> Result<()> {
    let devices = Device::all();
    if std::env::args().any(|argument| argument == "--list") {
        devices.iter().for_each(|device| println!("{}: {}", device.spec(), device.name()));
        ["cuda", "wgpu", "vulkan"]
            .into_iter()
            .for_each(|spec| drop(Device::open(spec).inspect_err(|error| println!("no {spec}: {error}"))));
        return Ok(());
    }
    if let Some(spec) = std::env::args().nth(1) {
        let device = Device::open(&spec)?;
        return benchmark(&device, 1 << 23).and_then(|()| striate_benchmarks::scaling::print(&device));
    }
    let first_of_each = devices.iter().filter(|device| ["cuda", "wgpu"].contains(&device.spec()));
    let outcomes: Vec<_> = first_of_each
        .map(|device| benchmark(device, SMALLEST).inspect_err(|error| println!("error: {error:#}")))
        .collect();
    if outcomes.is_empty() {
        println!("skipped: the benchmarks, since no GPU was found");
    }
    ensure!(outcomes.iter().all(Result::is_ok), "a benchmark failed");
    Ok(())
}

fn benchmark(device: &Device, emulated_len: usize) -> Result<()> {
    let software = ["llvmpipe", "SwiftShader", "Basic Render", "PTX interpreter"]
        .iter()
        .any(|name| device.name().contains(name));
    let lengths =
        std::iter::successors(Some(if software { emulated_len } else { LARGEST }), |len| Some(len / 2));
    let len = lengths
        .take_while(|&len| len >= SMALLEST)
        .find(|&len| cases::fits(device, len))
        .context("no buffer fits")?;
    println!(
        "\n{}: {}, {} MiB a buffer",
        device.spec(),
        device.name(),
        (4 * len) as f64 / f64::from(1 << 20)
    );
    if software {
        println!("It is emulated in software: the times below say nothing about speed.");
    }
    let rows = cases::run(device, len)?;
    // Our own figures are worth printing even if the peers cannot be built.
    let peers = if device.spec() == "cuda" && !software { nvcc::timings(len) } else { Ok(Vec::new()) };

    let bandwidth = |row: &cases::Row| row.bytes.map(|bytes| (bytes * len) as f64 / row.seconds / 1e9);
    println!("{:<12}{:>10}{:>9}{:>9}  speed against peers", "", "ms", "GB/s", "of copy");
    let mut agree = true;
    for row in &rows {
        print!("{:<12}{:>10.3}", row.name, row.seconds * 1e3);
        match bandwidth(row).zip(bandwidth(&rows[0])) {
            Some((own, copy)) => print!("{own:>9.1}{:>8.0}%", 100.0 * own / copy),
            None => print!("{:>18}", ""),
        }
        for timing in peers.iter().flatten().filter(|timing| timing.kernel == row.name) {
            let differs = if timing.checksum == row.checksum { "" } else { " (whose result differs)" };
            print!("  {:.2}x {}{differs}", timing.seconds / row.seconds, timing.peer);
            agree &= differs.is_empty();
        }
        println!();
    }
    ensure!(agree, "a peer's result differs from ours");
    peers?;
    if device.spec().starts_with("wgpu") { by_hand::run(device, len) } else { Ok(()) }
}
