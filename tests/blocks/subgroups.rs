//! Operations among 32 threads, which give the same on every device.

use striate::prelude::*;
use striate_tests::*;

/// Composes two maps `x ↦ a·x + b`, which is associative and does not commute.
#[kernel]
fn then(first: (u32, u32), second: (u32, u32)) -> (u32, u32) {
    (first.0.wrapping_mul(second.0), first.1.wrapping_mul(second.0).wrapping_add(second.1))
}

#[kernel(block = THREADS)]
fn all_of_them<const THREADS: usize>(b: Block, x: &[u32], out: &mut [[u32; 9]]) {
    let i = b.index() * b.size() + b.thread();
    let map = (x[i] | 1, x[i] >> 7);
    out[i] = [
        (b.subgroup() * 100 + b.lane()) as u32,
        b.subgroup_shuffle(x[i], x[i] as usize),
        b.subgroup_broadcast(map, 3).1,
        b.subgroup_ballot(x[i] & 4 == 0),
        b.subgroup_any(x[i].is_multiple_of(32)) as u32,
        b.subgroup_all(x[i] % 32 != 1) as u32,
        b.subgroup_reduce(map, then).1,
        b.subgroup_inclusive_scan(map, then).1,
        b.subgroup_exclusive_scan(map, (3, 5), then).1,
    ];
}

fn plain(number: usize, x: &[u32]) -> Vec<[u32; 9]> {
    let maps = || x.iter().map(|x| (x | 1, x >> 7));
    let of_lane = |(lane, &own): (usize, &u32)| {
        [
            (number * 100 + lane) as u32,
            *x.get(own as usize % 32).unwrap_or(&own),
            x.get(3).unwrap_or(&own) >> 7,
            (0..).zip(x).map(|(lane, x)| u32::from(x & 4 == 0) << lane).sum(),
            x.iter().any(|x| x % 32 == 0).into(),
            x.iter().all(|x| x % 32 != 1).into(),
            maps().fold((1, 0), then).1,
            maps().take(lane + 1).fold((1, 0), then).1,
            maps().take(lane).fold((3, 5), then).1,
        ]
    };
    x.iter().enumerate().map(of_lane).collect()
}

fn check<const THREADS: usize>() {
    let x = random(5 * THREADS, 1);
    let subgroups = x.chunks(THREADS).flat_map(|block| block.chunks(32).enumerate());
    let expected = Vec::from_iter(subgroups.flat_map(|(number, x)| plain(number, x)));
    on_devices_and_checked(&[], |device| {
        let mut found = vec![[0; 9]; x.len()];
        all_of_them::blocks(5).launch::<THREADS>(device, &x, &mut found)?;
        assert_eq!(found, expected);
        Ok(())
    });
}

#[test]
fn whole_subgroups() {
    check::<96>();
}

#[test]
fn a_short_last_subgroup() {
    check::<35>();
}
