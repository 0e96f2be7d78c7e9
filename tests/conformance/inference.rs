//! Types, patterns and references mean what rustc takes them to mean.

use striate::prelude::*;
use striate_tests::*;

#[test]
fn a_later_use_decides_a_literals_type() {
    #[kernel]
    fn later(x: &u32, out: &mut u32) {
        let (mut sum, big, third) = (200, 4_000_000_000, 1.0 / 3.0);
        sum += sum / 2;
        let byte: u8 = sum;
        let single: f32 = third;
        *out = (byte as u32 + big / (*x + 1)) ^ single.to_bits();
    }
    check!(later, [0] => [4_000_000_044u32 ^ 0x3eaa_aaab], finds "`+` overflows");
}

#[test]
fn open_literals_are_i32_and_f64() {
    #[kernel]
    fn defaults(x: &u32, out: &mut u32) {
        let (top, tiny) = (1 << *x, 1e-60);
        *out = (top >> 31) as u32 / 2 + (tiny > 0.0) as u32;
    }
    check!(defaults, [31, 3] => [0x8000_0000u32, 1]);
}

#[test]
#[expect(clippy::unnecessary_cast, reason = "the casts decide the types")]
fn a_cast_types_a_bare_literal_but_not_an_operation() {
    #[kernel]
    fn hinted(x: &u32, out: &mut u64) {
        *out = if *x == 0 {
            !0 as u64 >> 1
        } else if *x == 1 {
            (1 << 31) as u64
        } else {
            5_000_000_000 as u64
        };
    }
    check!(hinted, [0, 1, 2] => [u64::MAX / 2, 0xffff_ffff_8000_0000, 5_000_000_000], needs "64-bit integers");
}

#[test]
fn an_f32_literal_is_rounded_once() {
    #[kernel]
    #[expect(clippy::excessive_precision, reason = "it is just above a tie")]
    fn above_a_tie(x: &u32, out: &mut u32) {
        *out = 1.000_000_059_604_644_775_390_625_1_f32.to_bits() + *x + 2f32 as u32;
    }
    check!(above_a_tie, [0] => [0x3f80_0003]);
}

#[test]
fn patterns_take_tuples_and_references_apart() {
    #[kernel]
    fn unpack(&x: &u32, out: &mut u32) {
        let mut nested = (x, (x / 3, x % 5 > 1, 9), x / 7);
        let (first, (_, flag, ..), ..) = nested;
        let (.., last) = &nested;
        let last = *last;
        let (a, (b, _, c), _) = &mut nested;
        (*a, *b) = (*b, *a + *c);
        nested.1.2 += first;
        let (kept, mut changed);
        (kept, _, .., changed) = (nested.0, 1, 2, 3, nested.1.0);
        changed += nested.1.2;
        let x = if flag { kept } else { last };
        *out = x ^ changed;
    }
    agree!(unpack, finds "`+` overflows");
}

#[test]
fn references_work_as_operands_and_as_locals() {
    #[kernel]
    fn indirect(x: &u32, out: &mut u32) {
        let (mut local, other) = (x + 1, x / 3 + x % 7);
        let chosen = if x & 1 == 0 { x } else { &other };
        let alias = &mut local;
        *alias += chosen;
        let target = &mut *out;
        *target = local ^ *x.min(&other) ^ (!x).wrapping_mul(3) ^ (x < chosen) as u32;
    }
    agree!(indirect, finds "`+` overflows");
}

#[test]
fn the_expansion_is_not_confused_by_the_users_names() {
    #[expect(dead_code, non_camel_case_types, reason = "only the names matter")]
    mod hostile {
        struct Result;
        struct Option;
        struct Some;
        struct None;
        struct Ok;
        struct u64;
        mod core {}

        #[striate::kernel]
        pub fn r#match(
            device: u32,
            extent: &u32,
            r#in: &mut u32,
            (arguments, _): (u32, u32),
            main: &[u32],
            main_len: u32,
        ) {
            *r#in = device + *extent + arguments + main[0] + main_len;
        }

        #[striate::kernel]
        pub fn größe(zero: &mut u32) {
            *zero += 1;
        }
    }
    on_every_device(|device| {
        let mut out = [0];
        hostile::r#match::launch(device, 1, &[20], &mut out, (300, 0), &[4000], 50_000)?;
        hostile::größe::launch(device, &mut out)?;
        assert_eq!(out, [54_322]);
        Ok(())
    });
    assert_eq!(hostile::r#match::kernel().name(), "match");
}

#[test]
#[expect(clippy::useless_conversion, reason = "the conversions decide the types")]
fn a_conversion_with_one_possible_source_types_it() {
    #[kernel]
    fn converted(x: &u32, out: &mut u32) {
        let byte = 200;
        *out = !byte as u32 + u8::from(byte) as u32 + *x;
    }
    check!(converted, [0] => [255]);
}

#[test]
fn conversions_and_tables_take_their_types_from_their_use() {
    #[kernel]
    const SQUARES: [u32; 5] = [0, 1, 4, 9, 16];
    #[kernel]
    fn total(all: &[u32]) -> u32 {
        all.iter().sum()
    }
    #[kernel]
    fn converts(x: &u32, out: &mut u32) {
        let [low, .., high] = x.to_le_bytes();
        let wide: u32 = if low < high { low.into() } else { u16::from_be_bytes([low, high]).into() };
        let bits = [x.count_zeros(), (*x as i8).leading_ones(), x.trailing_ones(), (*x | 1).ilog2()];
        let signed = i32::from_le_bytes((*x as i32).to_be_bytes()) as u32;
        let least = std::cmp::min((low, 1), (high, 0)).1 + std::cmp::max(wide, 77);
        *out = total(&SQUARES) ^ total(&bits) ^ signed ^ least;
    }
    agree!(converts);
}
