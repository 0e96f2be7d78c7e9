//! An index, the end of a sub-slice or a count that passes 32 bits is never cut short, however it was computed.

use striate::prelude::*;
use striate_tests::*;

#[test]
fn an_index_from_memory_that_wraps_into_bounds_is_a_fault() {
    #[kernel]
    fn lookup(dim: usize, table: &[f32], id: &u32, out: &mut f32) {
        *out = table[*id as usize * dim];
    }
    #[kernel]
    fn mark(dim: usize, id: &u32, table: &mut [f32]) {
        table[*id as usize * dim + 1] = -1.0;
    }
    #[kernel]
    fn row_end(offsets: &[u32], id: &u32, out: &mut u32) {
        *out = offsets[*id as usize + 1];
    }
    on_devices_and_checked(&[], |device| {
        let mut table = Vec::from_iter((0..1024).map(|i| i as f32 + 0.5));
        // The bad item is alone, and then within a full tile.
        for (len, at) in [(1, 0), (300, 133)] {
            let ids = |bad: u32| Vec::from_iter((0..len).map(|i| if i == at { bad } else { 0 }));
            let item = format!("item {at}");
            let read = lookup::launch(device, 256, &table, &ids((1 << 24) + 1), &mut vec![0.0; len]);
            assert!(fault(read).ends_with(&item));
            assert!(
                fault(row_end::launch(device, &[10, 20], &ids(u32::MAX), &mut vec![0; len])).ends_with(&item)
            );
        }
        assert!(fault(mark::launch(device, 256, &[1 << 31], &mut table)).contains("32 bits"));
        assert_eq!(table[1], 1.5);
        Ok(())
    });
}

/// Each way to an index, from a number in memory and from the item's position alike.
#[kernel]
fn ways(way: u32, i: usize, n: usize, table: &[u32]) -> u32 {
    match way {
        0 => table[i + n],
        1 => table[i * n + 1],
        2 => table[i << (n % 64)],
        3 => table[i - n],
        4 => table[(i as i32 - n as i32) as usize + n + n],
        5 => table[i + n..][0],
        6 => table[..i + n].len() as u32,
        7 => table[i * n..i * n + 2][1],
        8 => [3, 4, 5, 6][(i + n) ^ 1],
        9 => {
            let (mut at, mut sum) = (i, 0);
            for _ in 0..2 {
                sum += table[at];
                at += n;
            }
            sum
        }
        10 => (0..3).map(|k| table[k * n + i]).sum(),
        // These pass 32 bits on the way, or are never used, and are right on the host.
        11 => table[(i - 1) * n + n - i * n + i],
        _ => {
            let far = (i + 2) * n;
            if n < 8 { table[far] } else { 7 }
        }
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "it compares with a plain function whose `usize` has 64 bits")]
fn every_way_to_an_index_gives_what_the_host_gives() {
    #[kernel]
    fn from_memory(way: u32, n: usize, table: &[u32], i: &u32, out: &mut u32) {
        *out = ways(way, *i as usize, n, table);
    }
    #[kernel]
    fn from_position(t: Thread, way: u32, n: usize, table: &[u32], out: &mut u32) {
        *out = if t.index() == 2 { ways(way, t.index(), n, table) } else { 0 };
    }
    let table = &Vec::from_iter(100..164);
    let numbers = [0, 1, 2, 31, 33, 1 << 31, (1 << 31) + 1, u32::MAX as usize - 1, u32::MAX as usize];
    let cases = (0..13).flat_map(|way| numbers.map(|n| (way, n)));
    let cases = Vec::from_iter(cases.map(|(way, n)| (way, n, catch_panic(|| ways(way, 2, n, table)).ok())));
    on_every_device(|device| {
        for &(way, n, expected) in &cases {
            let mut read = [0; 70];
            let mut placed = [0; 70];
            let read = from_memory::launch(device, way, n, table, &[2; 70], &mut read).map(|()| read[2]);
            let placed = from_position::launch(device, way, n, table, &mut placed).map(|()| placed[2]);
            for found in [read, placed] {
                match expected {
                    Some(expected) => assert_eq!(found?, expected, "way {way}, n = {n}"),
                    None => assert!(matches!(found, Err(striate::Error::Fault { .. })), "way {way}, n = {n}"),
                }
            }
        }
        Ok(())
    });
}

#[test]
fn a_block_whose_start_wraps_into_bounds_is_a_fault() {
    #[kernel(block = 32)]
    fn strided(b: Block, stride: usize, x: &[u32], out: &mut [u32]) {
        if b.index() != 1 {
            out[b.index() * 32 + b.thread()] = x[b.index() * stride + b.thread()];
        }
    }
    on_devices_and_checked(&[], |device| {
        let x = Vec::from_iter(0..128);
        let mut out = [0; 96];
        strided::blocks(3).launch(device, 40, &x, &mut out)?;
        assert_eq!(out[95], 111);
        assert!(fault(strided::blocks(3).launch(device, 1 << 31, &x, &mut out)).contains("32 bits"));
        Ok(())
    });
}

#[test]
fn steps_and_counts_past_32_bits_are_exact() {
    #[kernel]
    fn long(half: usize, end: &u64, out: &mut [u64; 3]) {
        let gap = half + half;
        *out = [
            (0..*end).step_by(gap).count() as u64,
            (0..*end).skip(gap).find(|_| true).unwrap_or(0),
            (0..*end).take(gap).step_by(half - 1).max().unwrap_or(0),
        ];
    }
    on_devices_and_checked(&["64-bit integers"], |device| {
        let mut out = [[0; 3]];
        long::launch(device, 3_000_000_000, &[10_000_000_000], &mut out)?;
        assert_eq!(out[0], [2, 6_000_000_000, 5_999_999_998]);
        Ok(())
    });

    #[kernel]
    fn short(half: usize, last: &u32, out: &mut [u32; 6]) {
        let (gap, most) = (half + half, *last as usize);
        *out = [
            (0..=*last).step_by(gap).count() as u32,
            (0..=*last).skip(gap).count() as u32,
            (0..=*last).take(gap).skip(most).count() as u32,
            (1..9).map(|x| x * 2).step_by(gap).sum(),
            (1..9).map(|x| x * 2).skip(gap).sum(),
            (1..9).filter(|x| x % 2 == 0).take(gap).sum(),
        ];
    }
    on_devices_and_checked(&[], |device| {
        let mut out = [[7; 6]];
        short::launch(device, 1 << 31, &[u32::MAX], &mut out)?;
        assert_eq!(out[0], [1, 0, 1, 2, 0, 20]);
        Ok(())
    });
}

#[test]
fn a_range_with_no_end_does_not_stop_in_silence() {
    #[kernel]
    fn counting(way: u32, start: &u32, out: &mut u32) {
        let start = *start as usize;
        *out = match way {
            0 => (start..).take(4).count(),
            1 => (start..).zip([1, 2, 3, 4]).count(),
            2 => (start..).step_by(2).position(|i| i - start > 2).unwrap_or(0) + 2,
            3 => (0..8).filter(|x| x % 2 == 0).zip(start..).count(),
            _ => (start + 3..).skip(1).take(0).count() + (start + 3..).take(1).count() + 3,
        } as u32;
    }
    on_devices_and_checked(&[], |device| {
        for way in 0..5 {
            let mut out = [0; 2];
            counting::launch(device, way, &[0, u32::MAX - 4], &mut out)?;
            assert_eq!(out, [4; 2], "way {way}");
            assert!(fault(counting::launch(device, way, &[0, u32::MAX - 2], &mut out)).contains("32 bits"));
        }
        Ok(())
    });
}
