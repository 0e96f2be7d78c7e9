//! Atomics on buffers and in shared memory.

use std::sync::atomic::Ordering::{self, Relaxed};
use std::sync::atomic::{AtomicI32, AtomicU32};
use striate::prelude::*;
use striate_tests::*;

macro_rules! operations {
    ($test:ident, $atomic:ident, $ty:ident) => {
        #[test]
        fn $test() {
            #[kernel(helper)]
            fn apply(x: $ty, cells: &[$atomic]) {
                cells[0].fetch_add(x, Relaxed);
                cells[1].fetch_sub(x, Ordering::Relaxed);
                cells[2].fetch_min(x, Relaxed);
                cells[3].fetch_max(x, Relaxed);
                cells[4].fetch_and(x | 0x0ff0, Relaxed);
                cells[5].fetch_or(x & 0x0ff0, Relaxed);
                cells[6].fetch_xor(x, Relaxed);
                let mut seen = cells[7].load(Relaxed);
                while let Err(actual) =
                    cells[7].compare_exchange(seen, seen.wrapping_mul(x | 1), Relaxed, Relaxed)
                {
                    seen = actual;
                }
            }
            #[kernel]
            fn on_a_buffer(x: &$ty, cells: &[$atomic]) {
                apply(*x, cells);
            }
            #[kernel(block = 50)]
            fn in_shared_memory(b: Block, x: &[$ty], out: &mut [$ty]) {
                let (cells, t) = (b.shared::<$atomic, 8>(), b.thread());
                if t < 8 {
                    cells[t].store(out[t], Relaxed);
                }
                b.sync();
                for i in (t..x.len()).step_by(50) {
                    apply(x[i], &cells[..]);
                }
                b.sync();
                if t < 8 {
                    out[t] = cells[t].load(Relaxed);
                }
            }
            let (x, start) = (
                Vec::from_iter(random(500, 4).into_iter().map(|x| x as $ty)),
                [1, 2, 70_000, 4, !0, 6, 7, 9],
            );
            let expected = start.map($atomic::new);
            x.iter().for_each(|x| on_a_buffer(x, &expected));
            let expected = expected.map($atomic::into_inner);
            under_all_limits(&[], |device| {
                let (mut first, mut second) = (device.upload(&[[0].as_slice(), &start].concat())?, start);
                on_a_buffer::launch(device, &x, &mut first.slice_mut(1..)?)?;
                in_shared_memory::blocks(1).launch(device, &x, &mut second)?;
                assert_eq!((&first.to_vec()?[1..], second), (&expected[..], expected));
                Ok(())
            });
        }
    };
}
operations!(unsigned_operations, AtomicU32, u32);
operations!(signed_operations, AtomicI32, i32);

#[test]
fn each_item_gets_what_was_there_before_it() {
    #[kernel]
    fn queue(t: Thread, counters: &[AtomicU32], out: &mut [u32; 3]) {
        let (own, chosen) =
            (t.index() as u32 + 1, if t.index().is_multiple_of(2) { &counters[0] } else { &counters[1] });
        let won = match counters[3].compare_exchange(0, own, Relaxed, Relaxed) {
            Ok(_) => own,
            Err(winner) => winner,
        };
        let again = counters[3].compare_exchange_weak(0, 0, Relaxed, Relaxed);
        assert!(again.is_err() && again.ok().is_none() && again.unwrap_or_else(|winner| winner) == won);
        *out = [chosen.fetch_add(1, Relaxed), counters[2].swap(own, Relaxed), won];
    }
    on_devices_and_checked(&[], |device| {
        let mut counters = [0; 4];
        let mut out = vec![[0; 3]; 20_000];
        queue::launch(device, &mut counters, &mut out)?;
        let sorted = |mut numbers: Vec<u32>| (numbers.sort(), numbers).1;
        assert!(sorted(out.iter().map(|own| own[0]).collect()).into_iter().eq((0..20_000).map(|i| i / 2)));
        assert!(
            sorted(out.iter().map(|own| own[1]).chain([counters[2]]).collect()).into_iter().eq(0..=20_000)
        );
        assert!(counters[3] > 0 && out.iter().all(|own| own[2] == counters[3]));
        Ok(())
    });
}

#[test]
fn floats_are_added_without_loss() {
    #[kernel(block = 64)]
    fn deposit(b: Block, x: &[f32], totals: &[AtomicF32]) {
        let (own, [value]) = (b.shared::<AtomicF32, 2>(), b.load_striped(x, 0.0));
        own[b.thread() % 2].fetch_add(value, Relaxed);
        b.sync();
        for (total, own) in totals.iter().zip(own.iter()).filter(|_| b.thread() == 0) {
            total.fetch_sub(own.swap(0.0, Relaxed), Relaxed);
        }
    }
    on_devices_and_checked(&[], |device| {
        // A wgpu driver may flush the subnormal ones.
        for unit in [0.25, f32::from_bits(1)].into_iter().take(if exact(device) { 2 } else { 1 }) {
            let x = Vec::from_iter((0..3000).map(|i| (i % 10) as f32 * unit));
            let mut totals = [0.0, 10.0 * unit];
            deposit::blocks(47).launch(device, &x, &mut totals)?;
            assert_eq!(totals, [-6000.0 * unit, -7490.0 * unit]);
        }
        Ok(())
    });
}

/// The CPU starts a tile again if a read in it leaves a slice, unless it has had an effect.
#[test]
fn no_item_counts_twice() {
    #[kernel]
    fn count(t: Thread, x: &[u32], total: &[AtomicU32]) {
        let before = total[0].fetch_add(1, Relaxed);
        let shift = if before < u32::MAX { x[0] as usize } else { 0 };
        if t.index() + 5 < x.len() {
            total[1].fetch_add(x[t.index() + x[0] as usize] + shift as u32, Relaxed);
        }
    }
    on_devices_and_checked(&[], |device| {
        let mut total = [0; 2];
        count::over(256).launch(device, &[5; 256], &mut total)?;
        assert_eq!(total, [256, 2510]);
        Ok(())
    });
}
