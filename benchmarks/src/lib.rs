//! The kernels that the benchmarks time, and how they are timed.

pub mod aligned;
pub mod kernels;
pub mod naive;
pub mod ray_tracer;
pub mod scaling;
pub mod tiled;
pub mod timing;

use anyhow::{Result, ensure};
use striate::Device;

/// The CPU level that the program's first argument names, or else the widest.
pub fn chosen_cpu() -> Result<Device> {
    let device = Device::open(&std::env::args().nth(1).unwrap_or_else(|| "cpu".into()))?;
    ensure!(
        device.spec().starts_with("cpu"),
        "`{}` is no CPU; `cargo xtask gpu-kit` times GPUs",
        device.spec()
    );
    Ok(device)
}
