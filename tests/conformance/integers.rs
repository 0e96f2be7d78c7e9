//! Every integer operator, method and cast, on every pair of edge values of every type.

use striate::prelude::*;
use striate_tests::*;

/// Every pair of the values, as two lists.
pub fn pairs<T: Copy>(values: &[T]) -> (Vec<T>, Vec<T>) {
    values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))).unzip()
}

/// Tests expressions in `a` and `b`. One kernel holds them all, and its first argument picks one.
macro_rules! operations {
    ($test:ident, $ty:ident, $features:expr, |$a:ident, $b:ident| $($case:expr,)*) => {
        #[test]
        fn $test() {
            #[kernel]
            fn operate(mut pick: i32, a: &$ty, b: &$ty, out: &mut $ty) {
                let ($a, $b) = (*a, *b);
                $(
                    if pick == 0 {
                        *out = $case;
                    }
                    pick -= 1;
                )*
                let _ = pick;
            }
            let mut values: Vec<$ty> = edges().into_iter().map(|value| value as $ty).collect();
            values.sort_unstable();
            values.dedup();
            let (a, b) = pairs(&values);
            on_devices_with($features, |device| {
                for (pick, case) in (0..).zip([$(stringify!($case)),*]) {
                    let mut found = vec![0; a.len()];
                    operate::launch(device, pick, &a, &b, &mut found)?;
                    for i in 0..a.len() {
                        let mut expected = 0;
                        operate(pick, &a[i], &b[i], &mut expected);
                        assert_eq!(found[i], expected, "{case} with a = {}, b = {}", a[i], b[i]);
                    }
                }
                Ok(())
            });
        }
    };
}

macro_rules! integer_types {
    ($($test:ident: $ty:ident, $features:expr, |$a:ident, $b:ident| $($extra:expr),*;)*) => {$(
        operations! { $test, $ty, $features, |$a, $b|
            $a + $b, $a - $b, $a * $b, $a & $b, $a | $b, $a ^ $b, !$a, $a << $b, $a >> $b, $a << 3, $a >> 5,
            $a.min($b), $a.max($b), $a.wrapping_neg(), $a.wrapping_mul($b).wrapping_add($a).wrapping_sub(9) / 2,
            $a.wrapping_shl($b as u32) ^ $b.wrapping_shr($a as u32), $a.wrapping_pow($b as u32 % 70),
            if $b == 0 || ($a == $ty::MIN && $b == !0) { 0 } else { $a / $b },
            if $b == 0 || ($a == $ty::MIN && $b == !0) { 0 } else { $a % $b },
            if $b == 0 { 0 } else { $a.wrapping_div($b) ^ $a.wrapping_rem($b) << 1 },
            if $b == 0 { 0 } else { $a.wrapping_div_euclid($b) ^ $a.wrapping_rem_euclid($b) << 1 },
            $a / 7, $a % 10, $a / 16 + $a % 4, $a / $ty::MAX,
            ($a < $b) as $ty | (($a <= $b) as $ty) << 1 | (($a > $b) as $ty) << 2 | (($a >= $b) as $ty) << 3
                | (($a == $b) as $ty) << 4 | (($a != $b) as $ty) << 5,
            ($a as i8 as $ty) ^ ($b as u8 as $ty), ($a as i16 as $ty) ^ ($b as u16 as $ty),
            ($a as i32 as $ty) ^ ($b as u32 as $ty),
            $a.saturating_add($b), $a.saturating_sub($b), $a.saturating_mul($b), $a.clamp($b.min(9), $b.max(9)),
            $a.checked_add($b).unwrap_or(77), $a.checked_sub($b).unwrap_or(77), $a.checked_mul($b).unwrap_or(77),
            $a.checked_div($b).unwrap_or(77) ^ $a.checked_rem($b).unwrap_or(55) << 1, $a.checked_neg().unwrap_or(77),
            $a.checked_shl($b as u32).unwrap_or(77) ^ $a.checked_shr($b as u32).unwrap_or(55),
            if $a.checked_div($b).is_some() { $a.div_euclid($b) ^ $a.rem_euclid($b) << 1 } else { 0 },
            $a.abs_diff($b) as $ty, $a.pow(5), $a.rotate_left($b as u32), $a.rotate_right($b as u32), $a.reverse_bits(), $a.swap_bytes(),
            $a.count_ones() as $ty, $a.leading_zeros() as $ty, $a.trailing_zeros() as $ty, $ty::from($a > $b),
            $($extra,)*
        }
    )*};
}
integer_types! {
    i8_operations: i8, &[], |a, b| a.signum(), (a.unsigned_abs() / 3) as _, -a, a.abs() / 3, a.wrapping_abs(), a / -5, a.wrapping_add_unsigned(b as u8);
    i16_operations: i16, &[], |a, b| a.signum(), (a.unsigned_abs() / 3) as _, -a, a.abs() / 3, a % -768, a.wrapping_sub_unsigned(b as u16);
    i32_operations: i32, &[], |a, b| a.signum(), (a.unsigned_abs() / 3) as _, -a, a.abs(), a % 768, a / -7, a / i32::MIN, a.wrapping_add_unsigned(b as u32);
    i64_operations: i64, &["64-bit integers"], |a, b| a.signum(), (a.unsigned_abs() / 3) as _, -a, a.abs(), a % -768, a ^ i64::MIN, (a as u64 >> 1) as i64;
    u8_operations: u8, &[], |a, b| a.div_ceil(b | 1), (a.is_multiple_of(b) as u8 + 2 * a.is_power_of_two() as u8) as _,
        a.wrapping_add_signed(b as i8), a + b'a';
    u16_operations: u16, &[], |a, b| a.div_ceil(b | 1), (a.is_multiple_of(b) as u8 + 2 * a.is_power_of_two() as u8) as _,
        a.wrapping_sub_signed(b as i16), a / 1000;
    u32_operations: u32, &[], |a, b| a.div_ceil(b | 1), (a.is_multiple_of(b) as u8 + 2 * a.is_power_of_two() as u8) as _,
        a.wrapping_add_signed(b as i32), a / 641, a % 0x8000_0001;
    u64_operations: u64, &["64-bit integers"], |a, b| a.div_ceil(b | 1), (a.is_multiple_of(b) as u8 + 2 * a.is_power_of_two() as u8) as _,
        a.wrapping_add_signed(b as i64), a & 0xffff_0000_ffff_0000;
}

operations! { bools_and_tuples, u32, &[], |a, b|
    (((a > 7) & (b > 7)) as u32) | (((a > 7) | (b > 7)) as u32) << 1 | (((a > 7) ^ (b > 7)) as u32) << 2,
    (((a > 7) == (b > 7)) as u32) | (((a > 7) != (b > 7)) as u32) << 1 | (((a > 7) >= (b > 7)) as u32) << 2,
    ((a > 7).min(b > 7) as u32) | ((a > 7).max(b > 7) as u32) << 1,
    (((a % 3, b) < (b % 3, a)) as u32) | (((a % 3, b % 2) <= (b % 3, a % 2)) as u32) << 1,
    (((a % 2, (b % 3, true)) == (b % 2, (a % 3, true))) as u32) | (((a % 2, b % 3) != (b % 2, a % 3)) as u32) << 1,
    { let mut c = a; c += b; c *= 3; c -= 1; c ^= a; c |= 4; c &= !1; c <<= 2u8; c >>= 1i32; c /= 3; c %= 1000; c },
}

#[test]
fn by_value_arguments_of_every_width_arrive_whole() {
    #[kernel]
    fn mix(flag: bool, narrow: (i8, u8, (i16, u16)), wide: (u64, f32, i64, f64), len: usize, out: &mut i64) {
        let (a, b, (c, d)) = narrow;
        let small = a as i64 + b as i64 * 3 + c as i64 * 5 + d as i64 * 7 + len as i64;
        *out = if flag { small ^ wide.0 as i64 } else { wide.2 + (wide.1 as f64 + wide.3) as i64 };
    }
    on_devices_with(&["`f64`", "64-bit integers"], |device| {
        for flag in [false, true] {
            let narrow = (-100, 200, (-30_000, 60_000));
            let wide = (u64::MAX / 3, 2.5, i64::MIN / 5, 1e12);
            let mut found = [0; 70];
            let mut expected = 0;
            mix::launch(device, flag, narrow, wide, 4_000_000_000, &mut found)?;
            mix(flag, narrow, wide, 4_000_000_000, &mut expected);
            assert_eq!(found, [expected; 70]);
        }
        Ok(())
    });
}

#[test]
fn constants_fold_as_they_compute() {
    #[kernel]
    fn folded(x: &i32, out: &mut i32) {
        let (big, by, nan) = (i32::MAX, 33, f32::NAN);
        let wrapped =
            big.wrapping_add(1) / 2 + 1i32.wrapping_shl(by) + -7 % 3 + (-128i8).wrapping_abs() as i32;
        let saturated =
            (1e20f32 as i32 == big) as i32 + nan as i32 + (-1.5f32 as u8) as i32 + (nan != nan) as i32;
        *out = *x + wrapped + saturated * 1000 + 0.1f32.mul_add(10.0, -1.0).to_bits() as i32 % 1000;
    }
    check!(folded, [0] => [-1_073_739_543]);
}

/// LLVM can fuse each of these into a masked `vpternlog` with the wrong truth table.
#[test]
fn bits_are_merged_only_in_the_lanes_that_ask() {
    #[kernel]
    fn merge(x: &u32, out: &mut u32) {
        let (a, b) = (x.wrapping_mul(0x9e37_79b9), x.rotate_left(13) ^ 0xdead_beef);
        let signed = if x & 1 == 0 { (a & 0x7fff_ffff) | (b & 0x8000_0000) } else { a };
        let toggled = if x & 2 == 0 { (b & 0x00ff_00ff) ^ signed } else { b };
        *out = if x & 4 == 0 { (toggled | 0x0f0f_0f0f) & a } else { toggled };
    }
    agree!(merge);
}
