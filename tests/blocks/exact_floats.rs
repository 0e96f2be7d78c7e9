//! Algorithms that only compare floats are exact, at any precision and for subnormal numbers too.

use striate::half::{bf16, f16};
use striate::prelude::*;
use striate_kernels::algorithms::{histogram, reduce_by_key};
use striate_tests::*;

/// Compares a histogram with integer arithmetic, for numbers that are whole multiples of `unit`.
fn counts_exactly<T: Float>(
    device: &Device,
    unit: f64,
    x: &[T],
    bins: usize,
    [start, end]: [T; 2],
) -> Outcome {
    let whole = |x: T| {
        let units = x.cast::<f64>() / unit;
        assert!(units.fract() == 0.0 && units.abs() < 1e32, "{x} is no multiple of {unit:e}");
        units as i128
    };
    let mut expected = vec![0; bins];
    for &x in x.iter().filter(|x| (start..end).contains(x)) {
        expected[((whole(x) - whole(start)) * bins as i128 / (whole(end) - whole(start))) as usize] += 1;
    }
    assert!(histogram(device, x, bins, start..end)?.to_vec()? == expected, "{bins} bins over {start}..{end}");
    Ok(())
}

#[test]
fn each_half_is_in_its_own_bin() {
    on_every_device(|device| {
        let x = Vec::from_iter((0..256).map(|i| bf16::from_f32(i as f32)));
        let counts = histogram(device, &x, 1024, bf16::ZERO..bf16::from_f32(256.0))?.to_vec()?;
        assert_eq!(counts, [1, 0, 0, 0].repeat(256));
        let all = Vec::from_iter((0..=u16::MAX).map(f16::from_bits));
        for (bins, range) in [(10, [0.0, 1.0]), (3001, [-65504.0, 65504.0]), (77, [-1e-6, 3e-6])] {
            counts_exactly(device, 2f64.powi(-24), &all, bins, range.map(f16::from_f32))?;
        }
        Ok(())
    });
}

/// Tries the numbers around each edge, for ranges of many magnitudes. `least` is the least subnormal number.
fn edges_are_exact<T: Float>(device: &Device, least: f64) -> Outcome {
    let precision = 1.0 / T::EPSILON.cast::<f64>();
    let greatest_unit = (T::MAX.cast::<f64>().log2().ceil() - 2.0).exp2() / precision;
    for unit in [least, 1.0 / precision, greatest_unit] {
        let ranges = [
            [0.0, precision],
            [-2.0 * precision, 2.0 * precision],
            [precision, precision + 9.0],
            [-7.0, 30.0],
        ];
        for ([start, end], bins) in ranges.into_iter().flat_map(|range| [3, 10, 49].map(|bins| (range, bins)))
        {
            let edge = |bin: usize| (start + (end - start) * bin as f64 / bins as f64).round();
            let around = (0..=bins).flat_map(|bin| (-3..=3).map(move |step| edge(bin) + f64::from(step)));
            let x = Vec::from_iter(around.map(|units| T::cast_from(units * unit)));
            counts_exactly(device, unit, &x, bins, [start, end].map(|units| T::cast_from(units * unit)))?;
        }
    }
    // However slightly a bound differs from zero, it moves the middle edge to one side of 1.
    let least = T::cast_from(least);
    let two = T::cast_from(2);
    assert_eq!(histogram(device, &[T::ONE], 2, least..two)?.to_vec()?, [1, 0]);
    assert_eq!(histogram(device, &[T::ONE], 2, -least..two)?.to_vec()?, [0, 1]);
    let x = [-least, -T::ZERO, T::ZERO, least, T::NAN, -T::NAN, T::INFINITY, T::MIN];
    assert_eq!(histogram(device, &x, 1, T::ZERO..T::ONE)?.to_vec()?, [3]);
    assert_eq!(histogram(device, &x, 2, T::MIN..T::MAX)?.to_vec()?, [2, 3]);
    Ok(())
}

#[test]
fn a_histogram_of_floats_is_exact() {
    on_devices_and_checked(&[], |device| {
        assert_eq!(histogram(device, &[-1e-40f32, 1e-40], 2, 0.0..1.0)?.to_vec()?, [1, 0]);
        edges_are_exact::<f32>(device, f32::from_bits(1).into())?;
        edges_are_exact::<f64>(device, f64::from_bits(1))
    });
}

#[test]
fn float_keys_are_equal_as_in_rust() {
    fn run_lengths<K: Float>(device: &Device, least: K) -> Outcome<Vec<u32>> {
        let keys = [K::ZERO, -K::ZERO, least, least, -least, K::NAN, K::NAN, K::INFINITY, K::INFINITY];
        Ok(reduce_by_key(device, &keys, &[1; 9], add())?.1.to_vec()?)
    }
    fn add() -> impl Op<(u32, u32), u32> {
        op!(|a: u32, b: u32| a + b)
    }
    on_devices_with(&["`f64`"], |device| {
        assert_eq!(run_lengths(device, f32::from_bits(1))?, [2, 2, 1, 1, 1, 2]);
        assert_eq!(run_lengths(device, f64::from_bits(1))?, [2, 2, 1, 1, 1, 2]);
        Ok(())
    });
}
