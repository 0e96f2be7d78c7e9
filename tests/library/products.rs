//! Matrix products of tensors, against plain loops.

use crate::refused;
use crate::tensors::{entry, indices, small};
use striate::half::{bf16, f16};
use striate::{Error, prelude::*};
use striate_kernels::array::{Matrix, Vector};
use striate_kernels::lineage::Lineage;
use striate_kernels::tensor::{Factor, Tensor};
use striate_tests::*;

/// The entries of the product of two tensors that have the same number of axes, two or more.
fn plain<T: Number>(a: &Tensor<T>, b: &Tensor<T>, shape: &[usize]) -> Outcome<Vec<f64>> {
    let left = a.to_vec()?;
    let right = b.to_vec()?;
    let last = shape.len() - 1;
    let term = |index: &[usize], k: usize| {
        let mut i = index.to_vec();
        let mut j = index.to_vec();
        (i[last], j[last - 1]) = (k, k);
        entry(&left, a.shape(), &i).cast::<f64>() * entry(&right, b.shape(), &j).cast::<f64>()
    };
    Ok(indices(shape).iter().map(|index| (0..a.shape()[last]).map(|k| term(index, k)).sum()).collect())
}

fn doubles<T: Number>(x: &Tensor<T>) -> Outcome<Vec<f64>> {
    Ok(x.to_vec()?.into_iter().map(|x| x.cast()).collect())
}

#[track_caller]
fn assert_product<T: Factor>(a: &Tensor<T>, b: &Tensor<T>, shape: &[usize]) -> Outcome {
    let expected = plain(a, b, shape)?;
    for found in [a.matmul(b)?, a.matmul(&b.pack()?)?] {
        assert_eq!(found.shape(), shape);
        assert_eq!(doubles(&found)?, expected, "{a:?} by {b:?}");
    }
    Ok(())
}

#[test]
fn a_product_is_right_at_ragged_and_empty_sizes() {
    on_devices_and_checked(&[], |device| {
        let sizes =
            [[0, 3, 2], [2, 0, 3], [3, 2, 0], [1, 0, 2], [1, 1, 1], [7, 16, 17], [2, 270, 3], [53, 5, 35]];
        for [m, k, n] in sizes.into_iter().chain([[1, 45, 37], [37, 45, 1], [37, 5, 1]]) {
            assert_product::<f32>(&small(device, &[m, k], 1)?, &small(device, &[k, n], 2)?, &[m, n])?;
        }
        Ok(())
    });
}

#[test]
fn a_product_reads_transposes_slices_and_batches_where_they_lie() {
    on_every_device(|device| {
        let a = small::<f32>(device, &[35, 48], 1)?;
        let b = small(device, &[19, 35], 2)?;
        assert_product(&a.transpose()?, &b.transpose()?, &[48, 19])?;
        assert_product(&a.slice(0, 3..8)?.slice(1, 7..23)?, &b.slice(0, 2..18)?.slice(1, 1..)?, &[5, 34])?;
        assert_product(&b.slice(0, 4..5)?, &b.transpose()?, &[1, 19])?;
        assert_product(&b, &a.slice(1, 9..10)?, &[19, 1])?;
        assert_product(&b.transpose()?, &b.slice(1, 9..10)?, &[35, 1])?;
        for [left, right, result] in [
            [[2, 1, 3, 16], [1, 3, 16, 5], [2, 3, 3, 5]],
            [[2, 3, 3, 7], [1, 1, 7, 18], [2, 3, 3, 18]],
            [[1, 2, 1, 33], [3, 2, 33, 4], [3, 2, 1, 4]],
            [[2, 2, 4, 33], [2, 1, 33, 1], [2, 2, 4, 1]],
            [[0, 2, 4, 3], [1, 2, 3, 2], [0, 2, 4, 2]],
        ] {
            assert_product::<f32>(&small(device, &left, 3)?, &small(device, &right, 4)?, &result)?;
        }
        let heads = small::<f32>(device, &[5, 3, 16], 5)?.permute(&[1, 0, 2])?;
        assert_product(&heads, &heads.transpose()?, &[3, 5, 5])?;
        assert_product(&heads, &small(device, &[1, 16, 2], 6)?, &[3, 5, 2])
    });
}

#[test]
fn a_vector_is_a_row_on_the_left_and_a_column_on_the_right() {
    on_every_device(|device| {
        let v = Tensor::from_slice(device, &[2], &[1.0f32, 10.0])?;
        let m = Tensor::from_slice(device, &[2, 2, 2], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0])?;
        let read = |x: Tensor<f32>| x.to_vec().map(|entries| (x.shape().to_vec(), entries));
        assert_eq!(read(v.matmul(&v)?)?, (vec![], vec![101.0]));
        assert_eq!(read(m.matmul(&v)?)?, (vec![2, 2], vec![21.0, 43.0, 65.0, 87.0]));
        assert_eq!(read(v.matmul(&m)?)?, (vec![2, 2], vec![31.0, 42.0, 75.0, 86.0]));
        assert_eq!(read(v.matmul(&m.pack()?)?)?, read(v.matmul(&m)?)?);
        Ok(())
    });
}

/// The sums are past what `T` holds, if it is narrow.
fn ragged<T: Factor>(device: &Device) -> Outcome {
    let large = |shape: &[usize], seed| {
        let entries = random(shape[0] * shape[1], seed).into_iter().map(|x| T::cast_from(x as i8));
        Tensor::from_slice(device, shape, &Vec::from_iter(entries))
    };
    assert_product(&large(&[7, 33], 1)?, &large(&[33, 18], 2)?, &[7, 18])?;
    assert_product(&large(&[3, 33], 1)?, &large(&[33, 1], 2)?, &[3, 1])
}

#[test]
fn each_type_is_added_up_in_its_wide_one() {
    on_devices_with(&["`f64`"], ragged::<f64>);
    for case in [ragged::<i32>, ragged::<i8>, ragged::<f16>] {
        on_every_device(case);
    }
}

/// With these sizes, a GPU that has matrix units uses them.
fn on_matrix_units<T: Factor>(device: &Device) -> Outcome {
    assert_product::<T>(&small(device, &[70, 97], 1)?, &small(device, &[97, 33], 2)?, &[70, 33])?;
    let left = small::<T>(device, &[2, 35, 40], 3)?.transpose()?;
    assert_product(&left, &small(device, &[2, 66, 35], 4)?.transpose()?, &[2, 40, 66])
}

#[test]
fn products_of_halves_are_right_on_matrix_units() {
    on_every_device(on_matrix_units::<f16>);
    on_every_device(on_matrix_units::<bf16>);
}

#[test]
fn the_epilogue_scales_adds_and_converts() {
    on_devices_and_checked(&[], |device| {
        for [m, n] in [[9, 19], [1, 19], [9, 1]] {
            let a = small::<f32>(device, &[2, m, 6], 1)?;
            let b = small(device, &[1, 6, n], 2)?;
            let bias = small(device, &[n], 3)?;
            let residual = small(device, &[2, n, m], 4)?.transpose()?;
            let shifts = doubles(&bias)?;
            let addends = doubles(&residual)?;
            let floor = -20.0f32;
            let entry = |(i, sum): (usize, f64)| (3.0 * sum + shifts[i % n] + addends[i]).max(-20.0) as i32;
            let expected = Vec::from_iter(plain(&a, &b, &[2, m, n])?.into_iter().enumerate().map(entry));
            let product = a.product(&b).scale(3.0).bias(&bias).residual(&residual);
            let f = op!(|x: f32| x.max(floor) as i32);
            assert_eq!(product.eval_with(f)?.to_vec()?, expected);
            let mut out = vec![0; expected.len()];
            product.eval_into(&mut out, f)?;
            assert_eq!(out, expected);
        }
        Ok(())
    });
}

#[test]
fn every_tile_adds_in_the_same_order() {
    let m = 3;
    let k = 600;
    let n = 5;
    let numbers = Vec::from_iter(random(m * k + k * n, 1).into_iter().map(|x| x as i32 as f32 / 1e9));
    let (a, b) = numbers.split_at(m * k);
    let run = |i: usize, first: usize| {
        (first..k.min(first + 256)).fold(0.0, |sum, at| a[i / n * k + at].mul_add(b[at * n + i % n], sum))
    };
    let expected = Vec::from_iter((0..m * n).map(|i| run(i, 0) + run(i, 256) + run(i, 512)));
    on_every_device(|device| {
        let found =
            Tensor::from_slice(device, &[m, k], a)?.matmul(&Tensor::from_slice(device, &[k, n], b)?)?;
        let tolerance = if exact(device) { 0.0 } else { 1e-4 };
        assert!(
            found
                .to_vec()?
                .iter()
                .zip(&expected)
                .all(|(found, expected)| (found - expected).abs() <= tolerance)
        );
        Ok(())
    });
}

#[test]
fn factors_that_do_not_conform_are_refused() {
    on_every_device(|device| {
        let of = |shape: &[usize]| Tensor::filled(device, shape, 1.0f32);
        let a = of(&[2, 3])?;
        let b = of(&[3, 4])?;
        let error = refused(a.matmul(&a), &["[2, 3] and [2, 3]", "3 columns", "2 rows"]);
        assert!(matches!(error, Error::LengthMismatch { .. }));
        refused(b.matmul(&b.pack()?), &["[3, 4] and [3, 4]"]);
        refused(of(&[2, 2, 3])?.matmul(&of(&[3, 3, 4])?), &["batches differ"]);
        refused(of(&[])?.matmul(&b), &["needs an axis"]);
        refused(of(&[3])?.pack(), &["two axes"]);
        refused(a.product(&b).bias(&of(&[3])?).eval(), &["a bias of [4], not [3]"]);
        refused(a.product(&b).residual(&a).eval(), &["a residual of [2, 4], not [2, 3]"]);
        refused(of(&[1 << 16, 1])?.matmul(&of(&[1, 1 << 16])?), &["[65536, 65536] is too large"]);
        let foreign = Tensor::filled(&checked(), &[3, 4], 1.0)?;
        if *device != checked() {
            assert!(matches!(refused(a.matmul(&foreign), &["matmul", "checked"]), Error::WrongDevice { .. }));
            refused(a.product(&b).bias(&foreign.at(0, 0)?).eval(), &["checked"]);
        }
        Ok(())
    });
}

#[test]
fn a_matrix_of_halves_has_wide_sums_and_a_lineage() {
    on_every_device(|device| {
        let one = bf16::ONE;
        let top = bf16::from_f32(2f32.powi(127));
        // In `bf16` itself, a sum of ones stops at 256.
        let ones = Matrix::filled(device, 2, 512, one)?;
        assert_eq!(ones.matmul(&ones.transpose()?)?.to_vec()?, [bf16::from_f32(512.0); 4]);
        let signs = Vector::from_slice(device, &[one, one, -one])?.named("signs")?;
        let product = Matrix::filled(device, 1, 3, top)?.matmul(&signs)?;
        assert_eq!(product.to_vec()?, [top]);
        assert_eq!(product.as_tensor()?.to_vec()?, [top]);
        let text = product.lineage().to_string();
        assert!(text.contains("type bf16") && text.parse::<Lineage>()? == *product.lineage(), "{text}");
        Ok(())
    });
}

#[test]
fn a_long_product_of_matrices_keeps_its_accuracy() {
    let device = &Device::cpu();
    let n = 300_000;
    let product =
        || Matrix::filled(device, 2, n, 1.0f32)?.matmul(&Matrix::filled(device, n, 2, 0.1)?)?.to_vec();
    assert!(product().unwrap().iter().all(|sum| (sum - 30_000.0).abs() < 0.15));
}

#[test]
#[ignore = "it takes long on anything but a GPU"]
fn a_large_product_is_the_same_with_whichever_tile_is_fastest() {
    on_every_device(|device| {
        let a = small::<f32>(device, &[1030, 1025], 1)?;
        let b = small(device, &[1025, 1027], 2)?;
        let product = a.matmul(&b)?;
        for rows in [0..515, 515..1030] {
            assert!(product.slice(0, rows.clone())?.to_vec()? == a.slice(0, rows)?.matmul(&b)?.to_vec()?);
        }
        let corner = plain(&a.slice(0, 1027..)?, &b, &[3, 1027])?;
        assert_eq!(doubles(&product.slice(0, 1027..)?)?, corner);
        Ok(())
    });
}
