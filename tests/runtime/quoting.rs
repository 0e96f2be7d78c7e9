//! A failed assertion or a panic shows its values.

use striate::prelude::*;
use striate::{Error, Result};
use striate_tests::{on_devices_and_checked, under_all_limits};

#[track_caller]
fn require_cause(launch: Result<()>, expected: &str, at: usize) {
    let Err(Error::Fault { cause, item, .. }) = launch else { panic!("no fault: {launch:?}") };
    assert_eq!((&*cause, item), (expected, at));
}

#[test]
fn a_message_has_the_values_of_the_item_that_faulted() {
    fn on_the_host(x: i32) -> String {
        x.to_string()
    }
    #[kernel]
    fn picky(x: &i32, y: &f32, table: &[u8], thread: Thread) {
        let (i, odd) = (thread.index(), x & 1 == 1);
        assert!(*x != -1, "{{{x:+}}} at {i} of {}, {:.2}", table.len(), y);
        assert_ne!(x * 2, x + 2);
        assert_eq!((*x == 3).then_some(*y), None, "{} again", i + i + 1);
        assert!(*x != 4, "{} {x} {:?} {}", on_the_host(*x), table, table[i]);
        assert!(*x != 5, "{x} {y} {i} {odd} {} {x:#x}", x + 1);
        debug_assert_eq!([*x, 1].map(|x| x == 7), [false; 2]);
        if *x == 6 {
            panic!("{:?}", (*x - 9, 'c'));
        }
    }
    under_all_limits(&[], |device| {
        let y = Vec::from_iter((0..300).map(|i| i as f32 / 8.0));
        let mut x = [0; 300];
        picky::launch(device, &x, &y, &[1, 2])?;
        for (bad, cause) in [
            (-1, "{-1} at 141 of 2, 17.62"),
            (2, "the assertion `x * 2 != x + 2` failed (left: 4, right: 4)"),
            (3, "283 again (left: Some(17.625), right: None)"),
            (4, "{} 4 {:?} {}"),
            (5, "5 17.625 141 true {} 0x5"),
            (6, "(-3, 'c')"),
        ] {
            x[141] = bad;
            require_cause(picky::launch(device, &x, &y, &[1, 2]), cause, 141);
        }
        Ok(())
    });
}

#[test]
fn what_a_kernel_cannot_show_is_left_as_it_is_written() {
    #[kernel]
    #[derive(Clone, Copy)]
    struct Secret(u32);
    impl std::fmt::Debug for Secret {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            write!(f, "under {}", self.0 + 1)
        }
    }
    #[kernel(scalar)]
    fn guarded(x: &u32, all: &mut [u32]) {
        let (secret, text) = (Secret(*x), "text");
        assert!(*x != 1, "{secret:?} {text} {x:p} {} {}", format!("{x}").len(), secret.0);
        assert_eq!(all[..2], [7, *x], concat!("not", " written out"));
        assert_eq!(all[0], all[2]);
    }
    on_devices_and_checked(&[], |device| {
        for (x, cause) in [
            (1, "{secret:?} {text} {x:p} {} 1"),
            (2, "the assertion `all[..2] == [7, *x]` failed (right: [7, 2])"),
            (8, "the assertion `all[0] == all[2]` failed (left: 7, right: 9)"),
        ] {
            require_cause(guarded::launch(device, &[x], &mut [7, 8, 9]), cause, 0);
        }
        Ok(())
    });
}

#[test]
fn narrow_numbers_keep_their_signs_and_their_lanes() {
    #[kernel]
    fn close(a: &i8, b: &mut i8) {
        let gap = *a as i32 - *b as i32;
        assert!(gap > -200, "{a} is {gap} from {b}");
        *b = *a;
    }
    #[kernel]
    fn silent(a: &i8, b: &mut i8) {
        let gap = *a as i32 - *b as i32;
        assert!(gap > -200);
        *b = *a;
    }
    let plan = |kernel: &Kernel| kernel.explain().lines().next().map(|line| line.replace(kernel.name(), ""));
    assert_eq!(plan(close::kernel()), plan(silent::kernel()));
    on_devices_and_checked(&[], |device| {
        let mut a = [0; 500];
        a[333] = -128;
        require_cause(close::launch(device, &a, &mut [100; 500]), "-128 is -228 from 100", 333);
        Ok(())
    });
}

#[test]
fn wide_numbers_are_shown_from_a_loop() {
    #[kernel]
    fn search(sought: &i64, all: &[i64], scale: f64) {
        for other in all {
            assert_ne!(*sought, -*other, "found");
            assert!(*other != 9 || *sought != 9, "{scale:e} {other}");
        }
    }
    on_devices_and_checked(&["`f64`", "64-bit integers"], |device| {
        let mut all = [1; 100];
        (all[40], all[70]) = (1 << 40, 9);
        let cause = "found (left: -1099511627776, right: -1099511627776)";
        require_cause(search::launch(device, &[0, -1 << 40], &all, 0.1), cause, 1);
        require_cause(search::launch(device, &[9], &all, 1e-300), "1e-300 9", 0);
        Ok(())
    });
}

#[test]
fn so_are_those_of_blocks_and_function_values() {
    #[kernel(block = 8)]
    fn balanced(x: &[u32], block: Block) {
        let own = x[block.index() * 8 + block.thread()];
        let total = block.reduce(own, |a, b| a + b);
        assert!(own * 2 <= total, "{own} of {total}");
        block.sync();
    }
    #[kernel]
    fn map(f: impl Fn(u32) -> u32, x: &mut u32) {
        *x = f(*x);
    }
    let halve = op!(|x: u32| -> u32 {
        assert_eq!(x / 10, 0);
        x / 2
    });
    on_devices_and_checked(&[], |device| {
        let mut x = [1; 24];
        x[13] = 50;
        require_cause(balanced::blocks(3).launch(device, &x), "50 of 57", 13);
        require_cause(
            map::launch(device, halve, &mut x),
            "the assertion `x / 10 == 0` failed (left: 5, right: 0)",
            13,
        );
        Ok(())
    });
}

#[test]
fn code_for_other_programs_keeps_to_a_record_of_four_words() -> Result<()> {
    #[kernel(scalar)]
    fn equal(a: &u32, b: &u32) {
        assert_eq!(a, b);
    }
    let ptx = equal::kernel().ptx("sm_80")?;
    let wgsl = equal::kernel().wgsl()?;
    assert_eq!(ptx.matches("st.global").count(), 3, "{ptx}");
    assert!(wgsl.contains("fn record_fault(site: u32, item") && !wgsl.contains("quoted"), "{wgsl}");
    Ok(())
}
