//! Threads that divide their number into a row and a column, which may or may not line up with gangs.

use striate::prelude::*;
use striate_tests::*;

/// Uses quotients and remainders of `thread` as indices, as numbers and in conditions.
#[kernel]
fn by_coordinates(thread: usize, by: usize, x: &[u32]) -> [u32; 4] {
    let mut sum = x[thread % 16] ^ (x[thread / 16] >> 1) ^ (x[thread % 48 + 3 * (thread / 48)] >> 2);
    for k in 0..thread / 32 {
        sum = sum.wrapping_mul(3) ^ x[k * 8 + (thread & 7)];
    }
    if thread / 8 % 2 == 1 && thread % 32 < 20 {
        sum ^= x[thread - 8] >> 3;
    }
    let shifted = x[(thread + 5) % 16] ^ (x[(thread + 8) / 16] >> 1) ^ (x[2 * thread % 64] >> 2);
    let signed = (thread as i32 - 32) % 16 * 100 + (thread as i32 - 32) / 16;
    [sum, shifted, signed as u32, x[thread % by] ^ (thread / by + 1000 * (thread >> 2)) as u32]
}

#[test]
fn quotients_and_remainders_of_the_threads_number_are_exact() {
    macro_rules! blocks_of {
        ($($threads:literal),*) => {$({
            #[kernel(block = $threads)]
            fn place(b: Block, by: usize, x: &[u32], out: &mut [[u32; 4]]) {
                let i = b.index() * $threads + b.thread();
                out[i] = by_coordinates(b.thread(), by, x);
                // A block need not start at a multiple of 16.
                out[i][1] ^= x[i % 16 + i / 16];
            }
            let x = random(100, 1);
            on_devices_and_checked(&[], |device| {
                for by in [1, 7, 16, 48, 1000] {
                    let mut out = [[7; 4]; 3 * $threads];
                    place::blocks(3).launch(device, by, &x, &mut out)?;
                    for (i, found) in out.into_iter().enumerate() {
                        let mut expected = by_coordinates(i % $threads, by, &x);
                        expected[1] ^= x[i % 16 + i / 16];
                        assert_eq!(found, expected, "thread {i}, in blocks of {}, by {by}", $threads);
                    }
                }
                // Only the last thread's remainder is out of bounds.
                let last = $threads - 1;
                let message = fault(place::blocks(1).launch(device, 1000, &x[..last], &mut [[7; 4]; $threads]));
                let ending = format!("index {last} is out of bounds for `x` (length {last}), in item {last}");
                assert!(message.ends_with(&ending), "{message}");
                Ok(())
            });
        })*};
    }
    blocks_of!(96, 100);
}

#[test]
fn rows_and_columns_survive_barriers_and_ragged_tiles() {
    /// Multiplies an `n × n` matrix by its transpose.
    #[kernel(block = 256)]
    fn gram(b: Block, n: usize, a: &[u32], out: &mut [u32]) {
        let (mut left, mut right) = (b.shared::<[u32; 16], 16>(), b.shared::<u32, 256>());
        let (x, y, mut sum) = (b.thread() % 16, b.thread() / 16, 0);
        let (row, column) = (b.y() * 16 + y, b.x() * 16 + x);
        for step in 0..n.div_ceil(16) {
            let (k, other) = (step * 16 + x, b.x() * 16 + y);
            left[y][x] = if row < n && k < n { a[row * n + k] } else { 0 };
            right[x * 16 + y] = if other < n && k < n { a[other * n + k] } else { 0 };
            b.sync();
            for k in 0..16 {
                sum += left[y][k] * right[k * 16 + x];
            }
            b.sync();
        }
        if row < n && column < n {
            out[row * n + column] = sum;
        }
    }
    on_devices_and_checked(&[], |device| {
        for n in [1usize, 9, 16, 17, 35] {
            let a = Vec::from_iter(random(n * n, 2).into_iter().map(|x| x >> 24));
            let mut out = vec![7; n * n];
            gram::blocks([n.div_ceil(16); 2]).launch(device, n, &a, &mut out)?;
            let dot = |i: usize| (0..n).map(|k| a[i / n * n + k] * a[i % n * n + k]).sum::<u32>();
            assert_eq!(out, Vec::from_iter((0..n * n).map(dot)), "n = {n}");
        }
        Ok(())
    });
}

#[test]
fn a_thread_s_number_does_not_change_from_trip_to_trip() {
    #[kernel(block = 64)]
    fn stay(b: Block, trips: usize, starts: &[u16], x: &[u32], out: &mut [u32]) {
        // Under a condition, so that the loop asks for the thread's number afresh.
        let start = if trips > 0 { starts[b.thread()] as usize } else { 0 };
        let mut sum = 0u32;
        for _ in 0..trips {
            sum = sum.wrapping_mul(3) ^ x[start + b.thread()] ^ (x[start + b.thread() % 16] >> 1);
        }
        out[b.thread()] = sum;
    }
    let starts = Vec::from_iter((0..64u16).map(|i| i * 7 % 50));
    let x = random(200, 5);
    let expected = Vec::from_iter(starts.iter().enumerate().map(|(thread, &start)| {
        let term = x[start as usize + thread] ^ (x[start as usize + thread % 16] >> 1);
        (0..20).fold(0u32, |sum, _| sum.wrapping_mul(3) ^ term)
    }));
    on_devices_and_checked(&[], |device| {
        let mut out = vec![0; 64];
        stay::blocks(1).launch(device, 20, &starts, &x, &mut out)?;
        assert_eq!(out, expected);
        Ok(())
    });
}
