//! What would panic in Rust is an error, and it follows the data.

use striate::{Error, prelude::*};
use striate_tests::*;

#[kernel]
fn divide(by: &i32, x: &mut i32) {
    *x /= *by;
}

#[kernel]
fn copy(x: &i32, out: &mut i32) {
    *out = *x;
}

#[test]
fn a_fault_names_its_line_cause_and_item_wherever_the_item_is() {
    on_every_device(|device| {
        for (len, item) in [(1, 0), (70, 69), (5000, 1029), (5000, 4999), (400_000, 333_333)] {
            for (x, by, cause) in
                [(1, 0, "division by zero"), (i32::MIN, -1, "the division `MIN / -1` overflows")]
            {
                let mut divisors = vec![-1; len];
                let mut dividends = vec![5; len];
                (divisors[item], dividends[item]) = (by, x);
                let error = divide::launch(device, &divisors, &mut dividends).unwrap_err();
                assert_eq!(
                    error.to_string(),
                    format!("kernel `divide` at {}:8: {cause}, in item {item}", file!())
                );
                assert!(matches!(error, Error::Fault { item: found, line: 8, .. } if found == item));
            }
        }
        Ok(())
    });
}

#[test]
fn every_kind_of_access_is_checked_and_stays_inside_its_buffer() {
    #[kernel]
    fn stray(t: Thread, pick: u32, input: &[u32], out: &mut [u32]) {
        let i = t.index();
        if pick == 0 {
            out[i + 1] = 1;
        } else if pick == 1 {
            out[i] = input[i - 1];
        } else if pick == 2 {
            out[i * i % 101] = 1;
        } else if pick == 3 && i == 40 {
            out[i] = input[input.len()];
        } else if pick == 4 {
            let _unused = input[i + 1];
        } else if pick == 5 {
            let _never_written = &mut out[i + 1];
        }
    }
    on_every_device(|device| {
        let endings = [
            "index 100 is out of bounds for `out` (length 100), in item 99",
            "index 4294967295 is out of bounds for `input` (length 100), in item 0",
            "index 100 is out of bounds for `out` (length 100), in item",
            "index 100 is out of bounds for `input` (length 100), in item 40",
            "index 100 is out of bounds for `input` (length 100), in item 99",
            "index 100 is out of bounds for `out` (length 100), in item 99",
        ];
        for (pick, ending) in (0..).zip(endings) {
            let mut memory = [7; 300];
            let message = fault(stray::over(100).launch(device, pick, &[1; 100], &mut memory[100..200]));
            assert!(message.contains(ending), "{message}");
            assert!(memory[..100] == [7; 100] && memory[200..] == [7; 100]);
        }
        Ok(())
    });
}

#[test]
fn a_fault_ends_a_loop_that_nothing_else_would() {
    #[kernel]
    fn chase(next: &[u32], at: &mut u32) {
        loop {
            *at = next[*at as usize];
        }
    }
    on_every_device(|device| {
        assert!(fault(chase::launch(device, &[1, 2, 9], &mut [0; 2000])).contains("index 9"));
        Ok(())
    });
}

#[test]
fn a_fault_stays_on_its_buffers_until_they_are_overwritten_or_cleared() {
    on_every_device(|device| {
        let good = device.upload(&[5, 0])?;
        let mut broken = device.upload(&[1, 1])?;
        let mut derived = device.zeros(2)?;
        let mut unrelated = device.zeros(2)?;
        // On a GPU these are only queued; on the CPU each gives the fault at once.
        let launches =
            [divide::launch(device, &good, &mut broken), copy::launch(device, &broken, &mut derived)];
        assert!(launches.iter().all(|launch| launch.is_ok() != device.spec().starts_with("cpu")));
        copy::launch(device, &good, &mut unrelated)?;
        assert_eq!((unrelated.to_vec()?, good.to_vec()?), (vec![5, 0], vec![5, 0]));

        let copied = broken.try_clone().and_then(|copy| copy.to_vec());
        let on_host = copy::launch(device, &derived, &mut [0; 2]).map(|()| Vec::new());
        for read in [derived.to_vec(), broken.to_vec(), broken.to_vec(), copied, on_host] {
            assert!(fault(read).starts_with("kernel `divide`"));
        }
        device.sync()?;

        copy::launch(device, &good, &mut derived)?;
        assert_eq!(derived.to_vec()?, [5, 0]);
        fault(divide::launch(device, &[1, 1], &mut broken));
        broken.clear_fault();
        assert_eq!(broken.to_vec()?.len(), 2);
        Ok(())
    });
}

#[test]
fn sync_reports_a_fault_that_nothing_read_even_after_many_launches() {
    on_every_device(|device| {
        let ones = device.upload(&[1; 3])?;
        let zeros = device.zeros(3)?;
        let mut fine = device.upload(&[8; 3])?;
        let first = divide::launch(device, &zeros, &mut device.zeros(3)?);
        for _ in 0..600 {
            divide::launch(device, &ones, &mut fine)?;
        }
        assert_eq!(fine.to_vec()?, [8; 3]);
        assert!(fault(first.and_then(|()| device.sync())).contains("division by zero"));
        device.sync()?;
        Ok(())
    });
}

#[test]
fn panics_and_failed_assertions_are_faults_with_their_messages() {
    #[kernel]
    fn picky(x: &u32, out: &mut u32) {
        assert!(*x != 1, "unlucky number");
        assert!(*x != 2);
        assert_eq!((*x == 3, 0), (false, 0));
        assert_ne!(x, &4, "{x} is taken");
        *out = match *x {
            5 => panic!("five"),
            6 => unreachable!(),
            7 => x.checked_sub(8).unwrap(),
            8 => x.checked_sub(9).expect("too small"),
            9 => 0.clamp(*x, 3),
            10 => (0..9).step_by(*x as usize - 10).sum(),
            _ => 1,
        };
    }
    on_every_device(|device| {
        let causes = [
            "unlucky number",
            "the assertion `*x != 2` failed",
            "the assertion `(*x == 3, 0) == (false, 0)` failed (left: (true, 0), right: (false, 0))",
            "4 is taken (left: 4, right: 4)",
            "five",
            "`unreachable!` was reached",
            "`unwrap` found `None`",
            "too small",
            "the bounds of `clamp` are out of order",
            "the step of `step_by` is zero",
        ];
        let mut x = [0; 100];
        let mut out = [0; 100];
        picky::launch(device, &x, &mut out)?;
        assert_eq!(out, [1; 100]);
        for (number, cause) in (1..).zip(causes) {
            x[41] = number;
            let message = fault(picky::launch(device, &x, &mut out));
            assert!(message.ends_with(&format!(": {cause}, in item 41")), "{message}");
        }
        Ok(())
    });
}

#[test]
fn a_debug_assertion_is_not_run() {
    #[kernel]
    fn trusting(x: &mut u32) {
        debug_assert!(*x > 0);
        *x += 1;
    }
    on_every_device(|device| {
        let mut x = [0];
        trusting::launch(device, &mut x)?;
        assert_eq!(x, [1]);
        Ok(())
    });
}
