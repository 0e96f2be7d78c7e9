//! The `cuda` device on a stand-in for NVIDIA's driver, which runs the PTX in an interpreter.
//!
//! A process loads its driver once, so each case runs this test program again with the stand-in on
//! its library path.

use std::process::Command;
use striate::{Error, prelude::*};
use striate_kernels::linear::saxpy;
use striate_tests::*;

/// Runs the tests that `filters` select, and gives whether they passed and what they printed.
fn simulate(settings: &[(&str, &str)], filters: &[&str]) -> Outcome<(bool, String)> {
    let (program, folder) = (std::env::current_exe()?, tempfile::tempdir()?);
    std::fs::copy(program.with_file_name("libcuda_simulator.so"), folder.path().join("libcuda.so"))?;
    let mut child = Command::new(program);
    child.args(filters).env("LD_LIBRARY_PATH", folder.path()).env("STRIATE_TEST_DEVICES", "cuda");
    child.env("STRIATE_TEST_CHILD_OF_SIMULATION", "1").env_remove("STRIATE_DEVICE");
    let output = child
        .envs(settings.iter().map(|(name, value)| (format!("CUDA_SIMULATOR_{name}"), value)))
        .output()?;
    Ok((output.status.success(), String::from_utf8([output.stdout, output.stderr].concat())?))
}

/// Runs `case` in a new process on a driver with these settings.
fn scenario(settings: &[(&str, &str)], case: impl FnOnce() -> Outcome) -> Outcome {
    if std::env::var_os("STRIATE_TEST_CHILD_OF_SIMULATION").is_some() {
        return case();
    }
    let (passed, output) =
        simulate(settings, &["--exact", std::thread::current().name().ok_or("a test has a name")?])?;
    assert!(passed && output.contains(" 1 passed"), "{output}");
    Ok(())
}

#[test]
fn the_whole_suite_passes_through_the_interpreter() -> Outcome {
    let (passed, output) = simulate(&[], &["--skip", "simulated::", "--nocapture"])?;
    assert!(passed && output.matches("on cuda").count() > 80, "{output}");
    Ok(())
}

#[test]
fn a_wrong_lowering_makes_the_suite_fail() -> Outcome {
    let mistakes = [
        (r"and\.b32 (%r\d+), (%r\d+), 31;=>mov.b32 ${1}, ${2};", "integers::u32_operations", "a << b"),
        (r"setp\.neu=>setp.ne", "floats::f32_operations", "a != b"),
        (r"setp\.nan\.f64=>setp.neu.f32", "floats::f64_to_integers", "INVALID_PTX"),
        (r"setp\.ge\.u32=>setp.gt.u32", "launch::saxpy_at_every_length", "was lost"),
    ];
    for (rewrite, test, symptom) in mistakes {
        let (passed, output) = simulate(&[("REWRITE", rewrite)], &[test])?;
        assert!(!passed && output.contains(symptom), "{rewrite}: {output}");
    }
    Ok(())
}

#[test]
fn cuda_is_the_best_device() -> Outcome {
    scenario(&[], || {
        let device = Device::best()?;
        assert_eq!((device.spec(), device.name()), ("cuda", "PTX interpreter 0 (CUDA)"));
        Ok(())
    })
}

/// `cuda` must not open, for a reason with these words, and `best` must move on.
fn is_passed_over(words: &str) -> Outcome {
    let error = Device::open("cuda").unwrap_err();
    assert!(matches!(error, Error::NoDevice { .. }) && error.to_string().contains(words), "{error}");
    assert!(Device::all().iter().chain([&Device::best()?]).all(|device| !device.spec().starts_with("cuda")));
    Ok(())
}

#[test]
fn an_old_driver_is_passed_over() -> Outcome {
    scenario(&[("VERSION", "11020")], || is_passed_over("supports CUDA 11.2, and Striate needs 11.4"))
}

#[test]
fn a_driver_with_no_gpu_is_passed_over() -> Outcome {
    scenario(&[("DEVICES", "0")], || is_passed_over("CUDA_ERROR_NO_DEVICE"))
}

#[test]
fn an_old_gpu_is_passed_over() -> Outcome {
    scenario(&[("CAPABILITY", "35")], || is_passed_over("compute capability 3.5"))
}

fn doubles_on(device: &Device) -> Outcome {
    let mut y = device.upload(&[1.0, 2.0])?;
    saxpy::launch(device, 1.0, &y.try_clone()?, &mut y)?;
    assert_eq!(y.to_vec()?, [2.0, 4.0]);
    Ok(())
}

#[test]
fn the_oldest_supported_driver_and_gpu_work() -> Outcome {
    scenario(&[("VERSION", "11040"), ("CAPABILITY", "50")], || doubles_on(&Device::open("cuda")?))
}

#[test]
fn several_gpus_open_by_number_and_keep_their_own_buffers() -> Outcome {
    scenario(&[("DEVICES", "2")], || {
        let (first, second) = (Device::open("cuda:0")?, Device::open("cuda:1")?);
        assert_eq!(
            (first.spec(), second.spec(), second.name()),
            ("cuda", "cuda:1", "PTX interpreter 1 (CUDA)")
        );
        [&first, &second].into_iter().try_for_each(doubles_on)?;
        let (x, mut y) = (first.upload(&[3.0])?, second.zeros(1)?);
        assert!(matches!(saxpy::launch(&second, 1.0, &x, &mut y), Err(Error::WrongDevice { .. })));
        y.copy_from(&x)?;
        assert_eq!(y.to_vec()?, [3.0]);
        assert!(Device::open("cuda:2").unwrap_err().to_string().contains("2 found"));
        assert_eq!(Device::all().iter().filter(|device| device.spec().starts_with("cuda")).count(), 2);
        Ok(())
    })
}

#[test]
fn running_out_of_memory_loses_nothing_and_dropping_frees_it() -> Outcome {
    scenario(&[("MEMORY", "1000000")], || {
        let device = Device::open("cuda")?;
        let (kept, mut host) = (device.upload(&[7.0f32; 150_000])?, vec![1.0; 150_000]);
        for refused in [device.zeros::<f32>(150_000).map(drop), saxpy::launch(&device, 1.0, &kept, &mut host)]
        {
            let error = refused.unwrap_err();
            assert!(
                matches!(error, Error::OutOfMemory { .. }) && error.to_string().contains("600000 bytes"),
                "{error}"
            );
        }
        assert!(kept.to_vec()? == [7.0; 150_000] && host == [1.0; 150_000]);
        drop(kept);
        assert_eq!(device.zeros::<f32>(200_000)?.len(), 200_000);
        Ok(())
    })
}

#[test]
fn a_module_that_fails_to_load_gives_the_drivers_log() -> Outcome {
    scenario(&[("REWRITE", r"mul\.rn\.f32=>frobnicate.f32")], || {
        let (device, mut y) = (Device::open("cuda")?, [1.0]);
        let error = saxpy::launch(&device, 1.0, &[1.0], &mut y).unwrap_err();
        assert!(matches!(error, Error::Driver { .. }));
        assert!(
            ["`saxpy`", "CUDA_ERROR_INVALID_PTX", "frobnicate"]
                .iter()
                .all(|word| error.to_string().contains(word)),
            "{error}"
        );
        assert_eq!((y, device.upload(&y)?.to_vec()?), ([1.0], vec![1.0]));
        Ok(())
    })
}

#[test]
fn a_launch_is_only_queued_and_a_lost_device_is_an_error() -> Outcome {
    scenario(&[("REWRITE", r"st\.global\.f32 \[(%rd\d+)\]=>st.global.f32 [${1}+4096]")], || {
        let device = Device::open("cuda")?;
        let (x, mut y) = (device.zeros(1)?, device.zeros(1)?);
        saxpy::launch(&device, 1.0, &x, &mut y)?;
        for result in [device.sync(), y.to_vec().map(drop), device.zeros::<u8>(1).map(drop)] {
            assert!(matches!(result, Err(Error::DeviceLost { .. })), "{result:?}");
        }
        Ok(())
    })
}
