//! Results that are in range though their intermediates are not, and sums of very many terms.

use crate::alike;
use striate::half::bf16;
use striate::prelude::*;
use striate_kernels::array::{Entry, Matrix, Vector};
use striate_kernels::grid::laplacian;
use striate_kernels::nary::{self, Operand};
use striate_kernels::vecmath::*;
use striate_tests::*;

/// Two to a power, where 1.0 stands for the greatest exponent of `T`.
fn power<T: Float>(share: f64) -> T {
    let greatest = T::MAX.cast::<f64>().log2().ceil() - 1.0;
    T::cast_from((share * greatest).round().exp2())
}

fn times<T: Float, const N: usize>(scale: T, numbers: [i32; N]) -> [T; N] {
    numbers.map(|number| T::cast_from(number) * scale)
}

#[track_caller]
fn assert_near<T: Float>(found: T, expected: f64, tolerance: f64) {
    assert!(
        (found.cast::<f64>() - expected).abs() <= tolerance,
        "{found:e} is not {expected:e}",
        found = found.cast::<f64>()
    );
}

/// Numbers of either sign, whose exponents are spread over a range.
fn spread(len: usize, seed: u64, exponents: std::ops::Range<i32>) -> Vec<f32> {
    let exponent = |word: u32| exponents.start + (word % exponents.len() as u32) as i32;
    let number =
        |word: u32| (1.0 + f64::from(word >> 9 & 0xfffff) / 1048576.0).copysign(f64::from(word as i32));
    random(len, seed).into_iter().map(|word| (number(word) * 2f64.powi(exponent(word))) as f32).collect()
}

/// Requires the sum of some terms, to within what rounding them can lose. If that could be out of range, it may be infinite.
#[track_caller]
fn assert_sum(found: f32, terms: impl Iterator<Item = f64>) {
    let (sum, size) = terms.fold((0.0, 0.0), |(sum, size), term| (sum + term, size + term.abs()));
    let tolerance = 2e-6 * size + f64::from(f32::MIN_POSITIVE);
    if !(found.is_infinite() && sum * f64::from(found.signum()) + tolerance > f64::from(f32::MAX)) {
        assert_near(found, sum, tolerance);
    }
}

fn cosines<T: Float>(device: &Device) -> Outcome {
    let tolerance = 8.0 * T::EPSILON.cast::<f64>();
    for [first, second] in
        [[0.97, 0.97], [0.52, 0.0], [0.4, 0.4], [-0.5, -0.65], [-0.99, -0.99], [-0.99, 0.97]]
    {
        let first = power::<T>(first);
        let second = power::<T>(second);
        for (b, distance) in [([-3, -4], 2.0), ([4, -3], 1.0), ([4, 3], 0.04), ([0, 0], 1.0)] {
            assert_near(cosine(device, &times(first, [3, 4]), &times(second, b))?, distance, tolerance);
        }
    }
    Ok(())
}

#[test]
fn a_cosine_does_not_depend_on_the_vectors_lengths() {
    on_devices_and_checked(&[], |device| {
        let huge = [3e20f32, 4e20];
        let tiny = [3e-25f32, 4e-25];
        let subnormal = [3, 4].map(f32::from_bits);
        assert_near(cosine(device, &huge, &[3.0, 4.0])?, 0.0, 1e-6);
        assert_near(cosine(device, &huge, &huge)?, 0.0, 1e-6);
        assert_near(cosine(device, &tiny, &tiny.map(|x| -x))?, 2.0, 1e-6);
        assert_near(cosine(device, &subnormal, &[-4e37, -3e37])?, 1.96, 1e-6);
        cosines::<f32>(device)?;
        cosines::<bf16>(device)
    });
    on_devices_and_checked(&["`f64`"], cosines::<f64>);
    on_devices_with(&["64-bit integers"], |device| {
        assert_eq!(cosine(device, &[i64::MAX; 9], &[i64::MIN; 9])?, 2);
        Ok(())
    });
}

fn extreme_sums<T: Float>(device: &Device) -> Outcome {
    let top = power::<T>(1.0);
    let one = T::ONE;
    assert_eq!(dot(device, &[top; 2], &times(one, [4, -3]))?, top);
    assert_eq!(dot(device, &[power(0.9), power(-0.9), top], &[power(-0.9), power(0.9), T::ZERO])?, one + one);
    assert_eq!(dot(device, &[top; 2], &times(one, [-4, 1]))?, T::NEG_INFINITY);
    let many = [vec![top; 8200], vec![-top; 8199]].concat();
    assert_eq!(dot(device, &many, &vec![one; many.len()])?, top);

    // Each product is 2⁸ times smaller than the least normal number.
    let small = vec![T::MIN_POSITIVE.sqrt() / T::cast_from(16); 1024];
    let least = T::MIN_POSITIVE;
    assert_eq!(dot(device, &small, &small)?, least * T::cast_from(4));
    Ok(())
}

#[test]
fn a_sum_is_in_range_if_its_result_is() {
    on_devices_and_checked(&[], |device| extreme_sums::<f32>(device).and(extreme_sums::<bf16>(device)));
    on_devices_and_checked(&["`f64`"], extreme_sums::<f64>);
    on_every_device(|device| {
        let max = f32::MAX;
        let infinity = f32::INFINITY;
        let sums = [
            [max, -max, max],
            [max, max, -max],
            [max, -infinity, max],
            [max, max, 1.0],
            [max, f32::NAN, max],
        ];
        let sums = sums.map(|a| sum(device, &a)).into_iter().collect::<striate::Result<Vec<_>>>()?;
        assert!(alike(&sums, &[max, max, -infinity, infinity, f32::NAN]), "{sums:?}");
        assert!(cosine(device, &[f32::NAN, 1.0], &[1.0, 1.0])?.is_nan());
        // Even the least subnormal number is too large for each of these squares.
        assert_near(squared_norm(device, &[2e-23f32; 20_000])?, 8e-42, 2e-45);
        Ok(())
    });
}

/// Each measure, as it is returned and as it is left on the device.
fn measures(device: &Device, a: &[f32], b: &[f32]) -> Outcome<[f32; 5]> {
    let a = &device.upload(a)?;
    let b = &device.upload(b)?;
    let mut out = device.zeros(5)?;
    sum_into(device, a, &mut out.slice_mut(..1)?)?;
    squared_norm_into(device, a, &mut out.slice_mut(1..2)?)?;
    dot_into(device, a, b, &mut out.slice_mut(2..3)?)?;
    squared_euclidean_into(device, a, b, &mut out.slice_mut(3..4)?)?;
    cosine_into(device, a, b, &mut out.slice_mut(4..)?)?;
    let returned = [
        sum(device, a)?,
        squared_norm(device, a)?,
        dot(device, a, b)?,
        squared_euclidean(device, a, b)?,
        cosine(device, a, b)?,
    ];
    let left = out.to_vec()?;
    assert!(!exact(device) || alike(&left, &returned), "{left:?} and {returned:?}");
    Ok(std::array::from_fn(|i| left[i]))
}

#[test]
fn measures_of_any_magnitude_match_f64_with_the_same_bits_everywhere() {
    let cases = [(0, 0..1, 0..1), (9000, -3..3, -3..3), (9000, -70..-66, -70..-66), (17_000, 50..55, 50..55)];
    let lopsided = [(300, 120..127, -126..-100), (300, -126..127, -126..0), (33, 40..64, 40..66)];
    on_every_device(|device| {
        for (seed, (len, first, second)) in (0..).zip(cases.iter().chain(&lopsided).cloned()) {
            let a = spread(len, seed, first);
            let b = spread(len, seed + 100, second);
            let pairs = || a.iter().zip(&b).map(|(x, y)| (f64::from(*x), f64::from(*y)));
            let total = |term: fn((f64, f64)) -> f64| pairs().map(term).sum::<f64>();
            let angle = total(|(x, y)| x * y) / (total(|(x, _)| x * x) * total(|(_, y)| y * y)).sqrt();
            let found = measures(device, &a, &b)?;
            let on_cpu = measures(&Device::cpu(), &a, &b)?;
            assert_sum(found[0], pairs().map(|(x, _)| x));
            assert_sum(found[1], pairs().map(|(x, _)| x * x));
            assert_sum(found[2], pairs().map(|(x, y)| x * y));
            assert_sum(found[3], pairs().map(|(x, y)| (x - y) * (x - y)));
            assert_near(found[4], if len == 0 { 0.0 } else { 1.0 - angle }, 1e-6);
            assert!(!exact(device) || alike(&found, &on_cpu), "{found:?} and {on_cpu:?}");
        }
        Ok(())
    });
}

#[test]
fn a_second_pass_hides_no_fault() {
    #[kernel]
    fn fail(x: &mut f32) {
        assert!(*x > 0.0, "not positive");
    }
    on_devices_and_checked(&[], |device| {
        let mut x = device.zeros(2)?;
        fault(fail::launch(device, &mut x).and_then(|()| device.sync()));
        assert!(fault(dot(device, &x, &x)).contains("not positive"));
        let mut out = device.zeros(1)?;
        assert!(
            fault(dot_into(device, &x, &x, &mut out).and_then(|()| out.to_vec())).contains("not positive")
        );
        let x = Vector::from_buffer(x)?;
        let product = x.as_matrix(1, 2)?.matmul(&x).and_then(|product| product.to_vec());
        assert!(fault(product).contains("not positive"));
        Ok(())
    });
}

#[test]
fn a_long_matrix_product_is_as_accurate_as_a_sum() {
    on_every_device(|device| {
        let n = 2_000_000;
        let ones = Vector::filled(device, n, 1.0f32)?;
        let tenths = Matrix::filled(device, n, 2, 0.1f32)?;
        let turned = tenths.transpose()?;
        for found in [ones.matmul(&tenths)?, turned.matmul(&ones)?] {
            found.to_vec()?.into_iter().for_each(|x| assert_near(x, 200_000.0, 1.0));
        }
        Ok(())
    });
}

/// The entry of a row times a column, by each way to multiply.
fn row_times_column<T: Entry>(device: &Device, row: &[T], column: &[T]) -> Outcome<Vec<T>> {
    let len = row.len();
    let twice = Vec::from_iter(column.iter().flat_map(|x| [*x; 2]));
    let rows = Matrix::from_slice(device, 2, len, &row.repeat(2))?;
    let columns = Matrix::from_slice(device, len, 2, &twice)?;
    let by_vector = rows.matmul(&Vector::from_slice(device, column)?)?;
    Ok([rows.matmul(&columns)?.to_vec()?, rows.row(0)?.matmul(&columns)?.to_vec()?, by_vector.to_vec()?]
        .concat())
}

fn extreme_products<T: Entry + Float>(device: &Device) -> Outcome {
    let top = power::<T>(1.0);
    let small = T::MIN_POSITIVE.sqrt() / T::cast_from(16);
    assert_eq!(row_times_column(device, &[top; 2], &times(T::ONE, [4, -3]))?, [top; 8]);
    assert_eq!(row_times_column(device, &[top; 2], &times(T::ONE, [4, -1]))?, [T::INFINITY; 8]);
    let signs = [vec![T::ONE; 150], vec![-T::ONE; 149]].concat();
    assert_eq!(row_times_column(device, &signs, &[top; 299])?, [top; 8]);
    assert_eq!(
        row_times_column(device, &[small; 512], &[small; 512])?,
        [T::MIN_POSITIVE * T::cast_from(2); 8]
    );
    Ok(())
}

#[test]
fn a_matrix_product_is_in_range_if_its_result_is() {
    on_devices_and_checked(&[], extreme_products::<f32>);
    on_devices_and_checked(&["`f64`"], extreme_products::<f64>);
    on_every_device(|device| {
        let rows = 3;
        let inner = 140;
        let columns = 70;
        let a = spread(rows * inner, 1, -60..30);
        let mut b = spread(inner * columns, 2, -60..20);
        // Only some entries of each row need a second pass.
        b.iter_mut().step_by(7).for_each(|x| *x *= 1e22);
        let product = Matrix::from_slice(device, rows, inner, &a)?
            .matmul(&Matrix::from_slice(device, inner, columns, &b)?)?;
        for (i, found) in product.to_vec()?.into_iter().enumerate() {
            let term = |k| f64::from(a[i / columns * inner + k]) * f64::from(b[k * columns + i % columns]);
            assert_sum(found, (0..inner).map(term));
        }
        Ok(())
    });
}

/// Each list of numbers is spread over as many matrices, and gives one entry.
fn at_each_entry<T: Entry, const N: usize>(
    device: &Device,
    operation: fn(&[Operand<'_, T>]) -> striate::Result<nary::Value<T>>,
    lists: [&[T]; N],
) -> Outcome<Vec<T>> {
    let matrix = |i: usize| Matrix::from_slice(device, 1, N, &lists.map(|list| list[i]));
    let matrices = (0..lists[0].len()).map(matrix).collect::<striate::Result<Vec<_>>>()?;
    Ok(operation(&Vec::from_iter(matrices.iter().map(Operand::from)))?.to_vec()?)
}

fn extreme_operands<T: Entry + Float>(device: &Device) -> Outcome {
    let top = power::<T>(1.0);
    let large = power::<T>(0.9);
    let small = power::<T>(-0.9);
    let three = T::cast_from(3);
    // The longer lists take several launches, and the longest several runs.
    for len in [1, 9, 70] {
        let list = |first: T, second: T, last: T| [vec![first; len], vec![last], vec![second; len]].concat();
        let sums = [&list(top, -top, top)[..], &list(-top, T::ZERO, -top), &list(three, -three, three)];
        assert_eq!(at_each_entry(device, nary::sum, sums)?, [top, T::NEG_INFINITY, three]);
        let products = [
            &list(large, small, large)[..],
            &list(small, large, -small),
            &list(large, large, T::ZERO),
            &list(large, T::ONE, large),
            &list(small, T::ONE, small),
        ];
        assert_eq!(
            at_each_entry(device, nary::product, products)?,
            [large, -small, T::ZERO, T::INFINITY, T::ZERO]
        );
    }
    Ok(())
}

#[test]
fn many_operands_give_a_result_that_is_in_range_and_accurate() {
    on_devices_and_checked(&[], extreme_operands::<f32>);
    on_devices_and_checked(&["`f64`"], extreme_operands::<f64>);
    on_every_device(|device| {
        let few = spread(20, 3, -4..4);
        assert_eq!(at_each_entry(device, nary::sum, [&few])?, [few.iter().sum::<f32>()]);
        assert_eq!(at_each_entry(device, nary::product, [&few])?, [few.iter().product::<f32>()]);
        let tenths = Matrix::filled(device, 1, 2, 0.1f32)?;
        let operands = [Operand::from(&tenths), 0.1.into()].repeat(10_000);
        nary::sum(&operands)?.to_vec()?.into_iter().for_each(|x| assert_near(x, 2000.0, 0.01));
        Ok(())
    });
}

#[test]
fn a_laplacian_is_in_range_if_its_result_is() {
    on_devices_and_checked(&[], |device| {
        let top = power::<f32>(1.0);
        let mut out = [9.0; 6];
        laplacian::over([3, 2]).launch(device, &[top, top / 2.0, top, top, top, top], &mut out)?;
        assert_eq!(out, [-0.5, 1.5, -0.5, 0.0, -0.5, 0.0].map(|x| x * top));
        Ok(())
    });
}
