//! `f16` and `bf16`, on every value and on every rounding boundary.

use striate::half::{bf16, f16};
use striate::prelude::*;
use striate_tests::*;

/// The bits of a number, with one pattern for every NaN.
#[kernel]
fn canonical(x: f32) -> u32 {
    if x.is_nan() { u32::MAX } else { x.to_bits() }
}

macro_rules! half_types {
    ($($ty:ident: $widening:ident, $rounding:ident, $arithmetic:ident;)*) => {$(
        #[test]
        fn $widening() {
            #[kernel]
            fn widen(x: &$ty, out: &mut [u32; 4]) {
                let negated = $ty::from_bits(x.to_bits() ^ 0x8000);
                let classes = x.is_nan() as u32 + 2 * x.is_finite() as u32;
                *out = [canonical(x.to_f32()), canonical(f32::from(negated)), x.to_bits() as u32, classes];
            }
            let values = Vec::from_iter((0..=u16::MAX).map($ty::from_bits));
            on_every_device(|device| {
                let mut found = vec![[0; 4]; values.len()];
                widen::launch(device, &values, &mut found)?;
                for (x, found) in values.iter().zip(found) {
                    let mut expected = [0; 4];
                    widen(x, &mut expected);
                    assert!(found == expected, "{x:e}: {found:x?}, not {expected:x?}");
                }
                Ok(())
            });
        }

        #[test]
        fn $rounding() {
            #[kernel]
            fn narrow(x: &f32, out: &mut $ty) {
                *out = $ty::from_f32(*x);
            }
            // Each finite value, the tie above it, and the tie's two neighbours. The last tie overflows.
            let last = $ty::MAX.to_bits();
            let value = |bits| $ty::from_bits(bits).to_f32();
            let around = |bits: u16| {
                let gap = value(bits.min(last - 1) + 1) - value(bits.min(last - 1));
                let tie = value(bits) + gap / 2.0;
                [value(bits), tie.next_down(), tie, tie.next_up()]
            };
            // Dropping its low bits would turn this NaN into an infinity.
            let faint = f32::from_bits(0x7f80_0001);
            let extremes = [f32::MAX, f32::INFINITY, f32::NAN, faint, f32::MIN_POSITIVE];
            let positive = (0..=last).flat_map(around).chain(extremes);
            let values = Vec::from_iter(positive.enumerate().map(|(i, x)| if i % 3 == 0 { -x } else { x }));
            on_every_device(|device| {
                let mut found = vec![$ty::ONE; values.len()];
                narrow::launch(device, &values, &mut found)?;
                for (x, found) in values.iter().zip(found) {
                    let expected = $ty::from_f32(*x);
                    let same = canonical(found.to_f32()) == canonical(expected.to_f32());
                    assert!(same, "{x:e}: {found:e}, not {expected:e}");
                }
                Ok(())
            });
        }

        #[test]
        fn $arithmetic() {
            #[kernel]
            fn operate(bias: $ty, x: &[$ty; 2], out: &mut [$ty; 14]) {
                let [a, b] = *x;
                let mut sum = a;
                sum += bias;
                sum -= a;
                let less = (a < b) as u16 + 2 * (a <= b) as u16 + 4 * (a == b) as u16 + 8 * (a != b) as u16;
                *out = [
                    a + b, a - b, a * b, a / b, a % b, sum,
                    -a, a.copysign(b), a.signum(), a.clamp(-$ty::ONE, bias),
                    a.min(b).max($ty::EPSILON), a.max(b).min(-$ty::EPSILON),
                    $ty::from_bits(0x4000 + less + 16 * (a.total_cmp(&b) as i32 + 1) as u16),
                    if a > b { $ty::MIN } else if a >= $ty::ZERO { $ty::INFINITY } else { $ty::NAN },
                ];
            }
            let ordinary = [0.1, 1.0, 1.5, 3.0, 255.0, 2049.0].map($ty::from_f32);
            let special = [$ty::ZERO, $ty::from_bits(3), $ty::MIN_POSITIVE, $ty::MAX, $ty::INFINITY];
            let signed = ordinary.into_iter().chain(special).flat_map(|x| [x, -x]);
            let values = Vec::from_iter(signed.chain([$ty::NAN]));
            let pairs = Vec::from_iter(values.iter().flat_map(|&a| values.iter().map(move |&b| [a, b])));
            let bias = $ty::from_f32(0.7);
            on_every_device(|device| {
                let mut found = vec![[$ty::ZERO; 14]; pairs.len()];
                operate::launch(device, bias, &pairs, &mut found)?;
                for (pair, found) in pairs.iter().zip(found) {
                    let mut expected = [$ty::ZERO; 14];
                    operate(bias, pair, &mut expected);
                    // The quotients are far enough from a tie that a driver's division rounds alike.
                    let is_subnormal = |x: &$ty| x.to_f32().is_subnormal();
                    for (case, (found, expected)) in found.into_iter().zip(expected).enumerate() {
                        let same = canonical(found.to_f32()) == canonical(expected.to_f32());
                        let allowed = !exact(device) && (pair.iter().any(is_subnormal) || is_subnormal(&expected));
                        assert!(same || allowed, "case {case} of {pair:?}: {found:e}, not {expected:e}");
                    }
                }
                Ok(())
            });
        }
    )*};
}
half_types! {
    f16: every_f16_widens_exactly, f16_rounds_to_nearest_even_or_infinity, f16_rounds_every_operation;
    bf16: every_bf16_widens_exactly, bf16_rounds_to_nearest_even_or_infinity, bf16_rounds_every_operation;
}

#[test]
fn halves_are_gathered_kept_in_structs_and_widened_to_f64() {
    #[kernel]
    #[derive(Clone, Copy, Debug, Default)]
    struct Weight {
        value: f16,
        scale: bf16,
        position: u16,
    }
    #[kernel]
    fn weigh(table: &[f16], weight: &Weight, out: &mut f64) {
        let entry = table[weight.position as usize % table.len()];
        *out = entry.to_f64() + weight.value.to_f64() * weight.scale.to_f64();
    }
    let table = [0.1, -7.0, 6e-8, 65_504.0, 1e-5].map(f16::from_f32);
    let weight = |position| Weight {
        value: f16::from_bits(position * 31),
        scale: bf16::from_f32(position as f32 + 0.5),
        position,
    };
    as_plain!(weigh(&table), Vec::from_iter((0..1001).map(weight)), needs "`f64`");
}
