//! Streams and memory that are shared with cudarc.

use super::{counting, double, invert};
use cuda_simulator::control::hold;
use std::panic::{AssertUnwindSafe, catch_unwind};
use striate::cudarc::driver::{CudaContext, DevicePtr, result};
use striate::{Error, prelude::*};
use striate_tests::children::scenario;
use striate_tests::*;

#[test]
fn launches_go_on_the_applications_stream_which_outlives_the_device() -> Outcome {
    scenario(&[], || {
        let context = CudaContext::new(0)?;
        for stream in [context.default_stream(), context.new_stream()?] {
            let device = Device::from_cuda(&stream)?;
            assert!(device.spec() == "cuda" && device.cuda_stream()? == stream);
            hold(true);
            double::launch(&device, &mut device.upload(&[1, 2])?)?;
            assert_eq!(counting(|| Ok(stream.synchronize()?))?.1.launches, 1);
            assert!(device.new_queue()?.cuda_stream()? != stream);
            let kept = stream.clone_htod(&[3u32, 4])?;
            drop(device);
            assert_eq!(stream.clone_dtoh(&kept)?, [3, 4]);
        }
        Ok(())
    })
}

#[test]
fn a_devices_stream_outlives_it() -> Outcome {
    scenario(&[], || {
        let stream = Device::open("cuda")?.new_queue()?.cuda_stream()?;
        assert_eq!(stream.clone_dtoh(&stream.clone_htod(&[3u32, 4])?)?, [3, 4]);
        Ok(())
    })
}

#[test]
fn the_threads_current_context_is_left_as_it_was() -> Outcome {
    scenario(&[("DEVICES", "2")], || {
        let stays = |expected| -> Outcome {
            let device = Device::open("cuda")?;
            let mut x = device.upload(&[1])?;
            let time = device.timestamp()?;
            double::launch(&device.new_queue()?, &mut x)?;
            assert_eq!((x.to_vec()?, result::ctx::get_current()?), (vec![2], expected));
            drop((device, x, time));
            assert_eq!(result::ctx::get_current()?, expected);
            Ok(())
        };
        stays(None)?;
        stays(Some(CudaContext::new(1)?.cu_ctx()))
    })
}

#[test]
fn a_slice_becomes_a_buffer_with_no_copy_after_the_work_of_any_stream() -> Outcome {
    scenario(&[], || {
        // The device has a `CudaContext` of its own, which knows nothing of the application's.
        let device = Device::open("cuda")?;
        let context = CudaContext::new(0)?;
        hold(true);
        let own = context.default_stream();
        // cudarc records no events until there is a second stream.
        for has_second in [false, true] {
            let writer = if has_second { context.new_stream()? } else { own.clone() };
            let mut slice = own.alloc_zeros::<u32>(3)?;
            writer.memcpy_htod(&[1, 2, 3], &mut slice)?;
            let address = slice.device_ptr(&writer).0;
            let (mut x, taking) = counting(|| Ok(Buffer::from_cuda(&device, slice)?))?;
            assert_eq!((taking.allocations, taking.waits), (0, 0));
            double::launch(&device, &mut x)?;
            assert_eq!(x.to_vec()?, [2, 4, 6]);
            assert_eq!(x.with_cuda(&own, |x| x.device_ptr(&own).0)?, address);
        }
        assert!(Buffer::<u32>::from_cuda(&device, context.default_stream().null()?)?.is_empty());
        Ok(())
    })
}

#[test]
fn a_slice_is_freed_after_our_work_with_no_wait_and_never_pooled() -> Outcome {
    scenario(&[], || {
        let device = Device::open("cuda")?;
        let stream = CudaContext::new(0)?.new_stream()?;
        hold(true);
        let x = Buffer::from_cuda(&device, stream.clone_htod(&[7u32; 64])?)?;
        let copy = x.try_clone()?;
        let (_next, dropping) = counting(|| {
            drop(x);
            Ok(device.zeros::<u32>(64)?)
        })?;
        assert_eq!((dropping.waits, dropping.frees, dropping.allocations), (0, 0, 1));
        assert_eq!(counting(|| Ok(stream.synchronize()?))?.1.frees, 1);
        assert_eq!(copy.to_vec()?, [7; 64]);
        Ok(())
    })
}

#[kernel]
fn reverse(t: Thread, from: &[u8], to: &mut u8) {
    *to = from[from.len() - 1 - t.index()];
}

#[test]
fn nothing_past_the_end_of_a_slice_is_touched() -> Outcome {
    scenario(&[], || {
        let device = Device::open("cuda")?;
        for len in [1, 6, 7, 4099] {
            let mut x = Buffer::from_cuda(&device, device.cuda_stream()?.alloc_zeros::<u8>(len)?)?;
            x.fill(3)?;
            x.slice_mut(len - 1..)?.fill(5)?;
            let mut y = Buffer::from_cuda(&device, device.cuda_stream()?.alloc_zeros::<u8>(len)?)?;
            reverse::launch(&device, &x, &mut y)?;
            assert_eq!(y.to_vec()?, [vec![5], vec![3; len - 1]].concat());
        }
        Ok(())
    })
}

#[test]
fn cudarc_reads_and_writes_a_view_in_order_with_every_queue() -> Outcome {
    scenario(&[], || {
        let device = Device::open("cuda")?;
        let context = CudaContext::new(0)?;
        let other = device.new_queue()?;
        let own = device.cuda_stream()?;
        let third = context.new_stream()?;
        let fourth = context.new_stream()?;
        hold(true);
        for (lent_to, user) in [(&own, &own), (&third, &third), (&third, &fourth)] {
            let source = user.clone_htod(&[10u32, 20])?;
            let mut seen = user.alloc_zeros::<u32>(2)?;
            let (x, lending) = counting(|| {
                let mut x = device.upload(&[1, 2, 3, 4])?;
                double::launch(&other, &mut x)?;
                x.slice(2..)?.with_cuda(lent_to, |back| user.memcpy_dtod(back, &mut seen))??;
                double::launch(&other, &mut x)?;
                x.slice_mut(1..3)?.with_cuda_mut(lent_to, |middle| user.memcpy_dtod(&source, middle))??;
                double::launch(&other, &mut x)?;
                Ok(x)
            })?;
            assert_eq!((lending.waits, lending.frees), (0, 0));
            assert_eq!((x.to_vec()?, user.clone_dtoh(&seen)?), (vec![8, 20, 40, 32], vec![6, 8]));
        }
        Ok(())
    })
}

#[test]
fn a_loan_ends_in_order_even_if_the_borrower_panics() -> Outcome {
    scenario(&[], || {
        let device = Device::open("cuda")?;
        let stream = CudaContext::new(0)?.default_stream();
        hold(true);
        let mut x = device.upload(&[1u32, 2])?;
        let borrow = || x.with_cuda_mut(&stream, |x| panic!("after {:?}", stream.memset_zeros(x)));
        assert!(catch_unwind(AssertUnwindSafe(borrow)).is_err());
        assert_eq!(x.to_vec()?, [0, 0]);
        Ok(())
    })
}

#[test]
fn a_known_fault_is_given_in_place_of_a_loan() -> Outcome {
    scenario(&[], || {
        let stream = CudaContext::new(0)?.new_stream()?;
        let device = Device::from_cuda(&stream)?;
        hold(true);
        let mut x = Buffer::from_cuda(&device, stream.clone_htod(&[4, 0])?)?;
        invert::launch(&device, &mut x)?;
        // Nothing is known yet, and the loan does not hide it.
        x.with_cuda_mut(&stream, |x| stream.memset_zeros(x))??;
        let found = fault(x.check_fault());
        assert!(found.ends_with("division by zero, in item 1"), "{found}");
        assert_eq!(fault(x.slice(..1)?.with_cuda(&stream, |_| panic!("it was lent"))), found);
        assert_eq!(fault(x.with_cuda_mut(&stream, |_| panic!("it was lent"))), found);
        x.clear_fault();
        assert_eq!(x.with_cuda(&stream, |x| stream.clone_dtoh(x))??, [0, 0]);
        Ok(())
    })
}

#[test]
#[expect(unsafe_code, reason = "it tests the one function that is unsafe")]
fn a_device_pointer_becomes_a_buffer_and_stays_the_applications() -> Outcome {
    scenario(&[], || {
        let stream = CudaContext::new(0)?.new_stream()?;
        let device = Device::from_cuda(&stream)?;
        let other = device.new_queue()?;
        hold(true);
        let slice = stream.clone_htod(&[1u32; 68])?;
        let address = slice.device_ptr(&stream).0;
        // SAFETY: the slice outlives the work, and is next used on the stream after `sync`. What lies outside it is refused.
        let at = |pointer, len| unsafe { Buffer::<u32>::from_cuda_pointer(&device, pointer, len) };
        double::launch(&other, &mut at(address + 8, 64)?)?;
        let _not_from_the_pool = device.zeros::<u32>(64)?;
        assert_eq!(counting(|| Ok(device.sync()?))?.1.frees, 0);
        assert_eq!(stream.clone_dtoh(&slice)?, [&[1; 2][..], &[2; 64], &[1; 2]].concat());

        assert!(matches!(at(0, 1), Err(Error::InvalidArgument { .. })));
        assert!(matches!(at(address + 4, 1), Err(Error::Unsupported { .. })));
        assert!(matches!(at(address, usize::MAX), Err(Error::TooLarge { .. })));
        assert!(at(0, 0)?.is_empty());
        Ok(())
    })
}

#[test]
fn the_wrong_context_device_or_stream_is_an_error() -> Outcome {
    scenario(&[("DEVICES", "2")], || {
        let cuda = Device::open("cuda")?;
        let cpu = Device::cpu();
        let stream = CudaContext::new(1)?.new_stream()?;
        for (result, words) in [
            (
                Buffer::from_cuda(&cuda, stream.alloc_zeros::<u8>(1)?).map(drop),
                "slice belongs to a CUDA context on GPU 1",
            ),
            (cuda.zeros::<u8>(1)?.with_cuda(&stream, |_| ()), "stream belongs to a CUDA context on GPU 1"),
            (Buffer::from_cuda(&cpu, stream.alloc_zeros::<u8>(1)?).map(drop), "runs on CUDA"),
            (cpu.zeros::<u8>(1)?.with_cuda_mut(&stream, |_| ()), "runs on CUDA"),
            (cpu.cuda_stream().map(drop), "runs on CUDA"),
        ] {
            let error = result.unwrap_err();
            assert!(
                matches!(error, Error::WrongDevice { .. }) && error.to_string().contains(words),
                "{error}"
            );
        }
        let per_thread = Device::from_cuda(&stream.context().per_thread_stream());
        assert!(matches!(per_thread, Err(Error::Unsupported { .. })));
        assert_eq!(Device::from_cuda(&stream)?.spec(), "cuda:1");
        Ok(())
    })
}
