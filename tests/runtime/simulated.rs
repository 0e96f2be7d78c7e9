//! The `cuda` device on a stand-in for NVIDIA's driver, which can be old, full or broken.

use striate::{Error, prelude::*};
use striate_kernels::linear::saxpy;
use striate_tests::children::{scenario, simulate};
use striate_tests::*;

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

#[test]
fn idle_memory_is_given_back_before_an_allocation_fails() -> Outcome {
    scenario(&[("MEMORY", "1000000")], || {
        let device = Device::open("cuda")?;
        // The last is too large only once it is rounded up for the pool.
        for len in [300_000, 500_000, 700_000, 100_000, 930_000] {
            assert!(device.upload(&vec![3u8; len])?.to_vec()? == vec![3; len]);
        }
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
        let (other, mut out) = (Device::best_for(&[saxpy::kernel(), weigh::kernel()])?, [0]);
        weigh::launch(&other, [1; 256], [2; 256], [3; 256], &mut out)?;
        assert!(other.spec() != "cuda" && out == [6]);
        Ok(())
    })
}
