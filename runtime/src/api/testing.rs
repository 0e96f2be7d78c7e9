//! Ways for the tests to reach a driver's limits and failures.

use crate::Device;
#[cfg(feature = "wgpu")]
use crate::drivers::wgpu;

#[cfg(feature = "wgpu")]
pub use crate::drivers::wgpu::InjectedFailure;
#[cfg(target_family = "wasm")]
pub use crate::execution::wait::set_suspend;

/// Has something befall a wgpu device.
#[cfg(feature = "wgpu")]
pub fn stage(device: &Device, injected: InjectedFailure) {
    if let Some(driver) = device.queue().and_then(|queue| queue.driver_as::<wgpu::Wgpu>()) {
        driver.stage(injected);
    }
}

/// The first `wgpu` or `vulkan` device with no immediates and lower limits than its own, so that small tests reach them.
#[cfg(feature = "wgpu")]
pub fn open_limited(spec: &str, binding_bytes: u32, bindings: u32, workgroups: u32) -> crate::Result<Device> {
    let opening = wgpu::open_limited(spec, binding_bytes, bindings, workgroups);
    Device::on_gpu(spec.into(), crate::execution::wait::finish(opening, "it has no async form")?)
}

/// How many times a GPU's queue has been submitted.
pub fn submissions(device: &Device) -> u64 {
    device.queue().map_or(0, |queue| queue.timeline().submissions(queue.number))
}

/// The PTX that a launch over an extent would have the driver compile, if its indices are sure to fit 32 bits.
pub fn launched_ptx(kernel: &crate::Kernel, arch: &str, dimensions: [usize; 3]) -> crate::Result<String> {
    kernel.launched_ptx(arch, dimensions)
}
