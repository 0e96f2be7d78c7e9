//! Full memory, lost devices, and work that a GPU drops. The CUDA simulator stages its own.

use striate::__private::testing::{InjectedFailure, stage, submissions};
use striate::{Error, prelude::*};
use striate_tests::*;

#[kernel]
fn halve(by: u32, x: &mut u32) {
    *x /= by;
}

#[test]
fn a_lost_device_is_an_error_from_everything() -> Outcome {
    for device in devices().iter().filter(|device| !exact(device)) {
        let mut x = device.upload(&[8; 100])?;
        let other = device.upload(&[1; 100])?;
        drop(device.zeros::<u32>(100)?);
        halve::launch(device, 2, &mut x)?;
        stage(device, InjectedFailure::Loss);
        let results = [
            x.to_vec().map(drop),
            other.to_vec().map(drop),
            device.sync(),
            device.time(|| Ok(())).map(drop),
            device.zeros::<u32>(100).map(drop),
            device.upload(&[1u8]).map(drop),
            halve::launch(device, 2, &mut x),
            halve::launch(device, 2, &mut [4]),
            x.fill(0),
            x.fill(3),
            x.copy_from(&other),
            x.copy_from(&[2; 100]),
            Device::cpu().zeros(100)?.copy_from(&other),
        ];
        for (number, result) in results.iter().enumerate() {
            assert!(
                matches!(result, Err(Error::DeviceLost { .. })),
                "{number} on {}: {result:?}",
                device.spec()
            );
        }
        assert_eq!(Device::open(device.spec())?.upload(&[5])?.to_vec()?, [5]);
    }
    Ok(())
}

#[test]
fn threads_at_work_on_a_device_that_is_lost_all_stop() {
    for device in devices().iter().filter(|device| !exact(device)) {
        let started = std::sync::Barrier::new(5);
        let work = |reads: bool| -> striate::Result<()> {
            let mut x = device.upload(&[8; 1000]).inspect(|_| _ = started.wait())?;
            loop {
                halve::launch(device, 1, &mut x)?;
                assert!(!reads || x.to_vec()? == [8; 1000]);
            }
        };
        std::thread::scope(|scope| {
            let threads = [false, true, false, true].map(|reads| scope.spawn(move || work(reads)));
            started.wait();
            std::thread::sleep(std::time::Duration::from_millis(300));
            stage(device, InjectedFailure::Loss);
            for thread in threads {
                let result = thread.join().unwrap();
                assert!(matches!(result, Err(Error::DeviceLost { .. })), "{result:?}");
            }
        });
    }
}

/// Metal can abort any command buffer, and wgpu then reports success. The limited devices check each as Metal's do.
#[test]
fn work_that_the_gpu_drops_in_silence_is_a_loss_and_no_stale_number() -> Outcome {
    #[kernel]
    fn double(x: &mut u32) {
        *x *= 2;
    }
    let whole = devices()
        .into_iter()
        .filter(|device| !exact(device))
        .map(|device| (device, InjectedFailure::DroppedBatch));
    let in_part = limited_devices().into_iter().map(|device| (device, InjectedFailure::DroppedPass));
    for (device, injected) in whole.chain(in_part) {
        let mut x = device.upload(&[8; 100])?;
        double::launch(&device, &mut x)?;
        assert_eq!(x.to_vec()?, [16; 100]);
        stage(&device, injected);
        double::launch(&device, &mut x)?;
        x.slice_mut(..1)?.fill(0)?;
        double::launch(&device, &mut x)?;
        let error = x.to_vec().unwrap_err();
        assert!(
            matches!(error, Error::DeviceLost { .. }) && error.to_string().contains("dropped queued work"),
            "{error}"
        );
    }
    Ok(())
}

/// Any one of these might take most of what a watchdog allows.
#[test]
fn launches_of_unknown_cost_are_submitted_one_at_a_time() -> Outcome {
    #[kernel]
    fn stir(turns: u32, x: &mut u32) {
        for turn in 0..turns {
            *x = x.rotate_left(5) ^ turn;
        }
    }
    for device in devices().iter().filter(|device| !exact(device)) {
        let mut x = device.upload(&[8])?;
        let mut submits = |turns| -> Outcome<bool> {
            device.sync()?;
            let before = submissions(device);
            stir::launch(device, turns, &mut x)?;
            Ok(submissions(device) > before)
        };
        assert!(submits(16)?, "its time has not been measured");
        assert!((0..1000).any(|_| !submits(16).unwrap()), "it has been found to be quick");
        assert!(submits(60_000 * 1000)?, "it has more to do than when it was measured");
        _ = device.sync();
    }
    Ok(())
}

/// The limit is on the process, so it fills only the devices that use the host's memory.
#[test]
#[cfg(target_os = "linux")]
fn full_memory_is_an_error_that_loses_nothing() -> Outcome {
    let fills = |device: &Device| -> Outcome<bool> {
        let mut kept = device.upload(&[64; 1000])?;
        halve::launch(device, 2, &mut kept)?;
        device.sync()?;
        let mut hoard = Vec::new();
        let error = loop {
            match device.zeros::<u8>(500 << 20) {
                // Mesa 26's lavapipe takes no notice when it cannot map the memory.
                Ok(_) if hoard.len() == 8 && device.name().contains("llvmpipe") => return Ok(false),
                Ok(buffer) => hoard.push(buffer),
                Err(error) => break error,
            }
        };
        assert!(
            matches!(error, Error::OutOfMemory { .. }) && error.to_string().contains("524288000 bytes"),
            "{error}"
        );
        halve::launch(device, 2, &mut kept)?;
        assert_eq!(kept.to_vec()?, [16; 1000]);
        assert!(hoard.pop().is_some());
        assert_eq!(device.zeros::<u8>(500 << 20)?.slice(..3)?.to_vec()?, [0; 3]);
        Ok(true)
    };
    let in_host_memory =
        |device: &Device| ["CPU", "llvmpipe", "SwiftShader"].iter().any(|name| device.name().contains(name));
    let specs = Vec::from_iter(
        devices().iter().filter(|device| in_host_memory(device)).map(|device| device.spec().to_owned()),
    );
    let prelude = format!(
        "ulimit -v 4000000 && export MALLOC_ARENA_MAX=1 LP_NUM_THREADS=2 STRIATE_TEST_DEVICES=cpu,{}",
        specs.join(",")
    );
    children::after(prelude.trim_end_matches(','), || {
        for spec in &specs {
            if !fills(&Device::open(spec)?)? {
                report_skip(&format!("full memory on {spec}, whose driver does not report it"));
            }
        }
        Ok(())
    })
}
