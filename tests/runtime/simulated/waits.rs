//! What waits for the GPU, and how often.

use super::{counting, double, invert};
use cuda_simulator::control::hold;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::Thread;
use striate::prelude::*;
use striate_kernels::algorithms::reduce;
use striate_tests::children::scenario;
use striate_tests::*;

#[test]
fn uploads_do_not_wait_and_each_keeps_its_own_data() -> Outcome {
    scenario(&[], || {
        let device = Device::open("cuda")?;
        hold(true);
        let lengths = (1..200).chain([3 << 20, 7, 1 << 20]);
        let arrays = Vec::from_iter(lengths.map(|len| random(len, len as u64)));
        let upload = |array: &Vec<u32>| Ok(device.upload(array)?);
        let (buffers, uploading) = counting(|| arrays.iter().map(upload).collect::<Outcome<Vec<_>>>())?;
        assert_eq!((uploading.waits, uploading.copies), (0, 0));
        assert!(uploading.pinned_allocations <= 3, "{uploading:?}");
        for (buffer, array) in buffers.iter().zip(&arrays) {
            assert!(buffer.to_vec()? == *array);
        }
        Ok(())
    })
}

#[test]
fn transfers_use_the_same_host_memory_and_events_again() -> Outcome {
    scenario(&[], || {
        let device = Device::open("cuda")?;
        hold(true);
        let numbers = random(12 << 20, 1);
        let mut buffer = device.allocate(12 << 20)?;
        let mut round_trips = |count| {
            for start in 0..count {
                buffer.slice_mut(start..)?.copy_from(&numbers[..numbers.len() - start])?;
                assert!(buffer.slice(start..)?.to_vec()? == numbers[..numbers.len() - start]);
            }
            Ok(())
        };
        let ((), first) = counting(|| round_trips(1))?;
        let ((), later) = counting(|| round_trips(3))?;
        assert!((2..=5).contains(&first.pinned_allocations), "{first:?}");
        assert_eq!((later.pinned_allocations, later.events), (0, 0));
        Ok(())
    })
}

#[test]
fn a_read_keeps_its_host_memory_until_it_is_both_done_and_dropped() -> Outcome {
    scenario(&[], || {
        let device = Device::open("cuda")?;
        hold(true);
        let mut x = device.upload(&[1, 2, 3])?;
        let kept = x.to_vec_async();
        device.sync()?;
        drop(x.to_vec_async());
        x.copy_from(&[4, 5, 6])?;
        assert_eq!(x.to_vec()?, [4, 5, 6]);
        drop((x, device));
        assert_eq!(kept.wait()?, [1, 2, 3]);
        Ok(())
    })
}

#[test]
fn a_reduction_of_a_buffer_waits_once() -> Outcome {
    scenario(&[], || {
        let device = Device::open("cuda")?;
        hold(true);
        let mut x = device.upload(&[4; 20_000])?;
        // So the outcome of a launch that can fault has to come back too.
        invert::launch(&device, &mut x)?;
        let (sum, reducing) = counting(|| Ok(reduce(&device, &x, 1, op!(|a: u32, b: u32| a + b))?))?;
        assert_eq!((sum, reducing.waits), (25 * 20_000 + 1, 1));
        Ok(())
    })
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

#[test]
fn polls_and_futures_never_wait_in_the_driver() -> Outcome {
    scenario(&[], || {
        let device = Device::open("cuda")?;
        let waker = Waker::from(Arc::new(Unpark(std::thread::current())));
        let (doubled, all) = counting(|| {
            hold(true);
            let mut x = device.upload(&[1, 2])?;
            double::launch(&device, &mut x)?;
            let mut read = std::pin::pin!(x.to_vec_async());
            let mut poll = || read.as_mut().poll(&mut Context::from_waker(&waker));
            assert!(!device.poll()? && poll().is_pending());
            hold(false);
            loop {
                match poll() {
                    Poll::Ready(doubled) => return Ok(doubled?),
                    Poll::Pending => std::thread::park(),
                }
            }
        })?;
        assert_eq!((doubled, all.waits), (vec![2, 4], 0));
        assert!(device.poll()?);
        Ok(())
    })
}
