//! The `checked` device: what it finds, and that it finds nothing in a correct kernel.

use striate::{Error, prelude::*};
use striate_tests::*;

/// Asserts a finding with this word in its cause, on a line of this file that holds `code`, and gives
/// its item.
#[track_caller]
fn finding(error: &Error, name: &str, word: &str, code: &str) -> usize {
    let Error::Fault { kernel, file, line, item, cause, .. } = error else { panic!("no fault: {error}") };
    assert!(is_finding(error) && cause.contains(word), "{error}");
    assert_eq!((kernel.as_str(), file.as_str()), (name, file!()));
    let source = include_str!("checked.rs").lines().nth(*line as usize - 1).expect("the line exists");
    assert!(source.contains(code), "{error}, but that line is `{source}`");
    *item
}

#[test]
fn it_opens_by_name_only() -> Outcome {
    assert_eq!(Device::open("checked")?.spec(), "checked");
    assert!(Device::all().iter().all(|device| device.spec() != "checked"));
    Ok(())
}

#[test]
fn an_overflow_is_found_and_the_results_still_wrap() -> Outcome {
    #[kernel]
    fn risky(pick: u32, x: &i32, out: &mut i32) {
        *out = match pick {
            0 => *x + 100,
            1 => *x - 100,
            2 => *x * 3,
            3 => -*x,
            4 => x.abs(),
            5 => x.pow(3),
            6 => 1 << *x,
            7 => (77u8 >> *x) as i32,
            8 => (*x as u8 + 200) as i32,
            9 => (*x as u32 - 1) as i32,
            _ => (*x as i16 * 300) as i32,
        };
    }
    // Each with the last operand that fits and the first that does not.
    let cases = [
        ("*x + 100", i32::MAX - 100, i32::MAX - 99),
        ("*x - 100", i32::MIN + 100, i32::MIN + 99),
        ("*x * 3", i32::MAX / 3, i32::MAX / 3 + 1),
        ("-*x", i32::MIN + 1, i32::MIN),
        ("x.abs()", i32::MIN + 1, i32::MIN),
        ("x.pow(3)", -1290, -1291),
        ("1 << *x", 31, 32),
        ("77u8 >> *x", 7, 8),
        ("u8 + 200", 55, 56),
        ("u32 - 1", 1, 0),
        ("i16 * 300", -109, -110),
    ];
    for (pick, (code, fits, overflows)) in (0..).zip(cases) {
        let mut x = [fits; 100];
        let mut found = [0; 100];
        let mut expected = [0; 100];
        risky::launch(&checked(), pick, &x, &mut found)?;
        (x[41], found) = (overflows, [0; 100]);
        let error = risky::launch(&checked(), pick, &x, &mut found).expect_err(code);
        assert_eq!(finding(&error, "risky", "overflow", code), 41);
        x.iter().zip(&mut expected).for_each(|(x, out)| risky(pick, x, out));
        assert_eq!(found, expected, "{code}");
    }
    Ok(())
}

#[test]
fn a_new_nan_is_found_but_one_that_was_passed_in_is_not() -> Outcome {
    #[kernel]
    fn invalid(pick: u32, x: &f32, out: &mut f32) {
        *out = match pick {
            0 => 0.0 / *x,
            1 => *x - f32::INFINITY,
            2 => *x * 0.0,
            3 => x.sqrt(),
            4 => 5.0 % *x,
            5 => x.ln(),
            _ => x.asin(),
        };
    }
    let cases = [
        ("0.0 / *x", 0.0),
        ("*x - f32::INFINITY", f32::INFINITY),
        ("*x * 0.0", f32::NEG_INFINITY),
        ("x.sqrt()", -1.0),
        ("5.0 % *x", 0.0),
        ("x.ln()", -1.0),
        ("x.asin()", 2.0),
    ];
    for (pick, (code, bad)) in (0..).zip(cases) {
        let mut x = [1.0; 100];
        let mut found = [0.0; 100];
        x[7] = f32::NAN;
        invalid::launch(&checked(), pick, &x, &mut found)?;
        (x[63], found) = (bad, [f32::NAN; 100]);
        let error = invalid::launch(&checked(), pick, &x, &mut found).expect_err(code);
        assert_eq!(finding(&error, "invalid", "NaN", code), 63);
        assert_eq!(Vec::from_iter((0..100).filter(|&i| found[i].is_nan())), [7, 63], "{code}");
    }
    Ok(())
}

#[test]
fn a_race_is_found_with_both_of_its_items() -> Outcome {
    #[kernel]
    fn relay(t: Thread, from: &u32, to: &u32, cells: &mut [u32], done: &mut u32) {
        cells[*to as usize] = cells[*from as usize] + 1;
        *done = t.index() as u32;
    }
    // Item `i` reads cell `100 + i` and writes cell `i`, but for one change.
    let launch = |item: usize, read: u32, written: u32| {
        let mut from = Vec::from_iter(100..200);
        let mut to = Vec::from_iter(0..100);
        let mut done = [0; 100];
        (from[item], to[item]) = (read, written);
        let outcome = relay::launch(&checked(), &from, &to, &mut [0; 200], &mut done);
        assert!(done.into_iter().eq(0..100), "every item runs");
        outcome
    };
    // Two items may read one cell, and an item may write the cell that it read.
    launch(73, 126, 73)?;
    launch(73, 173, 173)?;
    for (item, read, written) in [(73, 173, 26), (73, 26, 73), (26, 73, 26), (73, 173, 126)] {
        let error = launch(item, read, written).unwrap_err();
        assert!([26, 73].contains(&finding(&error, "relay", "race", "cells[*to as usize]")), "{error}");
        let message = error.to_string();
        assert!(["26", "73", "`cells`"].iter().all(|word| message.contains(word)), "{message}");
    }
    Ok(())
}

#[test]
fn a_debug_assertion_is_run_and_other_faults_are_no_findings() -> Outcome {
    #[kernel]
    fn wary(table: &[u32], x: &mut u32) {
        debug_assert!(*x != 1, "one is too few");
        debug_assert_ne!(*x, 2);
        *x = 60 / table[*x as usize];
    }
    let table = [5, 1, 1, 0];
    for (x, words) in [(1, "one is too few"), (2, "*x != 2"), (3, "division by zero"), (4, "out of bounds")] {
        let error = wary::launch(&checked(), &table, &mut [0, 0, x, 0]).unwrap_err();
        assert!(
            matches!(error, Error::Fault { item: 2, .. }) && error.to_string().contains(words),
            "{error}"
        );
        assert!(x < 3 || !is_finding(&error), "{error}");
    }
    let mut x = [0];
    wary::launch(&checked(), &table, &mut x)?;
    assert_eq!(x, [12]);
    Ok(())
}

#[test]
fn methods_that_say_how_they_overflow_raise_no_alarm() {
    #[kernel]
    fn deliberate(x: &[i32; 2], out: &mut [i32; 12]) {
        let [a, b] = *x;
        let (p, q) = (a as u32, b as u32);
        *out = [
            a.wrapping_add(b) ^ a.wrapping_sub(b) ^ a.wrapping_mul(b),
            a.wrapping_neg() ^ b.wrapping_abs() ^ a.wrapping_pow(q % 9),
            a.wrapping_shl(q) ^ a.wrapping_shr(q) ^ a.rotate_left(q) ^ a.rotate_right(q),
            a.saturating_add(b) ^ a.saturating_sub(b) ^ a.saturating_mul(b),
            a.checked_add(b).unwrap_or(1) ^ a.checked_sub(b).unwrap_or(2) ^ a.checked_mul(b).unwrap_or(4),
            a.checked_neg().unwrap_or(1) ^ a.checked_div(b).unwrap_or(2) ^ a.checked_shl(q).unwrap_or(4),
            (a.abs_diff(b) ^ a.unsigned_abs() ^ p.div_ceil(q | 1)) as i32,
            a.rem_euclid(b.max(1)) ^ a.div_euclid(b.max(1)) ^ a.wrapping_div(b | 1),
            ((a as u8).saturating_mul(b as u8) ^ (a as i8).wrapping_sub(b as i8) as u8) as i32,
            // Bits that are shifted out are no overflow, and neither is what an item skips.
            (a << 31) ^ if p >= q { (p - q) as i32 } else { 0 },
            (p.max(u32::MAX - 2)..=u32::MAX).count() as i32 + (p.min(2)..3).rev().step_by(2).count() as i32,
            (a as f32 * 4.0) as i32 ^ p.is_power_of_two() as i32,
        ];
    }
    let edges = [0, 1, -1, 2, 31, 32, 200, 46_341, i32::MAX, i32::MIN];
    as_plain!(deliberate(), edges.map(|a| edges.map(|b| [a, b])).concat());
}
