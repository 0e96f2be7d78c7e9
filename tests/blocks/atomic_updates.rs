//! The methods of the atomics that are loops of exchanges.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI32, AtomicU32};
use striate::prelude::*;
use striate_tests::*;

#[test]
fn no_update_is_lost_and_none_passes_its_limit() {
    #[kernel]
    fn claim(x: &u32, limit: i32, product: &[AtomicU32], seats: &[AtomicI32], seat: &mut i32) {
        let _ = product[0].fetch_update(Relaxed, Relaxed, |old| Some(old.wrapping_mul(x | 1)));
        product[1].fetch_nand(!0, Relaxed);
        *seat = match seats[0].fetch_update(Relaxed, Relaxed, |taken| (taken < limit).then(|| taken + 1)) {
            Ok(taken) => taken,
            Err(taken) => 2 * taken,
        };
    }
    let x = random(701, 8);
    let product = [3, 0xf0].map(AtomicU32::new);
    let seats = [AtomicI32::new(-100)];
    let mut expected = vec![0; x.len()];
    x.iter().zip(&mut expected).for_each(|(x, seat)| claim(x, 400, &product, &seats, seat));
    let product = product.map(AtomicU32::into_inner);
    under_all_limits(&[], |device| {
        let mut found = [3, 0xf0];
        let mut seats = [-100];
        let mut given = vec![0; x.len()];
        claim::launch(device, &x, 400, &mut found, &mut seats, &mut given)?;
        given.sort();
        assert_eq!((found, seats, &given), (product, [400], &expected));
        Ok(())
    });
}

#[test]
fn an_update_can_change_its_captures_and_can_fault() {
    #[kernel]
    fn divide(t: Thread, by: &u32, cells: &[AtomicU32], out: &mut [u32; 3]) {
        let (cell, mut calls) = (&cells[t.index()], 0);
        let before = cell.fetch_update(Relaxed, Relaxed, |old| {
            calls += 1;
            Some(old / by)
        });
        *out = [before.unwrap(), calls, cell.fetch_nand(0b110, Relaxed)];
    }
    on_devices_and_checked(&[], |device| {
        let mut cells = [12, 35];
        let mut out = [[0; 3]; 2];
        divide::launch(device, &[4, 7], &mut cells, &mut out)?;
        assert_eq!((cells, out), ([!2, !4], [[12, 1, 3], [35, 1, 5]]));
        let fault = divide::launch(device, &[4, 0], &mut cells, &mut out).unwrap_err();
        assert!(matches!(fault, striate::Error::Fault { item: 1, .. }), "{fault}");
        Ok(())
    });
}

#[test]
fn each_method_of_a_float_does_what_it_does_on_the_host() {
    #[kernel]
    fn each(t: Thread, x: &f32, cells: &[AtomicF32], out: &mut [f32; 3]) {
        let own = &cells[3 * t.index()..];
        let exchanged = match own[2].compare_exchange(*x, 7.0, Relaxed, Relaxed) {
            Ok(before) => before,
            Err(found) => -found,
        };
        *out = [own[0].fetch_max(*x, Relaxed), own[1].fetch_min(*x, Relaxed), exchanged];
    }
    let tiny = f32::from_bits(1);
    let numbers = [0.0, tiny, 1.5, f32::MAX, f32::INFINITY, f32::NAN].map(|x| [x, -x]).concat();
    let pairs = numbers.iter().flat_map(|&old| numbers.iter().map(move |&new| (old, new)));
    let (old, new): (Vec<f32>, Vec<f32>) = pairs.unzip();
    let same = |a: f32, b: f32| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan());
    on_devices_and_checked(&[], |device| {
        let mut cells = Vec::from_iter(old.iter().flat_map(|&old| [old; 3]));
        let mut out = vec![[0.0; 3]; old.len()];
        each::launch(device, &new, &mut cells, &mut out)?;
        for (i, (&old, &new)) in old.iter().zip(&new).enumerate() {
            let host = [old; 3].map(AtomicF32::new);
            host[0].fetch_max(new, Relaxed);
            host[1].fetch_min(new, Relaxed);
            let matched = host[2].compare_exchange(new, 7.0, Relaxed, Relaxed).is_ok();
            assert_eq!(matched, old.to_bits() == new.to_bits());
            let host = host.map(|cell| cell.load(Relaxed));
            for (kept, expected) in [(host[0], old.max(new)), (host[1], old.min(new))] {
                assert!(kept == expected || same(kept, expected), "{old} {new}");
            }
            assert_eq!([0, 1, 2].map(|j| cells[3 * i + j].to_bits()), host.map(f32::to_bits), "{old} {new}");
            let given = [old, old, if matched { old } else { -old }];
            let may_flush = old.is_subnormal() && !exact(device);
            assert!(may_flush || (0..3).all(|j| same(out[i][j], given[j])), "{old} {new}");
        }
        Ok(())
    });
}

#[test]
fn floats_are_updated_under_contention() {
    #[kernel(block = 64)]
    fn summarize(b: Block, x: &[f32], totals: &[AtomicF32]) {
        let (own, value) = (b.shared::<AtomicF32, 2>(), x[b.index() * 64 + b.thread()]);
        own[0].fetch_max(value, Relaxed);
        own[1].update(Relaxed, Relaxed, |count| count + 0.5);
        totals[1].fetch_min(value, Relaxed);
        b.sync();
        if b.thread() == 0 {
            totals[0].fetch_max(own[0].load(Relaxed), Relaxed);
            let half = own[1].load(Relaxed);
            let _ = totals[2].try_update(Relaxed, Relaxed, |sum| (sum < 100.0).then_some(sum + half));
        }
    }
    let mut x = Vec::from_iter(random(640, 5).into_iter().map(|x| x as i32 as f32));
    x[77] = f32::NAN;
    let expected = [f32::max, f32::min].map(|keep| x.iter().copied().fold(f32::NAN, keep));
    on_devices_and_checked(&[], |device| {
        let mut totals = [f32::NAN, f32::NAN, 0.0];
        summarize::blocks(10).launch(device, &x, &mut totals)?;
        assert_eq!(totals, [expected[0], expected[1], 128.0]);
        Ok(())
    });
}

#[test]
fn the_host_takes_any_ordering_and_ranks_the_zeros() {
    let cell = AtomicF32::new(0.0);
    cell.store(-0.0, Acquire);
    assert_eq!(cell.fetch_max(0.0, AcqRel).to_bits(), (-0.0f32).to_bits());
    assert_eq!(cell.fetch_min(-0.0, Release).to_bits(), 0);
    assert!(cell.compare_exchange_weak(0.0, 1.0, Relaxed, AcqRel).is_err());
    assert_eq!(cell.fetch_update(Relaxed, Release, |old| Some(old + 2.0)), Ok(0.0));
    assert_eq!((cell.try_update(AcqRel, AcqRel, |_| None), cell.load(Release)), (Err(2.0), 2.0));
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn every_ordering_of_an_update_must_be_relaxed() {
    use striate_compiler::front::check::Stop;
    let refusal = |call: &str| {
        let source = format!("fn k(a: &[AtomicI64], f: &[AtomicF32]) {{ {call}; }}");
        match crate::compile::front_end(&syn::parse_str(&source).unwrap()) {
            Ok(template) => template.unwrap().open().kernel(false).err().map(|refusal| refusal.to_string()),
            Err(Stop::Refused(error)) => Some(error.to_string()),
            Err(_) => Some("invalid".into()),
        }
    };
    for call in [
        "a[0].fetch_update(Relaxed, Relaxed, |x| x.checked_add(1))",
        "a[0].try_update(Relaxed, Relaxed, |x| x.checked_add(1))",
        "a[0].update(Relaxed, Relaxed, i64::wrapping_neg)",
        "a[0].fetch_nand(1, Relaxed)",
        "f[0].fetch_max(1.0, Relaxed)",
        "f[0].update(Relaxed, Relaxed, f32::sqrt)",
    ] {
        assert_eq!(refusal(call), None, "{call}");
        for (at, word) in call.match_indices("Relaxed") {
            let ordered = format!("{}SeqCst{}", &call[..at], &call[at + word.len()..]);
            assert!(refusal(&ordered).is_some_and(|message| message.contains("cannot order")), "{ordered}");
        }
    }
}
