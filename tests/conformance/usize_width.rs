//! A kernel's `usize` has 32 bits, and never silently so.

use striate::prelude::*;
use striate_tests::*;

#[test]
#[cfg_attr(target_family = "wasm", ignore = "it compares with a plain function whose `usize` has 64 bits")]
fn sums_differences_and_comparisons_are_those_of_the_host() {
    #[kernel]
    fn beyond(x: &u32, out: &mut u32) {
        let (i, big) = (*x as usize, 0xffff_fff0);
        let (mut drifting, step) = (i, (*x as i32 % 3 - 1) as usize);
        for _ in 0..3 {
            drifting = drifting.wrapping_add(step).wrapping_add(i);
        }
        let tests = (i.wrapping_sub(1) < 5) as u32
            | ((i + big > big) as u32) << 1
            | ((i + big - big == i) as u32) << 2
            | ((step <= big + 15) as u32) << 3
            | ((drifting < big) as u32) << 4
            | ((!i > big + 15) as u32) << 5;
        *out = tests
            ^ ((i + big).min(big + 3)
                ^ i.wrapping_sub(7).max(2)
                ^ (i.wrapping_sub(1) & 0xff00)
                ^ i >> (i & 63)) as u32;
    }
    agree!(beyond);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "it compares with a plain function whose `usize` has 64 bits")]
fn a_cast_to_64_bits_keeps_the_high_word() {
    #[kernel]
    fn widen(x: &u32, out: &mut u64) {
        let i = *x as usize;
        *out = if i > 5 { (i + i) as u64 } else { i.wrapping_sub(2) as u64 };
    }
    check!(widen, [u32::MAX, 1, 3] => [0x1_ffff_fffe, u64::MAX, 1], needs "64-bit integers");
}

#[test]
fn what_cannot_be_exact_is_a_fault() {
    #[kernel]
    fn overflow(pick: u32, x: &u32, out: &mut u32) {
        let i = *x as usize;
        let results = (
            if pick == 0 { i * i } else { 0 },
            if pick == 1 { i << 16 } else { 0 },
            if pick == 2 { (i + 0xffff_0000) / 3 } else { 0 },
            if pick == 3 { (0xffff - i) as f32 as usize } else { 0 },
            if pick == 4 { (*x as f32 * 65536.0) as usize } else { 0 },
            if pick == 5 { 1 << (i >> 11) } else { 0 },
        );
        *out = (results.0 | results.1 | results.2 | results.3 | results.4 | results.5) as u32;
    }
    on_every_device(|device| {
        for pick in 0..6 {
            let mut x = [0xffff; 200];
            let mut found = [0; 200];
            let mut expected = 0;
            overflow::launch(device, pick, &x, &mut found)?;
            overflow(pick, &0xffff, &mut expected);
            assert_eq!(found, [expected; 200], "case {pick}");
            x[133] = 0x1_0000;
            let message = fault(overflow::launch(device, pick, &x, &mut found));
            assert!(message.contains("32 bits") && message.ends_with("item 133"), "case {pick}: {message}");
        }
        Ok(())
    });
}

#[test]
fn a_u64_that_does_not_fit_is_a_fault_even_as_an_index() {
    #[kernel]
    fn far(table: &[u32], at: &u64, out: &mut u32) {
        *out = table[*at as usize];
    }
    on_devices_with(&["64-bit integers"], |device| {
        let mut out = [0];
        far::launch(device, &[5, 6], &[1], &mut out)?;
        assert_eq!(out, [6]);
        assert!(fault(far::launch(device, &[5, 6], &[(1 << 32) + 1], &mut out)).contains("32 bits"));
        Ok(())
    });
}

#[test]
#[cfg_attr(target_pointer_width = "32", ignore = "it needs a 64-bit `usize`")]
fn an_argument_that_does_not_fit_is_refused() {
    #[kernel]
    fn fill(value: usize, out: &mut u32) {
        *out = value as u32;
    }
    on_every_device(|device| {
        let error = fill::launch(device, 1 << 32, &mut [0]).unwrap_err();
        assert!(
            matches!(error, striate::Error::TooLarge { .. })
                && error.to_string().contains("`value` is 4294967296"),
            "{error}"
        );
        Ok(())
    });
}

#[test]
fn ordinary_index_arithmetic_is_proved_free_of_faults() -> Outcome {
    #[kernel]
    fn counting(t: Thread, limit: usize, out: &mut u32) {
        let mut i = 0;
        while i < limit && t.x() + 1 < t.width() {
            *out += (i / 2 + t.index() % 3) as u32;
            i += 1;
        }
    }
    assert!(!counting::kernel().ptx("sm_80")?.contains("fault"));
    Ok(())
}

#[test]
fn a_product_in_a_branch_that_is_not_taken_is_no_fault() {
    #[kernel]
    fn guarded(x: &u32, out: &mut u32) {
        let (wide, signed) = (*x as usize, *x as i32 as isize);
        let square = if wide < 1000 { wide * wide } else { 7 };
        let cube = if (-99..99).contains(&signed) { signed * signed * signed } else { -1 };
        *out = (square / 3) as u32 ^ cube as u32;
    }
    agree!(guarded);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "it compares with a plain function whose `usize` has 64 bits")]
fn bits_are_counted_in_a_number_that_fits() {
    #[kernel]
    fn bits(x: &u32, out: &mut [u32; 3]) {
        let n = *x as usize;
        *out = [(n + 1).ilog2(), n.count_ones(), n.trailing_zeros()];
    }
    check!(bits, [0, 12, 1 << 31] => [[0, 0, 64], [3, 2, 2], [31, 1, 31]]);
    on_devices_and_checked(&[], |device| {
        assert!(fault(bits::launch(device, &[u32::MAX], &mut [[0; 3]])).contains("32 bits"));
        Ok(())
    });
}
