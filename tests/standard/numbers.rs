//! Integers, floats, bytes and characters.

#![allow(deprecated, reason = "`min_value` and `max_value` are tested")]

use super::{code, mix};
use striate::prelude::*;
use striate_tests::edges;

/// Every pair of the values.
fn pairs<T: Copy + Ord>(values: impl IntoIterator<Item = T>) -> Vec<[T; 2]> {
    let values = std::collections::BTreeSet::from_iter(values);
    values.iter().flat_map(|&a| values.iter().map(move |&b| [a, b])).collect()
}

macro_rules! integers {
    ($test:ident, $ty:ident, |$a:ident, $b:ident, $flagged:ident| $($extra:expr,)*) => {
        cases! { $test, &[], pairs(edges().into_iter().chain([10, 99, 100]).map(|edge| edge as $ty)),
            |x: [$ty; 2]| -> $ty {
                let [$a, $b] = x;
                let $flagged = |(value, flag): ($ty, bool)| if flag { value ^ 0x55 } else { value };
                let (count, divisor) = ($b as u32 % 40, if $b == 0 { 3 } else { $b });
            }
            $ty::min_value() ^ ($ty::max_value() >> 1),
            $a.to_le() ^ $ty::from_le($b >> 1),
            $a.to_be() ^ $ty::from_be($b >> 1),
            $ty::from_ne_bytes($a.to_be_bytes()) ^ $ty::from_le_bytes($b.to_ne_bytes()),
            $flagged($a.overflowing_add($b)),
            $flagged($a.overflowing_sub($b)),
            $flagged($a.overflowing_mul($b)),
            $flagged($a.overflowing_div(divisor)),
            $flagged($a.overflowing_rem(divisor)),
            $flagged($a.overflowing_div_euclid(divisor)),
            $flagged($a.overflowing_rem_euclid(divisor)),
            $flagged($a.overflowing_neg()),
            $flagged($a.overflowing_shl(count)),
            $flagged($a.overflowing_shr(count)),
            $flagged($a.overflowing_pow($b as u32)),
            $a.checked_div_euclid($b).unwrap_or(77),
            $a.checked_rem_euclid($b).unwrap_or(77),
            $a.checked_pow(count).unwrap_or(77),
            $a.saturating_div(divisor),
            $a.saturating_pow(count),
            $a.checked_add($b).map_or(77, |_| $a.strict_add($b)),
            $a.checked_sub($b).map_or(77, |_| $a.strict_sub($b)),
            $a.checked_mul($b).map_or(77, |_| $a.strict_mul($b)),
            $a.checked_div($b).map_or(77, |_| $a.strict_div($b) ^ ($a.strict_rem($b) << 1)),
            $a.checked_div($b).map_or(77, |_| $a.strict_div_euclid($b) ^ ($a.strict_rem_euclid($b) << 1)),
            $a.checked_neg().map_or(77, |_| $a.strict_neg()),
            $a.strict_shl(count % 8) ^ $a.strict_shr(count % 8),
            ($a % 4).strict_pow(count % 5),
            $a.unbounded_shl(count),
            $a.unbounded_shr(count),
            $a.max(1).ilog($b.max(2)) as $ty,
            $a.max(1).ilog10() as $ty,
            $a.checked_ilog($b).unwrap_or(77) as $ty,
            $a.checked_ilog2().unwrap_or(77) as $ty,
            $a.checked_ilog10().unwrap_or(77) as $ty,
            $a.midpoint($b),
            $a.max(0).isqrt(),
            u8::try_from($a).map_or(77, |narrow| narrow as $ty),
            $ty::try_from($b as i32).unwrap_or(77),
            {
                let narrow: Result<i16, _> = $a.try_into();
                narrow.is_ok() as $ty
            },
            $($extra,)*
        }
    };
}

macro_rules! signed {
    ($($test:ident: $ty:ident, $unsigned:ident;)*) => {$(
        integers! { $test, $ty, |a, b, flagged|
            (a.cast_unsigned() / 3) as $ty,
            a.is_positive() as $ty + 2 * a.is_negative() as $ty,
            flagged(a.overflowing_add_unsigned(b as $unsigned)),
            flagged(a.overflowing_sub_unsigned(b as $unsigned)),
            flagged(a.overflowing_abs()),
            a.checked_add_unsigned(b as $unsigned).map_or(77, |_| a.strict_add_unsigned(b as $unsigned)),
            a.checked_sub_unsigned(b as $unsigned).map_or(77, |_| a.strict_sub_unsigned(b as $unsigned)),
            a.checked_abs().map_or(77, |_| a.strict_abs()),
            a.saturating_add_unsigned(b as $unsigned),
            a.saturating_sub_unsigned(b as $unsigned),
            a.saturating_neg(),
            a.saturating_abs(),
            a.checked_isqrt().unwrap_or(77),
        }
    )*};
}
signed! {
    methods_of_i8: i8, u8;
    methods_of_i32: i32, u32;
}

macro_rules! unsigned {
    ($($test:ident: $ty:ident, $signed:ident;)*) => {$(
        integers! { $test, $ty, |a, b, flagged|
            (a.cast_signed() / 3) as $ty,
            flagged(a.overflowing_add_signed(b as $signed)),
            flagged(a.overflowing_sub_signed(b as $signed)),
            a.checked_add_signed(b as $signed).map_or(77, |_| a.strict_add_signed(b as $signed)),
            a.checked_sub_signed(b as $signed).map_or(77, |_| a.strict_sub_signed(b as $signed)),
            a.checked_signed_diff(b).unwrap_or(77) as $ty,
            a.saturating_add_signed(b as $signed),
            a.saturating_sub_signed(b as $signed),
            flagged(a.carrying_add(b, a % 3 == 0)),
            flagged(a.borrowing_sub(b, a % 3 == 0)),
            a.carrying_mul(b, !a).0,
            a.carrying_mul(b, !a).1,
            a.carrying_mul_add(b, a, b).0,
            a.carrying_mul_add(b, a, b).1,
            a.checked_next_multiple_of(b).map_or(77, |_| a.next_multiple_of(b)),
            a.checked_next_power_of_two().map_or(77, |_| a.next_power_of_two()),
        }
    )*};
}
unsigned! {
    methods_of_u8: u8, i8;
    methods_of_u32: u32, i32;
}

cases! { methods_of_64_bit_integers, &["64-bit integers"], pairs(edges().into_iter().map(|edge| edge as u64)),
    |x: [u64; 2]| -> u64 {
        let [a, b] = x;
        let (c, d) = (a as i64, b as i64);
    }
    a.carrying_mul_add(b, a, b).0,
    a.carrying_mul_add(b, a, b).1,
    a.isqrt(),
    a.checked_next_power_of_two().unwrap_or(77),
    a.checked_ilog10().unwrap_or(77) as u64,
    a.saturating_add_signed(d),
    u64::from_ne_bytes(a.to_be().to_ne_bytes()),
    c.midpoint(d) as u64,
    c.saturating_pow(b as u32 % 70) as u64,
    c.unbounded_shr(b as u32) as u64,
    u32::try_from(c).unwrap_or(77) as u64,
}

#[cfg(target_pointer_width = "64")]
cases! { methods_of_sizes_are_the_hosts, &[], pairs(edges().into_iter().map(|edge| edge as u32)),
    |x: [u32; 2]| -> u32 {
        let (a, b, offset) = (x[0] as usize, x[1] as usize, x[1] as i32 as isize);
        let small = x[0] as i16 as isize;
    }
    a.overflowing_add(b).1 as u32 + 2 * a.overflowing_sub(b).1 as u32,
    a.checked_add_signed(offset).map_or(77, |sum| sum as u32),
    a.saturating_add_signed(offset).min(99) as u32,
    a.wrapping_neg().saturating_add_signed(offset).min(99) as u32,
    a.checked_next_power_of_two().map_or(77, |power| (power - 1) as u32),
    a.checked_next_multiple_of(b).map_or(77, |multiple| multiple as u32),
    a.midpoint(b) as u32,
    usize::BITS - a.leading_zeros(),
    [a, b].into_iter().filter(|n| n % 2 == 1).fold(usize::MAX, usize::min).checked_add(1).map_or(77, |n| n as u32),
    (a.reverse_bits() >> (32 + x[1] % 32)) as u32,
    ((a & !0xff).reverse_bits() >> (24 + x[1] % 8)) as u32,
    (std::mem::size_of_val(&x[a % 2..]) + 10 * size_of_val(&x)) as u32,
    a.checked_ilog10().unwrap_or(77),
    a.unbounded_shr(x[1] % 70) as u32,
    small.midpoint(offset) as u32,
    small.checked_abs().unwrap_or(77) as u32,
    usize::try_from(small).unwrap_or(77) as u32,
}

/// Floats go in and out as bits, so that no device can flush them.
macro_rules! floats {
    ($($test:ident: $ty:ident, $bits:ident, $features:expr;)*) => {$(
        cases! { $test, $features,
            {
                let least = $ty::MIN_POSITIVE;
                let values =
                    [0.0, $ty::from_bits(1), least.next_down(), least, 1.0, 2.7, $ty::MAX, $ty::INFINITY];
                pairs(values.into_iter().flat_map(|x| [x, -x]).chain([$ty::NAN]).map($ty::to_bits))
            },
            |x: [$bits; 2]| -> $bits {
                let (a, b) = ($ty::from_bits(x[0]), $ty::from_bits(x[1]));
                let bits = |y: $ty| if y.is_nan() { 77 } else { y.to_bits() };
            }
            a.is_normal() as $bits,
            a.is_subnormal() as $bits,
            a.classify() as $bits,
            bits(a.next_up()),
            bits(a.next_down()),
            if a.abs() >= 1.0 && b.is_normal() { bits(a.midpoint(b)) } else { 0 },
            $bits::from_be_bytes($ty::to_le_bytes(a.max(1.0))),
            $bits::from_be_bytes(a.max(1.0).to_be_bytes()),
            $bits::from_be_bytes(a.max(1.0).to_ne_bytes()),
            bits($ty::from_le_bytes(x[0].to_le_bytes())),
            bits($ty::from_be_bytes(x[0].to_be_bytes())),
            bits($ty::from_ne_bytes(x[0].to_le_bytes())),
            mix(mix($ty::RADIX, $ty::MANTISSA_DIGITS), $ty::DIGITS) as $bits,
            mix($ty::MIN_EXP as u32, $ty::MAX_EXP as u32) as $bits,
            mix($ty::MIN_10_EXP as u32, $ty::MAX_10_EXP as u32) as $bits,
        }
    )*};
}
floats! {
    methods_of_f32: f32, u32, &[];
    methods_of_f64: f64, u64, &["`f64`", "64-bit integers"];
}

/// Tests what `u8` and `char` both have, and more.
macro_rules! ascii {
    ($test:ident, $inputs:expr, |$x:ident, $c:ident| $make:expr, $other:expr, $($extra:expr,)*) => {
        cases! { $test, &[], $inputs, |$x: u32| -> u32 { let $c = $make; }
            $c.is_ascii() as u32,
            $c.is_ascii_uppercase() as u32,
            $c.is_ascii_lowercase() as u32,
            $c.is_ascii_alphabetic() as u32,
            $c.is_ascii_digit() as u32,
            $c.is_ascii_alphanumeric() as u32,
            $c.is_ascii_hexdigit() as u32,
            $c.is_ascii_graphic() as u32,
            $c.is_ascii_punctuation() as u32,
            $c.is_ascii_whitespace() as u32,
            $c.is_ascii_control() as u32,
            $c.to_ascii_uppercase() as u32,
            $c.to_ascii_lowercase() as u32,
            $c.eq_ignore_ascii_case(&$other) as u32,
            {
                let (mut upper, mut lower) = ($c, $c);
                upper.make_ascii_uppercase();
                lower.make_ascii_lowercase();
                mix(upper as u32, lower as u32)
            },
            $($extra,)*
        }
    };
}

ascii! { methods_of_bytes, Vec::from_iter(0..256), |x, byte| x as u8, byte ^ 0x20,
    byte.escape_ascii().map(u32::from).fold(1, mix),
}

fn code_points() -> Vec<u32> {
    let edges =
        [0x800, 0x1680, 0x2000, 0x200a, 0x2029, 0x202f, 0x205f, 0x3000, 0xd800, 0xe000, 0x1_0000, 0x11_0000];
    (0..0x180).chain(edges.into_iter().flat_map(|edge| edge - 2..=edge + 1)).chain([u32::MAX]).collect()
}

ascii! { methods_of_characters, code_points(),
    |x, c| char::from_u32(x).unwrap_or(char::REPLACEMENT_CHARACTER), (x as u8 ^ 0x20) as char,
    c as u32,
    code(std::char::from_u32(x).map(|c| c as u32)),
    code(char::from_digit(x, 36).map(|c| c as u32)),
    code(std::char::from_digit(x, 10).map(|c| c as u32)),
    code(c.to_digit(36)),
    code(c.to_digit(2 + x % 35)),
    c.is_digit(16) as u32,
    c.is_whitespace() as u32,
    c.is_control() as u32,
    c.escape_unicode().map(|c| c as u32).fold(1, mix),
    c.escape_default().map(|c| c as u32).fold(1, mix),
    mix(c.len_utf8() as u32, c.len_utf16() as u32),
    {
        let mut units = [0; 2];
        c.encode_utf16(&mut units).iter().fold(1, |digest, unit| mix(digest, *unit as u32))
    },
    mix(char::MIN as u32, char::MAX as u32),
    mix(char::MAX_LEN_UTF8 as u32, char::MAX_LEN_UTF16 as u32),
}
