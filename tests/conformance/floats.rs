//! Every float operator, method and cast, on edge values.

use crate::integers::pairs;
use striate::prelude::*;
use striate_tests::*;

const WIDE: &[&str] = &["`f64`", "64-bit integers"];

/// What a wgpu driver has to get right, where no number is subnormal.
#[derive(Clone, Copy, PartialEq)]
enum Promise {
    /// Every bit.
    Exact,
    /// The same, but on every device either zero may be chosen.
    EitherZero,
    /// Zeros, infinities and NaN, and other results to a few units in the last place.
    Rounded,
}
use Promise::*;

macro_rules! edge_values {
    ($ty:ident) => {{
        let whole = edges().into_iter().filter(|value| value.abs() > 100).map(|value| value as $ty);
        let positive = [
            0.0,
            0.1,
            0.5,
            1.0,
            1.5,
            2.5,
            3.0,
            255.9,
            1e9 + 0.5,
            1e9 + 1.5,
            3e15 + 0.5,
            1e10,
            1e20,
            $ty::MAX,
            $ty::MIN_POSITIVE,
            $ty::MIN_POSITIVE / 8.0,
            $ty::INFINITY,
        ];
        positive.into_iter().flat_map(|x| [x, -x]).chain(whole).chain([$ty::NAN]).collect::<Vec<$ty>>()
    }};
}

macro_rules! operations {
    ($test:ident, $ty:ident, $features:expr, |$a:ident, $b:ident| $($promise:ident: $case:expr,)*) => {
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
            let (a, b) = pairs(&edge_values!($ty));
            on_devices_with($features, |device| {
                for (pick, (promise, case)) in (0..).zip([$(($promise, stringify!($case))),*]) {
                    let mut results = vec![0.0; a.len()];
                    operate::launch(device, pick, &a, &b, &mut results)?;
                    for ((a, b), found) in a.iter().zip(&b).zip(results) {
                        let mut expected = 0.0;
                        operate(pick, a, b, &mut expected);
                        let same = found.to_bits() == expected.to_bits() || (found.is_nan() && expected.is_nan());
                        let allowed = match promise {
                            EitherZero if found == expected => true,
                            _ if exact(device) => false,
                            _ if [*a, *b, expected].iter().any(|x| x.is_subnormal()) => true,
                            Rounded => expected.is_normal() && found.to_bits().abs_diff(expected.to_bits()) <= 4,
                            Exact | EitherZero => false,
                        };
                        assert!(same || allowed, "{case} with a = {a:e}, b = {b:e}: {found:e}, not {expected:e}");
                    }
                }
                Ok(())
            });
        }
    };
}

macro_rules! float_types {
    ($($test:ident: $ty:ident, $features:expr;)*) => {$(
        operations! { $test, $ty, $features, |a, b|
            Exact: a + b, Exact: a - b, Exact: a * b, Rounded: a / b, Rounded: a.sqrt(),
            Exact: a.abs() * b.abs() + 0.1, Rounded: a.abs().mul_add(b.abs(), 0.1),
            Exact: a % b, Exact: -a, Exact: a.abs(), Exact: a.floor(), Exact: a.ceil(), Exact: a.trunc(),
            Exact: a.round(), Exact: a.round_ties_even(), Exact: a.signum(), Exact: a.clamp(-1.0, 2.5), Exact: a.fract(),
            Rounded: a.recip(), Exact: a.rem_euclid(b), Rounded: (a % 1e6).abs().trunc().div_euclid(-4.0),
            Exact: (a.is_finite() as u32 | (a.is_infinite() as u32) << 1 | ((0.5..2.5).contains(&a) as u32) << 2) as $ty,
            Exact: (a.is_sign_negative() as u32 | (b.is_sign_positive() as u32) << 1) as $ty,
            EitherZero: a.min(b), EitherZero: a.max(b), EitherZero: a.max(0.5), EitherZero: $ty::min(0.5, b),
            Exact: ((a < b) as u32 | ((a <= b) as u32) << 1 | ((a > b) as u32) << 2 | ((a >= b) as u32) << 3) as $ty,
            Exact: ((a == b) as u32 | ((a != b) as u32) << 1 | (a.is_nan() as u32) << 2) as $ty,
            Exact: { let (same, less) = (a, a < b); ((a != same) as u32 | ((a == same) as u32) << 1 | (!less as u32) << 2) as $ty },
            Exact: if (a, 1) < (b, 2) { $ty::NEG_INFINITY } else if a > b { $ty::MAX } else { $ty::NAN },
            Exact: if a > 1.0 { $ty::MIN } else if a < -1.0 { $ty::EPSILON } else { -0.0 },
        }
    )*};
}
float_types! {
    f32_operations: f32, &[];
    f64_operations: f64, &["`f64`"];
}

#[test]
fn a_product_is_rounded_before_a_sum_unless_it_is_fused() {
    #[kernel]
    fn residues(x: &f32, separate: &mut f32, fused: &mut f32) {
        *separate = *x * *x - 1.0;
        *fused = x.mul_add(*x, -1.0);
    }
    on_every_device(|device| {
        let step = 2f32.powi(-13);
        let mut separate = [0.0; 100];
        let mut fused = [0.0; 100];
        residues::launch(device, &[1.0 + step; 100], &mut separate, &mut fused)?;
        let rounded = 2.0 * step;
        let whole = 2.0 * step + step * step;
        assert_eq!(separate, [rounded; 100]);
        assert!(fused == [whole; 100] || (!exact(device) && fused == separate), "{fused:?}");
        Ok(())
    });
}

#[test]
fn signs_powers_and_constants() {
    #[kernel]
    fn assorted(x: &f32, out: &mut f32) {
        let turn = std::f32::consts::TAU / core::f32::consts::FRAC_PI_2;
        *out = turn.copysign(*x) + x.powi(3) + x.powi(-1) + 2f32.powi(*x as i32) + f32::from(3u8);
    }
    check!(assorted, [2.0, -4.0, 0.5] => [19.5, -65.1875, 10.125]);
}

/// Tests casts from one type, each as the bits of its result.
macro_rules! casts {
    ($($test:ident: $from:ident => $bits:ident, $features:expr, $values:expr, |$a:ident| $($case:expr),*;)*) => {$(
        #[test]
        fn $test() {
            #[kernel]
            fn convert(mut pick: i32, a: &$from, out: &mut $bits) {
                let $a = *a;
                $(
                    if pick == 0 {
                        *out = $case as $bits;
                    }
                    pick -= 1;
                )*
                let _ = pick;
            }
            let values: Vec<$from> = $values.repeat(3);
            on_devices_with($features, |device| {
                for (pick, case) in (0..).zip([$(stringify!($case)),*]) {
                    let mut results = vec![0; values.len()];
                    convert::launch(device, pick, &values, &mut results)?;
                    for (a, found) in values.iter().zip(results) {
                        let mut expected = 0;
                        convert(pick, a, &mut expected);
                        assert_eq!(found, expected, "{case} with a = {a:?}");
                    }
                }
                Ok(())
            });
        }
    )*};
}

fn wrapped<T>(wrap: fn(i128) -> T) -> Vec<T> {
    edges().into_iter().map(wrap).collect()
}

/// Drivers may flush subnormals, and a NaN's bits are unspecified.
fn ordinary_doubles() -> Vec<f64> {
    edge_values!(f64).into_iter().filter(|x| x.abs() > 1e-30).collect()
}

casts! {
    f32_to_integers: f32 => u32, &[], edge_values!(f32), |a| a as i8, a as u8, a as i16, a as u16, a as i32, a as u32,
        a.to_bits() ^ 1, f32::from_bits(a.to_bits() & 0x4fff_ffff) as u32;
    f32_to_wide_integers: f32 => u64, WIDE, edge_values!(f32), |a| a as i64, a as u64, (a as f64 * 0.5) as i64;
    f64_to_integers: f64 => u64, WIDE, edge_values!(f64), |a| a as i8, a as u8, a as i16, a as u16, a as i32, a as u32,
        a as i64, a as u64, a.to_bits() ^ 1, f64::from_bits(a.to_bits() & 0x43ff_ffff_ffff_ffff) as u64;
    f64_to_f32: f64 => u32, WIDE, ordinary_doubles(), |a| (a as f32).to_bits();
    words_to_f32: u32 => u32, &[], wrapped(|x| x as u32), |a| (a as f32).to_bits(), (a as i32 as f32).to_bits(),
        (a as i8 as f32).to_bits(), (a as u16 as f32).to_bits();
    integers_to_floats: u64 => u64, WIDE, wrapped(|x| x as u64), |a| (a as f32).to_bits(), (a as i64 as f32).to_bits(),
        (a as f64).to_bits(), (a as i64 as f64).to_bits(), (a as u32 as f64).to_bits(), (a as i32 as f64).to_bits(),
        (a as i8 as f64).to_bits();
}
