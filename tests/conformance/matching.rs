//! `match` and its relatives, and `Option`.

use striate::prelude::*;
use striate_tests::*;

#[test]
#[expect(clippy::manual_is_multiple_of, reason = "the remainder is part of the case")]
fn patterns_options_and_labelled_breaks() {
    #[kernel]
    fn first_factor(n: u32) -> Option<u32> {
        'search: {
            for d in 2..n {
                if n % d == 0 {
                    break 'search Some(d);
                }
            }
            None
        }
    }
    #[kernel]
    fn classify(n: &u32, out: &mut u32) {
        *out = match (*n, first_factor(*n)) {
            (0 | 1, _) => 0,
            (_, Some(d)) if d > 2 => d,
            (2..=9, None) => 1,
            _ => 100,
        };
    }
    check!(classify, [1, 7, 8, 35, 97] => [0, 1, 100, 5, 100]);
}

#[test]
fn every_kind_of_pattern_in_a_long_match() {
    #[kernel]
    fn sort_out(x: &u32, out: &mut u32) {
        let mut guards_run = 0;
        for round in 0..3 {
            *out += match (x >> round & 31, *x as i8, x & 32 == 0, (x % 3) as f32) {
                (0, ..) => 1,
                (_, -128..-100 | i8::MAX, ..) => continue,
                (small @ (1..=3 | 7), _, true, _) => small * 10,
                (..9, -5, ..) => break,
                (n, _, false, 1.0)
                    if {
                        guards_run += 1;
                        n > 20
                    } =>
                {
                    n
                }
                (30.., ..) => return,
                (_, byte, _, ..0.5) => byte as u32,
                (mut n, ..) => {
                    n *= n;
                    n
                }
            };
        }
        *out ^= guards_run << 20 | (matches!(*x as u8, b'a'..=b'z' | b'_') as u32) << 30;
        *out += matches!(x.checked_sub(9), Some(rest) if rest % 4 == 1) as u32;
    }
    agree!(sort_out, finds "`+` overflows");
}

#[test]
fn let_in_conditions_and_with_else() {
    #[kernel]
    fn descend(x: &u32, out: &mut u32) {
        let Some(mut left) = (x % 100).checked_sub(3) else { return };
        while let Some(rest) = left.checked_sub(7)
            && rest != 20
        {
            left = rest;
            *out += 1;
        }
        if x & 1 == 0
            && let Some(half @ 1..) = left.checked_div(2)
            && let (0, y) = (half % 2, half + 1)
        {
            *out += 100 * y;
        } else if let 4 | 5 = left {
            *out += 5000;
        }
    }
    agree!(descend);
}

#[test]
fn a_match_on_a_reference_can_write_through_it() {
    #[kernel(helper)]
    fn keep_least(best: &mut Option<(u32, u32)>, candidate: u32) {
        match best {
            Some((least, count)) if candidate < *least => (*least, *count) = (candidate, *count + 1),
            Some(_) => {}
            None => *best = Some((candidate, 1)),
        }
    }
    #[kernel]
    fn search(x: &u32, out: &mut u32) {
        let mut best = None;
        for i in 0..x % 6 {
            keep_least(&mut best, x.wrapping_mul(i + 3) % 17);
        }
        if let Some((ref mut least, _)) = best {
            *least += 1;
        }
        *out = if let Some((least, count)) = &best { least * 10 + count } else { 0 };
    }
    agree!(search);
}

#[test]
#[expect(clippy::partialeq_to_none, reason = "the comparison is part of the case")]
fn options_have_their_methods_and_compare() {
    #[kernel]
    fn halve_twice(x: u32) -> Option<u32> {
        let half = |x: u32| if x & 1 == 0 { Some(x / 2) } else { None };
        half(half(x)?)?.checked_sub(1)
    }
    #[kernel]
    fn combine(x: &u32, out: &mut u32) {
        let (a, b) = (halve_twice(*x), (x % 5).checked_sub(2));
        let mut fallbacks = 0;
        let lazy = a.unwrap_or_else(|| {
            fallbacks += 1;
            9
        });
        let tests = a.is_some() as u32
            | (b.is_none() as u32) << 1
            | ((a == b) as u32) << 2
            | ((a < b) as u32) << 3
            | ((b != None::<u32>) as u32) << 4
            | (a.is_some_and(|a| a > 4) as u32) << 5
            | (b.is_none_or(|b| b == 1) as u32) << 6;
        let mapped = a.map(|a| a * 3).and_then(halve_twice).unwrap_or(7) + b.map_or(50, u32::count_ones);
        *out = tests ^ (mapped + lazy + fallbacks) << 7;
    }
    agree!(combine);
}

#[test]
fn get_and_swap_on_slices() {
    #[kernel]
    fn shuffle(t: Thread, table: &[u32], pairs: &mut [u32], out: &mut u32) {
        let i = t.index();
        *out = table.get(i.wrapping_sub(1)).copied().unwrap_or(99) + table.get(3 * i).map_or(0, |x| x * 2);
        pairs.swap(2 * i, 2 * i + i % 2);
    }
    let table = random(200, 1);
    let start = random(600, 2);
    let mut expected = (start.clone(), vec![0; 300]);
    (0..300).for_each(|i| shuffle(Thread::new(i, 300), &table, &mut expected.0, &mut expected.1[i]));
    on_every_device(|device| {
        let mut found = (start.clone(), vec![0; 300]);
        shuffle::launch(device, &table, &mut found.0, &mut found.1)?;
        assert!(found == expected);
        Ok(())
    });
}
