//! Errors after which a context does no more work.

use super::{double, doubles_on};
use cuda_simulator::control::{Lasting, fail};
use striate::cudarc::driver::CudaContext;
use striate::{Error, prelude::*};
use striate_kernels::linear::saxpy;
use striate_tests::children::scenario;
use striate_tests::*;

/// The codes of which `cuda.h` says that the context or the process cannot go on, or that data is corrupt.
const FATAL: [u32; 17] = [4, 214, 220, 226, 700, 702, 709, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911];

/// The message of a call that must have found its device lost.
#[track_caller]
fn loss<T: std::fmt::Debug>(result: striate::Result<T>) -> String {
    match result {
        Err(error @ Error::DeviceLost { .. }) => error.to_string(),
        other => panic!("expected a lost device, found {other:?}"),
    }
}

#[test]
fn a_launch_is_only_queued_and_a_lost_device_is_an_error() -> Outcome {
    scenario(&[("REWRITE", r"st\.global\.f32 \[(%rd\d+)\]=>st.global.f32 [${1}+4096]")], || {
        let device = Device::open("cuda")?;
        let x = device.zeros(1)?;
        let mut y = device.zeros(1)?;
        saxpy::launch(&device, 1.0, &x, &mut y)?;
        for result in [device.sync(), y.to_vec().map(drop), device.zeros::<u8>(1).map(drop)] {
            assert!(matches!(result, Err(Error::DeviceLost { .. })), "{result:?}");
        }
        Ok(())
    })
}

/// Stages an error, and requires every use of a device to give the same loss.
fn is_lost_by(code: u32, lasting: Lasting) -> Outcome {
    let device = Device::open("cuda")?;
    let queue = device.new_queue()?;
    let mut x = device.upload(&[1, 2])?;
    let read = x.to_vec_async();
    let stream = device.cuda_stream()?;
    fail(code, lasting);
    let first = loss(x.fill(0));
    assert!(read.is_ready());
    let later = [
        loss(read.wait()),
        loss(x.to_vec()),
        loss(double::launch(&queue, &mut x)),
        loss(x.with_cuda(&stream, |_| ())),
        loss(device.zeros::<u32>(2)),
        loss(device.timestamp()),
        loss(device.poll()),
        loss(device.sync()),
    ];
    assert!(later.iter().all(|message| *message == first), "{first} {later:?}");
    Ok(())
}

#[test]
fn every_sticky_error_loses_the_device() -> Outcome {
    // Each is staged for one call too, so that the code alone has to tell.
    scenario(&[], || {
        FATAL
            .into_iter()
            .try_for_each(|code| is_lost_by(code, Lasting::Context).and(is_lost_by(code, Lasting::OneCall)))
    })
}

#[test]
fn any_other_error_loses_the_device_only_if_it_stays() -> Outcome {
    scenario(&[], || {
        // UNKNOWN, MPS_RPC_FAILURE and OPERATING_SYSTEM.
        for code in [999, 806, 304] {
            is_lost_by(code, Lasting::Context)?;
            let device = Device::open("cuda")?;
            let mut x = device.upload(&[1, 2])?;
            fail(code, Lasting::OneCall);
            assert!(matches!(x.fill(0), Err(Error::Driver { .. })));
            assert_eq!(x.to_vec()?, [1, 2]);
        }
        Ok(())
    })
}

#[test]
fn a_lost_gpu_opens_again_only_once_nothing_holds_its_context() -> Outcome {
    scenario(&[], || {
        let device = Device::open("cuda")?;
        let application = CudaContext::new(0)?;
        let buffer = device.upload(&[1u8])?;
        fail(700, Lasting::Context);
        let message = loss(device.sync());
        for words in ["CUDA_ERROR_ILLEGAL_ADDRESS", "Restart the process", "all its devices and buffers"] {
            assert!(message.contains(words), "{message}");
        }
        assert_eq!(loss(Device::from_cuda(&application.default_stream())), message);
        for holder in [Box::new(device) as Box<dyn Send>, Box::new(buffer), Box::new(application)] {
            assert_eq!(loss(Device::open("cuda")), message);
            assert_ne!(Device::best()?.spec(), "cuda");
            drop(holder);
        }
        doubles_on(&Device::open("cuda")?)
    })
}

#[test]
fn a_gpu_that_is_lost_for_the_whole_process_says_so_when_it_is_opened() -> Outcome {
    scenario(&[], || {
        is_lost_by(719, Lasting::Process)?;
        let message = loss(Device::open("cuda"));
        assert!(
            message.contains("CUDA_ERROR_LAUNCH_FAILED") && message.contains("Restart the process"),
            "{message}"
        );
        Ok(())
    })
}
