//! Closures, and iterators over ranges and slices.

use striate::prelude::*;
use striate_tests::*;

#[test]
fn closures_capture_by_reference_or_by_move_and_return_early() {
    #[kernel]
    fn capture(x: &u32, out: &mut u32) {
        let mut total = x % 10;
        let before = move |k: u32| total * k;
        let mut add = |(a, b): (u32, u32), twice: bool| -> u32 {
            total += a;
            if !twice {
                return 1;
            }
            total += b;
            2
        };
        let steps = add((*x, 3), x & 1 == 1) + add((5, x >> 4), x & 2 == 2);
        let twice_over = |k| before(before(k));
        *out = total ^ twice_over(steps);
    }
    agree!(capture, finds "`+` overflows");
}

#[test]
fn adapters_on_ranges_give_rusts_items_in_rusts_order() {
    #[kernel]
    fn walk(x: &u32, out: &mut u32) {
        let (n, k) = (x % 13, (x >> 4) as usize % 4);
        let mut note = |item: u32| *out = *out * 31 + item + 1;
        (2..n).rev().for_each(&mut note);
        (0..n + 1).step_by(k + 1).rev().for_each(&mut note);
        (n as i32 - 9..3).rev().step_by(3).for_each(|i| note(i as u32));
        (0..n).skip(k).take(5).enumerate().for_each(|(i, item)| note(i as u32 * 100 + item));
        for (a, (i, b)) in (n as u8..9).zip((k..6).enumerate().rev()) {
            if b == 4 {
                continue;
            }
            note(a as u32 + (10 * i + 100 * b) as u32);
        }
        (0..n).map(|i| i * i).filter(|square| square % 3 != 1).rev().for_each(&mut note);
    }
    agree!(walk, finds "`+` overflows");
}

#[test]
fn adapters_reach_the_ends_of_their_types() {
    #[kernel]
    fn ends(x: &u32, out: &mut u32) {
        let top = (u32::MAX - x % 3..=u32::MAX).rev().fold(0, |sum, i| sum * 10 + i % 10);
        let whole = (i8::MIN..=i8::MAX).step_by(*x as usize % 90 + 40).map(i32::from).sum::<i32>();
        let words = (0..=u32::MAX).rev().step_by(1 << 30).skip(*x as usize % 6).count();
        *out = top ^ (whole as u32) << 12 ^ (words as u32) << 28;
    }
    agree!(ends);

    #[kernel]
    fn long(x: &u32, out: &mut u64) {
        *out =
            (0..u64::MAX).rev().skip(*x as usize).step_by(3).take(2).zip(1..9u64).map(|(a, b)| !a * b).sum();
    }
    check!(long, [0, 5] => [9, 24], needs "64-bit integers");
}

#[test]
fn any_and_all_stop_at_the_deciding_item() {
    #[kernel]
    fn decide(x: &u32, out: &mut u32) {
        let (mut calls, numbers) = (0, 2..x % 30);
        let composite = (2..x % 30).any(|d| {
            calls += 1;
            (x % 30).is_multiple_of(d)
        });
        let small = (0..x % 7).all(|i| {
            calls += 100;
            i < 3
        });
        *out = calls * 4
            + composite as u32 * 2
            + small as u32
            + numbers.clone().product::<u32>()
            + numbers.count() as u32;
    }
    agree!(decide, finds "`*` overflows");
}

#[test]
fn slices_iterate_whole_and_in_step() {
    #[kernel]
    fn polynomial(coefficients: &[f32], weights: &[u8], x: &f32, out: &mut f32) {
        let value = coefficients.iter().rev().fold(0.0, |sum, c| sum * x + c);
        let dot: f32 = coefficients.iter().zip(weights).map(|(&c, &w)| c * w as f32).sum();
        *out = value + dot + coefficients.iter().copied().filter(|c| c > x).map(f32::abs).sum::<f32>();
        for weight in weights {
            *out += *weight as f32;
        }
    }
    on_every_device(|device| {
        let x: Vec<f32> = (0..100).map(|i| (i % 9 - 4) as f32).collect();
        for (coefficients, weights) in
            [(&[][..], &[][..]), (&[2.0], &[3, 4]), (&[1.0, -2.0, 0.0, 3.0], &[5, 6, 7])]
        {
            let mut found = [0.0; 100];
            let mut expected = [0.0; 100];
            polynomial::launch(device, coefficients, weights, &x, &mut found)?;
            x.iter().zip(&mut expected).for_each(|(x, out)| polynomial(coefficients, weights, x, out));
            assert_eq!(found, expected);
        }
        Ok(())
    });
}

#[test]
fn each_item_writes_its_own_stripe_through_iter_mut() {
    #[kernel]
    fn stripes(t: Thread, out: &mut [u32]) {
        for (i, element) in out.iter_mut().enumerate().skip(t.index()).step_by(t.count()) {
            *element += i as u32;
        }
    }
    on_every_device(|device| {
        for len in [0, 50, 1000] {
            let mut out = vec![1; len];
            stripes::over(70).launch(device, &mut out)?;
            assert!(out.into_iter().eq(1..=len as u32), "length {len}");
        }
        Ok(())
    });
}

#[test]
fn adapters_after_a_filter_or_a_map_count_the_items_that_reach_them() {
    #[kernel]
    fn counted(x: &u32, out: &mut u32) {
        let (n, mut calls) = (*x % 23, 0);
        let odd = |i: &u32| (*i ^ *x) & 1 == 1;
        let mut digest = 0u32;
        let mut add = |value: u32| digest = digest.wrapping_mul(31).wrapping_add(value);
        (0..n).filter(odd).enumerate().for_each(|(at, i)| add(at as u32 * i));
        (0..n).rev().filter(odd).skip(1).step_by(2).take(3).for_each(&mut add);
        (0..n).filter(odd).zip(5..9u32).for_each(|(i, j)| add(i * j));
        (1..4u32).zip((0..n).filter(odd)).for_each(|(i, j)| add(i + 7 * j));
        (*x % 5..).filter(odd).take(4).for_each(&mut add);
        let squares = (0..n).map(|i| {
            calls += 1;
            i * i
        });
        squares.skip(2).step_by(3).take(4).for_each(&mut add);
        *out = digest ^ calls;
    }
    agree!(counted);
}

#[test]
fn each_call_of_a_closure_makes_closures_of_its_own() {
    #[kernel]
    fn made(x: &u32, out: &mut u32) {
        let adder = |n: u32| move |y: u32| y + n;
        let (near, far) = (adder(*x), adder(50));
        let counter = |mut count: u32| {
            move || {
                count += 1;
                count
            }
        };
        let (mut low, mut high) = (counter(0), counter(*x));
        let run = |n: u32| (0..2).map(move |i| i + n);
        let dot: u32 = run(*x).zip(run(1)).map(|(a, b)| a * b).sum();
        *out = near(1) + far(2) + 100 * (low() + low() + high()) + 10_000 * dot;
    }
    check!(made, [0, 3] => [53 + 400 + 20_000, 56 + 700 + 110_000]);
}

#[test]
fn a_move_closure_takes_only_what_it_names() {
    #[kernel]
    fn two(x: &u32, out: &mut u32) {
        let mut state = *x;
        let mut add = move || {
            state += 1;
            state
        };
        let mut double = move || {
            state *= 2;
            state
        };
        *out = add() + 10 * add() + 100 * double() + 1000 * state;
    }
    check!(two, [0, 3] => [21, 3654]);
}

#[test]
fn a_peekable_can_be_lent_and_goes_on_afterwards() {
    #[kernel]
    fn lent(x: &u32, out: &mut u32) {
        let mut rest = (0..*x).peekable();
        let first = rest.peek().copied().unwrap_or(9);
        let found = rest.find(|i| *i > 1).unwrap_or(9);
        *out = first + 10 * found + 100 * rest.by_ref().take(2).sum::<u32>() + 1000 * rest.count() as u32;
    }
    check!(lent, [0, 4, 7] => [99, 320, 2720]);
}

#[test]
fn flattened_items_are_tested_for_order() {
    #[kernel]
    fn ordered(x: &u32, out: &mut u32) {
        *out = (0..3).flat_map(|i| [i, i + *x]).is_sorted() as u32;
    }
    check!(ordered, [0, 1, 2] => [1, 1, 0]);
}

#[test]
fn going_backwards_makes_the_items_that_were_cut_off() {
    #[kernel]
    fn backwards(x: &u32, out: &mut u32) {
        let (n, mut calls) = (*x % 8, 1u32);
        let mut note = |i: u32| {
            calls = calls.wrapping_mul(7).wrapping_add(i);
            calls
        };
        let taken = (0..5).map(&mut note).take(n as usize).rev().fold(0, |all, i| all ^ i);
        let zipped = (0..5).map(&mut note).zip(0..n).rev().fold(0, |all, (i, j)| all ^ i ^ j);
        *out = taken ^ zipped ^ calls;
    }
    agree!(backwards);
}
