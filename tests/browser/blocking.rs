//! A call that would wait for the GPU is refused, and names what to use. On the CPU nothing waits.

use crate::look_up;
use std::fmt::Debug;
use striate::{Error, prelude::*};
use striate_tests::Outcome;

#[track_caller]
fn assert_points_to<T: Debug>(result: striate::Result<T>, instead: &str) {
    match result {
        Err(Error::Unsupported { message, .. }) => {
            assert!(message.contains("a browser cannot block") && message.contains(instead), "{message}");
        }
        other => panic!("expected a refusal that names {instead}, found {other:?}"),
    }
}

#[test]
async fn opening_a_gpu_names_the_async_form() {
    assert_points_to(Device::best(), "`Device::best_async`");
    assert_points_to(Device::best_for(&[look_up::kernel()]), "`Device::best_for_async`");
    assert_points_to(Device::open("wgpu"), "`Device::open_async`");
    assert_eq!(Vec::from_iter(Device::all().iter().map(Device::spec)), ["cpu:simd128", "cpu:scalar"]);
}

#[test]
async fn each_wait_names_the_async_form_and_changes_nothing() -> Outcome {
    let device = &Device::open_async("wgpu").await?;
    let other = Device::open_async("wgpu").await?;
    let mut x = device.upload(&[1, 2])?;
    let mut on_host = [9, 9];
    let mut on_cpu = Device::cpu().upload(&on_host)?;
    let mut on_other = other.upload(&on_host)?;
    assert_points_to(x.to_vec(), "`to_vec_async`");
    assert_points_to(x.read_into(&mut on_host), "`read_into_async`");
    assert_points_to(on_cpu.copy_from(&x), "`copy_from_async`");
    assert_points_to(on_other.copy_from(&x), "`copy_from_async`");
    assert_points_to(x.check_fault(), "`check_fault_async`");
    assert_points_to(device.sync(), "`sync_async`");
    assert_points_to(device.time(|| x.fill(0)), "`time_async`");
    assert_points_to(x.to_vec_async().wait(), "await");
    assert_points_to(look_up::launch(device, &x, &[1, 0], &mut on_host), "`to_vec_async`");

    assert_eq!(x.to_vec_async().await?, [1, 2]);
    assert_eq!([on_host.to_vec(), on_cpu.to_vec()?, on_other.to_vec_async().await?], [[9, 9]; 3]);
    Ok(())
}

#[test]
async fn the_blocking_forms_work_on_the_cpu() -> Outcome {
    let device = &Device::open("cpu")?;
    let mut out = device.zeros(2)?;
    device.time(|| look_up::launch(device, &[7, 8], &[1, 0], &mut out))?;
    device.sync()?;
    out.check_fault()?;
    assert_eq!(out.to_vec()?, [8, 7]);
    Ok(())
}
