//! Opening devices by name, and choosing one.

use std::process::Command;
use striate::{Error, prelude::*};
use striate_tests::*;

#[test]
fn the_devices_that_are_not_tested_are_named() {
    let tested = devices();
    for spec in ["cpu:avx512", "cpu:avx2", "cpu:neon", "cpu:scalar", "wgpu", "vulkan", "cuda"] {
        if !tested.iter().any(|device| device.spec() == spec) {
            let reason = Device::open(spec)
                .err()
                .map_or("STRIATE_TEST_DEVICES leaves it out".into(), |error| error.to_string());
            report_skip(&format!("{spec}: {reason}"));
        }
    }
    assert!(Device::all().iter().any(|device| device.spec() == "cpu:scalar"));
}

#[test]
fn a_device_opens_by_its_own_spec_as_people_type_it() -> Outcome {
    for device in devices() {
        let again = Device::open(&format!(" {}\n", device.spec().to_uppercase()))?;
        assert_eq!((again.spec(), again.name()), (device.spec(), device.name()));
    }
    assert_eq!(Device::open(" CPU ")?, Device::cpu());
    Ok(())
}

#[test]
fn the_suite_reaches_the_real_simd_levels() {
    let name = Device::cpu().name().to_owned();
    assert!(!name.contains("debug build"), "{name}: see the profiles in the workspace's Cargo.toml");
}

#[test]
fn a_mistyped_device_names_the_choices() {
    for spec in ["cdua", "", "cpu:avx", "cpu:0", "wgpu:first", "cuda:-1", "wgpu:"] {
        let error = Device::open(spec).unwrap_err();
        assert!(matches!(error, Error::NoDevice { .. }));
        assert!(
            [&format!("`{spec}`"), "cpu:avx2", "vulkan"].iter().all(|word| error.to_string().contains(word)),
            "{error}"
        );
    }
    assert!(matches!(Device::open("wgpu:99"), Err(Error::NoDevice { .. })));
}

#[test]
fn an_unknown_architecture_names_the_choices() {
    let error = striate_kernels::linear::saxpy::kernel().ptx("sm_35").unwrap_err().to_string();
    assert!(error.contains("sm_35") && error.contains("sm_50"), "{error}");
}

/// The environment belongs to the whole process, so each case runs this test again in a new one.
#[test]
fn the_best_device_follows_the_environment_and_is_never_software() -> Outcome {
    if std::env::var_os("STRIATE_TEST_CHILD").is_some() {
        println!(
            "best: {:?}",
            Device::best().map(|device| (device.spec().to_owned(), device.name().to_owned()))
        );
        return Ok(());
    }
    let best_with = |value: &str| -> Outcome<String> {
        let mut child = Command::new(std::env::current_exe()?);
        child
            .args(["--nocapture", "the_best_device_follows"])
            .env("STRIATE_TEST_CHILD", "1")
            .env("STRIATE_DEVICE", value);
        Ok(String::from_utf8(child.output()?.stdout)?)
    };
    assert!(best_with("cpu:scalar")?.contains("best: Ok((\"cpu:scalar\""));
    assert!(best_with("cdua")?.contains("STRIATE_DEVICE: `cdua` names no device"));
    let unset = best_with("")?;
    assert!(
        unset.contains("best: Ok") && !unset.contains("llvmpipe") && !unset.contains("SwiftShader"),
        "{unset}"
    );
    Ok(())
}
