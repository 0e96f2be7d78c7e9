//! Vectors and matrices: products, slices, writes and text.

use crate::refused;
use striate::{Error, prelude::*};
use striate_kernels::array::{Matrix, Vector};
use striate_tests::*;

fn small(len: usize, seed: u64) -> Vec<i32> {
    random(len, seed).into_iter().map(|x| (x % 19) as i32 - 9).collect()
}

#[test]
fn products_of_any_shape_match_plain_loops() {
    on_devices_and_checked(&[], |device| {
        for (rows, inner, columns) in [(1, 1, 1), (3, 70, 2), (9, 5, 41), (0, 3, 2), (2, 0, 3), (2, 3, 0)] {
            let a = small(rows * inner, 1);
            let b = small(inner * columns, 2);
            let entry = |i: usize| {
                (0..inner).map(|k| a[i / columns * inner + k] * b[k * columns + i % columns]).sum()
            };
            let expected: Vec<i32> = (0..rows * columns).map(entry).collect();
            let a = Matrix::from_slice(device, rows, inner, &a)?;
            let b = Matrix::from_slice(device, inner, columns, &b)?;
            let product = a.matmul(&b)?;
            let turned = b.transpose()?;
            assert_eq!((product.shape(), product.to_vec()?), ((rows, columns), expected.clone()));
            assert_eq!(a.tcrossprod(&turned)?.to_vec()?, expected);
            if !product.is_empty() {
                assert_eq!(a.row(0)?.matmul(&b)?.to_vec()?, expected[..columns]);
                assert!(a.matmul(&turned.row(0)?)?.to_vec()?.iter().eq(expected.iter().step_by(columns)));
                assert_eq!(a.row(0)?.dot(&turned.row(0)?)?, expected[0]);
            }
        }
        let x = Vector::from_slice(device, &[1, 2])?;
        let y = Vector::from_slice(device, &[3, -4, 5])?;
        let outer = x.tcrossprod(&y)?;
        assert_eq!((outer.shape(), outer.to_vec()?), ((2, 3), vec![3, -4, 5, 6, -8, 10]));
        assert_eq!((outer.max()?, outer.min()?, outer.sum()?, outer.len()), (10, -8, 12, 6));
        Ok(())
    });
}

#[test]
fn what_does_not_conform_is_refused_with_both_sides() {
    on_every_device(|device| {
        let x = Vector::filled(device, 3, 1)?;
        let m = Matrix::filled(device, 2, 4, 1)?;
        assert!(matches!(refused(x.matmul(&m), &["vector of 3", "2x4"]), Error::LengthMismatch { .. }));
        refused(m.matmul(&x), &["2x4", "vector of 3"]);
        refused(m.tcrossprod(&m.transpose()?), &["tcrossprod", "2x4", "4x2"]);
        refused(x.dot(&m.row(1)?), &["vector of 3", "vector of 4"]);
        refused((&m * 2 + &x).abs().eval(), &["2x4", "vector of 3"]);
        refused(Matrix::from_slice(device, 2, 2, &[1; 3]), &["2x2", "4 entries", "3 were"]);
        refused(x.as_matrix(2, 2), &["vector of 3", "2x2"]);
        refused(x.clone().assign(m.as_vector()?), &["vector of 8", "vector of 3"]);
        assert!(matches!(refused(m.slice(1..3), &["1..3", "2x4"]), Error::OutOfRange { .. }));
        refused(m.row(usize::MAX), &["2x4"]);
        assert!(matches!(refused(Matrix::filled(device, usize::MAX, 2, 0), &[]), Error::TooLarge { .. }));

        let elsewhere = Vector::filled(&checked(), 3, 1)?;
        assert_eq!((x.device(), elsewhere.device()), (device, &checked()));
        for error in [
            refused((&x + &elsewhere).eval(), &[]),
            refused(x.dot(&elsewhere), &[]),
            refused(x.outer(&elsewhere), &[]),
        ] {
            let names_both = [device.spec(), "checked"].iter().all(|spec| error.to_string().contains(spec));
            assert!(matches!(error, Error::WrongDevice { .. }) && names_both, "{error}");
        }
        Ok(())
    });
}

#[kernel]
fn invert(x: &mut i32) {
    *x = -30 / *x;
}

#[test]
fn a_write_changes_only_its_own_array() {
    on_devices_and_checked(&[], |device| {
        let mut m = Matrix::from_slice(device, 3, 2, &[1, 2, 3, 4, 5, 6])?;
        let clone = m.clone();
        let copy = m.try_clone()?;
        let shared = m.as_vector()?;
        let flat = m.to_vector()?;
        let mut last = m.slice(2..)?;
        let pending = &m + 1;
        m.slice_mut(..1)?.assign(&last * 10)?;
        m.slice_mut(1..2)?.assign(0)?;
        invert::launch(device, &mut last.view_mut()?)?;
        assert_eq!((m.to_vec()?, last.to_vec()?), (vec![50, 60, 0, 0, 5, 6], vec![-6, -5]));
        for unchanged in [
            clone.to_vec()?,
            copy.to_vec()?,
            shared.to_vec()?,
            flat.to_vec()?,
            (pending - 1).eval()?.to_vec()?,
        ] {
            assert_eq!(unchanged, [1, 2, 3, 4, 5, 6]);
        }
        // This slice is all that is left of its buffer, so it is written where it lies.
        let mut middle = Vector::from_slice(device, &[1, 2, 3, 4, 5])?.slice(1..)?.slice(1..=2)?;
        middle.slice_mut(1..)?.assign(9)?;
        assert_eq!(middle.as_matrix(2, 1)?.to_vec()?, [3, 9]);
        Ok(())
    });
}

#[test]
fn an_assignment_that_faults_changes_nothing() {
    on_devices_and_checked(&[], |device| {
        let mut x = Vector::from_slice(device, &[6, 7, 8])?;
        let divisors = Vector::from_slice(device, &[1, 0, 2])?;
        let lineage = x.lineage().clone();
        let mut spoiled = Vector::from_slice(device, &[1, 0])?;
        let _ = invert::launch(device, &mut spoiled.view_mut()?);
        let failures = [
            x.assign(&x / &divisors),
            x.slice_mut(..)?.assign(1 / &divisors),
            x.slice_mut(1..)?.assign(1 / divisors.slice(1..)?),
            x.slice_mut(1..)?.assign(&spoiled),
            spoiled.clone().assign(&spoiled),
        ];
        assert!(failures.into_iter().all(|failure| fault(failure).contains("zero")));
        assert_eq!((x.to_vec()?, x.lineage()), (vec![6, 7, 8], &lineage));
        spoiled.assign(x.slice(1..)?)?;
        assert_eq!(spoiled.to_vec()?, [7, 8]);
        Ok(())
    });
}

#[test]
fn a_slice_takes_no_memory_of_its_own() -> Outcome {
    let whole = Matrix::from_buffer(1 << 12, 1 << 12, Device::cpu().zeros::<i32>(1 << 24)?)?;
    // As copies, these would take 6 TiB.
    let slices = (0..100_000).map(|_| whole.as_vector()?.slice(1..)).collect::<striate::Result<Vec<_>>>()?;
    assert_eq!(slices[99_999].len(), (1 << 24) - 1);
    Ok(())
}

#[test]
fn arrays_print_in_rows_with_long_sides_cut() {
    on_every_device(|device| {
        let m = Matrix::from_slice(device, 2, 2, &[1.0f32, -2.5, 30.0, 4.0])?;
        assert_eq!(format!("{m:.1}"), "[[ 1.0, -2.5],\n [30.0,  4.0]]");
        assert_eq!((m.row(0)?.to_string(), m.slice(..0)?.to_string()), ("[1, -2.5]".into(), "[]".into()));
        let long = Vector::from_slice(device, &Vec::from_iter(0..1000))?;
        assert_eq!(long.to_string(), "[0, 1, 2, 3, 4, …, 995, 996, 997, 998, 999]");
        assert!(long.as_matrix(500, 2)?.to_string().contains(" [  8,   9],\n …,\n [990, 991],\n"));
        Ok(())
    });
}

#[test]
fn ndarrays_convert_with_any_strides() {
    on_every_device(|device| {
        let array = ndarray::array![[1, 2, 3], [4, 5, 6]];
        assert_eq!(Matrix::from_ndarray(device, &array)?.to_ndarray()?, array);
        assert_eq!(Matrix::from_ndarray(device, array.t())?.to_vec()?, [1, 4, 2, 5, 3, 6]);
        assert_eq!(Vector::from_ndarray(device, array.column(1))?.to_ndarray()?, ndarray::array![2, 5]);
        Ok(())
    });
}
