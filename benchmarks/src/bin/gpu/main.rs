//! The GPU benchmark, one case to a process, so that a case which hangs or crashes takes no other with it.
//!
//! The GPU kit's runner (`xtask/kit/`) starts it, and makes a table of the [records](record) that it prints.

mod by_hand;
mod cases;
mod cublas;
mod matmul;
mod model;
mod record;

use anyhow::{Context, Result, bail, ensure};
use cases::Purpose;
use striate::Device;

const USAGE: &str = "usage:
  open DEVICE               say what the device is, and which cases it has
  time DEVICE CASE LENGTH   check and time a case, on buffers of that length or the longest that fit
  once DEVICE CASE LENGTH   only launch it, for a profiler
  scaling DEVICE            say what ten times the elements costs
  cublas [CASE LENGTH]      time the case in cuBLAS, or say which cases it has
`cargo xtask bench --device DEVICE` runs them all.";

/// The shortest buffers that every case can work on.
const SHORTEST: usize = 1 << 14;

fn main() -> Result<()> {
    let words = Vec::from_iter(std::env::args().skip(1));
    match Vec::from_iter(words.iter().map(String::as_str))[..] {
        ["open", spec] => describe(&Device::open(spec)?),
        ["time", spec, case, len] => time(&Device::open(spec)?, case, length(len)?),
        ["once", spec, case, len] => cases::run(&Device::open(spec)?, case, length(len)?, Purpose::Profile),
        ["scaling", spec] => striate_benchmarks::scaling::print(&Device::open(spec)?),
        ["cublas"] => cublas::describe(),
        ["cublas", case, len] => cublas::time(case, length(len)?),
        _ => bail!(USAGE),
    }
}

fn length(word: &str) -> Result<usize> {
    let is_good = |len: &usize| len.is_power_of_two() && (SHORTEST..=1 << 30).contains(len);
    word.parse()
        .ok()
        .filter(is_good)
        .with_context(|| format!("`{word}` is no power of two from 2^14 to 2^30"))
}

fn describe(device: &Device) -> Result<()> {
    ensure!(
        device.upload(&[1u32, 2, 3])?.to_vec()? == [1, 2, 3],
        "the device does not keep what is uploaded"
    );
    record::device(device.name(), is_gpu(device)?);
    record::cases(&cases::NAMES);
    if device.spec().starts_with("wgpu") {
        record::cases(&by_hand::NAMES);
    }
    Ok(())
}

fn is_gpu(device: &Device) -> Result<bool> {
    // A virtual machine may pass a software driver off as a GPU, but it keeps the name.
    let software = ["llvmpipe", "SwiftShader", "Basic Render", "PTX interpreter"];
    Ok(match device.spec().split(':').next() {
        _ if software.iter().any(|name| device.name().contains(name)) => false,
        Some("cuda") => true,
        Some("wgpu" | "vulkan") => by_hand::adapter(device)?.get_info().device_type != wgpu::DeviceType::Cpu,
        _ => false,
    })
}

fn time(device: &Device, case: &str, most: usize) -> Result<()> {
    // No case holds more than five buffers.
    let fits =
        |&len: &usize| (0..5).map(|_| device.zeros::<f32>(len)).collect::<striate::Result<Vec<_>>>().is_ok();
    let lengths = std::iter::successors(Some(most), |len| Some(len / 2));
    let len = lengths.take_while(|&len| len >= SHORTEST).find(fits).context("no buffer fits")?;
    if by_hand::NAMES.contains(&case) {
        by_hand::run(device, case, len)
    } else {
        cases::run(device, case, len, Purpose::Time)
    }
}
