//! Accesses that the CPU rearranges: elements of several words, neighbouring reads, and scatters.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use striate::prelude::*;
use striate_tests::*;

/// Elements in which every word differs.
fn numbered<const N: usize>() -> Vec<[u32; N]> {
    (0..333).map(|item| std::array::from_fn(|word| (item * N + word) as u32)).collect()
}

#[test]
fn elements_of_two_to_eight_words_keep_each_word_in_its_place() {
    #[kernel]
    fn rotate<const N: usize>(x: &[u32; N], out: &mut [u32; N]) {
        for word in 0..N {
            out[word] = x[(word + 1) % N] * 3;
        }
    }
    macro_rules! sizes {
        ($($n:literal: $($word:literal)*;)*) => {$({
            #[kernel]
            fn reverse(x: &[u32; $n], out: &mut [u32; $n]) {
                *out = [$(x[$word] * 3 + $word),*];
            }
            as_plain!(reverse(), numbered::<$n>());
        })*};
    }
    sizes! {
        2: 1 0;
        3: 2 1 0;
        4: 3 2 1 0;
        5: 4 3 2 1 0;
        6: 5 4 3 2 1 0;
        7: 6 5 4 3 2 1 0;
        8: 7 6 5 4 3 2 1 0;
    }
    as_plain!(rotate::<3>(), numbered::<3>());
}

#[test]
fn fields_that_a_kernel_leaves_alone_are_kept() {
    #[kernel]
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Body {
        mass: f64,
        place: f32,
        tag: [u8; 4],
        speed: f32,
        charge: i32,
    }
    #[kernel]
    fn advance(body: &mut Body) {
        body.place += body.speed;
        body.mass += body.tag[2] as f64;
        body.charge = -body.charge;
    }
    let body = |i: i32| Body {
        mass: f64::from(i) * 0.25,
        place: i as f32,
        tag: i.wrapping_mul(0x0123_4567).to_le_bytes(),
        speed: -2.5 * i as f32,
        charge: i - 100,
    };
    let mut expected = Vec::from_iter((0..333).map(body));
    expected.iter_mut().for_each(advance);
    on_devices_and_checked(&["`f64`"], |device| {
        let mut found = Vec::from_iter((0..333).map(body));
        advance::launch(device, &mut found)?;
        assert_eq!(found, expected);
        Ok(())
    });
}

#[test]
fn neighbouring_reads_give_each_its_own_element() {
    #[kernel]
    fn taps(t: Thread, x: &[u32], out: &mut u32) {
        let i = t.index();
        *out = x[i] ^ (x[i + 1] << 1) ^ (x[i + 2] << 2) ^ (x[i + 15] << 3) ^ (x[i + 17] << 4);
    }
    #[kernel]
    fn around(t: Thread, x: &[u32], out: &mut u32) {
        let (column, i) = (t.x(), t.index());
        let left = if column > 1 { x[i - 1] ^ (x[i - 2] << 1) } else { 0 };
        let right = if column + 1 < t.width() { x[i + 1] } else { 0 };
        *out = x[i] ^ (left << 1) ^ (right << 3);
    }
    let x = random(900 + 17, 6);
    let each = |plain: fn(Thread, &[u32], &mut u32)| {
        let mut all = vec![0; 900];
        all.iter_mut().enumerate().for_each(|(i, out)| plain(Thread::new(i, [300, 3]), &x, out));
        all
    };
    on_devices_and_checked(&[], |device| {
        let mut found = vec![0; 900];
        taps::launch(device, &x, &mut found)?;
        assert_eq!(found, each(taps));
        around::over([300, 3]).launch(device, &x[..900], &mut found)?;
        assert_eq!(found, each(around));
        let message = fault(taps::launch(device, &x[..916], &mut found));
        assert!(message.contains("index 916") && message.ends_with("in item 899"), "{message}");
        Ok(())
    });
}

#[test]
fn kernels_that_only_scatter_gather_or_count_reach_every_item() {
    #[kernel]
    fn scatter(to: &u32, value: &u32, out: &mut [u32]) {
        out[*to as usize] = *value;
    }
    #[kernel]
    fn gather(from: &u32, table: &[u32], out: &mut u32) {
        *out = table[*from as usize];
    }
    #[kernel]
    fn count(x: &u32, counts: &[AtomicU32]) {
        counts[(*x & 1) as usize].fetch_add(1, Relaxed);
    }
    on_devices_and_checked(&[], |device| {
        for len in [1, 7, 8, 9, 1003] {
            let values = random(len, 8);
            let mut places = Vec::from_iter((0..len as u32).rev());
            let mut there = vec![0; len];
            let mut back = vec![0; len];
            let mut counts = [0; 2];
            scatter::launch(device, &places, &values, &mut there)?;
            assert!(there.iter().eq(values.iter().rev()));
            gather::launch(device, &places, &there, &mut back)?;
            assert_eq!(back, values);
            count::launch(device, &places, &mut counts)?;
            assert_eq!(counts, [len.div_ceil(2) as u32, len as u32 / 2]);

            places[len / 2] = len as u32;
            let message = fault(scatter::launch(device, &places, &values, &mut there));
            assert!(message.ends_with(&format!("in item {}", len / 2)), "{message}");
        }
        Ok(())
    });
}

#[test]
fn neighbouring_numbers_are_moved_rightly_at_any_alignment() {
    #[kernel(scalar)]
    fn rotate(t: Thread, pairs: &[[u32; 2]], own: &mut [u32; 4], shared: &mut [[u32; 6]]) {
        let [a, b] = pairs[pairs.len() - 1 - t.index()];
        shared[t.index()] = [own[3], a, b, own[0], own[1], 9];
        shared[t.index()][1] += shared[t.index()][0] % 3;
        *own = [own[1], own[2], own[3], a ^ b];
    }
    let len = 1100;
    let words = Vec::from_iter(random(6700, 1).into_iter().map(|word| word / 2));
    on_devices_and_checked(&[], |device| {
        for [first, second, third] in [[0; 3], [1, 0, 0], [0, 2, 0], [0, 0, 3]] {
            let pairs = device.upload(&words)?;
            let mut own = device.upload(&words)?;
            let mut shared = device.upload(&words)?;
            let pairs = pairs.slice(first..first + 2 * len)?.cast::<[u32; 2]>()?;
            let mut own = own.slice_mut(second..second + 4 * len)?.cast::<[u32; 4]>()?;
            let mut shared = shared.slice_mut(third..third + 6 * len)?.cast::<[u32; 6]>()?;
            let plain_pairs = pairs.to_vec()?;
            let mut plain_own = own.to_vec()?;
            let mut plain_shared = shared.to_vec()?;
            for (i, own) in plain_own.iter_mut().enumerate() {
                rotate(Thread::new(i, len), &plain_pairs, own, &mut plain_shared);
            }
            rotate::launch(device, &pairs, &mut own, &mut shared)?;
            assert_eq!((own.to_vec()?, shared.to_vec()?), (plain_own, plain_shared));
        }
        Ok(())
    });
}
