//! The async forms give what the blocking ones do elsewhere.

use crate::{look_up, on_every_device};
use browser_harness::next_turn;
use js_sys::futures::JsFuture;
use std::time::Duration;
use striate::prelude::*;
use striate_tests::{Outcome, fault, random};

#[kernel]
fn step(x: &mut u32) {
    *x = x.wrapping_mul(3) ^ 1;
}

async fn yield_now() {
    JsFuture::from(next_turn()).await.expect("it is never rejected");
}

#[test]
async fn the_devices_are_two_cpu_levels_and_webgpu() -> Outcome {
    let devices = Device::all_async().await;
    assert_eq!(Vec::from_iter(devices.iter().map(Device::spec)), ["cpu:simd128", "cpu:scalar", "wgpu"]);
    assert_eq!(Device::cpu().name(), "CPU (WebAssembly SIMD)");
    assert!(devices[2].name().contains("software"), "{}", devices[2].name());
    assert_eq!(Device::best_async().await?.spec(), "cpu:simd128", "a software adapter is passed over");
    for spec in ["cuda", "vulkan"] {
        let error = Device::open_async(spec).await.unwrap_err().to_string();
        assert!(error.contains("a browser has no"), "{error}");
    }
    Ok(())
}

#[test]
async fn a_read_gives_the_elements_as_they_were_when_it_was_asked_for() -> Outcome {
    on_every_device(async |device| {
        // The last takes several staging buffers each way.
        for len in [0, 1, 1000, 1_500_001] {
            let mut expected = random(len, 1);
            let mut x = device.upload(&expected)?;
            let before = x.to_vec_async();
            step::launch(device, &mut x)?;
            let mut after = vec![0; len];
            let mut copy = Device::cpu().zeros(len)?;
            x.read_into_async(&mut after).await?;
            copy.copy_from_async(&x).await?;
            assert!(before.await? == expected);
            expected.iter_mut().for_each(step);
            assert!(after == expected && copy.to_vec()? == expected);
        }
        Ok(())
    })
    .await
}

#[test]
async fn a_frame_loop_can_poll() -> Outcome {
    on_every_device(async |device| {
        let mut x = device.upload(&[5; 100])?;
        step::launch(device, &mut x)?;
        while !device.poll()? {
            yield_now().await;
        }
        let read = x.to_vec_async();
        while !read.is_ready() {
            yield_now().await;
        }
        assert_eq!(read.wait()?, [14; 100]);
        Ok(())
    })
    .await
}

#[test]
async fn launches_are_timed() -> Outcome {
    on_every_device(async |device| {
        let mut x = device.zeros(1 << 22)?;
        let took = device.time_async(|| step::launch(device, &mut x)).await?;
        assert!(Duration::ZERO < took && took < Duration::from_secs(60), "{took:?}");
        assert_eq!(x.slice(..2)?.to_vec_async().await?, [1, 1]);
        Ok(())
    })
    .await
}

#[test]
async fn a_fault_reaches_reads_checks_and_syncs() -> Outcome {
    let device = &Device::open_async("wgpu").await?;
    let table = device.upload(&[7, 8])?;
    let indices = device.upload(&[0, 1, 2])?;
    let (mut out, expected) =
        (device.zeros(3)?, "index 2 is out of bounds for `table` (length 2), in item 2");
    look_up::launch(device, &table, &indices, &mut out)?;
    assert!(fault(device.sync_async().await).ends_with(expected));
    step::launch(device, &mut out)?;
    assert!(fault(out.check_fault_async().await).ends_with(expected));
    assert!(fault(out.to_vec_async().await).ends_with(expected));

    look_up::launch(device, &table, &[1, 0, 1], &mut out)?;
    assert_eq!(out.to_vec_async().await?, [8, 7, 8]);
    Ok(device.sync_async().await?)
}

/// Elsewhere a launch waits once 4,096 have outcomes that are not known.
#[test]
async fn any_number_of_launches_that_can_fault_are_queued_without_yielding() -> Outcome {
    let device = &Device::open_async("wgpu").await?;
    let successors = device.upload(&Vec::from_iter(1..=10_000))?;
    let bad = device.upload(&[10_000])?;
    let mut here = device.zeros(1)?;
    let mut next = device.zeros(1)?;
    let mut spoilt = device.zeros(1)?;
    for launch in 0..9000 {
        look_up::launch(device, &successors, &here, &mut next)?;
        std::mem::swap(&mut here, &mut next);
        if launch == 5000 {
            look_up::launch(device, &successors, &bad, &mut spoilt)?;
        }
    }
    assert_eq!(here.to_vec_async().await?, [9000]);
    assert!(fault(spoilt.to_vec_async().await).contains("index 10000 is out of bounds"));
    Ok(device.sync_async().await?)
}

#[test]
async fn a_read_that_is_awaited_learns_that_the_device_is_lost() -> Outcome {
    let device = &Device::open_async("wgpu").await?;
    let read = device.upload(&[1, 2, 3])?.to_vec_async();
    striate::__private::testing::stage(device, striate::__private::testing::InjectedFailure::Loss);
    assert!(matches!(read.await, Err(striate::Error::DeviceLost { .. })));
    Ok(())
}

#[test]
async fn a_fault_that_nothing_reads_reaches_the_console() -> Outcome {
    let script = |body: &str| {
        js_sys::Function::new_no_args(body).call0(&Default::default()).expect("it does not throw")
    };
    script("globalThis.before = console.error; console.error = line => globalThis.heard = line");
    let device = Device::open_async("wgpu").await?;
    look_up::launch(&device, &[1], &[5], &mut device.zeros(1)?)?;
    drop(device);
    let mut heard = None;
    for _ in 0..10_000 {
        heard = script("return globalThis.heard").as_string();
        if heard.is_some() {
            break;
        }
        yield_now().await;
    }
    script("console.error = globalThis.before");
    assert!(heard.as_ref().is_some_and(|line| line.contains("never read: kernel `look_up`")), "{heard:?}");
    Ok(())
}

#[test]
async fn the_library_has_async_forms_and_refuses_the_others() -> Outcome {
    use striate_kernels::algorithms::{reduce, reduce_async, select, select_async};
    on_every_device(async |device| {
        let x = device.upload(&Vec::from_iter(0..5000u32))?;
        let add = op!(|a: u32, b: u32| a + b);
        let is_round = op!(|x: u32| x.is_multiple_of(2000));
        assert_eq!(reduce_async(device, &x, 0, add).await?, 4999 * 2500);
        assert_eq!(select_async(device, &x, is_round).await?.to_vec_async().await?, [0, 2000, 4000]);
        let blocking = [
            (reduce(device, &x, 0, add).err(), "`reduce_async`"),
            (select(device, &x, is_round).err(), "`select_async`"),
        ];
        for (error, instead) in blocking {
            assert_eq!(
                error.is_some_and(|error| error.to_string().contains(instead)),
                device.kind().is_gpu()
            );
        }
        Ok(())
    })
    .await
}
