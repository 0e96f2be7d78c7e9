//! Arithmetic whose ranges let the compiler drop a check or narrow the lanes, and arithmetic just past where they do.

use crate::side_by_side::{noise, side_by_side};
use striate::prelude::*;
use striate_tests::*;

/// Each kernel gets every pair of bytes.
macro_rules! of_two_bytes {
    ($($name:ident: |$a:ident, $b:ident| $result:expr;)*) => {$(
        #[test]
        fn $name() {
            #[kernel]
            fn mix(_t: Thread, first: &u8, second: &i8, out: &mut i16) {
                let ($a, $b) = (*first as i32, *second as i32);
                *out = $result as i16;
            }
            let (first, second): (Vec<u8>, Vec<i8>) = (0..=u16::MAX).map(|pair| (pair as u8, (pair >> 8) as i8)).unzip();
            on_devices_with(&[], |device| side_by_side!(mix(;; first, second) over 1 << 16, own vec![0; 1 << 16]).agree(device));
        }
    )*};
}
of_two_bytes! {
    signed_shorts_are_divided_shifted_and_compared: |a, b| (a * b / 7 + (a * b % 10) * (((b * 200) >> 3) ^ (a - b).abs()) + (a * 100 - 9000).clamp(-77, b.max(0)));
    unsigned_shorts_use_their_top_bit: |a, b| (a * 257 / 9 + ((a * (b + 128)) >> 7) + (a * 257).min(40_000) + (a * 200 > 33_000) as i32);
    low_bits_are_right_however_far_a_product_overflows: |a, b| (a.wrapping_mul(1_000_003).wrapping_mul(b) ^ !(b << 15));
    a_quotient_of_seventeen_bits_is_not_cut: |a, b| (a * 258 / 3 + b);
    a_comparison_of_both_kinds_of_short_is_not_cut: |a, b| (a * 200).max(b * 100).min(b - a + 35_000);
    the_least_short_has_a_magnitude: |a, b| ((b * 256).abs() / 2 + a);
    a_short_total_is_carried_through_a_loop: |a, b| (0..a % 5).fold(b, |total, step| total * 31 + step);
}

#[test]
#[expect(clippy::needless_range_loop, reason = "the index is what is tested")]
fn a_check_stays_unless_every_value_passes_it() {
    #[kernel]
    fn look_up(_t: Thread, last: usize, table: &[[u32; 20]], key: &i8, out: &mut u32) {
        let row = &table[0];
        *out =
            (0..=19).map(|k| row[k]).fold(0, u32::wrapping_add) ^ row[(*key as i32).rem_euclid(20) as usize];
        // Each of these reaches 20 for one key or one argument.
        *out ^= row[(*key as i32 + 128) as usize / 13 + (*key == 127) as usize];
        for k in 0..=last.min(20) {
            *out ^= row[k] >> k;
        }
    }
    let table = noise(1, 1, |bits| std::array::from_fn(|i| bits.rotate_left(i as u32) as u32));
    let keys = Vec::from_iter(i8::MIN..=i8::MAX);
    on_devices_with(&[], |device| {
        side_by_side!(look_up(19; table; keys[..255]) over 255, own [0; 255]).agree(device)?;
        side_by_side!(look_up(19; table; keys) over 256, own [0; 256]).fault_alike(device)?;
        side_by_side!(look_up(99; table; keys[..255]) over 255, own [0; 255]).fault_alike(device)
    });
}

#[test]
fn branches_and_checks_still_hold_after_a_hundred_checks() {
    #[kernel]
    fn walk(t: Thread, next: &[u32], out: &mut [u32]) {
        let four = |at: u32| next[next[next[next[at as usize] as usize] as usize] as usize];
        let twenty = |at: u32| four(four(four(four(four(at)))));
        let hundred = |at: u32| {
            if at == 3 {
                return 4;
            }
            twenty(twenty(twenty(twenty(twenty(at)))))
        };
        let end = hundred(t.index() as u32);
        if end % 3 == 1 {
            out[t.index()] = next[end as usize];
        }
    }
    let next = Vec::from_iter(1..=140);
    on_devices_and_checked(&[], |device| {
        side_by_side!(walk(; next) over 40, whole [7; 40]).agree(device)?;
        side_by_side!(walk(; next[..135]) over 40, whole [7; 40]).fault_alike(device)
    });
}
