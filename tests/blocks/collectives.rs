//! `reduce` and the scans of a block.

use striate::prelude::*;
use striate_tests::*;

/// Maps `x → a x + b`, one after the other. That is associative, and not commutative.
#[kernel]
pub fn compose(first: [u32; 2], second: [u32; 2]) -> [u32; 2] {
    [first[0].wrapping_mul(second[0]), first[1].wrapping_mul(second[0]).wrapping_add(second[1])]
}

#[kernel(block = N)]
fn combine<const N: usize>(b: Block, x: &[[u32; 2]], out: &mut [[[u32; 2]; 3]]) {
    let (i, value) = (b.index() * N + b.thread(), x[b.index() * N + b.thread()]);
    let (least, flipped) = b.reduce((value[0], value[1] & 1 == 1), |p, q| (p.0.min(q.0), p.1 ^ q.1));
    out[i] =
        [[least, flipped as u32], b.inclusive_scan(value, compose), b.exclusive_scan(value, [3, 4], compose)];
}

fn combines<const N: usize>() {
    on_devices_and_checked(&[], |device| {
        let x = Vec::from_iter(random(4 * N, 5).as_chunks().0.iter().map(|[a, b]| [a | 1, *b]));
        let mut out = vec![[[0; 2]; 3]; 2 * N];
        combine::blocks(2).launch::<N>(device, &x, &mut out)?;
        for (x, out) in x.chunks(N).zip(out.chunks(N)) {
            let total = x.iter().fold([u32::MAX, 0], |[least, odd], [a, b]| [least.min(*a), odd ^ (b & 1)]);
            for (t, found) in out.iter().enumerate() {
                let through = |init, end| x[..end].iter().copied().fold(init, compose);
                assert_eq!(*found, [total, through([1, 0], t + 1), through([3, 4], t)], "thread {t} of {N}");
            }
        }
        Ok(())
    });
}

#[test]
fn blocks_of_any_size_reduce_and_scan_in_order() {
    combines::<1>();
    combines::<2>();
    combines::<13>();
    combines::<32>();
    combines::<96>();
    combines::<256>();
}

#[test]
fn sums_of_floats_have_the_same_bits_with_and_without_shuffles() {
    #[kernel(block = 128)]
    fn sums(b: Block, x: &[f32], out: &mut [[f32; 2]]) {
        let value = x[b.thread()];
        out[b.thread()] = [b.reduce(value, |p, q| p + q), b.inclusive_scan(value, |p, q| p + q)];
    }
    let x = Vec::from_iter(random(128, 2).into_iter().map(|x| x as f32 / 7e3));
    let mut folded = x.clone();
    let mut scanned = x.clone();
    for half in (0..7).map(|step| 1 << step) {
        (0..64 / half).for_each(|t| folded[t] += folded[t + 64 / half]);
        (0..128).filter(|t| t & half != 0).for_each(|t| scanned[t] += scanned[t / half * half - 1]);
    }
    on_devices_and_checked(&[], |device| {
        let mut out = [[0.0; 2]; 128];
        sums::blocks(1).launch(device, &x, &mut out)?;
        for (found, expected) in
            out.into_iter().flatten().zip(scanned.iter().flat_map(|&scanned| [folded[0], scanned]))
        {
            assert!(
                found == expected || (!exact(device) && (found / expected - 1.0).abs() < 1e-6),
                "{found} for {expected}"
            );
        }
        Ok(())
    });
}

#[test]
fn wide_and_narrow_values_are_combined_whole() {
    #[kernel(block = 64)]
    fn extremes(b: Block, x: &[i64], out: &mut [i64]) {
        let value = x[b.thread()];
        let (place, best) = b.reduce((b.thread(), value as f64), |p, q| if q.1 > p.1 { q } else { p });
        let least = b.reduce(value as i8, |p, q| p.min(q));
        out[b.thread()] = b.inclusive_scan(value, |p, q| p + q) + place as i64 + best as i64 + least as i64;
    }
    on_devices_and_checked(&["`f64`", "64-bit integers"], |device| {
        let x = Vec::from_iter(random(64, 9).into_iter().map(|x| i64::from(x as i32) * 1001));
        let mut out = [0; 64];
        extremes::blocks(1).launch(device, &x, &mut out)?;
        let (place, best) = (0..).zip(&x).max_by_key(|(_, x)| **x).ok_or("empty")?;
        let least = x.iter().map(|&x| x as i8).min().ok_or("empty")?;
        assert!(
            out.into_iter()
                .eq((1..=64).map(|end| x[..end].iter().sum::<i64>() + place + best + i64::from(least)))
        );
        Ok(())
    });
}

#[test]
fn a_result_of_reduce_can_steer_a_loop_of_barriers() {
    #[kernel(block = 64)]
    fn collatz(b: Block, starts: &[u32], steps: &mut [u32]) {
        let (mut n, mut count) = (starts[b.index() * 64 + b.thread()], 0);
        while b.reduce(n, |p, q| p.max(q)) > 1 {
            n = if n == 1 {
                1
            } else if n % 2 == 0 {
                n / 2
            } else {
                3 * n + 1
            };
            count += 1;
        }
        if b.thread() == 0 {
            steps[b.index()] = count;
        }
    }
    on_devices_and_checked(&[], |device| {
        let mut steps = [0; 2];
        collatz::blocks(2).launch(device, &Vec::from_iter(1..=128), &mut steps)?;
        // The longest paths start at 54 and at 97.
        assert_eq!(steps, [112, 118]);
        Ok(())
    });
}
