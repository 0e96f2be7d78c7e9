//! What the test suites share, and helpers for them to call from another crate.

#[cfg(target_family = "wasm")]
#[macro_use]
extern crate browser_harness;

#[cfg(not(target_family = "wasm"))]
pub mod children;
mod comparison;
pub mod geometry;
pub mod heap;
#[cfg(not(target_family = "wasm"))]
mod host;
pub mod shapes;

#[cfg(target_family = "wasm")]
pub use browser_harness::{catch_panic, listed_devices, report_skip};
pub use comparison::{assorted, compare};
#[cfg(not(target_family = "wasm"))]
pub use host::{catch_panic, listed_devices, report_skip};

use std::sync::LazyLock;
use striate::{Device, Error};

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../docs/tutorial.md")]
struct Tutorial;

#[cfg(doctest)]
#[doc = include_str!("../../docs/guides/image-filter.md")]
struct FilterGuide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/guides/making-it-fast.md")]
struct SpeedGuide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/guides/debugging.md")]
struct DebuggingGuide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/guides/wgpu.md")]
struct WgpuGuide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/guides/model.md")]
struct ModelGuide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/guides/cluster.md")]
struct ClusterGuide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/language.md")]
struct Language;

#[cfg(doctest)]
#[doc = include_str!("../../docs/glam.md")]
struct Glam;

#[cfg(doctest)]
#[doc = include_str!("../../docs/fast-kernels.md")]
struct FastKernels;

#[cfg(doctest)]
#[doc = include_str!("../../docs/buffers.md")]
struct Buffers;

#[cfg(doctest)]
#[doc = include_str!("../../docs/faults.md")]
struct Faults;

#[cfg(doctest)]
#[doc = include_str!("../../docs/queues.md")]
struct Queues;

#[cfg(doctest)]
#[doc = include_str!("../../docs/wgpu.md")]
struct Wgpu;

#[cfg(doctest)]
#[doc = include_str!("../../docs/blocks.md")]
struct Blocks;

#[cfg(doctest)]
#[doc = include_str!("../../docs/views.md")]
struct Views;

#[cfg(doctest)]
#[doc = include_str!("../../docs/cluster.md")]
struct Cluster;

#[cfg(doctest)]
#[doc = include_str!("../../docs/cuda.md")]
struct Cuda;

#[cfg(doctest)]
#[doc = include_str!("../../docs/algorithms.md")]
struct Algorithms;

#[cfg(doctest)]
#[doc = include_str!("../../docs/library/array.md")]
struct Arrays;

#[cfg(doctest)]
#[doc = include_str!("../../docs/library/embedding.md")]
struct Embedding;

#[cfg(doctest)]
#[doc = include_str!("../../docs/library/lineage.md")]
struct Lineage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/library/nary.md")]
struct Nary;

#[cfg(doctest)]
#[doc = include_str!("../../docs/library/random.md")]
struct Random;

#[cfg(doctest)]
#[doc = include_str!("../../docs/library/tensor.md")]
struct Tensors;

#[cfg(doctest)]
#[doc = include_str!("../../docs/library/vecmath.md")]
struct Vecmath;

/// How a test ends.
pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Lengths on both sides of every register, tile and block boundary.
pub const LENGTHS: [usize; 14] =
    [0, 1, 10, 53, 211, 500, 1024, 1792, 2345, 4096, 11_001, 34_567, 100_000, (1 << 20) + 123];

/// The devices that the suite runs on: those that `STRIATE_TEST_DEVICES` lists, which must then all
/// open, or else every one that is present.
pub fn devices() -> Vec<Device> {
    let Some(listed) = listed_devices() else { return Device::all() };
    let open = |spec| {
        Device::open(spec).unwrap_or_else(|error| panic!("STRIATE_TEST_DEVICES lists `{spec}`: {error}"))
    };
    listed.split(',').map(open).collect()
}

/// The wgpu devices among those, opened again with 7 bindings of 4 KiB, and 3 workgroups to a dimension.
pub fn limited_devices() -> Vec<Device> {
    let shading = devices().into_iter().filter(|device| ["wgpu", "vulkan"].contains(&device.spec()));
    let open = |device: Device| striate::__private::testing::open_limited(device.spec(), 4096, 7, 3);
    shading.map(|device| open(device).expect("it opened with higher limits")).collect()
}

/// Runs a case on each device, on the [limited ones](limited_devices) and on `checked`.
pub fn under_all_limits(features: &[&str], case: impl Fn(&Device) -> Outcome) {
    on_devices_and_checked(features, &case);
    on_each(limited_devices(), features, case);
}

/// The interpreter.
pub fn checked() -> Device {
    Device::open("checked").expect("it is always there")
}

/// Whether an error is one that only `checked` reports, and after which its results are still right.
pub fn is_finding(error: &Error) -> bool {
    let is_finding = |cause: &str| {
        cause.starts_with("a race") || cause.ends_with("` overflows") || cause.ends_with("` makes a NaN")
    };
    matches!(error, Error::Fault { cause, .. } if is_finding(cause) && !cause.contains("MIN / -1"))
}

/// Judges a launch of a kernel that may be meant to wrap or to make a NaN. On `checked` it must end with
/// exactly this finding, if one is given. Otherwise it must succeed.
pub fn require_finding(device: &Device, finding: Option<&str>, launch: striate::Result<()>) -> Outcome {
    match (finding.filter(|_| device.spec() == "checked"), launch) {
        (None, launch) => Ok(launch?),
        (Some(finding), Err(Error::Fault { cause, .. })) if cause == finding => Ok(()),
        (Some(finding), Err(error)) => Err(format!("expected that {finding}, but: {error}").into()),
        (Some(finding), Ok(())) => Err(format!("expected that {finding}, but nothing was found").into()),
    }
}

/// `checked`, unless `STRIATE_TEST_CHECKED=0` says that another run has tested it.
fn checked_if_wanted() -> Option<Device> {
    std::env::var_os("STRIATE_TEST_CHECKED").is_none_or(|wanted| wanted != "0").then(checked)
}

/// Runs a case as [`on_devices_with`] does, and then on `checked`.
pub fn on_devices_and_checked(features: &[&str], case: impl Fn(&Device) -> Outcome) {
    on_devices_with(features, &case);
    on_each(Vec::from_iter(checked_if_wanted()), &[], case);
}

/// Runs a case on each device and on `checked`, of which the process has one opening. Tests that launch the same kernels then
/// compile them once.
pub fn on_kept_devices(case: impl Fn(&Device) -> Outcome) {
    static KEPT: LazyLock<Vec<Device>> =
        LazyLock::new(|| devices().into_iter().chain(checked_if_wanted()).collect());
    assert!(KEPT.iter().any(|device| *device != checked()), "no device opened");
    on_each(KEPT.clone(), &[], case);
}

/// Runs a case on each device, and fails with the device's name.
pub fn on_every_device(case: impl Fn(&Device) -> Outcome) {
    on_devices_with(&[], case);
}

/// The same, for a case that needs optional features. A device is skipped, by name, only if it says
/// that it lacks one of those: `` `f64` ``, `64-bit integers` or `64-bit atomics`.
pub fn on_devices_with(features: &[&str], case: impl Fn(&Device) -> Outcome) {
    let devices = devices();
    assert!(!devices.is_empty(), "no device opened");
    on_each(devices, features, case);
}

fn on_each(devices: Vec<Device>, features: &[&str], case: impl Fn(&Device) -> Outcome) {
    for device in devices {
        println!("on {}", device.spec());
        let Err(error) = case(&device) else { continue };
        match error.downcast_ref() {
            Some(Error::Unsupported { message, .. })
                if features.iter().any(|feature| message.contains(feature)) =>
            {
                report_skip(&format!("{}, since {message}", device.spec()));
            }
            _ => panic!("{}: {error}", device.spec()),
        }
    }
}

/// Whether a program is on the `PATH`. If it is not, that is a skip; or a failure if
/// `STRIATE_TEST_TOOLS` lists it.
pub fn has_tool(name: &str) -> bool {
    let present = std::process::Command::new(name).arg("--version").output().is_ok();
    if !present {
        let required = std::env::var("STRIATE_TEST_TOOLS").unwrap_or_default();
        assert!(
            !required.split(',').any(|tool| tool == name),
            "STRIATE_TEST_TOOLS lists `{name}`, which is not on the PATH"
        );
        report_skip(&format!("{name}, which is not on the PATH"));
    }
    present
}

/// Whether the device promises IEEE bits even for quotients, roots, `mul_add` and subnormal numbers. All do for the rest.
pub fn exact(device: &Device) -> bool {
    !device.spec().starts_with("wgpu") && !device.spec().starts_with("vulkan")
}

/// Numbers from a linear congruential generator.
pub fn random(len: usize, seed: u64) -> Vec<u32> {
    let mut state = seed;
    let next = |_| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 32) as u32
    };
    (0..len).map(next).collect()
}

/// Each power of two that matters to some type, its neighbours and its negation; and some others.
pub fn edges() -> Vec<i128> {
    let powers = [0, 1, 3, 5, 6, 7, 8, 15, 16, 24, 31, 32, 53, 63].map(|bits| 1i128 << bits);
    let near = powers.into_iter().flat_map(|power| [power - 1, power, power + 1, -power]);
    // The last two round differently to `f32` if they go by way of `f64`.
    near.chain([-768, 768, 1000, -3, 0x1234_5678_9abc_def1, (1 << 60) + (1 << 36) + 1, (1 << 31) + 129])
        .collect()
}

/// The message of a launch that must have faulted.
#[track_caller]
pub fn fault<T: std::fmt::Debug>(result: striate::Result<T>) -> String {
    match result {
        Err(error @ Error::Fault { .. }) => error.to_string(),
        other => panic!("expected a fault, found {other:?}"),
    }
}

// It is in no suite, since the GPU kit builds those without SIMD code.
#[test]
fn the_suites_reach_the_real_simd_levels() {
    let name = Device::cpu().name().to_owned();
    assert!(!name.contains("debug build"), "{name}: see the profiles in the workspace's Cargo.toml");
}
