//! Faults follow the data: to what is computed from it, until that is overwritten, and nowhere else.

use striate::{Error, prelude::*};
use striate_tests::*;

#[kernel]
fn invert(x: &i32, out: &mut i32) {
    *out = 100 / *x;
}

#[kernel]
fn add(a: &i32, b: &i32, out: &mut i32) {
    *out = *a + *b;
}

#[kernel]
fn set_first(out: &mut [i32]) {
    out[0] = 1;
}

/// A buffer that a faulted launch wrote. On a GPU, nothing has looked at the outcome yet.
fn broken(device: &Device) -> Outcome<Buffer<i32>> {
    let mut out = device.zeros(4)?;
    despite_fault(invert::launch(device, &device.upload(&[1, 2, 0, 4])?, &mut out))?;
    Ok(out)
}

/// The CPU reports a fault at once, and a GPU later.
fn despite_fault(result: striate::Result<()>) -> striate::Result<()> {
    result.or_else(|error| if matches!(error, Error::Fault { .. }) { Ok(()) } else { Err(error) })
}

#[track_caller]
fn assert_broken(buffer: &Buffer<i32>) {
    assert!(fault(buffer.to_vec()).ends_with("division by zero, in item 2"));
}

#[test]
fn a_fault_passes_through_launches_copies_and_views() {
    on_devices_and_checked(&[], |device| {
        let sound = device.upload(&[1; 4])?;
        let [mut sum, mut copy, mut part] = [(); 3].map(|()| device.zeros(4).unwrap());
        let source = broken(device)?;
        despite_fault(add::launch(device, &sound, &source, &mut sum))?;
        despite_fault(copy.copy_from(&sum))?;
        despite_fault(part.slice_mut(1..2)?.copy_from(&copy.slice(3..)?))?;
        [&part, &copy, &sum, &source].into_iter().for_each(assert_broken);
        assert!(fault(part.cast::<u8>()?.slice(..1)?.to_vec()).contains("`invert`"));
        assert!(source.try_clone().and_then(|clone| clone.to_vec()).is_err());
        assert_eq!(sound.to_vec()?, [1; 4]);
        Ok(())
    });
}

#[test]
fn a_fault_crosses_devices_and_leaves_host_memory_as_it_was() {
    on_every_device(|device| {
        let mut there = checked().zeros(4)?;
        let mut host = [7; 4];
        fault(there.copy_from(&broken(device)?));
        assert_broken(&there);
        fault(broken(device)?.read_into(&mut host));
        fault(add::launch(device, &broken(device)?, &[1; 4], &mut host));
        assert_eq!(host, [7; 4]);
        Ok(())
    });
}

#[test]
fn only_a_whole_overwrite_or_clear_fault_ends_it() {
    on_devices_and_checked(&[], |device| {
        let ones = device.upload(&[1; 4])?;
        let mut partly = broken(device)?;
        partly.slice_mut(1..)?.fill(5)?;
        partly.slice_mut(..3)?.copy_from(&[6; 3])?;
        add::launch(device, &ones.slice(..2)?, &ones.slice(2..)?, &mut partly.slice_mut(2..)?)?;
        set_first::over(1).launch(device, &mut partly)?;
        assert_broken(&partly);
        partly.clear_fault();
        assert_eq!(partly.to_vec()?, [1, 6, 2, 2]);

        type Overwrite<'a> = &'a dyn Fn(&mut Buffer<i32>) -> striate::Result<()>;
        let overwrites: [Overwrite<'_>; 5] = [
            &|out| out.fill(2),
            &|out| out.copy_from(&[2; 4]),
            &|out| out.copy_from(&device.upload(&[2; 4])?),
            &|out| out.slice_mut(..)?.cast::<[i32; 2]>()?.fill([2, 2]),
            &|out| add::launch(device, &ones, &ones, out),
        ];
        for overwrite in overwrites {
            let mut out = broken(device)?;
            overwrite(&mut out)?;
            assert_eq!(out.to_vec()?, [2; 4]);
        }
        Ok(())
    });
}

#[test]
fn a_refused_launch_neither_makes_nor_ends_one() {
    on_every_device(|device| {
        let mut out = broken(device)?;
        let short = device.upload(&[1; 3])?;
        assert!(matches!(invert::launch(device, &short, &mut out), Err(Error::LengthMismatch { .. })));
        assert_broken(&out);
        drop(out);
        assert_eq!(device.zeros::<i32>(4)?.to_vec()?, [0; 4]);
        Ok(())
    });
}

#[test]
fn sync_reports_a_fault_once_and_not_those_that_follow_from_it() {
    on_every_device(|device| {
        let zeros = device.zeros(4)?;
        let [mut first, mut second] = [(); 2].map(|()| device.zeros(4).unwrap());
        let queued = invert::launch(device, &zeros, &mut first);
        despite_fault(invert::launch(device, &first, &mut second))?;
        fault(queued.and_then(|()| first.to_vec()));
        device.sync()?;
        fault(invert::launch(device, &zeros, &mut first).and_then(|()| device.sync()));
        device.sync()?;
        fault(second.to_vec());
        Ok(())
    });
}

/// Three times as many as the ring of records holds.
#[test]
fn one_fault_among_thousands_of_unread_launches_is_kept_apart() {
    on_every_device(|device| {
        let ones = device.upload(&[1; 4])?;
        let mut sound = device.zeros(4)?;
        let mut carrier = device.upload(&[1; 4])?;
        let mut other = device.zeros(4)?;
        for turn in 0..4000 {
            invert::launch(device, &ones, &mut sound)?;
            if turn == 1500 {
                carrier = broken(device)?;
            }
            despite_fault(invert::launch(device, &carrier, &mut other))?;
            despite_fault(add::launch(device, &sound, &other, &mut carrier))?;
            if turn < 1500 {
                carrier.slice_mut(1..)?.fill(1)?;
                carrier.slice_mut(..1)?.fill(1)?;
            }
        }
        assert_eq!(sound.to_vec()?, [100; 4]);
        assert_broken(&carrier);
        Ok(())
    });
}

#[test]
fn threads_that_write_halves_of_a_buffer_lose_no_fault() {
    on_every_device(|device| {
        for faulty in [0, 1] {
            let mut out = device.zeros(8)?;
            let halves: [_; 2] = out.split_at_mut(4)?.into();
            std::thread::scope(|scope| {
                for (number, mut half) in halves.into_iter().enumerate() {
                    scope.spawn(move || {
                        let divisors =
                            [[1; 4], [1, 2, 0, 4]].map(|divisors| device.upload(&divisors).unwrap());
                        for turn in 0..100 {
                            let divisors = &divisors[usize::from(number == faulty && turn == 50)];
                            despite_fault(invert::launch(device, divisors, &mut half)).unwrap();
                        }
                    });
                }
            });
            assert_broken(&out);
        }
        Ok(())
    });
}
