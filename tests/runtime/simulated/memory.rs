//! Memory that runs out, and when it is given back.

use super::{counting, double};
use cuda_simulator::control::hold;
use striate::{Error, prelude::*};
use striate_kernels::{algorithms::sort, linear::saxpy};
use striate_tests::children::scenario;
use striate_tests::*;

#[test]
fn running_out_of_memory_loses_nothing_and_dropping_frees_it() -> Outcome {
    scenario(&[("MEMORY", "1131072")], || {
        let device = Device::open("cuda")?;
        let kept = device.upload(&[7.0f32; 150_000])?;
        let mut host = vec![1.0; 150_000];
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
fn idle_memory_is_given_back_before_an_allocation_fails() -> Outcome {
    // The fault records take 256 KiB of it.
    scenario(&[("MEMORY", "1196608")], || {
        let device = Device::open("cuda")?;
        // The last is too large only once it is rounded up for the pool.
        for len in [300_000, 500_000, 700_000, 100_000, 930_000] {
            assert!(device.upload(&vec![3u8; len])?.to_vec()? == vec![3; len]);
        }
        Ok(())
    })
}

#[test]
fn memory_that_queued_work_still_uses_is_waited_for_before_an_allocation_fails() -> Outcome {
    scenario(&[("MEMORY", "1131072")], || {
        let device = Device::open("cuda")?;
        hold(true);
        let large = device.upload(&vec![5u8; 700_000])?;
        let mut small = device.zeros(3)?;
        small.copy_from(&large.slice(..3)?)?;
        drop(large);
        assert_eq!(device.zeros::<u8>(800_000)?.slice(..2)?.to_vec()?, [0, 0]);
        assert_eq!(small.to_vec()?, [5; 3]);
        Ok(())
    })
}

#[test]
fn transfers_work_with_little_or_no_page_locked_memory_and_a_full_gpu() -> Outcome {
    let case = || {
        let device = Device::open("cuda")?;
        let numbers = random(5 << 20, 1);
        let mut buffer = device.allocate(5 << 20)?;
        let mut rest = Vec::new();
        for len in (8..26).rev().map(|bits| 1 << bits) {
            rest.extend(std::iter::from_fn(|| device.allocate::<u8>(len).ok()));
        }
        assert!(matches!(device.allocate::<u8>(1), Err(Error::OutOfMemory { .. })));
        buffer.copy_from(&numbers)?;
        let later = buffer.to_vec_async();
        buffer.slice_mut(..2)?.copy_from(&[1, 2])?;
        assert!(buffer.slice(2..)?.to_vec()? == numbers[2..] && later.wait()? == numbers);
        assert_eq!(buffer.slice(..2)?.to_vec()?, [1, 2]);
        Ok(())
    };
    ["0", "9000000"]
        .into_iter()
        .try_for_each(|pinned| scenario(&[("MEMORY", "30000000"), ("PINNED", pinned)], case))
}

#[test]
fn a_free_does_not_wait_and_happens_once_the_gpu_is_idle() -> Outcome {
    scenario(&[], || {
        let device = Device::open("cuda")?;
        // More than the pool keeps.
        let mut large = device.allocate::<u32>(80 << 20)?;
        double::launch(&device, &mut large.slice_mut(..10)?)?;
        hold(true);
        let ((), dropping) = counting(|| {
            drop(large);
            Ok(())
        })?;
        assert_eq!((dropping.waits, dropping.frees, dropping.launches), (0, 0, 0));
        let ((), waiting) = counting(|| Ok(device.sync()?))?;
        assert_eq!((waiting.frees, waiting.launches), (1, 1));
        let (_, when_idle) = counting(|| Ok(device.allocate::<u32>(80 << 20).map(drop)?))?;
        assert_eq!((when_idle.allocations, when_idle.frees), (1, 1));
        Ok(())
    })
}

#[test]
fn a_free_does_not_wait_for_work_on_other_memory() -> Outcome {
    scenario(&[], || {
        let device = Device::open("cuda")?;
        let large = device.allocate::<u32>(80 << 20)?;
        let stream = device.cuda_stream()?;
        device.sync()?;
        hold(true);
        let _applications = stream.alloc_zeros::<u8>(1)?;
        let ((), dropping) = counting(|| {
            drop(large);
            Ok(())
        })?;
        assert_eq!((dropping.waits, dropping.frees), (0, 0));
        stream.synchronize()?;
        assert_eq!(counting(|| Ok(device.allocate::<u8>(1)?))?.1.frees, 1);
        Ok(())
    })
}

#[test]
fn a_device_that_is_dropped_frees_all_its_memory() -> Outcome {
    scenario(&[], || {
        let _keeps_the_context = Device::open("cuda")?;
        let ((), all) = counting(|| {
            let device = Device::open("cuda")?;
            Ok(double::launch(&device.new_queue()?, &mut device.upload(&[1, 2])?)?)
        })?;
        assert!(all.launches == 1 && all.allocations > 0 && all.frees == all.allocations, "{all:?}");
        Ok(())
    })
}

#[test]
fn a_sort_reads_its_keys_in_one_launch_and_moves_them_in_one_for_each_byte() -> Outcome {
    scenario(&[], || {
        let device = Device::open("cuda")?;
        let mut keys = device.upload(&random(5000, 1))?;
        let mut sorted = || sort(&device, &mut keys).and_then(|()| device.sync());
        sorted()?;
        let ((), counts) = counting(|| Ok(sorted()?))?;
        assert_eq!(counts.launches, 1 + 4);
        Ok(())
    })
}

#[test]
fn a_scan_and_a_selection_take_one_launch_each() -> Outcome {
    use striate_kernels::algorithms::{inclusive_scan, select_into};
    scenario(&[], || {
        let device = Device::open("cuda")?;
        let x = device.upload(&random(40_000, 1))?;
        let mut sums = device.zeros(x.len())?;
        let mut kept = device.zeros(x.len())?;
        let mut count = device.zeros(1)?;
        let ((), counts) = counting(|| {
            inclusive_scan(&device, &x, &mut sums, op!(|a: u32, b: u32| a ^ b))?;
            select_into(&device, &sums, &mut kept, &mut count, op!(|x: u32| x % 2 == 0))?;
            Ok(device.sync()?)
        })?;
        assert_eq!((counts.launches, counts.waits), (2, 1));
        Ok(())
    })
}

#[test]
fn a_large_sort_allocates_and_frees_nothing_after_the_first() -> Outcome {
    // It is too much to interpret, so it is only queued, and every kernel fails at once if something waits for it.
    scenario(&[("REWRITE", r"mov\.u32 (%r\d+), %ctaid\.x=>div.u32 ${1}, 1, 0")], || {
        let device = Device::open("cuda")?;
        // The scratch memory for these is more than a pool keeps with nothing in use.
        let mut keys = device.allocate::<u32>(72 << 20)?;
        hold(true);
        let ((), first) = counting(|| Ok(sort(&device, &mut keys)?))?;
        let ((), later) = counting(|| Ok((0..3).try_for_each(|_| sort(&device, &mut keys))?))?;
        assert!(first.allocations > 0 && first.frees == 0, "{first:?}");
        assert_eq!((later.allocations, later.frees, later.waits), (0, 0, 0));
        Ok(())
    })
}
