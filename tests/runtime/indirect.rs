//! Launches whose count is in a buffer.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use striate::{Error, prelude::*};
use striate_tests::*;

#[kernel]
fn keep_odd(x: &u32, kept: &mut [u32], count: &[AtomicU32]) {
    if *x % 2 == 1 {
        kept[count[0].fetch_add(1, Relaxed) as usize] = *x;
    }
}

#[kernel]
fn triple(x: &u32, out: &mut u32) {
    *out = x.wrapping_mul(3);
}

#[kernel]
fn from_the_end(t: Thread, out: &mut u8) {
    *out = (t.count() - t.index()) as u8;
}

#[kernel(block = 32)]
fn block_sums(b: Block, x: &[u32], sums: &mut [u32]) {
    let total = b.reduce(x[b.index() * 32 + b.thread()], |p, q| p + q);
    if b.thread() == 0 {
        sums[b.count() - 1 - b.index()] = total;
    }
}

#[kernel]
fn invert(x: &mut u32) {
    *x = 60 / *x;
}

/// It ends only if each `next` leads to zero.
#[kernel]
fn walk(next: &[u32], at: &mut u32) {
    while *at != 0 {
        *at = next[*at as usize];
    }
}

#[test]
fn a_kernel_decides_how_many_items_the_next_one_has() {
    under_all_limits(&[], |device| {
        let x = Vec::from_iter(random(700, 3).into_iter().map(|x| x % 1000));
        let mut kept = device.zeros(700)?;
        let mut count = device.zeros(1)?;
        let mut out = device.upload(&[1; 700])?;
        keep_odd::launch(device, &device.upload(&x)?, &mut kept, &mut count)?;
        triple::indirect(&count, 700).launch(device, &kept, &mut out)?;

        let mut expected = Vec::from_iter(x.iter().filter(|x| *x % 2 == 1).map(|x| 3 * x));
        let mut out = out.to_vec()?;
        let odd = expected.len();
        out[..odd].sort();
        expected.sort();
        expected.resize(700, 1);
        assert_eq!(out, expected);
        Ok(())
    });
}

#[test]
fn it_means_a_launch_of_that_many_on_the_first_elements() {
    under_all_limits(&[], |device| {
        const MOST: usize = 9001;
        for count in [0, 1, 3, 1023, 1024, 4097, MOST] {
            let mut expected = vec![0xee; MOST];
            from_the_end::launch(&Device::cpu(), &mut expected[..count])?;
            let counts = device.upload(&[99_999, count as u32])?;
            let mut out = device.upload(&[0xee; MOST])?;
            let mut on_host = [0xee; MOST];
            let mut by_host = device.upload(&[0xee; MOST])?;
            from_the_end::indirect(&counts.slice(1..)?, MOST).launch(device, &mut out)?;
            from_the_end::indirect(&counts.slice(1..)?, MOST).launch(device, &mut on_host)?;
            from_the_end::indirect(&[count as u32], MOST).launch(device, &mut by_host)?;
            assert!(
                out.to_vec()? == expected && on_host[..] == expected && by_host.to_vec()? == expected,
                "{count}"
            );
        }
        Ok(())
    });
}

#[test]
fn a_block_kernel_counts_blocks() {
    under_all_limits(&[], |device| {
        // The blocks that do not run would be out of bounds.
        let x = device.upload(&Vec::from_iter(0..96))?;
        let mut sums = device.zeros(4)?;
        block_sums::indirect(&device.upload(&[3])?, 50).launch(device, &x, &mut sums)?;
        assert_eq!(sums.to_vec()?, [2544, 1520, 496, 0]);
        let launch = block_sums::indirect(&device.upload(&[4])?, 50).launch(device, &x, &mut sums);
        assert!(fault(launch.and_then(|()| sums.to_vec())).contains("out of bounds for `x`"));
        Ok(())
    });
}

#[test]
fn a_count_past_the_limit_is_a_fault_that_names_the_launch() {
    under_all_limits(&[], |device| {
        for most in [10, 0] {
            let count = device.upload(&[11])?;
            let mut x = device.upload(&vec![5; most])?;
            let launch = invert::indirect(&count, most).launch(device, &mut x);
            let line = line!() - 1;
            let expected = format!(
                "kernel `invert` at {}:{line}: the count in the buffer is 11, and the launch allows at most {most}, in item {most}",
                file!()
            );
            assert_eq!(fault(launch.and_then(|()| device.sync())), expected);
            assert_eq!(fault(x.to_vec()), expected);
            x.clear_fault();
            assert_eq!(x.to_vec()?, vec![5; most]);
        }
        Ok(())
    });
}

#[test]
fn faults_pass_through_the_count_and_stay_on_what_is_not_overwritten() {
    under_all_limits(&[], |device| {
        let mut count = device.upload(&[0])?;
        let mut out = device.zeros(4)?;
        let two = device.upload(&[2])?;
        let x = device.upload(&[1, 2, 0, 0])?;
        _ = invert::launch(device, &mut count);
        _ = triple::indirect(&count, 4).launch(device, &x, &mut out);
        assert!(fault(out.to_vec()).contains("kernel `invert`"));
        triple::indirect(&two, 4).launch(device, &x, &mut out)?;
        fault(out.to_vec());

        out.copy_from(&x)?;
        invert::indirect(&two, 4).launch(device, &mut out)?;
        assert_eq!(out.to_vec()?, [60, 30, 0, 0]);
        let launch = invert::indirect(&device.upload(&[3])?, 4).launch(device, &mut out);
        assert!(fault(launch.and_then(|()| out.to_vec())).ends_with("division by zero, in item 2"));
        Ok(())
    });
}

#[test]
fn loops_do_not_run_on_what_a_queued_fault_has_left() {
    under_all_limits(&[], |device| {
        for is_indirect in [false, true] {
            // `invert` faults, and so leaves a cycle. The launches between fill more than a segment of the limited ring.
            let mut next = device.upload(&[0, 60, 0])?;
            let mut at = device.upload(&[1; 4])?;
            let mut other = device.upload(&[6])?;
            _ = invert::launch(device, &mut next);
            for _ in 0..300 {
                invert::launch(device, &mut other)?;
                _ = invert::launch(device, &mut next.slice_mut(..0)?);
            }
            next.slice_mut(..2)?.fill(1)?;
            let launch = match is_indirect {
                true => walk::indirect(&device.upload(&[4])?, 4).launch(device, &next, &mut at),
                false => walk::launch(device, &next, &mut at),
            };
            assert!(fault(launch.and_then(|()| at.to_vec())).contains("kernel `invert`"));

            // Another buffer's fault stops nothing.
            let mut sound = device.upload(&[61, 30, 61])?;
            let mut at = device.upload(&[1; 4])?;
            _ = invert::launch(device, &mut device.zeros(1)?);
            invert::launch(device, &mut sound)?;
            walk::launch(device, &sound, &mut at)?;
            assert_eq!(at.to_vec()?, [0; 4]);
            _ = device.sync();
        }
        Ok(())
    });
}

#[test]
fn a_count_that_makes_no_sense_is_refused() {
    on_every_device(|device| {
        let mut x = device.upload(&[5; 4])?;
        let error = invert::indirect(&device.zeros(2)?, 4).launch(device, &mut x).unwrap_err();
        assert!(
            matches!(error, Error::LengthMismatch { .. }) && error.to_string().contains("this has 2"),
            "{error}"
        );
        let error = invert::indirect(&[1], 5).launch(device, &mut x).unwrap_err();
        assert!(matches!(error, Error::LengthMismatch { .. }), "{error}");
        let error = invert::indirect(&checked().upload(&[1])?, 4).launch(device, &mut x).unwrap_err();
        assert!(
            matches!(error, Error::WrongDevice { .. }) && error.to_string().contains("`count`"),
            "{error}"
        );
        assert_eq!(x.to_vec()?, [5; 4]);
        Ok(())
    });
}
