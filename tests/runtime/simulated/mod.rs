//! The `cuda` device on a stand-in for NVIDIA's driver, which can be old, full or broken.

mod losses;
mod memory;
mod queues;
mod sharing;
mod waits;

use cuda_simulator::control::{Tally, tally};
use striate::{Error, prelude::*};
use striate_kernels::linear::saxpy;
use striate_tests::children::{scenario, simulate};
use striate_tests::*;

/// What some work gives, and what it asks of the driver.
fn counting<T>(work: impl FnOnce() -> Outcome<T>) -> Outcome<(T, Tally)> {
    let before = tally();
    Ok((work()?, tally().since(before)))
}

#[kernel]
fn double(x: &mut u32) {
    *x = x.wrapping_mul(2);
}

#[kernel]
fn invert(x: &mut u32) {
    *x = 100 / *x;
}

#[test]
fn the_whole_suite_passes_through_the_interpreter() -> Outcome {
    let (passed, output) = simulate(&[], &["--skip", "simulated::", "--nocapture"])?;
    assert!(passed && output.matches("on cuda").count() > 25, "{output}");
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
        let first = Device::open("cuda:0")?;
        let second = Device::open("cuda:1")?;
        assert_eq!(
            (first.spec(), second.spec(), second.name()),
            ("cuda", "cuda:1", "PTX interpreter 1 (CUDA)")
        );
        [&first, &second].into_iter().try_for_each(doubles_on)?;
        let x = first.upload(&[3.0])?;
        let mut y = second.zeros(1)?;
        assert!(matches!(saxpy::launch(&second, 1.0, &x, &mut y), Err(Error::WrongDevice { .. })));
        y.copy_from(&x)?;
        assert_eq!(y.to_vec()?, [3.0]);
        assert!(Device::open("cuda:2").unwrap_err().to_string().contains("2 found"));
        assert_eq!(Device::all().iter().filter(|device| device.spec().starts_with("cuda")).count(), 2);
        Ok(())
    })
}

#[test]
fn a_module_that_fails_to_load_gives_the_drivers_log() -> Outcome {
    scenario(&[("REWRITE", r"mul\.rn\.f32=>frobnicate.f32")], || {
        let device = Device::open("cuda")?;
        let mut y = [1.0];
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

/// Its arguments are more than CUDA passes.
#[kernel]
fn weigh(a: [u64; 256], b: [u64; 256], c: [u64; 256], out: &mut u64) {
    *out = a[255] + b[255] + c[255];
}

#[test]
fn best_for_passes_over_a_gpu_that_cannot_run_a_kernel() -> Outcome {
    scenario(&[], || {
        let cuda = Device::best_for(&[saxpy::kernel()])?;
        let error = weigh::launch(&cuda, [1; 256], [2; 256], [3; 256], &mut [0]).unwrap_err().to_string();
        assert!(
            cuda.spec() == "cuda"
                && error.contains("needs 6156 bytes of arguments")
                && error.contains("4096"),
            "{error}"
        );
        let other = Device::best_for(&[saxpy::kernel(), weigh::kernel()])?;
        let mut out = [0];
        weigh::launch(&other, [1; 256], [2; 256], [3; 256], &mut out)?;
        assert!(other.spec() != "cuda" && out == [6]);
        Ok(())
    })
}
