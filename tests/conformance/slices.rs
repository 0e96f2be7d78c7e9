//! Whole buffers, read and written at uniform, consecutive and scattered indices.

use striate::prelude::*;
use striate_tests::*;

macro_rules! access_patterns {
    ($($test:ident: $ty:ident, $features:expr;)*) => {$(
        #[test]
        fn $test() {
            #[kernel]
            fn access(t: Thread, input: &[$ty], run: &mut [$ty], scattered: &mut [$ty]) {
                let (i, len) = (t.index(), t.count());
                let mirrored = len - 1 - i;
                run[i + 1] += input[i] + input[0];
                if input[mirrored] > 40 as $ty {
                    run[i + 1] += input[i * 7 % len];
                    scattered[mirrored] += run[i + 1] - input[i];
                }
                if i == len / 2 {
                    run[0] = scattered[len] + 1 as $ty;
                }
            }
            on_devices_with($features, |device| {
                for len in LENGTHS.into_iter().filter(|&len| len < 40_000) {
                    let numbers = |len, seed| random(len, seed).into_iter().map(|x| (x % 100) as $ty).collect::<Vec<_>>();
                    let (input, start) = (numbers(len, 1), (numbers(len + 3, 2), numbers(len + 1, 3)));
                    let (mut found, mut expected) = (start.clone(), start);
                    access::over(len).launch(device, &input, &mut found.0, &mut found.1)?;
                    (0..len).for_each(|i| access(Thread::new(i, len), &input, &mut expected.0, &mut expected.1));
                    assert!(found == expected, "length {len}");
                }
                Ok(())
            });
        }
    )*};
}
access_patterns! {
    slices_of_i8: i8, &[];
    slices_of_u16: u16, &[];
    slices_of_u32: u32, &[];
    slices_of_f32: f32, &[];
    slices_of_i64: i64, &["64-bit integers"];
    slices_of_f64: f64, &["`f64`"];
}

#[test]
fn a_binary_search_and_a_sum_loop_over_a_slice() {
    #[kernel]
    fn rank(sorted: &[u32], key: &u32, out: &mut u32) {
        let (mut low, mut high) = (0, sorted.len());
        while low < high {
            let middle = (low + high) / 2;
            if sorted[middle] < *key { low = middle + 1 } else { high = middle }
        }
        *out = if sorted.is_empty() { 77 } else { low as u32 };
        #[expect(clippy::needless_range_loop, reason = "the case is an index loop")]
        for i in 0..sorted.len().min(5) {
            *out += sorted[i];
        }
    }
    on_every_device(|device| {
        for len in [0, 1, 2, 1000] {
            let mut sorted = random(len, 1);
            let keys = random(777, 2);
            let mut found = [0; 777];
            sorted.sort_unstable();
            rank::launch(device, &sorted, &keys, &mut found)?;
            for (key, found) in keys.iter().zip(found) {
                let mut expected = 0;
                rank(&sorted, key, &mut expected);
                assert_eq!(found, expected);
            }
        }
        Ok(())
    });
}

#[test]
fn lanes_that_skip_an_access_may_have_any_index() {
    #[kernel]
    fn guarded(table: &[u32], marks: &mut [u32], at: &u32, out: &mut u32) {
        let at = *at as usize;
        if at < table.len() {
            *out = table[at];
            marks[at] = 1;
        }
    }
    on_every_device(|device| {
        let at = [0, u32::MAX, 2, 1 << 31, 3].repeat(50);
        let mut marks = [0; 3];
        let mut out = vec![9; at.len()];
        guarded::launch(device, &[], &mut [], &at, &mut out)?;
        guarded::launch(device, &[10, 11, 12], &mut marks, &at, &mut out)?;
        assert_eq!((marks, out), ([1, 0, 1], [10, 9, 12, 9, 9].repeat(50)));
        Ok(())
    });
}

#[test]
fn the_value_is_computed_before_the_index() {
    #[kernel]
    fn take(counter: &mut usize) -> usize {
        *counter += 1;
        *counter - 1
    }
    #[kernel]
    fn sequence(out: &mut [u32]) {
        let mut counter = 0;
        out[take(&mut counter)] = take(&mut counter) as u32 + 10;
        out[take(&mut counter)] += take(&mut counter) as u32 + 20;
        (out[take(&mut counter)], out[0]) = (out[3], out[1]);
    }
    on_every_device(|device| {
        let mut found = [0; 5];
        let mut plain = [0; 5];
        sequence::over(1).launch(device, &mut found)?;
        sequence(&mut plain);
        assert_eq!([found, plain], [[10, 10, 0, 22, 22]; 2]);
        Ok(())
    });
}

#[test]
fn items_that_race_leave_one_of_their_values() {
    #[kernel]
    fn contend(t: Thread, out: &mut [u32]) {
        out[t.index() % 3] = t.index() as u32;
    }
    on_every_device(|device| {
        let mut out = [u32::MAX; 4];
        contend::over(300_000).launch(device, &mut out)?;
        assert!((0..3).all(|i| out[i] % 3 == i as u32 && out[i] < 300_000) && out[3] == u32::MAX, "{out:?}");
        Ok(())
    });
}

#[test]
fn a_run_past_the_end_in_idle_lanes_repeats_no_store() {
    #[kernel]
    fn read_then_count(t: Thread, input: &[u32], counts: &mut [u32]) {
        let i = t.index();
        for step in 0..3 {
            if i + step < input.len() {
                counts[i] += input[i + step];
            }
        }
    }
    #[kernel]
    fn sum_ahead(t: Thread, input: &[u32], out: &mut u32) {
        for step in 0..3 {
            if t.index() + step < input.len() {
                *out += input[t.index() + step];
            }
        }
    }
    on_every_device(|device| {
        for len in [0, 64, 65, 130, 1000] {
            let input = vec![1; len];
            let mut counts = [0; 1000];
            let mut sums = [0; 1000];
            read_then_count::over(1000).launch(device, &input, &mut counts)?;
            sum_ahead::launch(device, &input, &mut sums)?;
            let expected: [u32; 1000] = std::array::from_fn(|i| len.saturating_sub(i).min(3) as u32);
            assert!(counts == expected && sums == expected, "length {len}");
        }
        Ok(())
    });
}
