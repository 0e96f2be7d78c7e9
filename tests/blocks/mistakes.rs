//! Faults within a block, races, and blocks that a device cannot run.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use striate::{Error, prelude::*};
use striate_tests::*;

#[test]
fn a_fault_in_one_thread_hangs_nothing() {
    /// Each mode goes on for ever unless its fault ends it.
    #[kernel(block = 64)]
    #[allow(clippy::while_immutable_condition, reason = "only a fault ends these loops")]
    fn stuck(b: Block, mode: u32, x: &[u32], out: &mut [u32]) {
        let (t, culprit, mut cells) = (b.thread(), b.index() == 1 && b.thread() == 37, b.shared::<u32, 64>());
        let mut own = t as u32;
        match mode {
            0 => own = x[if culprit { 1 << 30 } else { 0 }],
            1 => cells[t + 64 * culprit as usize] = 1,
            2 => own /= !culprit as u32,
            3 => {
                while culprit {
                    assert!(own < 100, "too far");
                    own += 1;
                }
            }
            4 => {
                while b.index() == 1 {
                    assert!(!culprit || own < 1000, "too late");
                    own += 1;
                    b.sync();
                }
            }
            _ => {
                let mut i = 0;
                while b.index() == 1 && x[i] < 9 {
                    i += 1;
                }
            }
        }
        while b.reduce(culprit, |p, q| p | q) {}
        out[b.index() * 64 + t] = own;
    }
    let causes = [
        "index 1073741824 is out of bounds for `x` (length 3), in item 101",
        "index 101 is out of bounds for an array (length 64), in item 101",
        "division by zero, in item 101",
        "too far, in item 101",
        "too late, in item 101",
        "index 3 is out of bounds for `x` (length 3), in item ",
    ];
    on_devices_and_checked(&[], |device| {
        for (mode, cause) in (0..).zip(causes) {
            let message = fault(stuck::blocks(3).launch(device, mode, &[1; 3], &mut [0; 192]));
            assert!(message.contains(cause), "mode {mode}: {message}");
            let mut out = [9; 64];
            stuck::blocks(1).launch(device, mode, &[1; 3], &mut out)?;
            assert_eq!(out[5], if mode == 0 { 1 } else { 5 });
        }
        Ok(())
    });
}

#[test]
fn a_loop_on_a_value_that_a_fault_lost_ends() {
    /// Thread 0 fetches the stride for all. Without it no loop here would end, or not for hours.
    #[kernel(block = 64)]
    fn strided_sum(b: Block, mode: u32, strides: &[u32], x: &[f32], mailbox: &mut [u32], out: &mut [f32]) {
        let (t, mut stride) = (b.thread(), b.shared::<u32, 1>());
        if t == 0 {
            stride[0] = strides[b.index()];
            mailbox[b.index()] = stride[0];
        }
        b.sync();
        let (mut i, mut sum) = (t, 0.0);
        match mode {
            0 => {
                while i < x.len() {
                    sum += x[i];
                    i += stride[0] as usize;
                }
            }
            1 => {
                let trips = mailbox[b.index()].wrapping_sub(63);
                for _ in 0..trips {
                    for _ in 0..trips {
                        for _ in 0..trips {
                            sum += 4.0 * x[t];
                        }
                    }
                }
            }
            2 => {
                let (step, mut row) = (b.reduce(stride[0], u32::min) as usize, 0);
                while row < x.len() {
                    while i < row + 64 {
                        sum += x[i];
                        i += step;
                    }
                    b.sync();
                    row += step;
                }
            }
            _ => {
                let remainder = |mut p: u32, q: u32| {
                    while p >= q {
                        p -= q;
                    }
                    p + q
                };
                sum = b.inclusive_scan(stride[0], remainder) as f32 / 16.0;
            }
        }
        out[b.index() * 64 + t] = sum;
    }
    on_devices_and_checked(&[], |device| {
        for mode in 0..4 {
            let mut out = [0.0; 128];
            let mut launch = |strides: &[u32]| {
                strided_sum::blocks(2).launch(device, mode, strides, &[1.0; 256], &mut [0; 2], &mut out)
            };
            let message = fault(launch(&[64]));
            assert!(message.ends_with("for `strides` (length 1), in item 64"), "mode {mode}: {message}");
            launch(&[64, 64])?;
            assert_eq!(out, [4.0; 128], "mode {mode}");
        }
        Ok(())
    });
}

#[test]
fn other_items_and_later_launches_do_not_loop_on_what_a_fault_left() {
    /// Item 0 sets the stride, if it is told to. Each item counts the steps to 100.
    #[kernel]
    fn pace(t: Thread, sets: bool, choices: &[u32], stride: &[AtomicU32], steps: &mut u32) {
        if sets && t.index() == 0 {
            stride[0].store(choices[1], Relaxed);
        }
        let (stride, mut gone) = (stride[0].load(Relaxed), 0);
        *steps = 0;
        while gone < 100 {
            gone += stride;
            *steps = steps.wrapping_add(1);
        }
    }
    on_devices_and_checked(&[], |device| {
        let choices = device.upload(&[25])?;
        let mut stride = device.zeros(1)?;
        let mut first = device.zeros(4)?;
        let mut second = device.zeros(4)?;
        // The CPU reports the fault at once, and a GPU at the read.
        let launches = [
            pace::launch(device, true, &choices, &mut stride, &mut first),
            pace::launch(device, false, &choices, &mut stride, &mut second),
        ];
        let on_host = pace::launch(device, false, &choices, &mut stride, &mut [0; 4]);
        let errors = launches.into_iter().filter(Result::is_err).chain([on_host, second.to_vec().map(drop)]);
        errors.for_each(|error| assert!(fault(error).ends_with("for `choices` (length 1), in item 0")));

        stride.fill(0)?;
        pace::launch(device, true, &device.upload(&[0, 25])?, &mut stride, &mut device.zeros(1)?)?;
        pace::launch(device, false, &choices, &mut stride, &mut second)?;
        assert_eq!(second.to_vec()?, [4; 4]);
        Ok(())
    });
}

#[test]
fn checked_finds_a_missing_barrier() -> Outcome {
    #[kernel(block = 8)]
    fn pass_on(b: Block, barriers: [bool; 2], apart: usize, out: &mut [u32]) {
        let (t, mut cells) = (b.thread(), b.shared::<u32, 8>());
        cells[t] = t as u32;
        if barriers[0] {
            b.sync();
        }
        let next = cells[(t + 1) % 8];
        if barriers[1] {
            b.sync();
        }
        cells[t] = next;
        out[b.index() * apart + t] = cells[t];
    }
    let launch = |barriers, apart| pass_on::blocks(2).launch(&checked(), barriers, apart, &mut [0; 16]);
    launch([true, true], 8)?;
    let races = [
        (
            launch([false, true], 8),
            "this reads element 1 of shared memory, which thread 1 writes at line",
            "no `sync()` between, in item 0",
        ),
        (
            launch([true, false], 8),
            "this writes element 0 of shared memory, which thread 7 reads at line",
            "no `sync()` between, in item 0",
        ),
        (
            launch([true, true], 7),
            "this writes element 7 of `out`, which block 0 writes at line",
            ", in item 8",
        ),
    ];
    for (result, start, end) in races {
        let message = fault(result);
        assert!(message.contains(start) && message.ends_with(end), "{message}");
    }
    Ok(())
}

#[test]
fn a_block_past_a_limit_names_it() {
    // `gen-ptx` leaves out a generic kernel, and `ptxas` would refuse this one.
    #[kernel(block = 32)]
    fn roomy<const LEN: usize>(b: Block, out: &mut [u32]) {
        let mut cells = b.shared::<u32, LEN>();
        cells[b.thread() * 1000] = 1;
        b.sync();
        out[b.thread()] = cells[b.thread() * 500];
    }
    on_every_device(|device| {
        let limit = device.limits().max_shared_bytes;
        let mut out = [9; 32];
        match roomy::blocks(1).launch::<60_000>(device, &mut out) {
            Ok(()) => assert!(limit > 240_000 && out[..3] == [1, 0, 1]),
            Err(error) => {
                let numbers = ["needs 240016 bytes of shared memory".into(), format!("allows {limit}")];
                assert!(
                    matches!(error, Error::Unsupported { .. })
                        && numbers.iter().all(|n| error.to_string().contains(n)),
                    "{error}"
                );
            }
        }
        assert_eq!(device.supports(roomy::kernel::<60_000>()), limit > 240_000);
        let error = roomy::blocks(1 << 27).launch::<60_000>(device, &mut out).unwrap_err();
        assert!(
            matches!(error, Error::TooLarge { .. })
                && error.to_string().contains("134217728 blocks of 32 threads"),
            "{error}"
        );
        Ok(())
    });
}
